package kernel

import (
	"container/heap"
	"slices"
	"time"
)

// Timer is a frame's wait for a time.
type Timer struct {
	Frame  *Frame  `cbor:"-"`
	Node   Node    `cbor:"1,keyasint"`
	Due    Instant `cbor:"2,keyasint"`
	Serial uint64  `cbor:"3,keyasint"`           // orders timers that are due together
	Retry  bool    `cbor:"4,keyasint,omitempty"` // it sends the frame's call again, and the program never sees it
	// A timer that repeats counts its repetitions from Origin, so that neither delay nor short months make it drift.
	Every  string  `cbor:"5,keyasint,omitempty"`
	Origin Instant `cbor:"6,keyasint,omitempty"`
	// Planned is when the timer was due before an operator first changed it. It is zero if none has.
	Planned Instant `cbor:"7,keyasint,omitempty"`
	// Deadline names the deadline of the frame's task that the timer stands for.
	Deadline string `cbor:"8,keyasint,omitempty"`

	index int // its place in the timerHeap
}

// TimerID is unique in its instance. Each repetition of a timer has its own.
type TimerID uint64

// ID identifies the timer for as long as it is set.
func (t *Timer) ID() TimerID { return TimerID(t.Serial) }

// RepeatsAfter is the time that the next repetition must follow. A repetition that an operator has brought forward
// does not come again at its planned time.
func (t *Timer) RepeatsAfter() Instant { return max(t.Due, t.Planned) }

// Timer returns a timer that is set, or nil. It searches all timers, so it is for commands and not for steps.
func (in *Instance) Timer(id TimerID) *Timer {
	for _, t := range in.timers {
		if t.ID() == id {
			return t
		}
	}
	return nil
}

// Reschedule changes when a timer is due. A time in the past counts as now.
func (in *Instance) Reschedule(t *Timer, due time.Time) {
	if t.Planned == 0 {
		t.Planned = t.Due
	}
	t.Due = max(At(due), At(in.Now))
	in.Touch(t.Frame)
	heap.Fix(&in.timers, t.index)
}

// AddTimer starts a timer. One that is overdue counts as due now.
func (in *Instance) AddTimer(f *Frame, t *Timer) {
	t.Frame = f
	t.Serial = in.nextSerial()
	t.Due = max(t.Due, At(in.Now))
	f.Timers = append(f.Timers, t)
	in.Touch(f)
	heap.Push(&in.timers, t)
}

func (in *Instance) removeTimers(f *Frame) {
	for _, t := range f.Timers {
		heap.Remove(&in.timers, t.index)
	}
	f.Timers = nil
}

// Due tells whether a timer is due at a time.
func (in *Instance) Due(now time.Time) bool {
	return len(in.timers) > 0 && in.timers[0].Due <= At(now) && !in.Suspended
}

// Fire fires the earliest timer. The turn may have no frame.
func (in *Instance) Fire() Turn { return in.FireTimer(in.timers[0]) }

// FireTimer fires a timer, whether or not it is the earliest. The turn may have no frame.
func (in *Instance) FireTimer(t *Timer) Turn {
	heap.Remove(&in.timers, t.index)
	f := t.Frame
	f.Timers = slices.DeleteFunc(f.Timers, func(other *Timer) bool { return other == t })
	in.Touch(f)
	if t.Retry {
		in.resend(in.calls[f.Call])
		return Turn{}
	}
	return Turn{Frame: in.program.Alarm(in, t)}
}

// timerHeap is a heap.Interface that has the earliest timer first.
type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	if h[i].Due != h[j].Due {
		return h[i].Due < h[j].Due
	}
	return h[i].Serial < h[j].Serial
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return t
}
