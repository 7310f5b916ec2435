package xpdlrun_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
	"github.com/bpelrun/bpelrun/store"
)

func (r *rig) nextStart() time.Time {
	r.T.Helper()
	v, err := r.Engine.Default("P")
	r.Must(err)
	return *r.Engine.Describe(v).NextStart
}

// restartAt lets the engine be down until a time.
func (r *rig) restartAt(until time.Time) {
	r.Engine.Close()
	r.Config.Stepper.Jump(until)
	r.Restart()
	r.Settle()
}

// nextStarts lets three starts happen, and returns their dates.
func (r *rig) nextStarts() string {
	var dates []string
	for range 3 {
		next := r.nextStart()
		dates = append(dates, next.Format("Jan 2"))
		r.restartAt(next)
	}
	return strings.Join(dates, ", ")
}

func TestAShortMonthMovesNoLaterStart(t *testing.T) {
	play(t, func(r *rig) {
		for i, cycle := range []string{"P1M", "1 month", "R/2029-10-31T09:00/P1M", "R/2029-10-31T09:00Z/P1M"} {
			r.restartAt(time.Date(2033+4*i, time.January, 31, 12, 0, 0, 0, time.UTC))
			r.DeployFile(every(cycle, "A"))
			r.Equal(cycle, r.nextStarts(), "Feb 28, Mar 31, Apr 30")
			r.open("A A A")
			r.doAll()
			r.Must(r.Engine.SetRetired(r.Ctx, "P", true))
		}
	})
}

func TestAFastCycleKeepsItsTimesAndItsCountAfterAYear(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("PT0.001S", "A"))
		later := graphtest.Thursday.AddDate(1, 0, 0)
		r.restartAt(later.Add(400 * time.Microsecond))
		r.open("A")
		r.Equal("next start", r.nextStart().Sub(later).String(), "1ms")

		r.DeployFile(every("R2000000/PT1S", "B"))
		r.restartAt(later.AddDate(1, 0, 0))
		r.open("A B")
		r.wantEmptyAgenda()
	})
}

func TestAStartThatWasMissedUntilAfterValidToIsLeftOut(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("1 hour", "A", `<ProcessHeader><ValidTo>2030-01-04</ValidTo></ProcessHeader>`))
		r.restartAt(graphtest.Thursday.AddDate(0, 0, 7))
		r.wantEmptyAgenda()
		if started := graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{}, queries.Paging{})); len(started) != 0 {
			r.T.Errorf("it has started %+v", started)
		}
	})
}

func TestDeployingAFileOfTheFirstReleaseAgainSaysWhatItLacks(t *testing.T) {
	play(t, func(r *rig) {
		for name, c := range map[string]struct {
			parts []string
			warns bool
		}{
			"Timed":     {[]string{timerStart("due", timer("1 hour"))}, true},
			"Triggered": {[]string{manual("A"), triggered("Signal", "", true)}, true},
			"Plain":     {[]string{manual("A")}, false},
		} {
			file := pack(workflow(name, c.parts...))
			var b store.Batch
			stored := map[int]any{1: name, 2: 1, 3: "xpdl", 4: "p.xml", 5: map[string][]byte{"p.xml": file}, 7: 1}
			b.Put(records.Deployments, name+"\x00\x00\x00\x00\x01", codec.Encode(stored))
			b.Delete(records.Settings, "catalog") // That release rewrites the register too, and so drops its mark of summaries.
			_, err := r.Config.Store.Commit(r.Ctx, &b)
			r.Must(err)
			r.Restart()
			deployed, err := r.Engine.Deploy(r.Ctx, source.Source{FS: fstest.MapFS{"p.xml": {Data: file}}, Path: "."})
			r.Must(err)
			if said := fmt.Sprint(deployed.Warnings); strings.Contains(said, "change the file") != c.warns {
				r.T.Errorf("%s: the warnings are %s", name, said)
			}
		}
	})
}

func TestAConditionIsCheckedInsideBlocks(t *testing.T) {
	play(t, func(r *rig) {
		inner := activitySet("C-set", event("one", `Trigger="Conditional"`, condition("n > 0")), manual("A"), arcs("one>A"))
		r.runFlow(field("n", "INTEGER", "0"), block("B"), activitySet("B-set", block("C")), inner)
		r.open("")
		r.set("n", "1")
		r.open("A")
	})
}
