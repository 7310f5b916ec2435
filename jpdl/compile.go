// Package jpdl reads a jPDL 3 process definition, checks it, and compiles it to a graph.
//
// Elements are matched by their local names, whatever their namespace. The codes of its findings are:
//
//	JP001  error    the file is unreadable, or is no process-definition
//	JP002  error    a required attribute or child is missing, or a value is wrong
//	JP003  error    a second start-state, or two nodes of one name in one container
//	JP004  error    a transition into a start-state, or out of an end-state
//	JP005  error    an expression or a script is malformed, or outside what is supported
//	JP006  warning  a name of a node, action, swimlane or transition leads to nothing
//	JP007  warning  an element or attribute is unknown, or has no effect where it stands
//	JP008  warning  the process has no name, or nowhere to start
//	JP009  warning  a transition is not taken as its place or its name suggests
//	JP010  warning  a class is not bound (given when the process is deployed)
//
// A join takes two attributes of the namespace urn:bpelrun. With mode="discriminator" the parent token goes on at
// the first arrival, with mode="2" at the second, and with tokens="a,b" once the tokens of those names have arrived.
// A variable of a controller takes label and type from that namespace, which say how a form shows it.
// A child of the process such as <run:search name="customer">#{order.customer}</run:search>, of the same namespace, names a
// value by which instances can be found.
package jpdl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Process is a compiled process. It is immutable.
type Process struct{ graph *graph.Process }

// Name returns the name of the process, or if it has none that of its file without the ending.
func (p *Process) Name() string { return p.graph.Name }

// Tree returns the form that the engine runs. Its types are internal, and may change in any release.
func (p *Process) Tree() *graph.Process { return p.graph }

// Compile reads the process at a slash path of fsys. The diagnostics are sorted by position. The Process is nil if
// any of them is Fatal.
func Compile(fsys fs.FS, path string) (*Process, []bpel.Diagnostic) {
	c := &compiler{ids: map[*element]graph.ID{}, namedActions: map[string]*graph.Action{}}
	data, err := fs.ReadFile(fsys, path)
	if err == nil {
		c.file, err = dialect.EditionOf(fsys).Reading().ParseFile(path, data)
	}
	switch syntax, malformed := errors.AsType[*xmltree.SyntaxError](err); {
	case malformed:
		c.report(xmltree.Pos{
			File:   path,
			Line:   syntax.Line,
			Column: syntax.Column,
		}, bpel.Error, "JP001", "the XML is not well-formed: %s", syntax.Cause)
	case err != nil:
		c.report(xmltree.Pos{File: path, Line: 1, Column: 1}, bpel.Error, "JP001", "%v", err)
	case c.file.Root.Data != "process-definition":
		c.refuse(c.file.Root, "JP001", "the root element is <%s>; a jPDL 3 process begins with <process-definition>", c.file.Root.Data)
	default:
		c.definition(c.file.Root)
	}
	slices.SortStableFunc(c.diagnostics, func(a, b bpel.Diagnostic) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	if slices.ContainsFunc(c.diagnostics, func(d bpel.Diagnostic) bool { return d.Fatal }) {
		return nil, c.diagnostics
	}
	c.process.Files = map[string][]byte{path: data}
	return &Process{c.process}, c.diagnostics
}

type element = xmltree.Node

type compiler struct {
	file         *xmltree.File
	process      *graph.Process
	diagnostics  []bpel.Diagnostic
	ids          map[*element]graph.ID
	namedActions map[string]*graph.Action
	// deferred holds the work that must wait until every node, transition and named action has been read.
	deferred []func()
}

func (c *compiler) report(pos xmltree.Pos, severity bpel.Severity, code, format string, args ...any) {
	c.diagnostics = append(c.diagnostics, bpel.Diagnostic{
		File: pos.File, Line: pos.Line, Column: pos.Column, Severity: severity, Code: code, Fatal: severity == bpel.Error,
		Message: strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "),
	})
}

func (c *compiler) refuse(e *element, code, format string, args ...any) {
	c.report(c.file.Pos(e), bpel.Error, code, format, args...)
}

func (c *compiler) warn(e *element, code, format string, args ...any) {
	c.report(c.file.Pos(e), bpel.Warning, code, format, args...)
}

// number gives IDs to an element and to all below it, as graph.ID lays down.
func (c *compiler) number(e *element) {
	c.ids[e] = graph.ElementID(len(c.ids) + 1)
	for child := range xmltree.Elements(e) {
		c.number(child)
	}
}

// declare adds a part to the process. The part stands for an element itself, or for something that the element implies.
func (c *compiler) declare(part graph.Part, e *element, implied graph.ID, parent *graph.Element) {
	*part.Common() = graph.Element{
		ID:     c.ids[e] + implied,
		Kind:   e.Data,
		Name:   attr(e, "name"),
		Pos:    c.file.Pos(e),
		Parent: parent,
	}
	c.process.Parts[part.Common().ID] = part
}

func (c *compiler) definition(e *element) {
	c.number(e)
	c.checkGrammar(e)
	p := &graph.Process{Language: "jpdl", Parts: map[graph.ID]graph.Part{}}
	c.process = p
	c.declare(p, e, graph.Itself, nil)
	p.Name = strings.TrimSpace(p.Name)
	if p.Name == "" {
		p.Name = strings.TrimSuffix(path.Base(c.file.Path), path.Ext(c.file.Path))
		c.warn(e, "JP008", "the process has no name, so it is deployed as %q", p.Name)
	}
	for _, lane := range children(e, "swimlane") {
		c.swimlane(lane)
	}
	c.searches(e)
	c.actions(e, &p.Element)
	c.events(e, &p.Element)
	c.nodes(e, nil)
	for _, task := range children(e, "task") {
		c.task(task, nil)
	}
	if initial, given := xmltree.Attr(e, "", "initial"); given {
		p.Initial = p.Find(nil, initial)
		if p.Initial == nil {
			c.refuse(e, "JP002", "initial names %q, which is no node", initial)
		}
	} else if p.Initial == nil {
		c.warn(e, "JP008", "the process has no start-state and no initial node, so it cannot be started")
	}
	slices.SortFunc(p.Transitions, func(a, b *graph.Transition) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range p.Transitions {
		c.connect(t)
	}
	for _, finish := range c.deferred {
		finish()
	}
	p.ListNeeds()
}
