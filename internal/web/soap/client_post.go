package soap

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

const maxRedirects = 5

// post is one attempt's request, on its way through redirects.
type post struct {
	binding binding
	to      *url.URL
	body    []byte
	header  http.Header
	private http.Header // for the partner's own address only; it overrides header
	allowed func(*url.URL) bool
}

func newPost(r *partner.Request, header http.Header) (*post, error) {
	to, err := url.Parse(r.Address)
	if err != nil || !httpurl.Valid(to) {
		return nil, permanent("its address is not an http or https URL; %s", option.BindPartner(r.Link.Name))
	}
	private, err := privateHeader(r, to.User)
	if err != nil {
		return nil, err
	}
	header.Set("Idempotency-Key", r.IdempotencyKey)
	header.Set("User-Agent", "bpelrun")
	p := &post{to: to, header: header, private: private, allowed: r.Allowed}
	if r.Operation.Input.Plain != nil {
		header.Set("Content-Type", "application/json")
		p.body = payload.PlainText(r.Body)
		return p, nil
	}
	b, err := bindingOfCall(r.Link.PartnerRole.PortType, r.Operation.WSDL, r.Link.PartnerRole.Port, r.Address)
	if err != nil {
		return nil, permanent("%w", err)
	}
	if r.Process.WSDL.UnboundCallsUseRPC && b.port == noPort && needsRPC(b.portType, b.operation) {
		b = b.asRPC()
	}
	e := envelope{version: b.version()}
	headers := r.Body.Headers()
	if err := checkParameters(headers.Parameters); err != nil {
		return nil, permanent("%w", err)
	}
	action := b.Action
	b.input().write(&e, r.Body.Parts())
	e.addHeaders(headers)
	if space := conversationSpace(r.Process.WSDL, b, headers); space != "" {
		e.addConversation(b, redacted(to), headers, space)
		if r.Process.WSDL.AnyAddressing { // The later versions want an ID on every message, and the same action as in HTTP.
			e.addHeaderIfAbsent(leaf(space, "MessageID", messageID(r.IdempotencyKey)))
			action = textOf(e.header("Action", []string{space}))
		}
	} else if b.port.Addressing || headers.HasConversation() {
		e.addressCall(b, redacted(to), r.IdempotencyKey, headers)
		if action != "" { // A receiver may refuse two actions that differ.
			action = textOf(e.header("Action", addressingSpaces))
		}
	} else if r.SupplyAction {
		action = b.actionOfCall()
	}
	e.setAction(header, action)
	p.binding = b
	p.body = e.print()
	return p, nil
}

// privateHeader returns the credentials in the address and the headers that are set for the partner.
func privateHeader(r *partner.Request, user *url.Userinfo) (http.Header, error) {
	private := http.Header{}
	if user != nil {
		password, _ := user.Password()
		(&http.Request{Header: private}).SetBasicAuth(user.Username(), password)
	}
	if r.Header == nil {
		return private, nil
	}
	set, err := r.Header()
	if err != nil { // The error is not permanent: a file of credentials may be absent while it is replaced.
		return nil, fmt.Errorf("reading its headers: %w", err)
	}
	for name, values := range set {
		if !httpguts.ValidHeaderFieldName(name) { // The name is not quoted, since it may be a value in the wrong place.
			return nil, permanent("the name of one of its headers is empty, or has a space or another character that HTTP forbids")
		}
		if slices.ContainsFunc(values, func(v string) bool { return !httpguts.ValidHeaderFieldValue(v) }) {
			return nil, permanent("the value of its header %s has a line break or another control character", name)
		}
		private[http.CanonicalHeaderKey(name)] = values
	}
	return private, nil
}

// send returns the first response that is no redirect, and leaves p.to at where that came from. 303 counts as none: it
// says that the request has been carried out, so it must not be posted again.
func (p *post) send(ctx context.Context, transport http.RoundTripper) (*http.Response, error) {
	first := p.to
	for range maxRedirects + 1 {
		response, err := transport.RoundTrip(p.request(ctx))
		if err != nil {
			return nil, err
		}
		switch response.StatusCode {
		case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		default:
			return response, nil
		}
		_ = response.Body.Close()
		if err := p.follow(response); err != nil {
			return nil, err
		}
	}
	return nil, permanent("%s redirects more than %d times", redacted(first), maxRedirects)
}

func (p *post) request(ctx context.Context) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "", bytes.NewReader(p.body)) // Only a bad URL makes it fail.
	// With an Idempotency-Key and a way to get the body again, net/http would send the request anew on every idle
	// connection whose peer hangs up. One attempt must be one request.
	request.GetBody = nil
	header := p.header.Clone()
	maps.Copy(header, p.private)
	if action := header["Soapaction"]; action != nil {
		header["SOAPAction"] = action // Some servers insist on this spelling.
		delete(header, "Soapaction")
	}
	request.URL = p.to
	request.Host = header.Get("Host")
	request.Header = header
	return request
}

func (p *post) follow(redirect *http.Response) error {
	next, err := redirect.Location()
	switch {
	case err != nil || !httpurl.Valid(next):
		return permanent("%s answered %s without an http or https Location", redacted(p.to), status(redirect))
	case p.to.Scheme == "https" && next.Scheme == "http":
		return permanent("%s redirects from https to http, which is never followed", redacted(p.to))
	case p.allowed == nil || !p.allowed(next):
		return permanent("%s redirects to %s; to allow that, %s", redacted(p.to), redacted(next), option.AllowPartnerHost(next.Host))
	}
	if !httpurl.SameServer(p.to, next) {
		p.private = nil // They are dropped for good, or the other host could choose where at the partner they are used.
	}
	p.to = next
	return nil
}
