package scope

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// scope is the life cycle of a scope. Except while its activity runs, each phase ends when it has no children left.
func (r *run) scope(f *kernel.Frame, s *model.Scope) error {
	switch f.Phase {
	case ready, entering, locking:
		return r.enter(f, s)
	case active:
		if body := r.in.Frame(readState(f).Body); body != nil && body.Shelved == 0 {
			return nil
		}
		if len(f.Routes) > 0 && r.in.Claiming() { // Messages that waited for a key of this step come first.
			r.in.RunNext(f)
			return nil
		}
		r.handlersOf(f, nil).Disable()
		r.setPhase(f, draining)
	}
	if !r.handlersOf(f, nil).Drained() {
		return nil
	}
	switch f.Phase {
	case draining:
		if len(f.Requests) > 0 {
			return r.missingReply(f)
		}
		r.leave(f, s, true)
	case stopping:
		r.catch(f, s)
	case catching:
		r.afterFaultHandler(f, s)
	case rethrowing:
		if !r.compensateNext(f, f, nil) {
			r.fail(f, readState(f).Fault)
		}
	case failing:
		r.fail(f, readState(f).Fault)
	case terminating, finalizing:
		r.runTerminationHandler(f, s)
	case relocking, compensating:
		r.runCompensationHandler(f, s)
	}
	return nil
}

// enter takes a scope through the phases before its activity, and starts that.
func (r *run) enter(f *kernel.Frame, s *model.Scope) error {
	if f.Phase == ready {
		r.setPhase(f, entering)
		r.in.Reach(f.Node, kernel.Runs)
		if f.Parent == nil {
			r.reserveKeys(f)
		}
		if event := r.events[f.Node]; event != nil {
			if !r.acceptEvent(f, event) {
				return nil
			}
		}
	}
	if f.Phase == entering && len(s.Shared) > 0 {
		// Holding locks while waiting for a link from another isolated scope would deadlock.
		if r.awaitLinks(f, s.Entering) {
			return nil
		}
		r.setPhase(f, locking)
		if !r.lock(f, s) {
			return nil
		}
	}
	if err := r.initialize(f, s.Variables); err != nil {
		return err
	}
	return r.begin(f, s)
}

// acceptEvent takes in the message of an onEvent's instance, and tells whether the frame goes on. A fault that does not
// stop the frame is kept until the scope has begun, since it is the scope's own to catch.
func (r *run) acceptEvent(f *kernel.Frame, event *model.OnEvent) (goesOn bool) {
	err := r.accept(f, r.inbound[programNode(event.ID)])
	if err == nil {
		return true
	}
	fault := r.locate(err, programNode(event.ID))
	if r.stopsAt(f, active, fault) {
		r.stop(f, fault)
		return false
	}
	r.refuseMail(f, fault)
	r.editState(f).Fault = fault
	return true
}

// begin enables the handlers of a scope whose variables are initialised, and starts its activity.
func (r *run) begin(f *kernel.Frame, s *model.Scope) error {
	r.setPhase(f, active)
	if refused := readState(f).Fault; refused != nil {
		r.progress.deliberate = true // Whether to stop at it has been decided before.
		return refused
	}
	if len(s.OnEvents)+len(s.OnAlarms) > 0 {
		if s.EnclosesStart && r.in.Root.Mail != nil {
			root := r.editState(r.in.Root)
			root.Deferred = append(root.Deferred, f.ID)
		} else if err := r.enableHandlers(f, s); err != nil {
			return err
		}
	}
	r.editState(f).Body = r.start(f, s.Body).ID
	return nil
}

