package datacheck

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// role is where an expression stands whose value is converted to a Boolean.
type role uint8

const (
	asCondition role = iota // It is the whole condition.
	asOperand               // It is a predicate, or stands beside an "and" or an "or".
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
	if !isBooleanNode(at) || w.mayTestPresence(at, r) {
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
