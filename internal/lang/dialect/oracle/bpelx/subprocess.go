package bpelx

import (
	"encoding/xml"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// A call becomes a scope with a copy of the subprocess in it. An argument that is passed by value is first assigned to a
// variable of that scope, so the subprocess gets every argument by reference.

const callCode = "BR173"

// The bounds of the copies. Subprocesses that call each other several times multiply.
const (
	maxCopiedElements = 50_000
	maxCallDepth      = 30
)

// subprocess is the definition of one, inline or in a file of its own.
type subprocess struct {
	element *xmltree.Node
	file    *xmltree.File
}

// expander replaces the calls of one process.
type expander struct {
	*rewriter
	inline map[string]*xmltree.Node
	// standalone has what the search has found for each target. That is nil for one that is missing.
	standalone map[xml.Name]*xmltree.File
	copied     int
	isTooLarge bool
}

// ExpandCalls copies the subprocesses into the tree. It comes before any other rewrite of Oracle's elements, so that those reach
// the copies.
func ExpandCalls(p *dialect.Project) {
	r := newRewriter(p)
	x := &expander{rewriter: r, inline: map[string]*xmltree.Node{}, standalone: map[xml.Name]*xmltree.File{}}
	root := r.File.Root
	for _, e := range children(root, "inlineSubProcess") {
		name := syntax.Attr(e, "name")
		if first := x.inline[name]; first != nil {
			r.Refuse(e, callCode, "subprocess %q is already declared, at line %d; rename or remove one", name, first.LineNumber)
		}
		x.inline[name] = e
	}
	drop(root, "inlineSubProcess")
	x.expandWithin(root, nil)
	if x.isTooLarge { // The process is refused, and checking all the copies would take long.
		syntax.EachElement(root, func(e *xmltree.Node) {
			if x.AnnotationOf(e).IsSubprocess {
				xmltree.SetText(e, "")
			}
		})
	}
}

// expandWithin is given the subprocesses in whose copies the element lies.
func (x *expander) expandWithin(e *xmltree.Node, callers []*xmltree.Node) {
	var calls []*xmltree.Node
	syntax.EachElement(e, func(inner *xmltree.Node) {
		if is(inner, "call") {
			calls = append(calls, inner)
		}
	})
	for _, call := range calls {
		x.expand(call, callers)
	}
}

func (x *expander) expand(call *xmltree.Node, callers []*xmltree.Node) {
	target := syntax.TakeAttr(call, "target")
	arguments := children(call, "param")
	drop(call, "param")
	called := x.find(call, target)
	if called.element == nil || !x.mayCopy(call, called, callers) {
		x.becomeActivity(call, "empty")
		return
	}
	x.becomeActivity(call, "scope")
	body := x.copyOf(called.element, called.file)
	dialect.Become(body, "scope")
	body.Attr = slices.DeleteFunc(body.Attr, func(a xmlquery.Attr) bool {
		return !slices.Contains([]string{"name", "suppressJoinFailure", "exitOnStandardFault"}, a.Name.Local) || a.NamespaceURI != ""
	})
	keepPrefixes(body, called.element)
	for _, e := range slices.Concat(syntax.Children(body, "import"), syntax.Children(body, "extensions")) {
		xmlquery.RemoveFromTree(e)
	}
	x.Annotate(body).IsSubprocess = true
	xmltree.Append(call, body)
	x.bindArguments(call, body, arguments)
	x.expandWithin(body, append(slices.Clip(callers), called.element))
}

// find returns the zero subprocess after a report.
func (x *expander) find(call *xmltree.Node, target string) subprocess {
	if e := x.inline[target]; e != nil {
		return subprocess{e, x.File}
	}
	name, err := xmltree.ResolveQName(call, target)
	if err != nil {
		x.Refuse(call, callCode, "the target of %s must name a subprocess: %v", syntax.Describe(call), err)
		return subprocess{}
	}
	if e := x.inline[name.Local]; e != nil && name.Space == syntax.Attr(x.File.Root, "targetNamespace") {
		return subprocess{e, x.File}
	}
	if !strings.Contains(target, ":") {
		name.Space = ""
	}
	file, isSearched := x.standalone[name]
	if !isSearched {
		file = x.readStandalone(name)
		x.standalone[name] = file
	}
	if file == nil {
		x.Refuse(call, callCode, "there is no subprocess %q, inline or in a well-formed .sbpel file; %s",
			target, finding.Hint(target, slices.Collect(maps.Keys(x.inline)), "deploy the folder that has its file"))
		return subprocess{}
	}
	return subprocess{file.Root, file}
}

// readStandalone finds the nearest file with a subprocess, and gives its imports to the process. An empty namespace is any.
func (x *expander) readStandalone(name xml.Name) *xmltree.File {
	file := x.Files.Search(x.File.Path,
		func(file string) bool { return strings.EqualFold(path.Ext(file), ".sbpel") },
		func(root *xmltree.Node) bool {
			isInNamespace := name.Space == "" || name.Space == syntax.Attr(root, "targetNamespace")
			return is(root, "subProcess") && syntax.Attr(root, "name") == name.Local && isInNamespace
		})
	if file == nil {
		return nil
	}
	for _, e := range syntax.Children(file.Root, "import") {
		added := x.copyOf(e, file)
		location := syntax.Attr(e, "location")
		namesFile := location != "" && syntax.Attr(e, "importType") != JavaImport
		if imported, err := project.Resolve(file, location); err == nil && namesFile && path.Dir(file.Path) != path.Dir(x.File.Path) {
			setAttr(added, "location", project.Relative(x.File.Path, imported))
		}
		xmltree.Append(x.File.Root, added)
	}
	return file
}

// mayCopy reports a call that recurs or passes a bound.
func (x *expander) mayCopy(call *xmltree.Node, called subprocess, callers []*xmltree.Node) bool {
	switch {
	case slices.Contains(callers, called.element):
		x.Refuse(call, callCode, "subprocess %q calls itself, which is not supported; write the repetition as a <while>", syntax.Attr(called.element, "name"))
	case x.isTooLarge:
	case x.copied > maxCopiedElements || len(callers) == maxCallDepth:
		x.isTooLarge = true
		x.Refuse(call, callCode, "each call gets a copy of its subprocess, and here the copies pass %d elements or %d levels; make a large subprocess a process to invoke",
			maxCopiedElements, maxCallDepth)
	default:
		return true
	}
	return false
}

// copyOf returns a copy of an element, in which each element has the place of its original.
func (x *expander) copyOf(e *xmltree.Node, file *xmltree.File) *xmltree.Node {
	x.copied++
	made := xmltree.NewElement(xmltree.Name(e))
	made.Prefix = e.Prefix
	made.Attr = slices.Clone(e.Attr)
	x.File.Place(made, file.Pos(e))
	for inner := e.FirstChild; inner != nil; inner = inner.NextSibling {
		if inner.Type == xmlquery.ElementNode {
			xmltree.Append(made, x.copyOf(inner, file))
		} else if xmltree.IsText(inner) {
			xmltree.AppendText(made, inner.Data)
		}
	}
	return made
}
