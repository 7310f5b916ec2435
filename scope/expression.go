package scope

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// noSlot is the slot of no variable.
const noSlot = -1

// environment gives one expression its variables and functions.
type environment struct {
	run    *run
	frame  *kernel.Frame
	expr   *model.Expr
	asNode int // the variable slot that is seen as its element even if its type is simple, or noSlot
	// onlyViews says that the result is used as xpath.Expr.View allows.
	onlyViews bool
	// messages has the elements that have been made of whole messages.
	messages map[*model.Variable]*xmltree.Node
}

func (r *run) env(f *kernel.Frame, e *model.Expr) *environment {
	r.environment = environment{run: r, frame: f, expr: e, asNode: noSlot}
	return &r.environment
}

func (env *environment) eval(at xpath.Context) (xpath.Value, error) {
	if code := env.expr.Code; code != nil {
		return env.run.newWorkspace(env.frame, code).execute()
	}
	if env.expr.XPath == nil {
		return nil, standardFault("subLanguageExecutionFault", "%q cannot be evaluated: %v", env.expr.Text, env.expr.Broken)
	}
	evaluate := (*xpath.Expr).Eval
	if env.onlyViews {
		evaluate = (*xpath.Expr).View
	}
	result, err := evaluate(env.expr.XPath, at, env, env.run.account)
	return env.checkResult(result, err)
}

// selectNode is eval for a caller that expects one node. It returns either that or a value, as xpath.Expr.Select does.
func (env *environment) selectNode(at xpath.Context) (n xpath.Node, result xpath.Value, err error) {
	if env.expr.Code != nil || env.expr.XPath == nil {
		result, err = env.eval(at)
		return n, result, err
	}
	n, result, err = env.expr.XPath.Select(at, env, env.run.account)
	result, err = env.checkResult(result, err)
	return n, result, err
}

// checkResult turns the error of an XPath expression into a fault, and so a result that is several values.
func (env *environment) checkResult(result xpath.Value, err error) (xpath.Value, error) {
	if err != nil {
		fault := asFault(err)
		if fault.Name == standardPrefix+"subLanguageExecutionFault" {
			fault.Reason = "in " + env.expr.Text + ": " + fault.Reason
		}
		return nil, fault
	}
	if values, ok := result.(xpath.Sequence); ok {
		return nil, standardFault("selectionFailure", "%s is %d values, but one is needed; add a predicate such as [1], or use string-join()", env.expr.Text, len(values))
	}
	return result, nil
}

// selectsNothing is in the reason of each selectionFailure for an empty result, and of no other.
const selectsNothing = " selects nothing"

func isEmptySelection(err error) bool {
	fault := asFault(err)
	return fault.Name == standardPrefix+"selectionFailure" && strings.Contains(fault.Reason, selectsNothing)
}

// single returns the only node of a result. The advice is for one that is empty.
func (env *environment) single(nodes xpath.NodeSet, at xpath.Context, advice string) (xpath.Node, error) {
	switch len(nodes) {
	case 0:
		return xpath.Node{}, standardFault("selectionFailure", "%s%s%s%s", env.expr.Text, selectsNothing, because(env.expr.XPath.ExplainEmpty(at, env, env.run.account)), advice)
	case 1:
		return nodes[0], nil
	}
	return xpath.Node{}, standardFault("selectionFailure", "%s selects %d nodes, but a copy needs one; add a predicate such as [1]", env.expr.Text, len(nodes))
}

func because(explanation string) string {
	if explanation == "" {
		return ""
	}
	return "; " + explanation
}

func (env *environment) Variable(slot int) (xpath.Value, error) {
	ref := env.expr.Refs[slot]
	if ref.Link != nil {
		status, _ := env.run.link(env.frame, ref.Link)
		return xpath.Boolean(status.True), nil
	}
	if ref.Variable.Message != nil && ref.Part == nil {
		return env.messageVariable(ref.Variable)
	}
	holder, err := env.run.read(env.frame, ref.Variable, ref.Part)
	if err != nil {
		return nil, err
	}
	if t := env.simpleType(slot); t != nil {
		text := env.run.account.Text(holder)
		if t.BuiltinBase() != "string" {
			env.run.account.Parse(len(text))
		}
		if env.expr.XPath.Version2() {
			return env.expr.XPath.Typed(text, t.BuiltinBase()), nil
		}
		return scalar(t, text), nil
	}
	return xpath.NodeSet{{Tree: holder}}, nil
}

// simpleType returns the type of a variable or part that the expression sees as a plain value, and nil for any other.
func (env *environment) simpleType(slot int) *xsd.Type {
	ref := env.expr.Refs[slot]
	if element, t := declaredAs(ref.Variable, ref.Part); element == nil && t.IsSimple() && slot != env.asNode {
		return t
	}
	return nil
}

// Element implements xpath.ElementEnv.
func (env *environment) Element(slot int) *xmltree.Node {
	ref := env.expr.Refs[slot]
	if ref.Link != nil || (ref.Variable.Message != nil && ref.Part == nil) || env.simpleType(slot) != nil {
		return nil
	}
	holder, _ := env.run.read(env.frame, ref.Variable, ref.Part) // Variable reports the error.
	return holder
}

