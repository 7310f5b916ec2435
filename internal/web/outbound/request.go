package outbound

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/web/compression"
)

const maxRedirects = 5

// request is one attempt's message, on its way through redirects.
type request struct {
	Message
	call    *partner.Request
	allowed func(*url.URL) bool
	// A redirect to another server puts connectionElsewhere in the place of connection.
	connection, connectionElsewhere partner.Connection
}

func (c *Client) newRequest(r *partner.Request, header http.Header) (*request, error) {
	to, err := url.Parse(r.Address)
	if err != nil || !httpurl.Valid(to) {
		return nil, Permanent("its address is not an http or https URL; %s", option.BindPartner(r.Link.Name))
	}
	private, err := privateHeader(r, to.User)
	if err != nil {
		return nil, err
	}
	header.Set("Idempotency-Key", r.IdempotencyKey)
	header.Set("User-Agent", "bpelrun")
	p := &request{Message: Message{Method: http.MethodPost, To: to, Header: header, PrivateHeader: http.Header{}}, call: r, allowed: r.Allowed}
	p.connection, p.connectionElsewhere = r.Connection(), r.ConnectionElsewhere()
	write := c.options.Protocol
	if r.Operation.Input.Plain != nil {
		write = plainJSON
	}
	if err := write(r, &p.Message); err != nil {
		return nil, err
	}
	maps.Copy(p.PrivateHeader, private)
	if r.Settings.Gzip && len(p.Body) > 0 {
		p.Body = compression.Compress(p.Body, p.Header)
	}
	return p, nil
}

// privateHeader returns the credentials in the address and the headers that are set for the partner.
func privateHeader(r *partner.Request, user *url.Userinfo) (http.Header, error) {
	private := http.Header{}
	if user != nil {
		password, _ := user.Password()
		(&http.Request{Header: private}).SetBasicAuth(user.Username(), password)
	}
	if r.Settings.Header == nil {
		return private, nil
	}
	set, err := r.Settings.Header()
	if err != nil { // The error is not permanent: a file of credentials may be absent while it is replaced.
		return nil, fmt.Errorf("reading its headers: %w", err)
	}
	for name, values := range set {
		if !httpguts.ValidHeaderFieldName(name) { // The name is not quoted, since it may be a value in the wrong place.
			return nil, Permanent("the name of one of its headers is empty, or has a space or another character that HTTP forbids")
		}
		if slices.ContainsFunc(values, func(v string) bool { return !httpguts.ValidHeaderFieldValue(v) }) {
			return nil, Permanent("the value of its header %s has a line break or another control character", name)
		}
		private[http.CanonicalHeaderKey(name)] = values
	}
	return private, nil
}

// send returns the first response that is no redirect, and leaves p.To at where that came from. 303 counts as none: it
// says that the request has been carried out, so it must not be posted again, but FollowSeeOther fetches its result.
func (p *request) send(ctx context.Context, over *connections) (*http.Response, error) {
	first := p.To
	for range maxRedirects + 1 {
		response, err := over.roundTrip(p.connection, p.asHTTP(ctx))
		if err != nil {
			return nil, err
		}
		switch response.StatusCode {
		case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		case http.StatusSeeOther:
			if !p.FollowSeeOther {
				return response, nil
			}
			p.Method, p.Body = http.MethodGet, nil
			p.Header.Del("Content-Type")
			p.Header.Del("Content-Encoding")
		default:
			return response, nil
		}
		_ = response.Body.Close()
		if err := p.follow(response); err != nil {
			return nil, err
		}
	}
	return nil, Permanent("%s redirects more than %d times", Redacted(first), maxRedirects)
}

func (p *request) asHTTP(ctx context.Context) *http.Request {
	request, _ := http.NewRequestWithContext(ctx, p.Method, "", bytes.NewReader(p.Body)) // Only a bad URL makes it fail.
	// With an Idempotency-Key and a way to get the body again, net/http would send the request anew on every idle
	// connection whose peer hangs up. One attempt must be one request.
	request.GetBody = nil
	header := p.Header.Clone()
	maps.Copy(header, p.PrivateHeader)
	if action := header["Soapaction"]; action != nil {
		header["SOAPAction"] = action // Some servers insist on this spelling.
		delete(header, "Soapaction")
	}
	request.URL = p.To
	request.Host = header.Get("Host")
	request.Header = header
	return request
}

func (p *request) follow(redirect *http.Response) error {
	next, err := redirect.Location()
	switch {
	case err != nil || !httpurl.Valid(next):
		return Permanent("%s answered %s without an http or https Location", Redacted(p.To), StatusText(redirect.StatusCode))
	case p.To.Scheme == "https" && next.Scheme == "http":
		return Permanent("%s redirects from https to http, which is never followed", Redacted(p.To))
	case p.allowed == nil || !p.allowed(next):
		return Permanent("%s redirects to %s; to allow that, %s", Redacted(p.To), Redacted(next), option.AllowPartnerHost(next.Host))
	case p.BodyHasCredentials && !httpurl.SameServer(p.To, next):
		return Permanent("%s redirects to %s, which must not get the credentials in the message; if the partner has moved, change its address",
			Redacted(p.To), Redacted(next))
	}
	if !httpurl.SameServer(p.To, next) {
		p.PrivateHeader = nil // They are dropped for good, or the other host could choose where at the partner they are used.
		p.connection = p.connectionElsewhere
	}
	p.To = next
	return nil
}
