package ibm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const builtInLanguages = draft.IBMLanguages + "built-in/"

// readExpressions gives each expression its language, and rewrites to XPath those that are built in.
func (r *reader) readExpressions() {
	r.each(func(e *xmltree.Node) {
		if !syntax.Grammar[syntax.GrammarName(e)].Text {
			return
		}
		takesDefault := !syntax.Is(e, "query") && syntax.Attr(e, "expressionLanguage") == "" && hasCode(e)
		if takesDefault && r.language != "" {
			xmltree.SetAttr(e, "", "expressionLanguage", r.language)
		}
		if isXPath(e) {
			qualifyFunctions(e)
		}
		readBuiltIn(e)
	})
	r.each(r.readOtherwise)
}

func hasCode(e *xmltree.Node) bool {
	return !xmltree.IsSpace(syntax.OwnText(e)) || extensions(e, "javaCode") != nil
}

func isXPath(e *xmltree.Node) bool {
	language := syntax.Attr(e, "expressionLanguage")
	return language == "" || wsdl.IsXPath(language)
}

func setXPath(e *xmltree.Node, text string) {
	xmltree.SetAttr(e, "", "expressionLanguage", wsdl.XPath1)
	xmltree.SetText(e, text)
}

// builtIn returns the name of the built-in condition that an element holds, or "".
func builtIn(e *xmltree.Node) string {
	if !strings.HasPrefix(syntax.Attr(e, "expressionLanguage"), builtInLanguages) {
		return ""
	}
	if value := xmltree.FirstElement(e); value != nil {
		return value.Data
	}
	return ""
}

func readBuiltIn(e *xmltree.Node) {
	switch name := builtIn(e); {
	case name == "true" || name == "false":
		setXPath(e, name+"()")
	case name == "any" && syntax.Is(e, "joinCondition"):
		xmlquery.RemoveFromTree(e)
	case name == "all" && syntax.Is(e, "joinCondition"):
		var links []string
		for _, target := range syntax.Children(e.Parent, "target") {
			links = append(links, "$"+syntax.Attr(target, "linkName"))
		}
		setXPath(e, strings.Join(links, " and "))
	}
}

// readOtherwise rewrites the condition of a link that is taken if no other link of its activity is.
func (r *reader) readOtherwise(e *xmltree.Node) {
	if !syntax.Is(e, "sources") {
		return
	}
	var fallbacks []*xmltree.Node
	noneHolds := "true()"
	allAreXPath := true
	for _, source := range syntax.Children(e, "source") {
		switch condition := syntax.Child(source, "transitionCondition"); {
		case condition == nil:
			noneHolds += " and false()"
		case builtIn(condition) == "otherwise":
			fallbacks = append(fallbacks, condition)
		case isXPath(condition):
			noneHolds += " and not(" + syntax.OwnText(condition) + ")"
		default:
			allAreXPath = false
		}
	}
	for _, condition := range fallbacks {
		if !allAreXPath {
			r.Refuse(condition, extensionCode, "otherwise needs the conditions of the other links in XPath; write out when this link is taken")
			noneHolds = "false()"
		}
		setXPath(condition, strings.TrimPrefix(noneHolds, "true() and "))
	}
}

// stringOrCall matches a string literal, or a name with an opening parenthesis.
var stringOrCall = regexp.MustCompile(`'[^']*'|"[^"]*"|[\pL_][\pL\pN_.:-]*\s*\(`)

// qualifyFunctions gives the functions of BPEL the prefix that IBM's engine lets them do without.
func qualifyFunctions(e *xmltree.Node) {
	const prefix = "bpel-2.0"
	text := syntax.OwnText(e)
	qualified := stringOrCall.ReplaceAllStringFunc(text, func(token string) string {
		if slices.Contains([]string{"getVariableData", "getVariableProperty", "getLinkStatus"}, strings.TrimRight(token, "( \t\r\n")) {
			return prefix + ":" + token
		}
		return token
	})
	if qualified != text {
		xmltree.Declare(e, prefix, model.Namespace)
		xmltree.SetText(e, qualified)
	}
}
