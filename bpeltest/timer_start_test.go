package bpeltest_test

import (
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

const hourly = `<Package xmlns="http://www.wfmc.org/2009/XPDL2.2" Id="p"><WorkflowProcesses><WorkflowProcess Id="Hourly"><Activities>
<Activity Id="due"><Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="PT1H"/></StartEvent></Event></Activity>
</Activities></WorkflowProcess></WorkflowProcesses></Package>`

func TestTimersStartProcessesOnlyIfTheTestAsks(t *testing.T) {
	files := fstest.MapFS{"p.xpdl": {Data: []byte(hourly)}}
	for want, e := range map[int]*bpeltest.Engine{
		0: bpeltest.New(t, files, bpelrun.Options{}),
		3: bpeltest.NewWithTimerStarts(t, files, bpelrun.Options{}),
	} {
		e.Advance(2 * time.Hour)
		e.Restart(0)
		e.Advance(time.Hour)
		got := 0
		for _, err := range e.Instances(t.Context(), bpelrun.InstanceFilter{}) {
			if err != nil {
				t.Fatal(err)
			}
			got++
		}
		if got != want {
			t.Errorf("got %d instances, want %d", got, want)
		}
	}
}
