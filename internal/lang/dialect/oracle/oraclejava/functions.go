package oraclejava

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// session is one run of some Java.
type session struct {
	workspace model.Workspace
	code      *model.Code
	// faults has the fault behind each BPELFault, which is thrown if the Java does not catch that.
	faults map[*script.Thrown]error
}

type function = javacode.Function[*session]

var functions = map[string]function{
	"getVariableData/1": (*session).get, "getVariableData/2": (*session).get, "getVariableData/3": (*session).get,
	"setVariableData/2": (*session).set, "setVariableData/3": (*session).set, "setVariableData/4": (*session).set,
	"addAuditTrailEntry/1": logging(""), "addAuditTrailEntry/2": logging(""),
	"setTitle/1": logging("title: "), "setCompositeInstanceTitle/1": logging("title: "), "setFlowInstanceTitle/1": logging("title: "),
	"setIndex/2": logging("index "), "setStatus/1": logging("status: "),
	"getInstanceId/0": (*session).instance, "getCompositeInstanceId/0": (*session).instance,
	// The compiler has made the activity commit after it.
	"checkpoint/0": func(*session, []script.Value) script.Value { return script.Value{} },
}

// logging returns a function that writes its arguments to the history.
func logging(label string) function {
	return func(s *session, args []script.Value) script.Value {
		texts := make([]string, len(args))
		for i, arg := range args {
			texts[i] = arg.String()
		}
		s.workspace.Log(label + s.workspace.Step().Account.Join(texts, ": "))
		return script.Value{}
	}
}

func (s *session) instance([]script.Value) script.Value {
	return script.String(s.workspace.Step().Instance)
}

// check throws a fault as an exception that the Java can catch.
func (s *session) check(err error) {
	if fault, isFault := errors.AsType[*message.Fault](err); isFault {
		thrown := &script.Thrown{Class: "com.oracle.bpel.client.BPELFault", Message: fault.Error()}
		s.faults[thrown] = fault
		script.Fail(thrown)
	} else if err != nil {
		script.Fail(err)
	}
}

// placeOf reads a variable, a part and a query. A variable that is no message has its query in the place of the part.
func (s *session) placeOf(args []script.Value) model.Place {
	v := s.code.Visible[javacode.StringOf(args[0])]
	if v == nil {
		javacode.Throw("IllegalArgumentException", "there is no variable %.60q here", args[0])
	}
	place, rest := model.Place{Variable: v}, args[1:]
	if v.Message != nil && len(rest) > 0 {
		place.Part = v.Message.Part(rest[0].Text())
		if place.Part == nil {
			javacode.Throw("IllegalArgumentException", "the variable %s has no part %.60q", v.Name, rest[0])
		}
		rest = rest[1:]
	}
	if len(rest) > 0 {
		place.Query = rest[len(rest)-1].Text()
	}
	return place
}

// simpleTypeOf returns nil unless a place is a whole variable or part of a simple type.
func simpleTypeOf(place model.Place) *xsd.Type {
	t := place.Variable.Type
	if place.Part != nil {
		t = place.Part.Type
	}
	if place.Query != "" || t == nil || !t.IsSimple() {
		return nil
	}
	return t
}

func (s *session) get(args []script.Value) script.Value {
	place, account := s.placeOf(args), s.workspace.Step().Account
	selected, err := s.workspace.Select(place)
	s.check(err)
	nodes, isNodes := selected.(xpath.NodeSet)
	if !isNodes {
		return script.String(xpath.StringOf(selected, account))
	}
	if t := simpleTypeOf(place); t != nil {
		text := xpath.TextOf(nodes[0], account)
		account.Decode(len(text))
		return javacode.FromText(t, text)
	}
	return script.Host(&domNode{Node: nodes[0], account: account})
}

func (s *session) set(args []script.Value) script.Value {
	place, value := s.placeOf(args[:len(args)-1]), args[len(args)-1]
	if value.IsNull() {
		javacode.Throw("NullPointerException", "setVariableData is given null for %s", place.Variable.Name)
	}
	source := &xmltree.Node{Type: xmlquery.TextNode}
	if n, isNode := value.Object().(*domNode); isNode && n.isElement() {
		source = n.Tree
	} else if isNode {
		source.Data = n.text()
	} else {
		source.Data = javacode.ToText(simpleTypeOf(place), value)
	}
	s.check(s.workspace.Assign(place, source))
	return script.Value{}
}

var (
	elementClasses = []string{"oracle.xml.parser.v2.XMLElement", "org.w3c.dom.Element"}
	textClasses    = []string{"oracle.xml.parser.v2.XMLText", "org.w3c.dom.Text"}
	anyNodeClasses = []string{"oracle.xml.parser.v2.XMLNode", "org.w3c.dom.Node"}
	nodeClasses    = slices.Concat(elementClasses, textClasses, anyNodeClasses)

	nodeMethods = strings.Fields("getTextContent/0 getText/0 getNodeValue/0 getFirstChild/0 getNextSibling/0 getLocalName/0 getNodeName/0 getAttribute/1")
)

// domNode is a node of a variable, which Java can only read.
type domNode struct {
	javacode.NoFields
	xpath.Node
	account *cost.Account
}

func (n *domNode) isElement() bool { return n.Attr == 0 && n.Tree.Type == xmlquery.ElementNode }

func (n *domNode) text() string { return xpath.TextOf(n.Node, n.account) }

func (n *domNode) String() string {
	if n.isElement() {
		return n.account.Print(n.Tree, xmltree.String)
	}
	return n.text()
}

func (n *domNode) InstanceOf(class string) bool {
	if n.isElement() {
		return slices.Contains(elementClasses, class) || slices.Contains(anyNodeClasses, class)
	}
	return slices.Contains(textClasses, class) || slices.Contains(anyNodeClasses, class)
}

func (n *domNode) neighbour(other *xmltree.Node) script.Value {
	if other == nil || n.Attr != 0 {
		return script.Value{}
	}
	return script.Host(&domNode{Node: xpath.Node{Tree: other}, account: n.account})
}

func (n *domNode) Call(method string, args []script.Value) (result script.Value, err error) {
	switch javacode.Signature(method, args) {
	case "getTextContent/0", "getText/0":
		result = script.String(n.text())
	case "getNodeValue/0":
		if !n.isElement() {
			result = script.String(n.text())
		}
	case "getFirstChild/0":
		result = n.neighbour(n.Tree.FirstChild)
	case "getNextSibling/0":
		result = n.neighbour(n.Tree.NextSibling)
	case "getLocalName/0":
		result = script.String(n.Name().Local)
	case "getNodeName/0":
		result = script.String(cmp.Or(n.Name().Local, "#text"))
		if n.isElement() {
			result = script.String(xmltree.Tag(n.Tree))
		}
	case "getAttribute/1":
		value, _ := xmltree.Attr(n.Tree, "", javacode.StringOf(args[0]))
		result = script.String(value)
	default:
		err = script.ErrNoMember
	}
	return result, err
}