// lock tells whether an isolated scope now has everything that it shares to itself.
func (r *run) lock(f *kernel.Frame, s *model.Scope) bool {
	names := make([]string, len(s.Shared))
	for i, d := range s.Shared {
		names[i] = string(appendInstanceOf(nil, declaringFrame(f, d), d))
	}
	// An isolated scope in a handler may compensate another, which must not wait for what its own caller holds.
	for caller := f.Parent; caller != nil; caller = caller.Parent {
		if caller.Locks != nil {
			names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(caller.Locks.Names, name) })
		}
	}
	slices.Sort(names)
	if r.in.Lock(f, slices.Compact(names)) {
		return true
	}
	r.in.Record(f, kernel.Waiting, "another isolated scope")
	return false
}

// appendInstanceOf names one run-time instance of a declaration.
func appendInstanceOf(name []byte, at *kernel.Frame, d *model.Declaration) []byte {
	const base = 36 // It gives the shortest names.
	name = append(strconv.AppendUint(name, uint64(at.ID), base), '.')
	return append(strconv.AppendInt(name, int64(d.ID), base), ' ')
}

// initialize gives variables their initial values. The scope has not begun, so a failure is not its own to catch.
func (r *run) initialize(f *kernel.Frame, variables []*model.Variable) error {
	r.progress.stage = initializingStage
	for _, v := range variables {
		if v.Init == nil {
			continue
		}
		err := r.atomically(func() error {
			return r.copy(f, &model.Copy{From: *v.Init, To: model.To{Location: model.Location{Variable: v}}})
		})
		if passedLimit(err) {
			return r.locateAt(err, v.Pos, f.Node)
		}
		if err != nil {
			cause := asFault(err)
			fault := standardFault("scopeInitializationFailure", "variable %q has no initial value: %s: %s", v.Name, cause.QName().Local,
				strings.TrimSuffix(cause.Reason, optionalAdvice))
			return r.locateAt(fault, v.Pos, f.Node)
		}
	}
	return nil
}

// leave ends a scope that has completed, or whose fault handler has.
func (r *run) leave(f *kernel.Frame, s *model.Scope, successful bool) {
	unanswered := readState(f).Fault
	if r.isCancelled(f) { // The process's fault handler has finished, and may have left something to compensate.
		r.compensateCancelled(f)
		return
	}
	if successful {
		r.writeLogs(f, &s.Base, true)
	}
	if f.Parent == nil {
		if f.Mail != nil && unanswered == nil {
			unanswered = r.locate(standardFault("missingReply", "the process ended before any start activity received the message"), f.Node)
		}
		r.in.End(kernel.Completed, nil, unanswered)
		return
	}
	if f.Label != "" {
		r.in.Record(f, kernel.Finished, "")
	}
	if readState(f).Ending != nil {
		r.proceed(r.discard(f, unanswered))
		return
	}
	parent := f.Parent
	compensable := successful && isCompensable(f, s)
	if err := r.fireLinks(f, &s.Base); err != nil {
		fault := r.locate(err, f.Node)
		if r.stopsAt(parent, parent.Phase, fault) { // The scope has ended, so the fault is not its own to catch.
			r.stop(f, fault)
			readState(f).Stop.Compensable = compensable
			return
		}
		r.retire(f, s, compensable)
		r.progress.deliberate = true // Whether to stop at it has just been decided.
		r.throw(parent, fault)
		return
	}
	r.retire(f, s, compensable)
	r.resumeParent(f, &s.Base, parent)
	if loop, ok := r.activities[parent.Node].(*model.ForEach); ok {
		r.branchEnded(parent, loop, successful)
	}
}

// retire settles the links that leave a scope which has ended, and installs or removes the scope.
func (r *run) retire(f *kernel.Frame, s *model.Scope, compensable bool) {
	r.closeLinks(f)
	if compensable {
		r.install(f, s)
	} else {
		r.in.Remove(f, readState(f).Fault)
	}
}

// missingReply returns the fault of a scope that ends with an open request.
func (r *run) missingReply(f *kernel.Frame) *message.Fault {
	r.progress.stage = endingStage
	in := r.inbound[f.Requests[0].Node]
	return standardFault("missingReply", "the request for %s, received at line %d, was not answered", in.Operation.Name, in.Pos.Line)
}