// Now implements xpath.Clock.
func (env *environment) Now() time.Time { return env.run.in.Now }

// scalar is how XPath 1.0 sees a simple value. Beyond the types that the standard makes numbers, so are the other
// numeric ones whenever that loses nothing, or else $list/item[$i] would select every item.
func scalar(t *xsd.Type, text string) xpath.Value {
	switch t.BuiltinBase() {
	case "boolean":
		text = xmltree.TrimSpace(text)
		return xpath.Boolean(text == "true" || text == "1")
	case "int", "short", "byte", "unsignedInt", "unsignedShort", "unsignedByte":
		if n := xpath.String(text).Number(); !math.IsNaN(n) {
			return xpath.Number(n)
		}
		return xpath.Number(xpath.String(t.Canonical(text)).Number()) // XPath does not read +7.
	case "float":
		return xpath.Number(parseFloat(text))
	case "double", "decimal", "integer", "long", "unsignedLong", "positiveInteger", "nonNegativeInteger", "negativeInteger", "nonPositiveInteger":
		if n := xpath.Number(xpath.String(text).Number()); n.String() == xmltree.TrimSpace(text) {
			return n
		}
	}
	return xpath.String(text)
}

// parseFloat also reads the exponents and infinities that XML Schema has and XPath lacks.
func parseFloat(text string) float64 {
	if xsd.Builtin("float").CheckText(text) != nil {
		return math.NaN()
	}
	n, _ := strconv.ParseFloat(xmltree.TrimSpace(text), 64)
	return n
}

// eval evaluates an expression of an activity, and gives its value to use.
func (r *run) eval(f *kernel.Frame, e *model.Expr, use func(xpath.Value)) error {
	attempt := r.attempt
	if e.Code != nil { // It may write to variables.
		attempt = r.atomically
	}
	err := attempt(func() error {
		result, err := r.env(f, e).eval(xpath.Context{})
		if err == nil {
			use(result)
		}
		return err
	})
	if err != nil {
		return r.locateAt(err, e.Pos, f.Node)
	}
	return nil
}

// evalAtom is for an expression whose value is read as a number, duration or deadline. Nodes give their text.
func (r *run) evalAtom(f *kernel.Frame, e *model.Expr) (atom xpath.Value, err error) {
	err = r.eval(f, e, func(result xpath.Value) {
		atom = result
		text := xpath.StringOf(result, r.account)
		r.account.Parse(len(text))
		if _, isNodes := result.(xpath.NodeSet); isNodes {
			atom = xpath.String(text)
		}
	})
	return atom, err
}

func (r *run) condition(f *kernel.Frame, e *model.Expr) (holds bool, err error) {
	err = r.eval(f, e, func(result xpath.Value) { holds = r.env(f, e).holds(result) })
	return holds, err
}

func (env *environment) holds(result xpath.Value) bool {
	nodes, _ := result.(xpath.NodeSet)
	if len(nodes) != 1 || !env.run.process.Habits.ConditionsReadText {
		return env.Truth(result)
	}
	text := xmltree.TrimSpace(xpath.TextOf(nodes[0], env.run.account))
	return text != "false" && text != "0"
}

func (r *run) invalidValue(f *kernel.Frame, e *model.Expr, result xpath.Value, wanted string) error {
	return r.locateAt(standardFault("invalidExpressionValue", "%s is %.80q, which is not %s", e.Text, result.String(), wanted), e.Pos, f.Node)
}

func (r *run) evalUnsigned(f *kernel.Frame, e *model.Expr) (int64, error) {
	result, err := r.evalAtom(f, e)
	if err != nil {
		return 0, err
	}
	n := result.Number()
	if n != math.Trunc(n) || n < 0 || n > math.MaxUint32 {
		return 0, r.invalidValue(f, e, result, "a whole number from 0 to 4294967295")
	}
	return int64(n), nil
}

func (r *run) duration(f *kernel.Frame, e *model.Expr) (d xsdtime.Duration, err error) {
	result, err := r.evalAtom(f, e)
	if err != nil {
		return d, err
	}
	d, err = xsdtime.ParseDuration(result.String())
	if err != nil {
		return d, r.invalidValue(f, e, result, "a duration such as 'PT30S' or 'P7D'")
	}
	return d, nil
}

func (r *run) deadline(f *kernel.Frame, t model.Timeout) (time.Time, error) {
	if t.For != nil {
		d, err := r.duration(f, t.For)
		return d.AddTo(r.in.Now), err
	}
	result, err := r.evalAtom(f, t.Until)
	if err != nil {
		return time.Time{}, err
	}
	due, err := xsdtime.ParseDeadline(result.String())
	if err != nil {
		return due, r.invalidValue(f, t.Until, result, "a date or dateTime such as '2030-01-31T12:00:00Z'")
	}
	return due, nil
}
