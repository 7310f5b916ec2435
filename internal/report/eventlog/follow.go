package eventlog

import (
	"slices"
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
		d.moveOpen(at, d.busyState(at))
	case "skip":
		if d.process.Graph == nil {
			d.moveOpen(at, Obsolete)
		} else { // The token goes on in its node.
			d.moveOpen(at, d.busyState(at))
		}
	}
}

// behaviourAt returns what the graph node at a place does, or nil if there is no such node.
func (d *Deriver) behaviourAt(at place) graph.Behaviour {
	if d.process.Graph == nil {
		return nil
	}
	if node, isNode := d.process.Graph.Parts[graph.ID(at.node)].(*graph.Node); isNode {
		return node.Behaviour
	}
	return nil
}

// busyState is the state of an activity that has begun its work. One that runs a subflow only waits for that, because the
// work is counted at the subflow's own activities.
func (d *Deriver) busyState(at place) State {
	switch behaviour := d.behaviourAt(at).(type) {
	case *graph.ProcessState:
		return Ready
	case *graph.ActivityDefinition:
		if slices.ContainsFunc(behaviour.Work, runsSubflow) {
			return Ready
		}
	}
	return InProgress
}

func runsSubflow(action *graph.Action) bool {
	switch action.Body.(type) {
	case *graph.Subflow, *graph.Block:
		return true
	}
	return false
}

// handOver continues the open run at one place, if there is one, at another.
func (d *Deriver) handOver(from, to place) {
	if waited := d.open[from]; waited != nil {
		delete(d.open, from)
		d.open[to] = waited
	}
}

// task follows a person's task.
func (d *Deriver) task(at place) {
	if d.event.Kind == kernel.TaskOpened {
		d.replaceVisit(at.strand)
		if d.process.Tree != nil { // The activity may have waited for its links.
			d.handOver(place{strand: at.strand, node: at.node}, at)
		}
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
	if _, isContainer := d.behaviourAt(at).(*graph.SuperState); isContainer {
		return
	}
	switch d.event.Kind {
	case kernel.Waiting:
		if d.process.Graph.XPDL != nil {
			d.move(joinAt(at.node), Ready)
		}
	case kernel.Entered:
		d.moveOpen(at, Terminated) // It was moved away without leaving.
		d.handOver(joinAt(at.node), at)
		d.beginVisit(at)
		d.move(at, Ready)
	case kernel.Invoked, kernel.Did:
		d.moveOpen(at, d.busyState(at))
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

// besideTask follows what an activity of XPDL calls besides its work items, or in their place.
func (d *Deriver) besideTask(at place) {
	switch d.event.Kind {
	case kernel.Invoked:
		if d.open[at] == nil {
			d.runAt(at).activity = d.describeCall(at)
		}
		d.move(at, d.busyState(at))
	case kernel.Answered, kernel.Left:
		d.moveOpen(at, Succeeded)
	case kernel.Threw:
		d.moveOpen(at, Failed)
	}
}

// describeCall describes a call of an activity of XPDL. If the activity always has a work item too, that is its run, so the
// call counts as an activity of its own.
func (d *Deriver) describeCall(at place) *Activity {
	activity := d.describe(at.node)
	definition, isXPDL := d.behaviourAt(at).(*graph.ActivityDefinition)
	if isXPDL && slices.ContainsFunc(definition.Work, isWorkItem) {
		activity.Node = int(graph.ID(at.node).Auxiliary())
		activity.ID += ".call"
		activity.Name += " (call)"
	}
	return activity
}

func isWorkItem(action *graph.Action) bool {
	_, isForm := action.Body.(*graph.Form)
	return isForm
}

// onlyContains tells whether an activity of WS-BPEL does nothing but run others.
func onlyContains(activity model.Activity) bool {
	switch activity.(type) {
	case *model.Scope, *model.Sequence, *model.Flow, *model.If, *model.While, *model.RepeatUntil, *model.ForEach:
		return true
	}
	return false
}

// activity follows an activity of WS-BPEL.
func (d *Deriver) activity(at place) {
	activity := d.process.Tree.Activities[model.ID(at.node)]
	invoke, isInvoke := activity.(*model.Invoke)
	_, isScope := activity.(*model.Scope)
	task, isTask := activity.(*model.Task)
	switch d.event.Kind {
	case kernel.Waiting:
		if !onlyContains(activity) {
			d.move(at, Ready)
		}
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
