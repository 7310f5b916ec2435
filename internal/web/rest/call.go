// Package rest calls partners that speak plain HTTP: JSON APIs that the settings describe, and ports with WSDL's HTTP binding.
package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

const jsonType = "application/json"

// Or returns the protocol that writes the calls of this package's partners, and leaves the rest to another.
func Or(other outbound.Protocol) outbound.Protocol {
	return func(r *partner.Request, m *outbound.Message) error {
		var err error
		if len(r.Settings.Operations) > 0 {
			err = writeJSONCall(r, m)
		} else if bound := httpBindingOf(r); bound != nil {
			err = writeBoundCall(r, bound, m)
		} else {
			return other(r, m)
		}
		if err != nil {
			return partner.Permanent(err)
		}
		return nil
	}
}

func writeJSONCall(r *partner.Request, m *outbound.Message) error {
	o, isSet := r.Settings.Operations[r.Operation.Name]
	if !isSet {
		return fmt.Errorf("the settings of partner %s have no operation %s; add it with its method and path", r.Link.Name, r.Operation.Name)
	}
	if mistakes := checkAgainst(o, r.Operation); mistakes != nil {
		mistakes[0].Partner, mistakes[0].Operation = r.Link.Name, r.Operation.Name
		return fmt.Errorf("the settings are wrong: %w", mistakes[0])
	}
	values, err := r.Operation.Input.ToForeign(r.Body.Parts())
	if err != nil {
		return err
	}
	input := newFields(values)
	m.Method = o.Method
	m.Header.Set("Accept", "application/json, application/problem+json, */*;q=0.1")
	m.FollowSeeOther = !r.Operation.OneWay && faultFor(o, http.StatusSeeOther) == ""
	m.Read = func(response *outbound.Response) (message.Answer, error) {
		return readJSONAnswer(r.Operation, o, response)
	}
	if err := extendAddress(m.To, o.Path, input); err != nil {
		return err
	}
	// Any of these fields may be a credential, such as a key that the process has got by signing in.
	if err := setHeaders(m.PrivateHeader, input.take(o.Headers...)); err != nil {
		return err
	}
	query := input.take(o.Query...)
	var body []jsonxml.Value // It has one value, or none.
	_, areParts := r.Operation.Input.ForeignFields()
	switch rest := input.rest(); {
	case o.Body != "":
		body = input.take(o.Body)
		query = append(query, input.rest()...)
	case !hasBody(o.Method):
		query = append(query, rest...)
	case areParts && len(r.Operation.Input.Parts) <= 1 && o.ContentType != wsdl.FormType:
		body = rest // The only part is an array or a scalar.
	default:
		body = []jsonxml.Value{jsonxml.Object(rest)}
	}
	if len(body) > 0 {
		setBody(m, cmp.Or(o.ContentType, jsonType), body[0])
	}
	return addQuery(m.To, query)
}

func hasBody(method string) bool {
	return !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodDelete}, method)
}

func setBody(m *outbound.Message, contentType string, body jsonxml.Value) {
	m.Header.Set("Content-Type", contentType)
	if contentType == wsdl.FormType {
		m.Body = []byte(encodeForm(body.Members()))
	} else {
		m.Body = body.AppendTo(nil)
	}
}

// setHeaders joins the items of an array with commas.
func setHeaders(header http.Header, values []jsonxml.Value) error {
	for _, v := range values {
		items := []jsonxml.Value{v}
		if v.IsArray() {
			items = v.Members()
		}
		var texts []string
		for _, item := range items {
			if item.IsObject() || item.IsArray() || !httpguts.ValidHeaderFieldValue(item.Text()) {
				return errors.New("the field " + v.Name() + " cannot be a header, because it has fields, a line break or another control character")
			}
			if item.IsScalar() {
				texts = append(texts, item.Text())
			}
		}
		if texts != nil {
			header.Set(v.Name(), strings.Join(texts, ","))
		}
	}
	return nil
}

// fields are those of an input message, as they are dealt out to the places of a request.
type fields struct {
	values []jsonxml.Value
	taken  map[string]bool
}

func newFields(values []jsonxml.Value) fields { return fields{values, map[string]bool{}} }

// take returns those of some fields that the message has. A field may be taken for several places.
func (f fields) take(names ...string) []jsonxml.Value {
	for _, name := range names {
		f.taken[name] = true
	}
	return slices.DeleteFunc(slices.Clone(f.values), func(v jsonxml.Value) bool { return !slices.Contains(names, v.Name()) })
}

// rest returns the fields that have not been taken.
func (f fields) rest() []jsonxml.Value {
	return slices.DeleteFunc(slices.Clone(f.values), func(v jsonxml.Value) bool { return f.taken[v.Name()] })
}
