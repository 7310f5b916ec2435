// Package xslt is an XSLT 1.0 processor.
//
// Compile reads all files of a stylesheet, resolves every name, and turns each instruction into a closure. Transform
// does no I/O. Whatever the processor leaves out is reported by Compile, except an extension that the stylesheet
// guards with a test such as function-available(), which fails only if it is reached.
package xslt

import (
	"encoding/xml"
	"errors"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

const xslNamespace = "http://www.w3.org/1999/XSL/Transform"

// Stylesheet is a compiled stylesheet. It is immutable, and safe for concurrent use.
type Stylesheet struct {
	pos     xmltree.Pos
	rules   map[xml.Name][]*rule // by mode, best first
	globals []*global
	calls   []call // by the function slots of all expressions
	keys    map[xml.Name][]key
	formats map[xml.Name]decimalFormat
	spaces  spaceRules
	output  outputSettings
}

// Error says where and why a stylesheet fails, in Compile or in Transform.
type Error struct {
	Pos   xmltree.Pos
	Cause string
	// Unsupported is set if the stylesheet may well be valid, but needs what this processor leaves out.
	Unsupported bool
	// Further has the other errors that Compile has found, at most one for each element.
	Further []*Error
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Cause }

// Compile reads the stylesheet at a slash-separated path. That file, and those it names by relative paths, are read
// only through load. An error of load for path itself is returned as it is; any other error is an *Error.
func Compile(path string, load func(path string) (*xmltree.File, error)) (*Stylesheet, error) {
	return Host{}.Compile(path, load)
}

// Compile is the package's Compile for a stylesheet that may use what the host offers.
func (h Host) Compile(path string, load func(path string) (*xmltree.File, error)) (*Stylesheet, error) {
	main, err := load(path)
	if err != nil {
		return nil, err
	}
	c := newCompiler(main, load)
	c.host = h
	c.compile(c.readModule(main, nil))
	if c.err != nil {
		c.err.Further = c.further
		return nil, c.err
	}
	return c.sheet, nil
}

// Transform applies the stylesheet to a document whose only child is a copy of the element source. Parameters that
// the stylesheet does not declare are ignored.
//
// The result has no parent. It is the first top-level element of the output, or a text node if the output method is
// text or html or there is no element.
//
// The account ends the transformation with a panic if it passes a limit.
func (s *Stylesheet) Transform(source *xmltree.Node, params map[xml.Name]xpath.Value, account *cost.Account) (*xmltree.Node, error) {
	return s.TransformWith(Caller{}, source, params, account)
}

// TransformWith is Transform for a stylesheet that was compiled by a Host.
func (s *Stylesheet) TransformWith(caller Caller, source *xmltree.Node, params map[xml.Name]xpath.Value, account *cost.Account) (*xmltree.Node, error) {
	if source == nil || source.Type != xmlquery.ElementNode {
		return nil, errors.New("the source of a transformation must be an element")
	}
	r := newRun(s, s.document(source, account), params, account)
	r.caller = caller
	start := r.stateAt(r.root)
	result, err := start.fragment(func(top *state) error {
		return top.applyRules(xpath.Context{Node: r.root}, xml.Name{}, s.rules[xml.Name{}], nil)
	})
	if err != nil {
		return nil, locate(err, s.pos)
	}
	return s.output.finish(result, account), nil
}

// document makes a source document of an element.
func (s *Stylesheet) document(element *xmltree.Node, account *cost.Account) xpath.Node {
	root := &xmltree.Node{Type: xmlquery.DocumentNode}
	xmltree.Append(root, account.Copy(element))
	if len(s.spaces) > 0 {
		s.spaces.strip(root.FirstChild, false, account)
	}
	return xpath.Node{Tree: root}
}

// locate gives a position to an error that has none yet, so that the innermost instruction is the one named.
func locate(err error, pos xmltree.Pos) error {
	if _, located := errors.AsType[*Error](err); located || err == nil {
		return err
	}
	return &Error{Pos: pos, Cause: err.Error()}
}

type outputSettings struct {
	method                       string // "" if the stylesheet names none
	doctypePublic, doctypeSystem string
}

func (o outputSettings) finish(root *xmltree.Node, account *cost.Account) *xmltree.Node {
	first := xmltree.FirstElement(root)
	switch {
	case o.method == "html" || (o.method == "" && impliesHTML(first)):
		return &xmltree.Node{Type: xmlquery.TextNode, Data: account.Print(root, o.html)}
	case o.method == "text" || first == nil:
		return &xmltree.Node{Type: xmlquery.TextNode, Data: account.Text(root)}
	}
	first.Parent = nil
	first.PrevSibling = nil
	first.NextSibling = nil
	return first
}

func impliesHTML(first *xmltree.Node) bool {
	if first == nil || first.NamespaceURI != "" || !strings.EqualFold(first.Data, "html") {
		return false
	}
	for n := first.PrevSibling; n != nil; n = n.PrevSibling {
		if xmltree.IsText(n) && !xmltree.IsSpace(n.Data) {
			return false
		}
	}
	return true
}
