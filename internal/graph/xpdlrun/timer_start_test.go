package xpdlrun_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/transfer"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/postgres"
)

func timerStart(id, detail string) string {
	return activity(id, `<Event><StartEvent Trigger="Timer">`+detail+`</StartEvent></Event>`)
}

// every is a package whose process opens a work item at each time of a cycle.
func every(cycle, task string, more ...string) []byte {
	return pack(workflow("P", append(more, timerStart("due", timer(cycle)), manual(task), arcs("due>"+task))...))
}

// startsNext checks the next start that the description of P has, as a day and a time in January.
func (r *rig) startsNext(want string) {
	r.T.Helper()
	v, err := r.Engine.Default("P")
	r.Must(err)
	got := ""
	if next := r.Engine.Describe(v).NextStart; next != nil {
		got = next.Format("2 15:04")
	}
	r.Equal("next start", got, want)
}

func (r *rig) wantEmptyAgenda() {
	r.T.Helper()
	left, err := r.Config.Store.Agenda(r.Ctx, store.Wakeup{}, 9)
	r.Must(err)
	r.Equal("wake-ups", fmt.Sprint(left), "[]")
}

func TestATimerStartsItsProcess(t *testing.T) {
	play(t, func(r *rig) {
		for _, c := range []struct{ cycle, next, tasks string }{ // The clock begins on the 3rd at 11:55.
			{"2030-01-03T13:00", "3 13:00", "A"},
			{"R2/PT1H", "3 21:55", "A A"},
			{"R3/2030-01-04T05:00/PT1H", "4 06:00", "A A"},
			{"2030-01-01", "", ""},
			{"0 hours", "", ""},
		} {
			r.DeployFile(every(c.cycle, "A"))
			r.startsNext(c.next)
			r.Advance(9 * time.Hour)
			r.open(c.tasks)
			r.doAll()
			r.startsNext("")
			r.wantEmptyAgenda()
		}
		r.flow(timerStart("once", `<TriggerTimer TimeDate="PT1H"/>`), timerStart("twice", timer("R2/PT2H")), manual("A", "B"), arcs("once>A twice>B"))
		r.Advance(9 * time.Hour)
		r.open("A B B")
	})
}

func TestATimerStartsOnlyWhileItsProcessIsValid(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("1 hour", "A", `<ProcessHeader><ValidFrom>2030-01-04</ValidFrom><ValidTo>2030-01-04T02:30</ValidTo></ProcessHeader>`))
		r.startsNext("4 01:00")
		r.Advance(48 * time.Hour)
		r.open("A A")
		r.wantEmptyAgenda()
	})
}

func TestMissedStartsBecomeOne(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("1 hour", "A"))
		r.Engine.Close()
		r.Config.Stepper.Jump(graphtest.Thursday.Add(210 * time.Minute))
		r.Config.Paused = true
		r.Restart()
		r.Advance(time.Hour)
		r.open("")
		r.Config.Paused = false
		r.Must(r.Engine.Unpause(r.Ctx))
		r.Settle()
		r.open("A")
		r.startsNext("3 16:55")
	})
}

func TestOnlyTheActiveVersionStartsByItself(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("R3/PT1H", "A"))
		r.Advance(90 * time.Minute)
		r.DeployFile(every("R3/PT1H", "A"))
		r.startsNext("3 13:55")
		r.DeployFile(every("1 hour", "B"))
		r.Advance(time.Hour)
		r.open("A B")
		r.Must(r.Engine.SetRetired(r.Ctx, "P", true))
		r.startsNext("")
		r.wantEmptyAgenda()
		r.Advance(2 * time.Hour)
		r.Must(r.Engine.Activate(r.Ctx, "P", 0))
		r.Advance(time.Hour)
		r.open("A B B")
		r.DeployFile(every("1 minute", "C"))
		r.Must(r.Engine.Activate(r.Ctx, "P", 1))
		r.Must(r.Engine.Remove(r.Ctx, "P", 3))
		r.Advance(9 * time.Hour)
		r.open("A A A B B") // The first version had two repetitions left.
		r.wantEmptyAgenda()
		kept, err := r.Config.Store.Scan(r.Ctx, records.Settings, store.Range{Prefix: catalog.SchedulePrefix})
		r.Must(err)
		r.Equal("records", fmt.Sprint(len(kept)), "2")
	})
}

