package scenario

import (
	"path/filepath"
	"testing"
)

const hourlyAndPlain = `<Package xmlns="http://www.wfmc.org/2009/XPDL2.2" Id="p"><WorkflowProcesses>
<WorkflowProcess Id="Hourly"><Activities>
<Activity Id="due"><Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="PT1H"/></StartEvent></Event></Activity>
</Activities></WorkflowProcess>
<WorkflowProcess Id="Plain"><Activities><Activity Id="begin"><Event><StartEvent/></Event></Activity></Activities></WorkflowProcess>
</WorkflowProcesses></Package>`

func TestTimersStartProcessesOnlyIfTheScenarioAsksOrHasNoPost(t *testing.T) {
	const post = "{post: start, process: Plain, body: {}}"
	for _, text := range []string{
		"steps: [wait: PT2H, " + post + ", wait: P1Y, expect: {instances: [{}]}]",
		"steps: [wait: PT2H, together: [" + post + "], expect: {instances: [{}]}]",
		"timerStarts: true\nsteps: [wait: PT2H, " + post + ", expect: {instances: [{}, {}, {}]}]",
		"steps: [wait: PT2H, expect: {instances: [{}, {}]}]",
		"timerStarts: false\nsteps: [wait: PT2H, expect: {instances: []}]",
	} {
		folder := t.TempDir()
		file := filepath.Join(folder, "scenario.yaml")
		writeFile(t, filepath.Join(folder, "p.xpdl"), hourlyAndPlain)
		writeFile(t, file, text)
		if result := play(t, file, inMemory(Options{})); len(result.Failures) > 0 {
			t.Errorf("%s: %v", text, result.Failures)
		}
	}
}
