package main

import (
	"errors"
	"strings"
	"testing"
)

func TestExploreAllPrintsACommandThatRepeatsItsTrace(t *testing.T) {
	for folder, flag := range map[string]string{"lost-update/broken": "--json=false", "lost-update/repaired": "--faults=repeat"} {
		out, err := playCommand(newExploreCommand(), plantedMistakes+folder+".scenario.yaml", "--all", "--max-states", "400", flag)
		_, rest, found := strings.Cut(out, "repeat: bpelrun run ")
		if !errors.Is(err, errReported) || !found {
			t.Fatalf("%v\n%s", err, out)
		}
		args, rest, _ := strings.Cut(rest, "\n\n")
		trace, _, _ := strings.Cut(rest, "\n\n")
		if again, err := playCommand(newRunCommand(), strings.Fields(args)...); !errors.Is(err, errReported) || !strings.Contains(again, trace) {
			t.Errorf("%v\n%s\ndoes not repeat\n%s", err, again, trace)
		}
	}
}

func TestExploreAllSaysWhetherItTriedEveryOrder(t *testing.T) {
	file := plantedMistakes + "lost-update/repaired.scenario.yaml"
	if out, err := playCommand(newExploreCommand(), file, "--all"); err != nil || !strings.Contains(out, ": tried every order") {
		t.Errorf("%v\n%s", err, out)
	}
	for flag, want := range map[string]string{"--json=false": "did NOT try every order", "--json": `"complete": false`} {
		if out, err := playCommand(newExploreCommand(), file, "--all", "--max-states", "3", flag); !errors.Is(err, errIncomplete) || !strings.Contains(out, want) {
			t.Errorf("%v\n%s", err, out)
		}
	}
}

func TestRunRefusesAnOrderThatDoesNotFit(t *testing.T) {
	file := plantedMistakes + "lost-update/repaired.scenario.yaml"
	for _, order := range []string{"0:99", "9999:1"} {
		if out, err := playCommand(newRunCommand(), file, "--order", order); err == nil || !strings.Contains(out, "the order does not fit") {
			t.Errorf("%s: %v\n%s", order, err, out)
		}
	}
	if _, err := playCommand(newRunCommand(), file, "--order", "3:1,2:1"); !errors.As(err, &usageError{}) {
		t.Errorf("choices out of order: %v", err)
	}
}
