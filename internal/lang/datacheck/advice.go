package datacheck

import (
	"encoding/xml"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// advise says what a step that matches nothing may have meant.
func (w *walker) advise(from *place, step xpath.Step, instead *content) string {
	var locals []string
	names := map[string]xml.Name{}
	for _, p := range instead.places {
		locals = append(locals, p.name().Local)
		names[p.name().Local] = p.name()
	}
	if name, ok := names[step.Name.Local]; ok {
		return w.adviseNamespace(name)
	}
	if advice := w.adviseOtherStep(from, step, instead); advice != "" {
		return advice
	}
	if locals == nil {
		return "its schema declares none"
	}
	switch near := finding.Nearest(step.Name.Local, locals); {
	case near == "":
		return "choose from " + finding.Quoted(locals)
	case step.AnyNamespace || names[near].Space == step.Name.Space:
		return fmt.Sprintf("did you mean %q?", near)
	default:
		return fmt.Sprintf("the nearest is %q, and %s", near, w.adviseNamespace(names[near]))
	}
}

// adviseOtherStep returns "" unless the name is right, and lies on another axis or level.
func (w *walker) adviseOtherStep(from *place, step xpath.Step, instead *content) string {
	if from == nil {
		return ""
	}
	hasName := func(p *place, direction xpath.Direction) bool {
		return slices.ContainsFunc(w.contentAt(p, direction).places, func(p *place) bool { return step.Matches(p.name()) })
	}
	switch {
	case step.Direction == xpath.ToAttribute && hasName(from, xpath.ToChild):
		return "that is a child element, so leave out the @"
	case step.Direction != xpath.ToChild:
		return ""
	case hasName(from, xpath.ToAttribute):
		return "that is an attribute, so write @" + step.Test
	case from.name().Local == step.Name.Local:
		return "the path is at that element already, so leave out the step"
	}
	for _, child := range instead.places {
		if hasName(child, xpath.ToChild) {
			return describe(child) + " has such a child, so add a step for that element"
		}
	}
	return ""
}

func (w *walker) adviseNamespace(name xml.Name) string {
	if name.Space == "" {
		return "that name is in no namespace, so write " + name.Local + " without a prefix"
	}
	for _, attr := range w.root.Attr {
		if prefix, declares := xmltree.Declares(attr); declares && prefix != "" && attr.Value == name.Space && w.pos.File == w.process.Root.Pos.File {
			return fmt.Sprintf("that name is in the namespace %q, so write %s:%s", name.Space, prefix, name.Local)
		}
	}
	return fmt.Sprintf("that name is in the namespace %q, so give it a prefix for that namespace", name.Space)
}
