package bpelrun_test

import (
	"math"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

// busyForHours has processes that call the Go code "risky" when they get their second message, and then compute for
// hours in the same step.
var busyForHours = map[string]fstest.MapFS{
	"BPEL": proctest.WithItems(proctest.Files(`<sequence>` + proctest.Begin + `<receive partnerLink="client" operation="event" variable="out">{match}</receive>
<extensionActivity><run:go function="risky"/></extensionActivity>` +
		proctest.Add(`count($in/t:i[count(../t:i[count(../node()) = 0]) = 0])`) + `</sequence>`)),
	"jPDL": {"p.jpdl.xml": {Data: []byte(`<process-definition name="P"><start-state><transition to="m"/></start-state>
<state name="m"><transition to="end"><action class="risky"/><script>while (true) { n++; }</script></transition></state>
<end-state name="end"/></process-definition>`)}},
}

// The step would outlast the test's time-out, so the test passes only if the step is given up.
func TestStoppingGetsThroughToABusyInstance(t *testing.T) {
	stops := map[bpelrun.State]func(e live, id string) error{
		bpelrun.Terminated: func(e live, id string) error { return e.Terminate(t.Context(), id) },
		bpelrun.Suspended:  func(e live, id string) error { return e.Suspend(t.Context(), id) },
		bpelrun.Running:    func(e live, _ string) error { return e.Close() },
	}
	for language, files := range busyForHours {
		for want, stop := range stops {
			t.Run(language+"/"+string(want), func(t *testing.T) {
				busy, answered := make(chan struct{}), make(chan struct{})
				o := withRiskyCode(func(string) {
					select {
					case busy <- struct{}{}:
					case <-answered:
					}
				})
				o.Limits.StepWork = math.MaxInt64
				e := deploy(t, files, o)
				first := list("P", "begin", "a")
				if language == "jPDL" {
					first = message("start", "a", 0)
				}
				receipt, err := e.Send(t.Context(), first)
				must(t, err)
				go func() { // How the message fares depends on the stop.
					defer close(answered)
					if language == "jPDL" {
						_ = e.Signal(t.Context(), receipt.Instance, bpelrun.Signal{})
					} else {
						_, _ = e.Send(t.Context(), message("event", "a", 0))
					}
				}()
				<-busy
				must(t, stop(e, receipt.Instance))
				<-answered
				must(t, e.Close())
				in, err := open(t, e.dir, o).Instance(t.Context(), receipt.Instance)
				must(t, err)
				equal(t, "state", in.State, want)
			})
		}
	}
}
