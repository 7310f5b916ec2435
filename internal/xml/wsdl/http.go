package wsdl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// HTTPOperation says how an operation travels by WSDL's HTTP binding.
type HTTPOperation struct {
	Verb, Location string
	// URLReplacement means that the Location has the names of parts in parentheses.
	URLReplacement bool
	Input, Output  Content
	// Unsupported, unless it is empty, names what keeps the operation from being called.
	Unsupported string
}

// Content is the body of an HTTP message. It is zero if the binding describes none.
type Content struct {
	Type string
	Part *Part // It is nil if the message has several parts, and the binding names none.
}

// FormType is the media type of a form.
const FormType = "application/x-www-form-urlencoded"

// httpOperation returns nil if the binding is not WSDL's HTTP binding.
func (r *resolver) httpOperation(binding, e *xmltree.Node, operation *Operation) *HTTPOperation {
	protocol := r.first(binding, "http:binding")
	if protocol == nil {
		return nil
	}
	o := &HTTPOperation{
		Verb:           strings.ToUpper(attr(protocol, "verb")),
		Location:       attr(r.first(e, "http:operation"), "location"),
		URLReplacement: r.first(e, "wsdl:input/http:urlReplacement") != nil,
		Input:          r.content(e, "wsdl:input", operation.Input),
		Output:         r.content(e, "wsdl:output", operation.Output),
	}
	switch {
	case !slices.Contains([]string{"GET", "POST", "PUT", "DELETE"}, o.Verb):
		o.Unsupported = "a verb other than GET, POST, PUT and DELETE"
	case r.first(e, "*/mime:multipartRelated") != nil:
		o.Unsupported = "mime:multipartRelated"
	case o.Input.Type != "" && o.Input.Type != FormType && o.Input.Part == nil:
		o.Unsupported = "an input whose body names none of its parts"
	case operation.Output != nil && len(operation.Output.Parts) > 1:
		o.Unsupported = "an output of several parts"
	}
	return o
}

func (r *resolver) content(operation *xmltree.Node, direction string, m *Message) Content {
	e := r.first(operation, direction+"/mime:content | "+direction+"/mime:mimeXml")
	if e == nil || m == nil {
		return Content{}
	}
	c := Content{Type: cmp.Or(attr(e, "type"), "text/xml"), Part: m.Part(attr(e, "part"))}
	if c.Part == nil && len(m.Parts) == 1 {
		c.Part = m.Parts[0]
	}
	return c
}