func TestAScheduleIsCopiedWithItsStore(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("R2/PT1H", "A"))
		r.Advance(time.Hour)
		r.Engine.Close()
		copied := memstore.New()
		_, err := transfer.Copy(r.Ctx, r.Config.Store, copied)
		r.Must(err)
		r.Config.Store = copied
		r.Restart()
		r.Advance(9 * time.Hour)
		r.open("A A")
	})
}

func TestAnOperationStartsOneInstanceBesideTheSchedule(t *testing.T) {
	play(t, func(r *rig) {
		r.DeployFile(every("R2/PT1H", "A"))
		r.Start("{}")
		r.open("")
		r.Advance(9 * time.Hour)
		r.open("A A A")
		r.doAll()
		r.runFlow(timerStart("due", timer("1 day")), activity("plain", `<Event><StartEvent/></Event>`), manual("A", "B"), arcs("due>A plain>B"))
		r.do("B")
		r.WantState("completed")
	})
}

func TestInATestOnlyAnOperationBeginsASeries(t *testing.T) {
	play(t, func(r *rig) {
		r.Config.ManualSeries = true
		r.Restart()
		for cycle, want := range map[string]string{"R2/PT1H": "A A", "2030-01-01": "A", "0 hours": "A"} {
			r.DeployFile(every(cycle, "A"))
			r.Start("{}")
			r.Advance(9 * time.Hour)
			r.open(want)
			r.doAll()
		}
		r.DeployFile(every("1 hour", "A"))
		r.Advance(9 * time.Hour)
		r.open("")
		r.Start("{}")
		r.Advance(210 * time.Minute)
		r.open("A A A")
		r.Must(r.Engine.Terminate(r.Ctx, graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{}, queries.Paging{}))[0].ID, "root"))
		r.Advance(9 * time.Hour)
		r.open("A A A")
	})
}

func TestAVersionOfTheFirstReleaseDoesNotStartByItself(t *testing.T) {
	play(t, func(r *rig) {
		file := every("1 hour", "A")
		var b store.Batch
		stored := map[int]any{1: "P", 2: 1, 3: "xpdl", 4: "p.xml", 5: map[string][]byte{"p.xml": file}, 7: 1}
		b.Put(records.Deployments, "P\x00\x00\x00\x00\x01", codec.Encode(stored))
		_, err := r.Config.Store.Commit(r.Ctx, &b)
		r.Must(err)
		r.Restart()
		r.DeployFile(file)
		r.Must(r.Engine.SetRetired(r.Ctx, "P", true))
		r.Must(r.Engine.Activate(r.Ctx, "P", 0))
		r.Advance(9 * time.Hour)
		r.open("")
		r.Start("{}")
		r.Advance(2 * time.Hour)
		r.open("A A")
		r.DeployFile(every("1 hour", "B"))
		r.Advance(3 * time.Hour)
		r.open("A A A B B B") // The instance that was waiting goes on, and its series ends.
	})
}

// TestSeveralNodesStartEachOccurrenceOnce waits for real time, since PostgreSQL wakes the nodes.
func TestSeveralNodesStartEachOccurrenceOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := &rig{&graphtest.Rig{T: t, Ctx: t.Context()}}
	for range 3 {
		s, err := postgres.Open(r.Ctx, url)
		r.Must(err)
		r.Config = engine.Config{Store: s}
		node, err := enginetest.Open(r.Ctx, r.Config)
		r.Must(err)
		t.Cleanup(func() {
			node.Close()
			r.Must(s.Close())
		})
		r.Engine = node
	}
	names := strings.Fields("A B C D E")
	var parts []string
	for _, name := range names {
		parts = append(parts, timerStart("due"+name, timer("R1/PT0.2S")), manual(name), arcs("due"+name+">"+name))
	}
	r.flow(parts...)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		left, err := r.Config.Store.Agenda(r.Ctx, store.Wakeup{}, 1)
		r.Must(err)
		if len(left) == 0 {
			break
		}
	}
	r.open(strings.Join(names, " "))
}
