// Package suitcase reads bpel.xml, the descriptor that names the WSDL file of each partner link in a BPEL4WS 1.1 project
// for Oracle's engine.
package suitcase

import (
	"net/url"
	"path"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Name is that of the file, which lies beside the process.
const Name = "bpel.xml"

const (
	rootName         = "BPELSuitcase"
	locationProperty = "wsdlLocation"
)

// Binding is what the descriptor says of one partner link.
type Binding struct {
	Link string
	// Location is that of its WSDL file. It is empty if that is a URL.
	Location string
	// URL is that of its WSDL file, without any credentials or parameters. It is empty if that is a local file.
	URL string
	// Others has the names of its other properties.
	Others []string
}

// Process returns the element that describes the process in a file of some name, or nil.
func Process(root *xmltree.Node, file string) *xmltree.Node {
	if root.Data != rootName {
		return nil
	}
	for _, process := range syntax.Named(root, "BPELProcess") {
		if path.Base(strings.ReplaceAll(syntax.Attr(process, "src"), `\`, "/")) == file {
			return process
		}
	}
	return nil
}

// Bindings returns those of the process in a file of some name.
func Bindings(root *xmltree.Node, file string) (bindings []Binding) {
	process := Process(root, file)
	if process == nil {
		return nil
	}
	for _, e := range syntax.SelectAll(process, "*/*[local-name() = 'partnerLinkBinding']") {
		bindings = append(bindings, bindingOf(e))
	}
	return bindings
}

func bindingOf(e *xmltree.Node) Binding {
	b := Binding{Link: syntax.Attr(e, "name")}
	for _, property := range syntax.Named(e, "property") {
		if name := syntax.Attr(property, "name"); name != locationProperty {
			b.Others = append(b.Others, name)
		} else if isLocalFile(property) {
			b.Location = xmltree.TrimSpace(xmltree.Text(property))
		} else {
			b.URL = publicURL(property)
		}
	}
	return b
}

// publicURL returns the URL in an element without the parts in which credentials travel, or "" if it has none.
func publicURL(e *xmltree.Node) string {
	u, err := url.Parse(xmltree.TrimSpace(xmltree.Text(e)))
	if err != nil || u.Host == "" {
		return ""
	}
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if strings.EqualFold(u.RawQuery, "wsdl") {
		public.RawQuery = u.RawQuery
	}
	return public.String()
}

func isLocalFile(e *xmltree.Node) bool {
	return e.Data == "property" && syntax.Attr(e, "name") == locationProperty && !strings.Contains(xmltree.Text(e), ":")
}

// Redact returns a file as it may be stored. Properties hold passwords, so of a descriptor's text only the preferences
// and what Bindings reads are kept. Any other file is returned as it is.
func Redact(name string, data []byte) []byte {
	if path.Base(name) != Name {
		return data
	}
	file, err := xmltree.ParseFile(name, data)
	if err != nil || file.Root.Data != rootName {
		return data
	}
	removeText(file.Root)
	return xmltree.AppendXML(nil, file.Root)
}

func removeText(e *xmltree.Node) {
	switch {
	case isLocalFile(e), e.Data == "property" && e.Parent.Data == "preferences":
		xmltree.SetText(e, xmltree.Text(e))
		return
	case e.Data == "property" && syntax.Attr(e, "name") == locationProperty:
		xmltree.SetText(e, publicURL(e))
		return
	}
	for n := e.FirstChild; n != nil; {
		next := n.NextSibling
		if n.Type == xmlquery.ElementNode {
			removeText(n)
		} else {
			xmlquery.RemoveFromTree(n)
		}
		n = next
	}
}
