package xpdlrun

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// dueTime works out a time value, counting from a given time. The result comes is false if it names no time.
func (ex execution) dueTime(f *kernel.Frame, value *graph.Time, from time.Time) (due time.Time, comes bool, err error) {
	if value.First != (calendar.Deadline{}) {
		next := ex.nextOccurrence(value, host.Occurrence{}, from)
		return cmp.Or(next.Due, kernel.At(from)).Time(), true, nil // A cycle that is over counts as a date that has passed.
	}
	fixed := value.Fixed
	if value.Script != nil {
		v, err := ex.eval(f, value.Script)
		if due, isDate := v.Time(); isDate || err != nil {
			return due, isDate, err
		}
		text := v.Text()
		if n, isNumber := v.Number(); isNumber {
			text = strconv.FormatFloat(n, 'f', -1, 64)
		}
		fixed, err = calendar.ParseDeadline(text, ex.Graph.XPDL.DurationUnit)
		if err != nil {
			return due, false, fmt.Errorf("%.80q gives %.80q: %w", value.Script.Text, text, err)
		}
	}
	return ex.Calendar.When(ex.in.Budget, fixed, from)
}

// setTimer sets the timer of a trigger. One that has fired before is set again only for a later time.
func (ex execution) setTimer(f *kernel.Frame, trigger *graph.Trigger, from time.Time) error {
	if err := ex.PayForFrames(1); err != nil {
		return err
	}
	due, comes, err := ex.dueTime(f, trigger.Time, from)
	hasFired := stateOf(f).Firings[trigger.ID] > 0
	if comes && (!hasFired || kernel.At(due) > kernel.At(from)) {
		ex.in.AddTimer(f, &kernel.Timer{Node: kernel.Node(trigger.ID), Due: kernel.At(due)})
	}
	return err
}

// timerOf returns the timer that a frame has for a trigger, or nil.
func timerOf(f *kernel.Frame, trigger *graph.Trigger) *kernel.Timer {
	return find(f.Timers, func(t *kernel.Timer) bool { return t.Node == kernel.Node(trigger.ID) })
}

// setTimerOrWarn is setTimer for places where an incident would do more harm than a missing timer.
func (ex execution) setTimerOrWarn(f *kernel.Frame, trigger *graph.Trigger, from time.Time) {
	if err := ex.setTimer(f, trigger, from); err != nil {
		ex.record(f, kernel.Warned, fmt.Sprintf("the %s is not set: %v", trigger.On, err))
	}
}

func (p *program) Alarm(in *kernel.Instance, timer *kernel.Timer) *kernel.Frame {
	ex := p.newExecution(in)
	f := timer.Frame
	trigger := p.Graph.Parts[graph.ID(timer.Node)].(*graph.Trigger)
	in.Reach(timer.Node, kernel.Runs)
	if trigger.On == graph.Limit {
		ex.record(f, kernel.Warned, "overdue: its limit has passed")
		return nil
	}
	in.RecordAt(f, timer.Node, kernel.AlarmFired, trigger.Subject)
	if trigger.On == graph.Deadline {
		return ex.expire(f, trigger)
	}
	if s := stateOf(f); trigger.StartsBranch() {
		if s.Firings == nil {
			s.Firings = map[graph.ID]int{}
		}
		s.Firings[trigger.ID]++
		if trigger.Time.FiresAgain(s.Firings[trigger.ID]) {
			ex.setTimerOrWarn(f, trigger, timer.RepeatsAfter().Time())
		}
	}
	return ex.fireIfRoom(f, trigger)
}

// expire follows a deadline that has passed, and returns the frame that goes on, or nil.
func (ex execution) expire(token *kernel.Frame, deadline *graph.Trigger) *kernel.Frame {
	failure := &host.Failure{Class: cmp.Or(deadline.Subject, "deadline"), Message: "the deadline has passed"}
	if deadline.Interrupts {
		ex.interrupt(token, failure.Class)
		return ex.raise(ex.setPhase(token, expired), failure, false)
	}
	switch transition, event := ex.handler(token, failure); {
	case transition != nil:
		return ex.travel(ex.branch(token.Parent, transition.From, transition.To), transition)
	case event != nil:
		return ex.enterAttachedEvent(ex.branch(token.Parent, event.Node, event.Node), event, nil)
	}
	ex.record(token, kernel.Warned, "overdue: no transition is for the exception "+failure.Class)
	return nil
}
