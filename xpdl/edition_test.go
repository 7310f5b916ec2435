package xpdl_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/xpdl"
)

func TestATimerStartHasTheSameNumbersInEachEdition(t *testing.T) {
	start := `<Activity Id="a"><Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="1 day"/></StartEvent></Event></Activity>`
	for edition, timers := range map[dialect.Edition]int{dialect.FirstEdition: 0, dialect.CurrentEdition: 1} {
		processes, _ := xpdl.Compile(edition.Mark(files("p.xpdl", pack("p", process("P", start, "")))), "p.xpdl")
		tree := processes[0].Tree()
		got := fmt.Sprint(slices.Sorted(maps.Keys(tree.Parts)))
		if want := "[12 20 26 28 29]"; got != want || len(tree.XPDL.StartTimers) != timers {
			t.Errorf("edition %d: got the parts %s and %d timers, want %s and %d", edition, got, len(tree.XPDL.StartTimers), want, timers)
		}
	}
}

func TestTheFirstEditionOnlyDrawsTheNewerEvents(t *testing.T) {
	start := `<Activity Id="s"><Event><StartEvent Trigger="Message"/></Event></Activity>`
	for _, text := range []string{
		process("P", `<Activity Id="a"><Event><EndEvent Result="Escalation"/></Event></Activity>`, ""),
		process("P", `<Activity Id="a"><Event><IntermediateEvent Trigger="Conditional"><TriggerConditional Expression="true"/></IntermediateEvent></Event></Activity>`, ""),
		process("P", `<Activity Id="a"/>`, `<ActivitySets><ActivitySet Id="on" TriggeredByEvent="true"><Activities>`+start+`</Activities></ActivitySet></ActivitySets>`),
	} {
		for edition, runs := range map[dialect.Edition]bool{dialect.FirstEdition: false, dialect.CurrentEdition: true} {
			processes, _ := xpdl.Compile(edition.Mark(files("p.xpdl", pack("p", text))), "p.xpdl")
			if obstacles := processes[0].Tree().XPDL.Obstacles; (obstacles == nil) != runs {
				t.Errorf("edition %d: got the obstacles %q for %s", edition, obstacles, text)
			}
		}
	}
}
