package composite

import (
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The names of the properties whose values are read, besides the preferences.
const (
	AddressProperty     = "endpointURI"
	PolicyFileProperty  = "oracle.composite.faultPolicyFile"
	BindingFileProperty = "oracle.composite.faultBindingFile"
	ValidationProperty  = "bpel.config.validateXML"
)

// PreferenceName returns the name of the preference that a property of a component sets, if it sets one.
func PreferenceName(property *xmltree.Node) (name string, isPreference bool) {
	return strings.CutPrefix(strings.TrimPrefix(syntax.Attr(property, "name"), "bpel."), "preference.")
}

func isRead(property *xmltree.Node) bool {
	_, isPreference := PreferenceName(property)
	read := []string{AddressProperty, PolicyFileProperty, BindingFileProperty, ValidationProperty}
	return isPreference || slices.Contains(read, syntax.Attr(property, "name"))
}

func isDescriptor(root *xmltree.Node) bool {
	return strings.HasPrefix(root.NamespaceURI, namespaces) || root.Data == "faultPolicies" || root.Data == "faultPolicy"
}

// Redact returns a file as it may be stored. Properties hold passwords, so the descriptors of a composite keep only the values
// that are read. Any other file is returned as it is.
func Redact(name string, data []byte) []byte {
	if !slices.Contains([]string{".xml", ".componenttype"}, strings.ToLower(path.Ext(name))) {
		return data
	}
	file, err := xmltree.ParseFile(name, data)
	if err != nil || !isDescriptor(file.Root) {
		return data
	}
	secrets := slices.DeleteFunc(syntax.SelectAll(file.Root, "descendant::*[local-name() = 'property'][node()]"), isRead)
	comments := syntax.SelectAll(file.Root, "descendant::comment()") // People leave former settings in them.
	if len(secrets)+len(comments) == 0 {
		return data
	}
	for _, property := range secrets {
		property.FirstChild = nil
		property.LastChild = nil
	}
	for _, comment := range comments {
		comment.Data = ""
	}
	return xmltree.AppendXML(nil, file.Root)
}
