package datacheck

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// path follows the steps of a path, and their predicates.
func (w *walker) path(s xpath.Syntax, context *place) *place {
	at := w.follow(s.Operands[0], context)
	for _, step := range s.Steps {
		at = w.step(at, step)
		for _, predicate := range step.Predicates {
			w.test(predicate, at, asOperand)
		}
		if at != nil && step.Predicates != nil {
			at = new(*at)
			at.isFiltered = true
		}
	}
	return at
}

func (w *walker) step(from *place, step xpath.Step) *place {
	hasName := step.Name.Local != ""
	switch {
	case from == nil || step.Direction == xpath.Elsewhere:
		return nil
	case step.Direction == xpath.ToSelf && !hasName:
		return from
	case step.Direction == xpath.ToParent:
		return from.parent
	case from.kind == documentKind:
		return w.stepFromDocument(from.top, step)
	case from.kind != elementKind || step.Direction == xpath.ToSelf:
		return nil
	case step.IsText && step.Direction == xpath.ToChild:
		text := *from
		text.kind, text.parent = textKind, from
		return &text
	case !hasName:
		return nil
	}
	found, instead := w.lookUp(from, step)
	if instead != nil {
		w.reportEmpty(from, step, instead)
	}
	return found
}

// stepFromDocument follows the step after a leading slash.
func (w *walker) stepFromDocument(top *place, step xpath.Step) *place {
	switch {
	case step.Direction != xpath.ToChild || step.Name.Local == "":
		return nil
	case top.element == nil && step.Name.Local == top.holderName:
		return top
	case top.element == nil || top.element.Members() != nil:
		return nil
	case step.Matches(top.element.Name):
		return top
	}
	w.reportEmpty(nil, step, &content{places: []*place{top}})
	return nil
}

func (w *walker) reportEmpty(from *place, step xpath.Step, instead *content) {
	if w.isLearning {
		if w.createsTarget {
			w.noteUndeclared(step.Name)
		}
		return
	}
	if w.mayBeEmpty || w.schemaMayLackForm(step, instead) || (!w.createsTarget && slices.ContainsFunc(w.undeclared[step.Name.Local], step.Matches)) {
		return
	}
	noun := "child"
	switch step.Direction {
	case xpath.ToAttribute:
		noun = "attribute"
	case xpath.ToDescendant:
		noun = "descendant"
	default:
	}
	effect := "can match nothing"
	if w.createsTarget {
		effect = "creates what the schema does not allow"
	}
	w.warn(w.pos, emptyStep, "%s %s, as %s has no %s %s; %s", step.Path, effect, describe(from), noun, step.Test, w.advise(from, step, instead))
}

// schemaMayLackForm tells whether a step of a process from another engine has a prefix, and the schema has that name without a
// namespace. Such a process has been running, so it is as likely that its schema lacks elementFormDefault.
func (w *walker) schemaMayLackForm(step xpath.Step, instead *content) bool {
	unqualified := xml.Name{Local: step.Name.Local}
	return len(w.process.Dialects) > 0 && slices.ContainsFunc(instead.places, func(p *place) bool { return p.name() == unqualified })
}

// describe names a place in a message.
func describe(p *place) string {
	switch {
	case p == nil:
		return "the document around the value"
	case p.attribute != nil:
		return "the attribute " + p.attribute.Name.Local
	case p.element != nil:
		return "<" + p.element.Name.Local + ">"
	}
	return "a value of the type " + cmp.Or(p.typ.Name.Local, p.typ.BuiltinBase())
}
