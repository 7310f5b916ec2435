package xpdlrun

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/move/movetest"
)

func TestAMoveKnowsEveryStoredField(t *testing.T) {
	// The first text has the fields that a move changes. It leaves all others as they are.
	movetest.CheckFields(t, map[string]string{
		"state":   "Next Transition Firings Dormant Holding WorkItems Correlated " + "Stalled EventCaught Activated Accepted Iterations Count Released Starter Key Interrupted Catchers",
		"catcher": "Code Interrupts Process Instance Call",
	}, state{})
}
