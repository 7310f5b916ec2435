package message

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The namespaces of the versions of WS-Addressing.
const (
	Addressing2005 = "http://www.w3.org/2005/08/addressing"
	Addressing2004 = "http://schemas.xmlsoap.org/ws/2004/08/addressing"
	Addressing2003 = "http://schemas.xmlsoap.org/ws/2003/03/addressing"
)

// ReferenceParameters returns what must be sent as headers to an endpoint reference, which may be nil: its reference
// parameters, and the reference properties of the 2004/08 version. Copies of those that pass a test are the children of
// one element, which has the namespace of the version. It is nil if there are none.
func ReferenceParameters(reference *xmltree.Node, passes func(*xmltree.Node) bool) (parameters *xmltree.Node) {
	if reference == nil {
		return nil
	}
	for list := range xmltree.Elements(reference) {
		if !listsParameters(xmltree.Name(list)) {
			continue
		}
		for parameter := range xmltree.Elements(list) {
			if !passes(parameter) {
				continue
			}
			if parameters == nil {
				parameters = xmltree.NewElement(xml.Name{Space: list.NamespaceURI, Local: "ReferenceParameters"})
			}
			xmltree.Append(parameters, xmltree.Copy(parameter))
		}
	}
	return parameters
}

func listsParameters(name xml.Name) bool {
	switch name.Local {
	case "ReferenceParameters":
		return name.Space == Addressing2005 || name.Space == Addressing2004
	case "ReferenceProperties":
		return name.Space == Addressing2004
	}
	return false
}
