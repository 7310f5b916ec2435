package bpelx

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// lists are the elements that JDeveloper leaves behind when their last member is deleted.
var lists = []string{
	"partnerLinks", "messageExchanges", "variables", "correlationSets", "correlations", "faultHandlers", "eventHandlers",
	"links", "targets", "sources", "toParts", "fromParts", "extensions",
}

// holders are the elements that JDeveloper writes without the activity that they need.
var holders = []string{
	"sequence", "flow", "scope", "catch", "catchAll", "compensationHandler", "terminationHandler", "if", "elseif", "else",
	"onMessage", "onAlarm",
}

// tidy gives the standard's form to what JDeveloper writes in another way, and that has only one meaning.
func (r *rewriter) tidy(e *xmltree.Node) {
	takeAttr(e, "name")
	takeAttr(e, "invokeAsDetail")
	drop(e, "annotation")
	switch {
	case e.NamespaceURI != model.Namespace:
	case slices.Contains(lists, e.Data) && xmltree.FirstElement(e) == nil:
		xmlquery.RemoveFromTree(e)
	case slices.Contains(holders, e.Data) && !holdsWork(e):
		before := cmp.Or(syntax.Child(e, "elseif"), syntax.Child(e, "else"))
		move(r.Add(e, "empty"), e, before)
	case e.Data == "assign" && xmltree.FirstElement(e) == nil:
		syntax.TakeAttr(e, "validate")
		dialect.Become(e, "empty")
	case e.Data == "from", e.Data == "to":
		r.tidySide(e)
	case e.Data == "process":
		dropOwnExtension(e)
		orderDeclarations(e)
	}
}

// dropOwnExtension removes the declaration of Oracle's namespace as an extension. Whatever of it does not run is reported
// where it stands.
func dropOwnExtension(process *xmltree.Node) {
	for _, e := range syntax.Children(syntax.Child(process, "extensions"), "extension") {
		if syntax.Attr(e, "namespace") == Namespace {
			xmlquery.RemoveFromTree(e)
		}
	}
}

// holdsWork tells whether an element has a child that is or may be an activity.
func holdsWork(e *xmltree.Node) bool {
	return slices.ContainsFunc(slices.Collect(xmltree.Elements(e)), func(inner *xmltree.Node) bool {
		_, isStandard := syntax.Grammar[syntax.GrammarName(inner)]
		isNote := is(inner, "annotation") || syntax.Is(inner, "documentation")
		return syntax.IsActivity(inner) || (!isStandard && !isNote)
	})
}

var bareVariable = regexp.MustCompile(`^\s*\$([\pL_][\pL\pN_-]*)\s*$`)

// wholeVariable returns the name of the variable that the expression in an element is, or "".
func wholeVariable(e *xmltree.Node) string {
	if match := bareVariable.FindStringSubmatch(syntax.OwnText(e)); match != nil {
		return match[1]
	}
	return ""
}

func (r *rewriter) tidySide(side *xmltree.Node) {
	if text := syntax.TakeAttr(side, "expression"); text != "" {
		xmltree.AppendText(side, text)
	}
	if name := wholeVariable(side); name != "" && syntax.Attr(side, "variable") == "" && xmltree.FirstElement(side) == nil {
		xmltree.SetText(side, "") // It may be a message, which no expression can be.
		setAttr(side, "variable", name)
	}
	if syntax.Attr(side, "variable") != "" || syntax.Attr(side, "partnerLink") != "" || syntax.Child(side, "literal") != nil {
		syntax.TakeAttr(side, "expressionLanguage")
	}
	if query := syntax.Child(side, "query"); query != nil && xmltree.IsSpace(syntax.OwnText(query)) {
		xmlquery.RemoveFromTree(query)
	}
}

// orderDeclarations puts the declarations of a process first, in the order of the standard.
func orderDeclarations(process *xmltree.Node) {
	order := []string{"extensions", "import", "partnerLinks", "messageExchanges", "variables", "correlationSets", "faultHandlers", "eventHandlers"}
	for _, name := range slices.Backward(order) {
		for _, e := range slices.Backward(syntax.Children(process, name)) {
			xmlquery.RemoveFromTree(e)
			xmltree.Insert(process, e, process.FirstChild)
		}
	}
}
