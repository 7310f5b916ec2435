// Package xpdl reads a package of XPDL 1.0, 2.0, 2.1 or 2.2, checks it, and compiles each of its processes to a graph.
//
// A file need not be valid by the schema. The codes of its findings are:
//
//	XP001  error    the file is unreadable, or is no XPDL package
//	XP002  error    an external package is not among the files
//	XP003  error    an Id is missing or used twice, a transition names no activity, or a block contains itself
//	XP004  error    a transition crosses a pool or the edge of a block
//	XP005  warning  something is not supported, so its process can only be drawn
//	XP006  warning  something has no effect, or less than it seems to have
//	XP007  warning  an application is not bound (given when the process is deployed)
package xpdl

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Process is a compiled process. It is immutable.
type Process struct {
	graph  *graph.Process
	header map[string]string
}

// Name returns the name under which the process is deployed: its Id, or its Name if an editor made the Id up.
func (p *Process) Name() string { return p.graph.Name }

// Header returns a value of its headers, such as "Author", "PublicationStatus" or "Description", or else that of its
// package.
func (p *Process) Header(name string) string { return p.header[name] }

// Tree returns the form that the engine runs. Its types are internal, and may change in any release.
func (p *Process) Tree() *graph.Process { return p.graph }

// Compile reads the package at a slash path of fsys, in which it also looks for external packages. It returns the
// processes that have activities, or none if a diagnostic is Fatal. The diagnostics are sorted by position.
func Compile(fsys fs.FS, path string) ([]*Process, []bpel.Diagnostic) {
	c := read(fsys, path)
	if !c.failed() {
		c.inherit()
	}
	slices.SortStableFunc(c.diagnostics, func(a, b bpel.Diagnostic) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	if c.failed() {
		return nil, c.diagnostics
	}
	var processes []*Process
	for _, p := range c.processes {
		p.Files = c.files
		processes = append(processes, &Process{p.Process, p.header()})
	}
	return processes, c.diagnostics
}

type compiler struct {
	fsys        fs.FS
	files       map[string][]byte
	main        *packageFile
	packages    []*packageFile // its own and then the external ones, in the order of look-up
	processes   []*process
	ids         map[*element]graph.ID
	diagnostics []bpel.Diagnostic
}

// isFirstEdition tells whether the package was deployed by a release that ran no event sub-processes, no conditional or
// escalation events, and no timer start events by themselves.
func (c *compiler) isFirstEdition() bool { return dialect.EditionOf(c.fsys) == dialect.FirstEdition }

// read compiles the processes of one package, each without regard to those that it calls.
func read(fsys fs.FS, path string) *compiler {
	c := &compiler{fsys: fsys, files: map[string][]byte{}, ids: map[*element]graph.ID{}}
	c.main = c.load(path)
	if c.main != nil {
		c.loadExternals()
	}
	if !c.failed() {
		c.compile()
	}
	return c
}

func (c *compiler) compile() {
	c.number(c.main.Root)
	for _, e := range c.main.processes() {
		name := c.main.nameOf(e)
		if name == "" || slices.ContainsFunc(c.processes, func(p *process) bool { return p.Name == name }) {
			c.refuse(e, "XP003", "the process needs an Id of its own")
		}
		c.processes = append(c.processes, c.newProcess(e, name))
	}
	for _, p := range c.processes {
		p.compile()
	}
	c.connectMessages()
	for _, p := range c.processes {
		p.ListNeeds()
	}
}

// inherit gives each process the needs of those that it calls, and keeps it from running if they cannot.
func (c *compiler) inherit() {
	all := slices.Clone(c.processes)
	for _, external := range c.packages[1:] {
		if external.processes() != nil {
			all = append(all, read(c.fsys, external.Path).processes...)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, p := range all {
			for _, callee := range all {
				if slices.Contains(p.Callees, callee.Name) && p.inheritFrom(callee) {
					changed = true
				}
			}
		}
	}
}

func (p *process) inheritFrom(callee *process) (changed bool) {
	switch {
	case p.XPDL.Obstacles != nil:
	case callee.XPDL.Obstacles != nil || callee.failed():
		p.obstacle(p.element, "it calls %s, which is diagram only", callee.Name)
		changed = true
	case callee.XPDL.Starts == nil:
		p.obstacle(p.element, "it calls %s, which only a message or a signal can start", callee.Name)
		changed = true
	}
	for _, need := range callee.Needs {
		if !slices.ContainsFunc(p.Needs, func(own graph.Need) bool { return own.Name == need.Name }) {
			p.Needs = append(p.Needs, need)
			changed = true
		}
	}
	return changed
}

func (c *compiler) failed() bool {
	return slices.ContainsFunc(c.diagnostics, func(d bpel.Diagnostic) bool { return d.Fatal })
}

func (c *compiler) report(pos xmltree.Pos, severity bpel.Severity, code, format string, args ...any) {
	c.diagnostics = append(c.diagnostics, bpel.Diagnostic{
		File: pos.File, Line: pos.Line, Column: pos.Column, Severity: severity, Code: code, Fatal: severity == bpel.Error,
		Message: oneLine(fmt.Sprintf(format, args...)),
	})
}

// pos finds an element of any of the packages.
func (c *compiler) pos(e *element) xmltree.Pos {
	for above := e; above != nil; above = above.Parent {
		if i := slices.IndexFunc(c.packages, func(p *packageFile) bool { return p.Root == above }); i >= 0 {
			return c.packages[i].Pos(e)
		}
	}
	return c.main.Pos(c.main.Root)
}

func (c *compiler) refuse(e *element, code, format string, args ...any) {
	c.report(c.pos(e), bpel.Error, code, format, args...)
}

func (c *compiler) warn(e *element, format string, args ...any) {
	c.report(c.pos(e), bpel.Warning, "XP006", format, args...)
}

// number gives IDs to an element and to all below it, as graph.ID lays down.
func (c *compiler) number(e *element) {
	c.ids[e] = graph.ElementID(len(c.ids) + 1)
	for child := range xmltree.Elements(e) {
		c.number(child)
	}
}

func (p *process) header() map[string]string {
	header := map[string]string{}
	for _, e := range []*element{child(p.main.Root, "RedefinableHeader"), child(p.element, "RedefinableHeader"), child(p.element, "ProcessHeader")} {
		own := map[string]string{"PublicationStatus": attr(e, "PublicationStatus")}
		for _, entry := range children(e, "") {
			own[entry.Data] = text(entry)
		}
		own["Responsibles"] = strings.Join(texts(children(e, "Responsibles/Responsible")), ", ")
		maps.DeleteFunc(own, func(_, value string) bool { return value == "" })
		maps.Copy(header, own)
	}
	return header
}
