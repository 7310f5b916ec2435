package rest

import (
	"errors"
	"fmt"
	"mime"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// httpBindingOf returns the HTTP binding by which a call travels, or nil. A literal SOAP port goes first, unless the
// descriptor chooses the port. Of several HTTP ports, the first at the address that is called does.
func httpBindingOf(r *partner.Request) *wsdl.HTTPOperation {
	ports := r.Link.PartnerRole.Ports()
	if chosen := r.Link.PartnerRole.Port; chosen != nil {
		ports = []*wsdl.Port{chosen}
	}
	var best *wsdl.Port
	for _, port := range ports {
		switch bound := port.Binding[r.Operation.Name]; {
		case bound == nil || bound.Encoded:
		case !port.HTTP:
			return nil
		case best == nil || (port.Address == r.Address && best.Address != r.Address):
			best = port
		}
	}
	if best == nil {
		return nil
	}
	return best.Binding[r.Operation.Name].HTTP
}

func writeBoundCall(r *partner.Request, bound *wsdl.HTTPOperation, m *outbound.Message) error {
	if bound.Unsupported != "" {
		return fmt.Errorf("the HTTP binding of %s has %s, which is not supported", r.Operation.Name, bound.Unsupported)
	}
	values, err := r.Operation.Input.ToForeign(r.Body.Parts())
	if err != nil {
		return err
	}
	input := newFields(values)
	names, areParts := r.Operation.Input.ForeignFields()
	location := bound.Location
	if bound.URLReplacement {
		for _, name := range names {
			location = strings.ReplaceAll(location, "("+name+")", "{"+name+"}")
		}
	}
	m.Method = bound.Verb
	m.FollowSeeOther = !r.Operation.OneWay
	m.Read = func(response *outbound.Response) (message.Answer, error) {
		return readBoundAnswer(r, bound.Output, response)
	}
	if err := extendAddress(m.To, location, input); err != nil {
		return err
	}
	switch content := bound.Input; {
	case !hasBody(bound.Verb):
		return addQuery(m.To, input.rest())
	case content.Type == "" || content.Type == wsdl.FormType:
		setBody(m, wsdl.FormType, jsonxml.Object(input.rest()))
		return nil
	case areParts:
		writePart(m, content, r.Body[content.Part.Index], input.take(content.Part.Name)[0])
		return addQuery(m.To, input.rest())
	default:
		writePart(m, content, r.Body[0], jsonxml.Object(values))
		return nil
	}
}

func isXML(contentType string) bool {
	media, _, _ := mime.ParseMediaType(contentType)
	return strings.HasSuffix(media, "/xml") || strings.HasSuffix(media, "+xml")
}

// writePart makes a body of a part, which it is given in both forms.
func writePart(m *outbound.Message, content wsdl.Content, asXML *xmltree.Node, asJSON jsonxml.Value) {
	media, _, _ := strings.Cut(content.Type, ";")
	m.Header.Set("Content-Type", media+"; charset=utf-8")
	switch {
	case IsJSON(media):
		setBody(m, media, asJSON)
	case asXML == nil:
	case isXML(media):
		m.Body = xmltree.AppendXML(nil, asXML)
	default:
		m.Body = []byte(xmltree.Text(asXML))
	}
}

func readBoundAnswer(r *partner.Request, content wsdl.Content, response *outbound.Response) (message.Answer, error) {
	output := r.Operation.Output
	switch {
	case !response.Succeeded():
		return message.Answer{}, failure(r.Operation, response)
	case len(output.Parts) == 0:
		return message.Answer{}, nil
	case IsJSON(content.Type):
		return readJSON(output, response)
	}
	if err := response.Admit(response.Body, true); err != nil {
		return message.Answer{}, err
	}
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	read := readText
	if isXML(content.Type) || (content.Type == "" && isXML(response.Header.Get("Content-Type"))) {
		read = readXML
	}
	part, err := read(output, response.Body, parameters["charset"])
	if err != nil {
		return message.Answer{}, outbound.Permanent("the answer of %s is not the operation's output: %w", response.Address, err)
	}
	return message.Answer{Body: message.Body{part}}, nil
}

func readXML(output payload.Shape, data []byte, encoding string) (*xmltree.Node, error) {
	root, err := xmltree.ParseCharset(data, encoding)
	if err != nil {
		return nil, err
	}
	part := output.Parts[0]
	if part.Element == nil { // Only the content of a part with a type is described, so the root may have any name.
		root.Prefix, root.NamespaceURI, root.Data = "", "", part.Name
	}
	return payload.AsDeclared(part, message.Detach(root)), output.Check(part, root)
}

func readText(output payload.Shape, data []byte, encoding string) (*xmltree.Node, error) {
	if encoding != "" {
		known, _ := charset.Lookup(encoding)
		if known == nil {
			return nil, fmt.Errorf("its charset %.40q is unknown", encoding)
		}
		var err error
		if data, err = known.NewDecoder().Bytes(data); err != nil {
			return nil, err
		}
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	if _, found := xmltree.IllegalRune(text); found || !utf8.ValidString(text) {
		return nil, errors.New("it is not text that XML can carry")
	}
	part := xmltree.NewElement(output.Parts[0].Root())
	xmltree.AppendText(part, text)
	return part, nil
}
