package scope

import (
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// addressingField returns the field of the headers that a kind of metadata stands for, or nil.
func addressingField(h *message.Headers, kind model.MetadataKind) *string {
	switch kind {
	case model.ReplyAddress:
		return &h.CallbackAddress
	case model.FaultAddress:
		return &h.FaultAddress
	case model.MessageID:
		return &h.CallbackSession
	case model.RelatesTo:
		return &h.Session
	}
	return nil
}

func textElement(name xml.Name, text string) *xmltree.Node {
	element := xmltree.NewElement(name)
	xmltree.SetText(element, text)
	return element
}

// evalMetadata returns the headers that an activity gives to the message which it sends.
func (r *run) evalMetadata(f *kernel.Frame, p model.Payload) (headers message.Headers, err error) {
	for _, m := range p.Metadata {
		switch m.Kind {
		case model.CallAddress:
		case model.HeaderVariable:
			entries, err := r.share(f, m.Variable)
			if err != nil {
				return headers, err
			}
			headers.Entries = append(headers.Entries, entries...)
		default:
			text, err := r.evalAtom(f, m.Value)
			if err != nil {
				return headers, err
			}
			if field := addressingField(&headers, m.Kind); field != nil {
				*field = xmltree.TrimSpace(text.String())
			} else {
				headers.Entries = append(headers.Entries, textElement(m.Header, text.String()))
			}
		}
	}
	return headers, nil
}

// withMetadata adds the result of evalMetadata to a message. The session that a link gives out stays, since the callback
// could not find its way without it.
func withMetadata(body message.Body, metadata message.Headers) message.Body {
	if len(metadata.Entries) == 0 && !metadata.HasConversation() {
		return body
	}
	headers := body.Headers()
	headers.Entries = slices.Concat(headers.Entries, metadata.Entries)
	headers.Session = cmp.Or(metadata.Session, headers.Session)
	headers.CallbackSession = cmp.Or(headers.CallbackSession, metadata.CallbackSession)
	headers.CallbackAddress = cmp.Or(metadata.CallbackAddress, headers.CallbackAddress)
	headers.FaultAddress = metadata.FaultAddress
	return body.WithHeaders(headers)
}

// addressOfCall returns the address that an invoke gives its own call, or else the one that is assigned to its link, if any.
func (r *run) addressOfCall(f *kernel.Frame, a *model.Invoke) (string, error) {
	expr := a.Request.Address()
	if expr == nil {
		return r.assignedAddress(f, a.PartnerLink), nil
	}
	text, err := r.evalAtom(f, expr)
	if err != nil {
		return "", err
	}
	address := xmltree.TrimSpace(text.String())
	if address != "" && !usableAddress(address) {
		return "", standardFault("unsupportedReference", "the address of the call must be an http or https URL, but is %.200q", address)
	}
	return cmp.Or(address, r.assignedAddress(f, a.PartnerLink)), nil
}

// store puts a message that has come on a link into its variables, and its metadata into theirs.
func (r *run) store(f *kernel.Frame, link *model.PartnerLink, p model.Payload, body message.Body) error {
	if err := r.unpack(f, p, r.noteSender(f, link, body)); err != nil || len(p.Metadata) == 0 {
		return err
	}
	headers := body.Headers()
	headers.Entries = r.entriesOf(headers)
	return r.atomically(func() error {
		for _, m := range p.Metadata {
			if err := r.storeMetadatum(f, m, headers); err != nil {
				return err
			}
		}
		return nil
	})
}

// storeMetadatum gives an empty value for what the message lacks, as the reading of any header does.
func (r *run) storeMetadatum(f *kernel.Frame, m model.Metadatum, headers message.Headers) error {
	if m.Kind == model.HeaderVariable {
		for i, name := range m.HeaderNames() {
			entry, _ := r.findHeader(headers, &wsdl.Header{Name: name})
			if err := r.replace(r.writable(f, m.Variable, partsOf(m.Variable)[i]), xpath.Node{Tree: entry}, false); err != nil {
				return err
			}
		}
		return nil
	}
	var text string
	if field := addressingField(&headers, m.Kind); field != nil {
		text = *field
	} else if m.Kind == model.TextHeader {
		entry, _ := r.findHeader(headers, &wsdl.Header{Name: m.Header})
		text = r.account.Text(entry)
	}
	return r.replace(r.writable(f, m.Variable, m.Part), xpath.Node{Tree: textElement(rootName(m.Variable, m.Part), text)}, false)
}

// isMetadata tells whether a header is among model.Process.MetadataHeaders.
func (r *run) isMetadata(entry *xmltree.Node) bool {
	return slices.ContainsFunc(r.process.MetadataHeaders, func(name xml.Name) bool {
		return name.Local == entry.Data && (name.Space == "" || name.Space == entry.NamespaceURI)
	})
}
