package datacheck

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// role is where an expression stands whose value is converted to a Boolean.
type role uint8

const (
	asCondition role = iota // It is the whole condition.
	asOperand               // It is a predicate, stands beside an "and" or an "or", or is compared with true() or false().
	asArgument              // It stands in not() or boolean().
)

// test follows an expression that is converted to a Boolean, and warns if a node counts there in place of its value.
func (w *walker) test(s xpath.Syntax, context *place, r role) {
	plain := *w
	plain.createsTarget = false
	at := plain.follow(s, context)
	if w.habits.ReadsTypedValues || (r == asCondition && w.habits.ConditionsReadText) {
		return
	}
	subject := s.Text
	if s.Form == xpath.ExtensionForm {
		subject = subject[:len(subject)-len("()")] + "(…)"
		if call := w.expr.Calls[s.Slot]; call.Kind == model.Reference && w.habits.VariableDataIsANode && call.Query == nil {
			return
		}
	}
	if !isBooleanNode(at) || w.mayTestPresence(at, r) || w.alsoUsesValue(s) {
		return
	}
	var alternative string
	if at.isOptional {
		alternative = ", or count(" + subject + ") > 0 to ask whether it is there"
	}
	w.warn(w.pos, booleanNode, "%s counts as true whenever %s is there, even if it holds false; write (%[1]s = 'true' or %[1]s = '1')%[3]s", subject, describe(at), alternative)
}

func isBooleanNode(p *place) bool {
	return p != nil && p.kind != simpleKind && p.kind != documentKind && !p.isFiltered && p.typ.BuiltinBase() == "boolean"
}

// mayTestPresence tells whether the author may well mean to ask if a node is there. That makes sense for an optional one,
// in not() or boolean(), or as a guard for a use of its value.
func (w *walker) mayTestPresence(p *place, r role) bool {
	return p.isOptional && (r == asArgument || w.valueIsRead[p.declaration])
}

// alsoUsesValue tells whether the expression has the same path again for its value, as in "$a/ok and $a/ok = 'true'".
func (w *walker) alsoUsesValue(path xpath.Syntax) bool {
	isSamePath := func(s xpath.Syntax) bool { return s.Form == xpath.PathForm && s.Text == path.Text }
	return w.expr.XPath != nil && w.expr.XPath.Syntax().Contains(func(s xpath.Syntax) bool {
		return s.Form == xpath.OtherForm && slices.ContainsFunc(s.Operands, isSamePath)
	})
}

// mayStopEarly tells whether an expression, which may be nil, has a test that can leave some of it unevaluated.
func mayStopEarly(x *model.Expr) bool {
	return x != nil && x.XPath != nil && x.XPath.Syntax().Contains(func(s xpath.Syntax) bool {
		return s.Form == xpath.TestForm && !isCall(s)
	})
}

// isCall tells not() and boolean() from the other tests, which have no name.
func isCall(test xpath.Syntax) bool { return test.Text != "" }
