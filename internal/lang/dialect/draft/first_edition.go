package draft

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// readIBM is what the first edition knows of IBM's files. Later ones leave those to package ibm.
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
