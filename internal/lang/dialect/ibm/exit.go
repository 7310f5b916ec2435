package ibm

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// readExitConditions reads the conditions that say when an activity's work is done. One that holds on entry skips the
// activity, and one that does not hold on exit stops it.
func (r *reader) readExitConditions() {
	r.Understood = append(r.Understood, xml.Name{Space: namespace, Local: "exitCondition"})
	r.each(func(activity *xmltree.Node) {
		for _, holder := range extensions(activity, "exitCondition") {
			r.readExitCondition(activity, holder)
		}
	})
}

func (r *reader) readExitCondition(activity, holder *xmltree.Node) {
	when := strings.ToLower(cmp.Or(syntax.Attr(holder, "executeAt"), takeAttribute(holder, "executeAt"), "exit"))
	onEntry := when == "both" || strings.Contains(when, "entry")
	onExit := when == "both" || strings.Contains(when, "exit")
	basic := []string{"assign", "empty", "invoke", "receive", "reply", "wait", "extensionActivity"}
	switch {
	case !onEntry && !onExit:
		r.Refuse(holder, extensionCode, "executeAt=%q has no meaning; write entry, exit or both", when)
		return
	case !slices.Contains(basic, syntax.GrammarName(activity)):
		r.Refuse(holder, extensionCode, "%s cannot have an exit condition; put that on an activity which does work itself", syntax.Describe(activity))
		return
	case onExit && r.isMicroflow:
		r.Refuse(holder, extensionCode, "a microflow cannot stop at an exit condition; make the process long-running, or use a <switch> with a <throw>")
		return
	}
	written := cmp.Or(syntax.Child(holder, "condition"), holder)
	if onEntry {
		choice := r.Enclose(activity, "if")
		r.addCondition(choice, written)
		r.Add(choice, "empty")
		moveInto(r.Add(choice, "else"), activity)
	}
	if onExit {
		r.Annotate(activity).ExitCondition = r.addCondition(holder, written)
	}
	if written != holder {
		xmlquery.RemoveFromTree(written)
	}
}

// addCondition appends a condition with the language and the content of another element.
func (r *reader) addCondition(parent, written *xmltree.Node) *xmltree.Node {
	content := xmltree.Copy(written)
	condition := r.Add(parent, "condition")
	r.File.PlaceAt(condition, written)
	absorb(condition, content)
	return condition
}
