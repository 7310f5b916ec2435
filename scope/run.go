package scope

import (
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// resumptionsPerStep is how often frames may be resumed in one step before a loop yields.
const resumptionsPerStep = 20_000

// run is the context of one step.
type run struct {
	*program
	in          *kernel.Instance
	next        *kernel.Frame // where the step goes on
	resumptions int           // how often the step has resumed a frame
	undo        undoLog
	progress    progress // of the frame that is being resumed
	// account charges the instance's meter.
	account *cost.Account

	// One expression is evaluated at a time, and one value copied, so these serve them all.
	environment environment
	text        xmltree.Node
	// freshTree is the tree that a function has just made. Nothing else refers to it, so a copy may take it as it is.
	freshTree *xmltree.Node
	// sourceValue is that of the expression or query from which the current copy has its source, or nil.
	sourceValue xpath.Value
	// valuesInUse are those that the frame which is being resumed has read or edited.
	valuesInUse []*value
	// isSearch means that the run only evaluates a search, and is no step.
	isSearch bool
	// currentTasks has the task whose definition is being evaluated, and then any notification that it causes.
	currentTasks []*function.Task
}

// step resumes frames until they wait. It stays in one strand: a frame of another gets the next turn.
func (r *run) step(f *kernel.Frame, answer *message.Answer) {
	strand := f.Strand
	for f != nil && !f.Gone() && r.in.Status == kernel.Running {
		if f.Strand != strand {
			r.in.RunNext(f)
			return
		}
		r.next = nil
		r.resumptions++
		r.progress = progress{}
		r.valuesInUse = r.valuesInUse[:0]
		if err := r.attempt(func() error { return r.resume(f, answer) }); err != nil {
			r.throw(f, err)
		}
		f, answer = r.next, nil
	}
}

// proceed makes f the frame with which the step goes on.
func (r *run) proceed(f *kernel.Frame) {
	if r.next != nil && r.next != f && !r.next.Gone() {
		r.in.RunLater(r.next)
	}
	r.next = f
}

// start runs an activity as a child of f.
func (r *run) start(f *kernel.Frame, activity model.Activity) *kernel.Frame {
	child := r.in.Spawn(f, programNode(activity.Common().ID))
	r.in.Reach(child.Node, kernel.IsChosen)
	r.proceed(child)
	return child
}

// yieldIfExhausted makes a loop yield if the step has run many activities, or has used a good part of its budget. It
// tells whether the loop has yielded.
func (r *run) yieldIfExhausted(f *kernel.Frame) bool {
	if r.resumptions <= resumptionsPerStep && !r.in.Budget.ShouldYield() {
		return false
	}
	r.in.Yield(f)
	return true
}

// resume advances one frame. An error is a fault of that frame. A structured activity may be resumed at any time,
// and must do nothing if it still has to wait.
func (r *run) resume(f *kernel.Frame, answer *message.Answer) error {
	if readState(f).Stop != nil {
		return r.resolve(f, answer)
	}
	activity := r.activities[f.Node]
	if f.Phase == joining {
		if admitted, err := r.passJoin(f, activity.Common()); !admitted {
			return err
		}
	}
	if s, ok := activity.(*model.Scope); ok {
		return r.scope(f, s)
	}
	state := readState(f)
	if state.Ending != nil {
		if !f.HasChildren() {
			r.proceed(r.discard(f, state.Ending))
		}
		return nil
	}
	if state.Fault != nil {
		r.progress.stage = beginningStage
		return state.Fault
	}
	r.in.Reach(f.Node, kernel.Runs)
	first := f.Phase == ready
	if first {
		r.setPhase(f, active)
		r.progress.stage = beginningStage
	}
	return r.dispatch(f, activity, first, answer)
}

// dispatch runs the code of an activity. First says that the frame has not run before.
func (r *run) dispatch(f *kernel.Frame, activity model.Activity, first bool, answer *message.Answer) error {
	switch a := activity.(type) {
	case *model.Sequence:
		return r.sequence(f, a)
	case *model.Flow:
		return r.flow(f, a, first)
	case *model.If:
		return r.ifActivity(f, a, first)
	case *model.While:
		return r.while(f, a)
	case *model.RepeatUntil:
		return r.repeatUntil(f, a, first)
	case *model.ForEach:
		return r.forEach(f, a, first)
	case *model.Pick:
		return r.pick(f, a, first)
	case *model.Receive:
		return r.receive(f, a, first)
	case *model.Reply:
		return r.reply(f, a)
	case *model.Invoke:
		return r.invokeUntilExpiry(f, a, answer)
	case *model.Assign:
		return r.assign(f, a)
	case *model.Validate:
		return r.validate(f, a)
	case *model.Wait:
		return r.wait(f, a, first)
	case *model.Throw:
		return r.throwActivity(f, a)
	case *model.Rethrow:
		r.progress.deliberate = true
		return readState(frameOf(f, a.Owner.ID)).Fault
	case *model.Compensate:
		return r.compensate(f, a, first)
	case *model.Snippet:
		return r.snippet(f, a, answer)
	case *model.Task:
		return r.task(f, a, answer)
	case *model.Exit:
		r.exit(f, "the process exited")
		return nil
	case *model.Empty:
		return r.recordAndComplete(f, "")
	}
	panic(fmt.Sprintf("no behaviour for %T", activity))
}

// passJoin takes a new frame past its join condition and its commit boundary, and tells whether it may run at once.
func (r *run) passJoin(f *kernel.Frame, base *model.Base) (bool, error) {
	r.chargeActivity()
	if f.Label != "" {
		if err := r.checkBranchLimit(0); err != nil {
			return false, err
		}
	}
	if len(base.Targets) > 0 {
		if r.awaitLinks(f, base.Targets) {
			return false, nil
		}
		if joined, err := r.join(f, base); !joined {
			return false, err
		}
	}
	r.setPhase(f, ready)
	r.writeLogs(f, base, false)
	if base.CommitBefore {
		r.in.Record(f, kernel.Committed, "before")
		r.in.RunLater(f)
	}
	return !base.CommitBefore, nil
}

// recordAndComplete completes an activity that the history would not otherwise show.
func (r *run) recordAndComplete(f *kernel.Frame, text string) error {
	r.in.Record(f, kernel.Did, text)
	return r.complete(f)
}

// complete ends an activity that is not a scope, and goes on with its parent.
func (r *run) complete(f *kernel.Frame) error {
	base := r.activities[f.Node].Common()
	if err := r.checkExitCondition(f, base); err != nil {
		return err
	}
	if err := r.fireLinks(f, base); err != nil {
		return err
	}
	r.writeLogs(f, base, true)
	r.resumeParent(f, base, r.discard(f, nil))
	return nil
}

// resumeParent resumes the parent of a frame that has completed, at once or after a commit boundary.
func (r *run) resumeParent(f *kernel.Frame, base *model.Base, parent *kernel.Frame) {
	if base.CommitAfter {
		r.in.Record(f, kernel.Committed, "after")
		r.in.RunLater(parent)
	} else {
		r.proceed(parent)
	}
}

// discard removes a frame and returns its parent. Cause is the answer to any request that it leaves open.
func (r *run) discard(f *kernel.Frame, cause *message.Fault) *kernel.Frame {
	r.closeLinks(f)
	r.in.Remove(f, cause)
	return f.Parent
}

// frameOf returns the nearest frame of an activity among f and its ancestors, or nil.
func frameOf(f *kernel.Frame, id model.ID) *kernel.Frame {
	for f != nil && f.Node != programNode(id) {
		f = f.Parent
	}
	return f
}

// declaringFrame returns the frame in which something declared lives, as seen from f.
func declaringFrame(f *kernel.Frame, d *model.Declaration) *kernel.Frame {
	return frameOf(f, d.Scope.ID)
}
