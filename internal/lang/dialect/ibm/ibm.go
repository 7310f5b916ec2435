// Package ibm is the dialect of IBM's Business Process Choreographer, which is part of WebSphere Process Server and of
// Business Process Manager.
package ibm

import (
	"encoding/xml"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm/ibmjava"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Dialect is that of a process in the 2004/03 draft which uses IBM's Java or extensions. A process of WS-BPEL 2.0 can use only
// the commit boundaries.
var Dialect = dialect.Dialect{Name: "ibm", Since: dialect.SecondEdition, Recognizes: recognizes, Read: read}

// namespace is that of IBM's extensions, which its tools give the prefix wpc.
const namespace = draft.IBMNamespaces + "6.0.0/"

// The faults that IBM's engine raises besides those of the standard.
var (
	runtimeFailure = xml.Name{Space: namespace, Local: "runtimeFailure"}
	timeoutFault   = xml.Name{Space: namespace, Local: "timeout"}
)

// The codes of findings.
const (
	moduleCode         = "BR150"
	toBindCode         = "BR151"
	differenceCode     = "BR152"
	extensionCode      = "BR153"
	timeCode           = "BR154"
	taskCode           = "BR155"
	peopleCode         = "BR156"
	taskDifferenceCode = "BR157"
)

// reader reads one process.
type reader struct {
	*dialect.Project
	// module is nil if the process lies in none.
	module *module
	// partners is keyed by partner link.
	partners map[string]partner
	// language is that of the expressions which name none, or "" for XPath.
	language    string
	isMicroflow bool
}

func recognizes(p *dialect.Project) bool {
	root := p.File.Root
	return root.NamespaceURI == wsdl.DraftNamespace && draft.IsForIBM(root)
}

func read(p *dialect.Project) {
	setHabits(&p.Habits)
	// The draft is what IBM's tools write, so it is nothing to warn of.
	p.Findings = slices.DeleteFunc(p.Findings, func(f *finding.Finding) bool { return f.Code == "BR108" })
	r := &reader{Project: p, module: findModule(p), partners: map[string]partner{}}
	r.readProcess()
	r.readImports()
	r.readWiring()
	r.readFaultHandling()
	r.each(r.readCopy)
	r.each(r.readUndo)
	r.each(r.readParameters)
	r.readTimes()
	r.readExitConditions()
	r.readExpressions()
	ibmjava.Rewrite(p, r.findMap) // Each expression has its language by now, and each snippet its handlers.
	r.each(dropDecoration)
	r.each(orderChildren)
	r.readTasks()
}

func setHabits(h *model.Habits) {
	h.LeadingSlash = wsdl.SlashIsValue
	h.EmptyAliasQueryIsValue = true
	h.CreatesMissingTargets = true
	h.StepsMatchAnyNamespace = true
	h.ReadsTypedValues = true
	h.PartsAreParameters = true
	h.UnsetIsNil = true
	h.UndeclaredFault = runtimeFailure
	h.DescriptionType = standardFaultType
	h.EvaluationFault = runtimeFailure
}

// each visits the elements of the process.
func (r *reader) each(visit func(*xmltree.Node)) { syntax.EachElement(r.File.Root, visit) }

// readProcess reads the attributes of the process element.
func (r *reader) readProcess() {
	root := r.File.Root
	// IBM's tools name Java here even if every expression names another language.
	if strings.HasPrefix(syntax.Attr(root, "expressionLanguage"), draft.IBMLanguages) {
		r.language = syntax.TakeAttr(root, "expressionLanguage")
	}
	r.isMicroflow = takeAttribute(root, "executionMode") == "microflow"
	if takeAttribute(root, "autonomy") == "child" && !r.isMicroflow {
		r.Warn(root, differenceCode, `autonomy="child" has no effect, so an instance goes on when its caller ends; end it with a message of its own, or cancel it`)
	}
	validFrom := r.validFrom()
	r.Finish = append(r.Finish, func(process *model.Process) {
		process.ValidFrom = validFrom
		process.PrefersStrictConflicts = true
	})
}
