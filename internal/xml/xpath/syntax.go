package xpath

import (
	"encoding/xml"
	"slices"
	"strings"
)

// Syntax is a part of an expression, as far as a reader needs it who follows paths without evaluating them.
type Syntax struct {
	Form Form
	// Text is how a variable or a path is written, or the name of a function.
	Text string
	// Slot is that of a VariableForm or an ExtensionForm.
	Slot int
	// Operands have the same context as the whole. A PathForm has one, at which it starts.
	Operands []Syntax
	Steps    []Step
}

// Form says what a Syntax is.
type Form uint8

// The values of Form.
const (
	OtherForm     Form = iota // Nothing is told of its value.
	VariableForm              // It is a variable of the Env.
	ContextForm               // It is the context node.
	RootForm                  // It is the slash at the beginning of a path.
	PathForm                  // A filter is a path whose one step stays at each node.
	TestForm                  // Its operands are converted to Booleans: and, or, not(), boolean(), = true() and the test of an if.
	UnionForm                 // It has the nodes of all its operands.
	ExtensionForm             // It is a call of a function of the Env.
)

// Contains tells whether the whole, or an operand at any depth, passes a test. It does not look into predicates.
func (s Syntax) Contains(test func(Syntax) bool) bool {
	return test(s) || slices.ContainsFunc(s.Operands, func(operand Syntax) bool { return operand.Contains(test) })
}

// Direction is the axis of a Step.
type Direction uint8

// The values of Direction.
const (
	Elsewhere Direction = iota
	ToChild
	ToAttribute
	ToDescendant
	ToParent
	ToSelf
)

var directions = map[axis]Direction{
	childAxis: ToChild, attributeAxis: ToAttribute, descendantAxis: ToDescendant, parentAxis: ToParent, selfAxis: ToSelf,
}

// Step is one step of a path.
type Step struct {
	Direction Direction
	// Name has no local part unless the step asks for elements or attributes by one.
	Name         xml.Name
	AnyNamespace bool
	IsText       bool // It is text().
	// Test is how its name is written, and Path how the path is, up to and with this step.
	Test, Path string
	Predicates []Syntax
}

// Matches tells whether a name passes a step that has one.
func (s Step) Matches(name xml.Name) bool {
	return s.Name.Local == name.Local && (s.AnyNamespace || s.Name.Space == name.Space)
}

// Syntax builds the syntax tree.
func (e *Expr) Syntax() Syntax { return syntaxOf(e.root) }

// operation is an operator or a function of XPath 2.0, with the operands that its closure hides.
type operation struct {
	computed
	name     string
	operands []expr
}

// showingOperands lets Syntax look into an expression that is computed.
func showingOperands(e expr, name string, operands ...expr) expr {
	if closure, ok := e.(computed); ok {
		return &operation{closure, name, operands}
	}
	return e
}

func syntaxOf(e expr) Syntax {
	switch e := e.(type) {
	case *variable:
		return Syntax{Form: VariableForm, Text: e.text, Slot: e.slot}
	case contextNode, contextItem:
		return Syntax{Form: ContextForm, Text: "."}
	case rootNode:
		return Syntax{Form: RootForm, Text: "/"}
	case *path:
		return e.syntax()
	case *filter:
		s := compound(PathForm, e.of)
		s.Text = e.ofText
		s.Steps = []Step{{Direction: ToSelf, Predicates: predicateSyntax(e.predicates)}}
		return s
	case *extensionCall:
		s := compound(ExtensionForm, e.args...)
		s.Text, s.Slot = e.text, e.slot
		return s
	case *coreCall:
		return callSyntax(strings.TrimSuffix(e.text, "()"), e.args)
	case *operation:
		return callSyntax(e.name, e.operands)
	case *logic:
		return compound(TestForm, e.left, e.right)
	case *comparison:
		if isTruthValue(e.left) || isTruthValue(e.right) {
			return compound(TestForm, e.left, e.right)
		}
	case *union:
		return compound(UnionForm, e.operands...)
	case *conditional:
		return Syntax{Operands: []Syntax{compound(TestForm, e.test), syntaxOf(e.then), syntaxOf(e.otherwise)}}
	case *position:
		return syntaxOf(e.of)
	}
	return compound(OtherForm, operandsOf(e)...)
}

// operandsOf leaves out those that have another context.
func operandsOf(e expr) []expr {
	switch e := e.(type) {
	case *comparison:
		return []expr{e.left, e.right}
	case *arithmetic:
		return []expr{e.left, e.right}
	case *remainder:
		return []expr{e.left, e.right}
	case *negation:
		return []expr{e.of}
	case *concatenation:
		return e.parts
	case *loop:
		return []expr{e.over, e.body}
	case *mapping:
		return []expr{e.from}
	case *cast:
		return []expr{e.of}
	}
	return nil
}

func compound(form Form, operands ...expr) Syntax {
	s := Syntax{Form: form}
	for _, operand := range operands {
		s.Operands = append(s.Operands, syntaxOf(operand))
	}
	return s
}

func callSyntax(name string, args []expr) Syntax {
	s := compound(OtherForm, args...)
	s.Text = name[strings.IndexByte(name, ':')+1:]
	if s.Text == "not" || s.Text == "boolean" {
		s.Form = TestForm
	}
	return s
}

func (p *path) syntax() Syntax {
	s := compound(PathForm, p.start)
	for _, step := range p.steps {
		shown := Step{
			Direction: directions[step.axis], IsText: step.test.kind == TextNode,
			Test: step.test.text, Path: step.pathText, Predicates: predicateSyntax(step.predicates),
		}
		if step.test.byLocal && step.test.kind != InstructionNode {
			shown.Name, shown.AnyNamespace = step.test.name, !step.test.bySpace
		}
		s.Steps = append(s.Steps, shown)
		s.Text = step.pathText
	}
	return s
}

func predicateSyntax(predicates []predicate) (all []Syntax) {
	for _, p := range predicates {
		all = append(all, syntaxOf(p.condition))
	}
	return all
}
