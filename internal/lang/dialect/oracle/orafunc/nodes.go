package orafunc

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// onPlace binds a function whose arguments name a place in a variable, but for the last few.
func onPlace(further int, body function.Function) binder {
	return func(_ *files, site function.Site) (function.Binding, error) {
		if !site.Arguments[0].IsLiteral { // Oracle also takes the nodes themselves.
			return onNodes(site, further, body)
		}
		return function.Binding{Function: body, Naming: len(site.Arguments) - further}, nil
	}
}

func onNodes(site function.Site, further int, body function.Function) (function.Binding, error) {
	if len(site.Arguments) != 1+further {
		return function.Binding{}, fmt.Errorf("%s() needs the name of the variable in quotes", site.Name)
	}
	return function.Binding{Function: func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		result, err := body(c, args)
		if nodes, _ := result.(xpath.NodeSet); len(nodes) == 1 && nodes[0].Kind() == xpath.ElementNode {
			return xpath.NodeSet{{Tree: c.Account.Copy(nodes[0].Tree)}}, nil
		}
		return result, err
	}}, nil
}

func nodesOf(v xpath.Value) (xpath.NodeSet, error) {
	nodes, isNodes := v.(xpath.NodeSet)
	if !isNodes {
		return nil, fmt.Errorf("it needs nodes, and not a %s", xpath.TypeName(v))
	}
	return nodes, nil
}

// elementOf returns the one element that a value is, or that a document holds.
func elementOf(v xpath.Value) (*xmltree.Node, error) {
	nodes, err := nodesOf(v)
	switch {
	case err != nil:
		return nil, err
	case len(nodes) != 1:
		return nil, fmt.Errorf("it needs one element, and the path selects %d nodes", len(nodes))
	case nodes[0].Kind() == xpath.ElementNode:
		return nodes[0].Tree, nil
	case nodes[0].Kind() == xpath.RootNode && xmltree.FirstElement(nodes[0].Tree) != nil:
		return xmltree.FirstElement(nodes[0].Tree), nil
	}
	return nil, errors.New("it needs an element, and the path selects another kind of node")
}

func countNodes(_ function.Context, args []xpath.Value) (xpath.Value, error) {
	nodes, err := nodesOf(args[0])
	return xpath.Number(len(nodes)), err
}

func exists(wanted bool) function.Function {
	return func(_ function.Context, args []xpath.Value) (xpath.Value, error) {
		nodes, isNodes := args[0].(xpath.NodeSet)
		return xpath.Boolean((!isNodes || len(nodes) > 0) == wanted), nil
	}
}

// nodeAt counts from 1, and gives nothing for a position that no node has.
func nodeAt(c function.Context, args []xpath.Value) (xpath.Value, error) {
	nodes, err := nodesOf(args[0])
	position := xpath.NumberOf(args[1], c.Account)
	if position >= 1 && position <= float64(len(nodes)) {
		return xpath.NodeSet{nodes[int(position)-1]}, nil
	}
	return xpath.NodeSet{}, err
}

func childAt(c function.Context, args []xpath.Value) (xpath.Value, error) {
	parent, err := elementOf(args[0])
	if err != nil {
		return nil, err
	}
	remaining := xpath.NumberOf(args[1], c.Account)
	for child := range xmltree.Elements(parent) {
		c.Account.Work(1)
		remaining--
		if remaining == 0 {
			return xpath.NodeSet{{Tree: c.Account.Copy(child)}}, nil
		}
	}
	return xpath.NodeSet{}, nil
}

// withAdded returns a copy of the first argument, with further children that are picked from the second.
func withAdded(pick func(*xmltree.Node) []*xmltree.Node) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		parent, parentErr := elementOf(args[0])
		source, sourceErr := elementOf(args[1])
		if err := cmp.Or(parentErr, sourceErr); err != nil {
			return nil, err
		}
		copies := c.Account.CopyAll(append([]*xmltree.Node{parent}, pick(source)...))
		for _, child := range copies[1:] {
			xmltree.Append(copies[0], child)
		}
		return xpath.NodeSet{{Tree: copies[0]}}, nil
	}
}

// extreme gives NaN for no nodes.
func extreme(pick func(a, b float64) float64) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		nodes, err := nodesOf(args[0])
		best := xpath.NumberOf(nodes, c.Account)
		for i := range nodes {
			best = pick(best, xpath.NumberOf(nodes[i:i+1], c.Account))
		}
		return xpath.Number(best), err
	}
}

func joinNodes(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return joinEach(c, args[0], args[1], func(n xpath.Node) string { return xpath.TextOf(n, c.Account) }), nil
}

// joinEach joins a text for each node of a value. A value that is no nodes gives its own text.
func joinEach(c function.Context, value, separator xpath.Value, textOf func(xpath.Node) string) xpath.String {
	nodes, isNodes := value.(xpath.NodeSet)
	if !isNodes {
		return xpath.String(c.Text(value))
	}
	c.Account.Hold(cost.StringSize * len(nodes))
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = textOf(n)
	}
	return xpath.String(c.Account.Join(texts, c.Text(separator)))
}

// elementList makes elements of one name. They have a common parent, which gives them an order.
type elementList struct {
	account *cost.Account
	name    xml.Name
	parent  *xmltree.Node
	nodes   xpath.NodeSet
}

// newElementList takes the name as {namespace}local or as prefix:local.
func newElementList(c function.Context, arg xpath.Value) (*elementList, error) {
	text := xmltree.TrimSpace(c.Text(arg))
	name := xmltree.ParseClark(text)
	if name.Space == "" && strings.Contains(text, ":") {
		var err error
		name, err = xmltree.ResolveQName(c.Prefixes, text)
		if err != nil {
			return nil, err
		}
	}
	if !xsd.IsNCName(name.Local) {
		return nil, fmt.Errorf("%.80q is no name for an element; write {namespace}name", text)
	}
	checked, err := xpath.QName{Name: name}.ForNode(xpath.ElementNode)
	return &elementList{account: c.Account, name: checked.Name, parent: xmltree.NewElement(xml.Name{Local: "list"})}, err
}

func (l *elementList) add(text string) {
	l.account.Work(1)
	l.account.Allocate(2*xmltree.NodeSize + len(l.name.Space) + len(l.name.Local) + len(text))
	element := xmltree.NewElement(l.name)
	xmltree.SetText(element, text)
	xmltree.Append(l.parent, element)
	l.nodes = append(l.nodes, xpath.Node{Tree: element})
}

func splitToElements(c function.Context, args []xpath.Value) (xpath.Value, error) {
	list, err := newElementList(c, args[0])
	if err != nil {
		return nil, err
	}
	if text := c.Text(args[1]); text != "" {
		for piece := range strings.SplitSeq(text, c.Text(args[2])) {
			list.add(piece)
		}
	}
	return list.nodes, nil
}

func emptyElements(c function.Context, args []xpath.Value) (xpath.Value, error) {
	list, err := newElementList(c, args[0])
	if err != nil {
		return nil, err
	}
	count := 1.0
	if len(args) > 1 {
		count = xpath.NumberOf(args[1], c.Account)
	}
	for float64(len(list.nodes)) < count {
		list.add("")
	}
	return list.nodes, nil
}

// printXML gives the XML of elements, and the text of anything else.
func printXML(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return joinEach(c, args[0], xpath.String(""), func(n xpath.Node) string {
		if element, err := elementOf(xpath.NodeSet{n}); err == nil {
			return c.Account.Print(element, xmltree.String)
		}
		return xpath.TextOf(n, c.Account)
	}), nil
}
