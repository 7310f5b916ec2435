// Package bpel reads a WS-BPEL 2.0 process with its imports, checks it, and compiles it to a tree of nested scopes.
//
// The passes are: let the dialects rewrite the document; hold it against the grammar; load the imports; build the tree, resolving each name where
// it stands; and check what only the whole tree shows, such as links, start activities and races. No pass stops at
// a mistake. What could not be resolved is left nil, and later checks keep quiet about it, so that one run gives
// every finding and each of them once.
package bpel

import (
	"io/fs"

	"github.com/bpelrun/bpelrun/internal/lang/datacheck"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/survey"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Process is a compiled process. It is immutable.
type Process struct{ tree *model.Process }

// Name returns the name of the process, without its namespace.
func (p *Process) Name() string { return p.tree.Name.Local }

// Tree returns the form that the engine runs. Its types are internal, and may change in any release.
func (p *Process) Tree() *model.Process { return p.tree }

// Compile reads the process at a slash path of fsys, with its imports, which are read only from fsys.
// An import that is not at its location is looked for in fsys, as are the files by which a dialect is recognised.
// The diagnostics are sorted by position. The Process is nil if any of them is Fatal.
func Compile(fsys fs.FS, path string) (*Process, []Diagnostic) {
	process, diagnostics, _ := CompileBy(fsys, path, dialect.Rules{Edition: dialect.CurrentEdition, ChecksData: true})
	return process, diagnostics
}

// CompileBy is Compile for the engine, which stores the rules of each version. Its further types are internal, and may
// change in any release.
func CompileBy(fsys fs.FS, path string, rules dialect.Rules) (*Process, []Diagnostic, known.Choice) {
	c := &compiler{
		Project:     &dialect.Project{Edition: rules.Edition, Files: project.New(fsys, path), Libraries: map[string]function.Library{}},
		ids:         map[*element]model.ID{},
		unread:      map[string]*finding.Finding{},
		flaws:       map[*wsdl.Problem]*finding.Finding{},
		undeclared:  map[*model.MessageExchange]bool{},
		stylesheets: map[string]stylesheet{},
		roleless:    map[*model.PartnerLink]*finding.Finding{},
	}
	c.NumberImplied = func(scope, holder *element) { c.ids[scope] = c.beyond(holder, 1) }
	c.process = &model.Process{Activities: map[model.ID]model.Activity{}, Files: c.Files.Content, Found: map[xmltree.Pos]string{}}
	c.Files.Reading = rules.Edition.Reading()
	c.process.Reading = c.Files.Reading
	var dialects known.Choice
	if c.read(path) {
		dialects = known.Choose(c.Project, rules.Dialect)
		c.run(dialects)
		c.AdaptFindings()
	}
	if c.File != nil && c.Edition >= dialect.SecondEdition {
		survey.Run(c.Project, c.process)
	}
	if c.Findings.RefusesProcess() {
		return nil, diagnosticsOf(c.Findings), dialects
	}
	c.process.Describe()
	if rules.ChecksData {
		c.Findings = append(c.Findings, datacheck.Run(c.process, c.File.Root)...)
	}
	return &Process{c.process}, diagnosticsOf(c.Findings), dialects
}

type compiler struct {
	*dialect.Project
	process *model.Process

	ids         map[*element]model.ID
	elements    int                         // in the source
	unread      map[string]*finding.Finding // the failed import of each namespace
	flaws       map[*wsdl.Problem]*finding.Finding
	stylesheets map[string]stylesheet
	roleless    map[*model.PartnerLink]*finding.Finding
	undeclared  map[*model.MessageExchange]bool

	// What the building pass leaves for the checks of the whole tree, in the order it met them.
	nodes          []*node
	links          []*link
	inbound        []*inbound
	replies        []*node
	compensates    []*node
	taskReferences []taskReference
	brokenLinks    bool // the order of the activities is then not the one meant, and nothing is concluded from it
}

type stylesheet struct {
	compiled *function.Stylesheet
	err      error
}

func (c *compiler) run(dialects known.Choice) {
	root := c.File.Root
	c.number(root)
	c.elements = len(c.ids)
	if c.Edition >= dialect.SecondEdition {
		c.Libraries[model.ExtensionNamespace] = ownLibrary
	}
	dialects.Read(c.Project)
	c.numberAdded(root)
	c.process.Dialects = dialects.Names()
	c.process.Habits = c.Habits
	c.checkGrammar(root, syntax.Grammar["process"])
	c.checkLanguages(root)
	c.checkExtensions(root)
	c.loadImports(root)
	c.buildProcess(root)
	c.buildLogs()
	c.buildMetadata()
	c.buildEndings()
	c.resolveTaskReferences()
	c.finishCode()
	if c.Habits.DefaultExchangesNest {
		c.nestDefaultExchanges()
	}
	for _, finish := range c.Finish {
		finish(c.process)
	}

	order := c.connectLinks()
	c.resolveCompensation()
	c.checkScopeNames()
	c.checkStart(order)
	if !c.brokenLinks {
		c.orderLinks(order)
		c.orderPeers(order)
		c.checkExchanges(order)
		c.checkConflicts()
		c.checkRaces(order)
	}
}

// otherLanguages names the namespaces of a <process> that the compiler cannot read.
var otherLanguages = map[string]string{
	"http://schemas.xmlsoap.org/ws/2002/07/business-process/": "BPEL4WS 1.0",
	"http://schemas.xmlsoap.org/ws/2003/03/business-process/": "BPEL4WS 1.1",
	"http://docs.oasis-open.org/wsbpel/2.0/process/abstract":  "abstract WS-BPEL 2.0",
}

// read tells whether there is a process to compile.
func (c *compiler) read(path string) bool {
	var err error
	c.File, err = c.Files.Parse(path)
	if err != nil {
		c.Findings.ReportUnreadable(path, err)
		return false
	}
	root := c.File.Root
	switch language := otherLanguages[root.NamespaceURI]; {
	case root.Data == "process" && (root.NamespaceURI == model.Namespace || known.Language(c.Edition, root.NamespaceURI) != nil):
		return true
	case language != "":
		c.Refuse(root, "BR101", "this process is written in %s (%s), which is not supported; convert it to executable WS-BPEL 2.0 (%s)",
			language, root.NamespaceURI, model.Namespace)
	default:
		c.Refuse(root, "BR101", "the root element is %s; a process begins with <process xmlns=%q>", xmltree.Clark(xmltree.Name(root)), model.Namespace)
	}
	return false
}

// beyond returns an ID for what a source leaves out, as model.ID lays down.
func (c *compiler) beyond(e *element, round int) model.ID {
	return c.ids[e] + model.ID(2*round*c.elements)
}

// number derives the IDs, as model.ID lays down.
func (c *compiler) number(e *element) {
	c.ids[e] = model.ID(2 * (len(c.ids) + 1))
	for child := range xmltree.Elements(e) {
		c.number(child)
	}
}

// numberAdded gives IDs to the elements that the dialects have added, as model.ID lays down.
func (c *compiler) numberAdded(root *element) {
	last := model.ID(6 * c.elements)
	syntax.EachElement(root, func(e *element) {
		if c.ids[e] == 0 {
			last += 2
			c.ids[e] = last
		}
	})
}
