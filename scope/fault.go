package scope

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const standardPrefix = "{" + model.Namespace + "}"

// standardFault makes one of the faults that WS-BPEL defines. The format takes what fmt.Sprintf does.
func standardFault(local, format string, args ...any) *message.Fault {
	return &message.Fault{Name: standardPrefix + local, Reason: fmt.Sprintf(format, args...)}
}

// asFault finds the fault in an error. Any other error, but for a limit that was passed, comes from XPath or XSLT.
func asFault(err error) *message.Fault {
	var fault *message.Fault
	if errors.As(err, &fault) {
		return fault
	}
	if passedLimit(err) {
		return limitExceeded(err.Error())
	}
	return standardFault("subLanguageExecutionFault", "%v", err)
}

// locate notes that a fault arose at a node, and names it as the process does, unless it is known where it arose.
func (r *run) locate(err error, n kernel.Node) *message.Fault {
	return r.locateAt(err, r.Describe(n).Pos, n)
}

func (r *run) locateAt(err error, pos xmltree.Pos, n kernel.Node) *message.Fault {
	fault := asFault(err)
	if fault.Where == "" {
		fault.Name = r.faultName(fault.Name)
		d := r.Describe(n)
		if d.Name != "" {
			d.Kind += fmt.Sprintf(" %q", d.Name)
		}
		fault.Where = fmt.Sprintf("%s:%d (%s)", pos.File, pos.Line, d.Kind)
	}
	return fault
}

// faultName returns the name that a fault has in the language of the process. Both are in Clark's notation.
func (r *run) faultName(name string) string {
	local, isStandard := strings.CutPrefix(name, standardPrefix)
	if !isStandard {
		return name
	}
	if own := r.process.Habits.EvaluationFault; own.Local != "" && local == "subLanguageExecutionFault" {
		return xmltree.Clark(own)
	}
	return xmltree.Clark(r.process.Habits.FaultNames.Of(xml.Name{Space: model.Namespace, Local: local}))
}

// longestThrownReason is in characters. A reason is written to the history.
const longestThrownReason = 2000

func (r *run) throwActivity(f *kernel.Frame, a *model.Throw) error {
	fault := &message.Fault{Name: xmltree.Clark(a.Fault)}
	if v := a.Variable; v != nil && !r.standsForNil(f, v) {
		var err error
		fault.Data, err = r.share(f, v)
		if err != nil {
			return err
		}
		fault.Data = fault.Data.Parts()
		if v.Message != nil {
			fault.MessageType = xmltree.Clark(v.Message.Name)
		}
		if v.Type != nil {
			fault.DataType = xmltree.Clark(v.Type.Name)
		}
	}
	if a.Reason != nil {
		reason, err := r.evalAtom(f, a.Reason)
		if err != nil {
			return err
		}
		fault.Reason = fmt.Sprintf("%.*s", longestThrownReason, reason.String())
	}
	r.progress.deliberate = true
	return fault
}

// throw raises a fault at a frame, or stops the frame at it.
func (r *run) throw(f *kernel.Frame, err error) {
	r.account = cost.NewAccount(r.in.Budget) // If a limit was passed, the meter has forgotten what the old one paid.
	fault := r.locate(err, f.Node)
	if r.stopsAt(f, f.Phase, fault) {
		r.stop(f, fault)
	} else {
		r.propagate(f, fault)
	}
}

// propagate raises a fault at which nothing stops.
func (r *run) propagate(f *kernel.Frame, fault *message.Fault) {
	r.refuseMail(f, fault)
	r.in.Record(f, kernel.Threw, fault.Error())
	r.raise(f, fault)
}

// raise hands a fault to the nearest scope that has begun, from f upwards.
func (r *run) raise(from *kernel.Frame, fault *message.Fault) {
	for f := from; f != nil; f = f.Parent {
		s, isScope := r.activities[f.Node].(*model.Scope)
		if !isScope || !hasBegun(f.Phase) {
			if readState(f).Ending != nil { // The fault comes from a fault handler that termination let finish.
				r.proceed(from)
				return
			}
			continue
		}
		if s.ExitOnStandardFault && endsProcess(fault) {
			r.exit(from, "exitOnStandardFault ended the process on "+fault.Error())
			return
		}
		switch {
		case canCatch(f.Phase), f.Phase == catching && r.isCancelled(f):
			r.setPhase(f, stopping)
		case runsHandler(f.Phase):
			r.setPhase(f, failing)
		default: // The scope already waits for its children to end.
			r.proceed(from)
			return
		}
		r.dropStop(f)
		r.editState(f).Fault = fault
		r.handlersOf(f, fault).Terminate()
		r.proceed(f)
		return
	}
	r.in.End(kernel.Faulted, fault, fault)
}

// canCatch tells whether the fault handlers of a scope in a phase are in force.
func canCatch(phase kernel.Phase) bool { return phase == active || phase == draining }

// runsHandler tells whether a scope in a phase runs its fault, termination or compensation handler.
func runsHandler(phase kernel.Phase) bool {
	return phase == catching || phase == rethrowing || phase == finalizing || phase == compensating
}

// hasBegun tells whether a scope in a phase has got as far as its activity or its compensation handler.
func hasBegun(phase kernel.Phase) bool {
	return !slices.Contains([]kernel.Phase{joining, ready, entering, locking, relocking}, phase)
}

var exitingFaults = []string{
	"ambiguousReceive", "completionConditionFailure", "conflictingReceive", "conflictingRequest", "correlationViolation",
	"invalidBranchCondition", "invalidExpressionValue", "invalidVariables", "mismatchedAssignmentFailure", "missingReply",
	"missingRequest", "scopeInitializationFailure", "selectionFailure", "subLanguageExecutionFault",
	"uninitializedPartnerRole", "uninitializedVariable", "unsupportedReference", "xsltInvalidSource", "xsltStylesheetNotFound",
}

// endsProcess tells whether exitOnStandardFault applies: to all standard faults but joinFailure.
func endsProcess(fault *message.Fault) bool {
	name := fault.QName()
	return name.Space == model.Namespace && slices.Contains(exitingFaults, name.Local)
}

func (r *run) exit(f *kernel.Frame, reason string) {
	r.in.Record(f, kernel.Did, reason)
	r.in.End(kernel.Exited, nil, r.locate(message.EngineFault("instanceTerminated", reason), f.Node))
}

// fail ends a scope that has not dealt with a fault, and passes the fault on unless the scope was being terminated.
func (r *run) fail(f *kernel.Frame, fault *message.Fault) {
	switch {
	case f.Parent == nil:
		r.in.End(kernel.Faulted, fault, fault)
	case readState(f).Ending != nil:
		r.proceed(r.discard(f, fault))
	default:
		r.raise(r.discard(f, fault), fault)
	}
}
