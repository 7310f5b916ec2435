package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// catch starts the fault handler of a scope in which nothing runs any more.
func (r *run) catch(f *kernel.Frame, s *model.Scope) {
	fault := readState(f).Fault
	c := r.selectCatch(s, fault)
	if c == nil || r.isCancelled(f) {
		r.setPhase(f, rethrowing)
		r.proceed(f)
		return
	}
	r.setPhase(f, catching)
	r.in.Record(f, kernel.Caught, fault.QName().Local)
	handler := r.start(f, c.Body)
	if c.Variable == nil {
		return
	}
	caught := r.caughtValue(c.Variable, fault)
	if r.takesDescription(c.Variable, fault) {
		caught = describeFault(c.Variable, fault)
	}
	r.in.Set(declaringFrame(handler, &c.Variable.Declaration), programNode(c.Variable.ID), caught)
}

// afterFaultHandler ends a scope whose fault handler has completed.
func (r *run) afterFaultHandler(f *kernel.Frame, s *model.Scope) {
	handled := readState(f).Fault
	if len(f.Requests) == 0 || handled.Name == r.faultName(standardPrefix+"missingReply") {
		r.leave(f, s, false)
		return
	}
	fault := r.missingReply(f)
	fault.Reason += " by the handler of " + handled.Error()
	r.throw(f, fault)
}

// How well a catch's variable fits a fault's data; less is better.
const (
	sameType = iota
	sameElement
	substitutedElement
	noVariable
	misfit
)

// A catch without a fault's name ranks behind all that have one, and catchAll behind those.
const (
	unnamedPenalty = misfit
	catchAllRank   = unnamedPenalty + misfit
)

// selectCatch follows section 12.5 of the standard: by name before without, and then by the fit of the data.
func (r *run) selectCatch(s *model.Scope, fault *message.Fault) (best *model.Catch) {
	names := r.process.Habits.FaultNames
	name := names.Of(fault.QName())
	bestRank := 0
	for _, c := range s.Catches {
		rank := r.rankFit(c.Variable, fault)
		switch {
		case c.All:
			rank = catchAllRank
		case rank == misfit, c.Fault.Local != "" && names.Of(c.Fault) != name:
			continue
		case c.Fault.Local == "":
			rank += unnamedPenalty
		}
		if best == nil || rank < bestRank {
			best, bestRank = c, rank
		}
	}
	return best
}

// rankFit says how well the variable of a catch fits a fault's data.
func (r *run) rankFit(v *model.Variable, fault *message.Fault) int {
	carriesMessage := fault.MessageType != "" && len(fault.Data) > 0
	switch {
	case v == nil && carriesMessage && r.process.Habits.CatchByNameTakesNoMessage:
		return misfit
	case v == nil:
		return noVariable
	case v.Message != nil && xmltree.Clark(v.Message.Name) == fault.MessageType && len(fault.Data) == len(v.Message.Parts):
		return sameType
	case r.takesReason(v, fault), r.takesDescription(v, fault):
		return sameType
	case v.Type != nil:
		return rankType(v.Type, r.typeOfData(fault))
	case v.Element == nil || len(fault.Data) != 1:
		return misfit
	}
	name := xmltree.Name(fault.Data[0])
	if name == v.Element.Name {
		return sameElement
	}
	if e := r.process.Schemas.Element(name); e != nil && e.Substitutes(v.Element) {
		return substitutedElement
	}
	return misfit
}

// rankType is rankFit for a variable of a type. The type of the data may be nil.
func rankType(ofVariable, ofData *xsd.Type) int {
	switch {
	case ofData == ofVariable:
		return sameElement
	case ofData != nil && ofData.DerivesFrom(ofVariable):
		return substitutedElement
	}
	return misfit
}

// typeOfData returns the type of a fault's only element, or nil.
func (r *run) typeOfData(fault *message.Fault) *xsd.Type {
	if len(fault.Data) != 1 {
		return nil
	}
	if fault.DataType != "" {
		return r.process.Schemas.Type(xmltree.ParseClark(fault.DataType))
	}
	if e := r.process.Schemas.Element(xmltree.Name(fault.Data[0])); e != nil {
		return e.Type
	}
	if m := r.process.Definitions.Messages[xmltree.ParseClark(fault.MessageType)]; m != nil && len(m.Parts) == 1 {
		return m.Parts[0].Type
	}
	return nil
}

// isHandled tells whether the process says what is to follow a fault at a frame: a scope around it would catch the fault,
// or exit on it.
func (r *run) isHandled(f *kernel.Frame, fault *message.Fault) bool {
	for ; f != nil; f = f.Parent {
		s, isScope := r.activities[f.Node].(*model.Scope)
		if !isScope {
			continue
		}
		catches := canCatch(f.Phase) && r.selectCatch(s, fault) != nil
		if catches || (s.ExitOnStandardFault && endsProcess(fault)) {
			return true
		}
	}
	return false
}
