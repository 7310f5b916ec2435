package jpdlrun

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

func (p *program) timerOf(f *kernel.Frame) *graph.Timer {
	return p.Graph.Parts[graph.ID(f.Node)].(*graph.Action).Body.(*graph.Timer)
}

func (ac *actionContext) due(due *graph.Due) (time.Time, error) {
	base := ac.in.Now
	if due.Base != nil {
		v, err := ac.eval(due.Base)
		if err != nil {
			return base, err
		}
		var isDate bool
		base, isDate = v.Time()
		if !isDate {
			return base, graphrun.AsException(fmt.Errorf("%s is %s, and a due date needs a date such as 2027-01-31T09:00:00Z", due.Base.Text, v.JSON()))
		}
	}
	at, err := ac.Calendar.Add(ac.in.Budget, base, due.Offset)
	return at, graphrun.AsException(err)
}

func (ac *actionContext) startTimer(t *graph.Timer) error {
	due, err := ac.due(t.Due)
	if err != nil || stateOf(ac.in.Root).Token.Ended {
		return err
	}
	if err := ac.PayForFrames(1); err != nil {
		return err
	}
	if t.Scoped {
		ac.cancelTimers(&graph.CancelTimer{Timer: t})
	}
	f := ac.in.Spawn(ac.tokenFrame, kernel.Node(ac.step.At))
	running := &timer{Source: cmp.Or(ac.step.Source, graph.ID(ac.tokenFrame.Node)), Task: ac.step.Task}
	stateOf(f).Timer = running
	ac.setTimer(f, due)
	ac.plan(step{Op: opFire, Text: graph.TimerCreate, At: running.Source, Task: running.Task})
	return nil
}

func (ex *execution) setTimer(f *kernel.Frame, due time.Time) {
	ex.change(f).Timer.Due = kernel.At(due)
	ex.in.AddTimer(f, &kernel.Timer{Node: f.Node, Due: kernel.At(due)})
	ex.in.Record(f, kernel.Waiting, "until "+due.UTC().Format(time.RFC3339))
}

func (ac *actionContext) cancelTimers(c *graph.CancelTimer) {
	ac.dropTimers(ac.tokenFrame, func(t *graph.Timer, running *timer) bool {
		if c.Timer != nil {
			return t == c.Timer && running.Task == ac.step.Task
		}
		return t.Name == c.Name
	})
}

// dropNodeTimers removes the timers of a token's node, for a token that goes without the event that would cancel them.
func (ex *execution) dropNodeTimers(token *kernel.Frame) {
	ex.dropTimers(token, func(t *graph.Timer, running *timer) bool { return t.Scoped && running.Task == 0 })
}

func (ex *execution) dropTimers(token *kernel.Frame, matches func(*graph.Timer, *timer) bool) {
	for _, f := range token.Children() {
		if running := stateOf(f).Timer; running != nil && matches(ex.timerOf(f), running) {
			ex.in.Remove(f, nil)
		}
	}
}

func (p *program) Alarm(in *kernel.Instance, fired *kernel.Timer) *kernel.Frame {
	ex := p.newExecution(in)
	f := fired.Frame
	if stateOf(f).Pending != nil { // The pause before a job's next try is over.
		return ex.resume(f, message.Answer{})
	}
	t := p.timerOf(f)
	running := stateOf(f).Timer
	in.Record(f, kernel.AlarmFired, "")
	in.Reach(f.Node, kernel.Runs)
	ex.enqueue(f, step{Op: opFire, Text: graph.TimerFire, At: running.Source, Task: running.Task})
	if t.Action != nil {
		ex.enqueue(f, step{
			Op:      opRunAction,
			At:      t.Action.ID,
			Text:    graph.TimerFire,
			Source:  running.Source,
			Task:    running.Task,
			MayMove: true,
		})
	}
	ex.enqueue(f, step{Op: opRepeatTimer})
	return f
}

// repeatTimer sets a repeating timer again, or else removes the timer and takes its transition. It comes after the timer's
// actions, so that one which fails holds up the later firings instead of raising an incident for each.
func (r runner) repeatTimer() error {
	t := r.timerOf(r.frame)
	if t.Repeat.Positive() {
		next, err := r.Calendar.Next(r.in.Budget, stateOf(r.frame).Timer.Due.Time(), t.Repeat, r.in.Now)
		if err == nil {
			r.setTimer(r.frame, next)
		}
		return graphrun.AsException(err)
	}
	r.remove(r.frame)
	if t.Transition != "" && !r.token.Ended && r.nodeOf(r.tokenFrame).Exit(t.Transition) != nil {
		r.dispatch(r.tokenFrame, step{Op: opSignal, Text: t.Transition, Visit: r.token.Visit})
	}
	return nil
}
