package draft

import (
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// IsForIBM tells whether a process in the draft is written for IBM's engine. One that only borrows IBM's commit boundaries is not.
func IsForIBM(root *xmltree.Node) bool {
	if !syntax.DeclaresNamespace(root, IBMNamespaces) {
		return false
	}
	isExtension := func(a xmlquery.Attr) bool {
		return strings.HasPrefix(a.NamespaceURI, IBMNamespaces) && a.Name.Local != "transactionalBehavior"
	}
	found := strings.HasPrefix(syntax.Attr(root, "expressionLanguage"), IBMLanguages)
	syntax.EachElement(root, func(e *xmltree.Node) {
		found = found || strings.HasPrefix(e.NamespaceURI, IBMNamespaces) || slices.ContainsFunc(e.Attr, isExtension)
	})
	return found
}

// readIBM reads IBM's queries and conditions in a process that package ibm does not: any in the first edition, and later those
// that are not IsForIBM.
func readIBM(p *dialect.Project) {
	root := p.File.Root
	// IBM's tools name Java here even if every expression names another language.
	language := syntax.Attr(root, "expressionLanguage")
	if strings.HasPrefix(language, IBMLanguages) {
		syntax.TakeAttr(root, "expressionLanguage")
	} else {
		language = ""
	}
	if syntax.DeclaresNamespace(root, IBMNamespaces) {
		p.Habits.LeadingSlash = wsdl.SlashIsValue
		syntax.EachElement(root, func(e *xmltree.Node) { upgradeIBM(e, language) })
	}
}

// upgradeIBM gives an expression the language of the process, and reads what is IBM's own in queries and conditions.
func upgradeIBM(e *xmltree.Node, language string) {
	switch {
	case syntax.Is(e, "query"):
		xmltree.SetText(e, wsdl.SlashIsValue.Rewrite(syntax.OwnText(e), ""))
	case !syntax.Grammar[syntax.GrammarName(e)].Text:
	case strings.HasPrefix(syntax.Attr(e, "expressionLanguage"), IBMLanguages+"built-in/"):
		if value := xmltree.FirstElement(e); value != nil && (value.Data == "true" || value.Data == "false") {
			syntax.TakeAttr(e, "expressionLanguage")
			xmltree.SetText(e, value.Data+"()")
		}
	case language != "" && syntax.Attr(e, "expressionLanguage") == "" && !xmltree.IsSpace(syntax.OwnText(e)):
		xmltree.SetAttr(e, "", "expressionLanguage", language)
	}
}
