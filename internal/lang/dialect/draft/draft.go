// Package draft is the dialect of the 2004/03 draft of WS-BPEL. That lies between BPEL4WS 1.1 and 2.0, and tools wrote it
// at every stage of that way.
package draft

import (
	"cmp"
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/upgrade"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Dialect rewrites the draft to WS-BPEL 2.0. Any process may have the remnants of it that Apache ODE takes.
var Dialect = dialect.Dialect{
	Name: "draft", Namespace: wsdl.DraftNamespace, Read: read,
	Offer: func(p *dialect.Project) {
		syntax.EachElement(p.File.Root, func(e *xmltree.Node) { upgradeRemnant(p, e, false) })
	},
}

const (
	// IBMNamespaces begins every version of the namespace of IBM's extensions.
	IBMNamespaces = "http://www.ibm.com/xmlns/prod/websphere/business-process/"
	// IBMLanguages begins the URIs of IBM's Java and built-in expression languages.
	IBMLanguages = IBMNamespaces + "expression-lang/"
)

func read(p *dialect.Project) {
	root := p.File.Root
	p.Warn(root, "BR108", "this process is written in the 2004/03 draft of WS-BPEL, and is run as WS-BPEL 2.0")
	syntax.EachElement(root, func(e *xmltree.Node) { upgrade.Namespace(e, wsdl.DraftNamespace) })
	syntax.EachElement(root, func(e *xmltree.Node) { upgradeElement(p, e) })
	if p.Edition == dialect.FirstEdition || !IsForIBM(root) {
		readIBM(p)
	}
	syntax.EachElement(root, func(e *xmltree.Node) { upgradeRemnant(p, e, true) })
}

func upgradeElement(p *dialect.Project, e *xmltree.Node) {
	if syntax.GrammarName(e) == "" {
		return
	}
	upgrade.Element(p, e)
	switch e.Data {
	case "catch":
		if name, _ := xmltree.ResolveQName(e, syntax.Attr(e, "faultName")); name == (xml.Name{Space: model.Namespace, Local: "forcedTermination"}) {
			p.Tolerate(e, "BR102", "WS-BPEL 2.0 has no forcedTermination, so this <catch> never runs; make it the <terminationHandler> of its scope")
		}
	case "from":
		upgradeFrom(p, e)
	}
}

func upgradeFrom(p *dialect.Project, e *xmltree.Node) {
	if text := syntax.TakeAttr(e, "expression"); text != "" {
		xmltree.AppendText(e, text)
		if p.Edition >= dialect.SecondEdition && syntax.Attr(e, "expressionLanguage") == "" {
			// An engine's dialect may take text without a language for a literal.
			xmltree.SetAttr(e, "", "expressionLanguage", cmp.Or(syntax.Attr(p.File.Root, "expressionLanguage"), wsdl.XPath1))
		}
		return
	}
	value := xmltree.FirstElement(e)
	holdsForeignElement := value != nil && value.NamespaceURI != model.Namespace
	hasOtherSource := syntax.Attr(e, "variable")+syntax.Attr(e, "partnerLink")+syntax.Attr(e, "expressionLanguage") != "" || syntax.Child(e, "literal") != nil
	if holdsForeignElement && !hasOtherSource {
		syntax.Wrap("literal", value)
	}
}

// upgradeRemnant reads the forms of the draft that ODE takes in any process.
func upgradeRemnant(p *dialect.Project, e *xmltree.Node, draft bool) {
	report := func(at *xmltree.Node, format string, args ...any) {
		if !draft {
			p.Tolerate(at, "BR102", format, args...)
		}
	}
	if then := syntax.Child(e, "then"); then != nil && (syntax.Is(e, "if") || syntax.Is(e, "elseif")) {
		report(then, "<then> is from a draft of WS-BPEL; put its activity straight into the <%s>", e.Data)
		syntax.Unwrap(then)
	}
	if syntax.Is(e, "correlation") {
		for _, change := range upgrade.Correlation(e) {
			report(e, "%s=%q is from a draft of WS-BPEL; write %q", change.Attribute, change.Old, change.New)
		}
	}
}
