package engine

import (
	"testing"
	"time"
)

func TestLoopsRestForAsLongAsMessagesTake(t *testing.T) {
	const ms = time.Millisecond
	now := time.Unix(0, 0)
	var rest loopRest
	for _, turn := range []struct {
		name                      string
		after, messages, wantRest time.Duration
	}{
		{"alone", 0, 0, 0},
		{"beside a light client", 2 * ms, 1 * ms, 1 * ms},
		{"under full load", 3 * ms, 500 * ms, 20 * ms},
		{"a second loop, while the first rests", 5 * ms, 500 * ms, 35 * ms},
		{"when the load has gone", 40 * ms, 0, 0},
	} {
		now = now.Add(turn.after)
		rest.noteMessage(turn.messages)
		if got := rest.extendRest(now, 2*ms).Sub(now); got != turn.wantRest {
			t.Errorf("%s: the rest is %v, not %v", turn.name, got, turn.wantRest)
		}
	}
}
