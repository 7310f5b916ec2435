package jpdl

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func (c *compiler) class(e *element) *graph.Class {
	class := &graph.Class{Name: strings.TrimSpace(c.required(e, "class"))}
	switch kind := cmp.Or(attr(e, "config-type"), "field"); kind {
	case "field", "bean":
		fields := map[string]script.Value{}
		for child := range xmltree.Elements(e) {
			fields[child.Data] = property(child)
		}
		class.Config = script.Map(fields).JSON()
	case "constructor", "configuration-property":
		var content []byte
		for n := e.FirstChild; n != nil; n = n.NextSibling {
			content = xmltree.AppendXML(content, n)
		}
		if xmltree.FirstElement(e) == nil {
			content = []byte(xmltree.Text(e))
		}
		class.Config, _ = json.Marshal(xmltree.TrimSpace(string(content))) // Any string can be written.
	default:
		c.refuse(e, "JP002", "a config-type is field, bean, constructor or configuration-property, not %q", kind)
	}
	return class
}

// property gives the value of a class's field. jBPM goes by the field's Java type; without that, the shape decides.
// Entries with a key are a map, other children a list, an empty element with attributes a map of those, and the rest text.
func property(e *element) script.Value {
	items := slices.Collect(xmltree.Elements(e))
	entries := map[string]script.Value{}
	if items == nil {
		for _, a := range e.Attr {
			if _, declares := xmltree.Declares(a); !declares {
				entries[a.Name.Local] = script.String(a.Value)
			}
		}
		if text := xmltree.TrimSpace(xmltree.Text(e)); text != "" || len(entries) == 0 {
			return script.String(text)
		}
		return script.Map(entries)
	}
	var list []script.Value
	for _, item := range items {
		if key, value := childNamed(item, "key"), childNamed(item, "value"); key != nil && value != nil {
			entries[xmltree.TrimSpace(xmltree.Text(key))] = property(value)
		} else {
			list = append(list, property(item))
		}
	}
	if list == nil {
		return script.Map(entries)
	}
	return script.List(list...)
}

func childNamed(e *element, local string) *element {
	for child := range xmltree.Elements(e) {
		if child.Data == local {
			return child
		}
	}
	return nil
}
