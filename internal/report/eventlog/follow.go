package eventlog

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// operated follows what an operator has done.
func (d *Deriver) operated(at place) {
	switch verb, _, _ := strings.Cut(d.event.Text, ","); verb {
	case string(kernel.Suspend):
		d.change(&d.whole, Suspended)
	case string(kernel.Proceed):
		d.change(&d.whole, InProgress)
	case "retry":
		d.moveOpen(at, InProgress)
	case "skip":
		if d.process.Graph == nil {
			d.moveOpen(at, Obsolete)
		} else { // The token goes on in its node.
			d.moveOpen(at, InProgress)
		}
	}
}

// task follows a person's task.
func (d *Deriver) task(at place) {
	if d.event.Kind == kernel.TaskOpened {
		d.move(at, Ready)
		if d.event.Text == "" {
			return
		}
	}
	if d.event.Kind == kernel.TaskWithdrawn {
		d.moveOpen(at, Terminated)
		return
	}
	r := d.runAt(at)
	reassigned := r.participant != d.event.Text
	r.participant = d.event.Text
	switch d.event.Kind {
	case kernel.TaskStarted:
		d.move(at, InProgress)
	case kernel.TaskCompleted:
		d.move(at, Succeeded)
	case kernel.TaskSkipped:
		d.move(at, Obsolete)
	case kernel.TaskFailed:
		d.move(at, Failed)
	default:
		if r.participant == "" {
			d.move(at, Ready)
		} else if reassigned {
			d.change(r, Reserved)
		}
	}
}

// token follows a token through a node. A node that is itself a task is followed as that.
func (d *Deriver) token(at place) {
	if d.process.Tasks[at.node] != nil {
		d.besideTask(at)
		return
	}
	switch d.event.Kind {
	case kernel.Waiting:
		if d.process.Graph.XPDL != nil {
			d.move(joinAt(at.node), Ready)
		}
	case kernel.Entered:
		d.moveOpen(at, Terminated) // It was moved away without leaving.
		if waited := d.open[joinAt(at.node)]; waited != nil {
			d.open[at] = waited
			delete(d.open, joinAt(at.node))
		}
		d.move(at, Ready)
	case kernel.Invoked, kernel.Did:
		d.moveOpen(at, InProgress)
	case kernel.Left:
		// Other tokens leave a fork or a join than those that entered it.
		if node, is := d.process.Graph.Parts[graph.ID(at.node)].(*graph.Node); is && node.Shape == graph.Parallel && d.open[at] == nil {
			d.closeAll(func(p place) bool { return p.node == at.node })
		} else {
			d.move(at, Succeeded)
		}
	case kernel.Threw:
		d.moveOpen(at, Failed)
	}
}

// besideTask follows the application that an activity of XPDL calls besides its work items, or in their place.
func (d *Deriver) besideTask(at place) {
	switch d.event.Kind {
	case kernel.Invoked:
		d.move(at, InProgress)
	case kernel.Answered, kernel.Left:
		d.moveOpen(at, Succeeded)
	case kernel.Threw:
		d.moveOpen(at, Failed)
	}
}

// activity follows an activity of WS-BPEL.
func (d *Deriver) activity(at place) {
	activity := d.process.Tree.Activities[model.ID(at.node)]
	invoke, isInvoke := activity.(*model.Invoke)
	_, isScope := activity.(*model.Scope)
	task, isTask := activity.(*model.Task)
	switch d.event.Kind {
	case kernel.Waiting:
		d.move(at, Ready)
	case kernel.Invoked:
		if isInvoke {
			d.runAt(at).participant = invoke.PartnerLink.Name
		}
		// One-way calls inside the engine have no answer to wait for, so none counts as lasting.
		d.move(at, InProgress)
		if isInvoke && invoke.Operation.Output == nil {
			d.move(at, Succeeded)
		}
	case kernel.Answered:
		d.moveOpen(at, Succeeded)
	case kernel.Did, kernel.Received, kernel.Replied:
		d.move(at, Succeeded)
	case kernel.AlarmFired:
		if !isTask { // A missed deadline leaves its task open.
			d.move(at, Succeeded)
		}
	case kernel.Notified:
		if isTask && task.IsNotification {
			d.move(at, Succeeded)
		}
	case kernel.Threw:
		if !isTask && !isScope {
			d.move(at, Failed)
		}
	case kernel.Skipped:
		d.move(at, Obsolete)
	}
}
