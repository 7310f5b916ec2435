// Package bpelx rewrites the activities and operations that Oracle has added to BPEL.
package bpelx

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/orafunc"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Namespace is that of the extensions.
const Namespace = orafunc.ExtensionNamespace

// JavaImport is the importType of an import that names a class.
const JavaImport = Namespace + "/java"

// code is that of the findings on an extension that is written in a way that cannot run.
const code = "BR170"

// waived are the rules that Oracle does not enforce, and that JDeveloper does not keep.
var waived = []string{
	"SA00024", // A variable's name has no dot.
	"SA00046", // The correlations of a one-way invoke have no pattern.
	"SA00078", // The target of a compensate has a handler of its own.
	"SA00092", // Peer scopes have different names.
}

// rewriter rewrites one process.
type rewriter struct {
	*dialect.Project
	// is11 means that the process is written in BPEL4WS 1.1. All but Oracle's own elements have been rewritten to 2.0 by now.
	is11 bool
}

func newRewriter(p *dialect.Project) *rewriter {
	return &rewriter{Project: p, is11: p.Habits.FaultNames != nil && p.Habits.FaultNames.Namespace == wsdl.BPEL11Namespace}
}

// Rewrite turns the extensions of a process into what the compiler knows. It also switches on the habits of Oracle's language,
// and offers its functions. CallsMayReplay means that a fault policy can make an invoke throw replay.
func Rewrite(p *dialect.Project, callsMayReplay bool) {
	r := newRewriter(p)
	switchOnHabits(&p.Habits)
	p.Waived = slices.Concat(p.Waived, waived)
	orafunc.Offer(p)
	for _, pass := range []func(*xmltree.Node){
		r.refuseUnsupported, r.rewriteAssign, r.rewriteActivity, r.rewriteSkip, r.rewriteAssertions, r.rewriteTimeout, r.tidy,
	} {
		syntax.EachElement(p.File.Root, pass)
	}
	r.rewriteSpecialFaults(callsMayReplay)
	syntax.EachElement(p.File.Root, r.restoreScope)
}

func switchOnHabits(h *model.Habits) {
	h.FirstWriteBuildsSkeleton = true
	h.UnsetComplexVariablesAreEmpty = true
	h.UnsetPartsAreSentEmpty = true
	h.BareCatchTakesAll = true
	h.VariableDataMayBeSeveralNodes = true
	h.IgnoresMissingVariableData = true
	h.NumbersMayHaveExponents = true
	h.QueriesMayBeComputed = true
	h.HandlersUseOuterVariables = true
	// Oracle lacks these habits of BPEL4WS 1.1.
	h.CreatesMissingTargets = false
	h.VariableDataIsANode = false
	h.CatchByNameTakesNoMessage = false
}
