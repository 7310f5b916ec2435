// Package scdl keeps the passwords in IBM's imports and exports from being stored.
package scdl

import (
	"net/url"
	"path"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Redact returns an .import or .export file without what its binding holds, such as the connection properties of an adapter,
// and without the user of its endpoint. It returns any other file as it is.
func Redact(name string, data []byte) []byte {
	if extension := path.Ext(name); extension != ".import" && extension != ".export" {
		return data
	}
	root, err := xmltree.Parse(data)
	if err != nil {
		return nil
	}
	isChanged := false
	for _, binding := range syntax.Named(root, "esbBinding") {
		if binding.FirstChild != nil {
			xmltree.SetText(binding, "")
			isChanged = true
		}
		if endpoint := Endpoint(binding); endpoint != syntax.Attr(binding, "endpoint") {
			xmltree.SetAttr(binding, "", "endpoint", endpoint)
			isChanged = true
		}
	}
	if !isChanged {
		return data
	}
	return xmltree.AppendXML(nil, root)
}

// Endpoint returns the address of a web service binding without its user and password, or "" if it has none.
func Endpoint(binding *xmltree.Node) string {
	address, err := url.Parse(syntax.Attr(binding, "endpoint"))
	if err != nil {
		return ""
	}
	address.User = nil
	return address.String()
}
