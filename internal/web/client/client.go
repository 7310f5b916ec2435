// Package client calls the HTTP API of a server on behalf of the command line, whose flags its errors name.
package client

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Client calls one server.
type Client struct {
	base   *url.URL
	token  string
	http   *http.Client
	actFor http.Header
}

// New returns a client that sends a token's secret, unless that is empty. Without authorities it trusts the system's.
func New(base *url.URL, token string, authorities *x509.CertPool) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if authorities != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	}
	// To follow a redirect would turn an action into a GET, which succeeds and does nothing.
	ignoreRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{base: base, token: token, http: &http.Client{Transport: transport, CheckRedirect: ignoreRedirect}}
}

// ActFor makes all later requests act for a user who is in some groups.
func (c *Client) ActFor(user string, groups []string) {
	c.actFor = http.Header{api.UserHeader: {url.PathEscape(user)}}
	for _, group := range groups {
		c.actFor.Add(api.GroupsHeader, url.PathEscape(group))
	}
}

// ParseAddress reads an http or https URL, or a host and port, for which it assumes http.
func ParseAddress(address string) (base *url.URL, ok bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(strings.TrimRight(address, "/"))
	return base, err == nil && httpurl.Parse(address) != nil
}

// Stream sends a request, and hands a successful response to read. A problem document is returned as a [*ProblemError].
func (c *Client) Stream(ctx context.Context, r Request, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.address(c.base), bytes.NewReader(r.Body))
	if err != nil {
		return err
	}
	maps.Copy(request.Header, r.Header)
	maps.Copy(request.Header, c.actFor)
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.transportError(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return c.responseError(response)
	}
	return read(response)
}

// Do sends a request, and reads the whole response.
func (c *Client) Do(ctx context.Context, r Request) (Response, error) {
	var whole Response
	err := c.Stream(ctx, r, func(response *http.Response) error {
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return fmt.Errorf("the server's answer broke off: %w", err)
		}
		isXML := strings.Contains(response.Header.Get("Content-Type"), "xml")
		whole = Response{Status: response.StatusCode, IsXML: isXML, Body: body}
		return nil
	})
	return whole, err
}
