package commands

import (
	"fmt"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// Each check in this file refuses a command whose target is no longer as its caller saw it, and says how the target is now.

func checkInstanceSeen(seen revision.Seen, head kernel.Head) error {
	if seen.Matches(revision.OfInstance(head)) {
		return nil
	}
	state := head.State()
	switch {
	case head.Status != kernel.Running:
	case head.Quarantine != nil:
		state += " and in quarantine"
	case head.Cancelled:
		state += " and being cancelled"
	}
	return revision.Stale("the instance", fmt.Sprintf("it is now %s, on version %d", state, head.Version))
}

// checkVariableSeen takes a variable without a frame for one that does not exist.
func checkVariableSeen(seen revision.Seen, tx *engine.Transaction, name string, variable instances.Variable) error {
	switch {
	case seen == "":
		return nil
	case variable.Frame == nil:
		return revision.Stale("the variable "+name, "it no longer exists")
	case !seen.Matches(revision.OfVariable(tx.Version().Program.Describe(variable.Frame.Node), variable.Variable)):
		return revision.Stale("the variable "+name, "it has another value now")
	}
	return nil
}

func checkTokenSeen(seen revision.Seen, tx *engine.Transaction, signal host.Signal) error {
	if seen == "" {
		return nil
	}
	in, v := tx.Instance(), tx.Version()
	now := "it no longer waits for this signal"
	for f := range in.Root.Tree() {
		for _, wait := range v.Program.Waits(in, f) {
			if !isSignalled(wait, signal) {
				continue
			}
			if seen.Matches(revision.OfToken(v.Number, f, wait)) {
				return nil
			}
			now = "it has moved, and now waits in " + v.Program.Describe(f.Node).String()
		}
	}
	return revision.Stale("the token", now)
}

// isSignalled tells whether a signal is for a wait. It names a token's path, or in a language without paths its own name.
func isSignalled(wait host.Wait, signal host.Signal) bool {
	switch {
	case wait.For != host.ForSignal:
		return false
	case wait.Token != "":
		return wait.Token == "/"+strings.TrimPrefix(signal.Token, "/")
	}
	return signal.Transition == "" || signal.Transition == wait.Detail
}

func checkTimerSeen(seen revision.Seen, timer *kernel.Timer) error {
	if seen.Matches(revision.OfTimer(timer)) {
		return nil
	}
	return revision.Stale("the timer", "it is now due at "+timer.Due.Time().Format(time.RFC3339))
}

func checkIncidentSeen(seen revision.Seen, incident *kernel.Incident) error {
	if seen.Matches(revision.OfIncident(incident)) {
		return nil
	}
	const format = "it is now a failure of %s, in version %d, with the cause: %s"
	return revision.Stale("the incident", fmt.Sprintf(format, incident.Since.Time().Format(time.RFC3339), incident.Version, incident.Cause))
}

func checkMessageSeen(seen revision.Seen, l kernel.Letter) error {
	switch {
	case seen.Matches(revision.OfMessage(l)):
		return nil
	case l.DeadReason != "":
		return revision.Stale("the message", "it is now a dead letter")
	case l.Holder.IsZero():
		return revision.Stale("the message", "it now waits for an instance")
	}
	return revision.Stale("the message", "instance "+l.Holder.String()+" now holds it")
}

func (t openTask) checkSeen(seen revision.Seen) error {
	task := t.frame.Task
	if seen == "" || seen.Matches(revision.OfTask(task, t.shownInput())) {
		return nil
	}
	now := "it has no owner"
	if task.Owner != "" {
		now = fmt.Sprintf("it belongs to %q", task.Owner)
	}
	if task.Started != 0 {
		now += " and is started"
	}
	// An operator's change of a variable reaches the work items of XPDL, although their input is not live.
	if t.outline.InputIsLive || t.tx.Version().Process.Language == "xpdl" {
		now += ", and the values that it shows may be new"
	}
	return revision.Stale("the task", now)
}

// shownInput returns the task's input as a query shows it, which falls back to the stored input too.
func (t openTask) shownInput() []byte {
	input := t.frame.Task.Input
	if t.outline.InputIsLive {
		_ = instances.Recovering(func() error {
			input = t.tx.Version().Program.TaskInput(t.tx.Instance(), t.frame)
			return nil
		})
	}
	return t.outline.Input.JSON(input)
}
