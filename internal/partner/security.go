package partner

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

// OAuth2 says how to get access tokens by the client credentials grant. It is public as bpelrun.OAuth2.
type OAuth2 struct {
	TokenURL string
	ClientID string
	// ClientSecret is called for each new token. It may be nil if the client certificate identifies the client.
	ClientSecret func() (string, error)
	Scopes       []string
	Audience     string
}

// UsernameToken is the WS-Security header of a SOAP call. It is public as bpelrun.UsernameToken.
type UsernameToken struct {
	User      string
	Password  func() (string, error) // It is called for each attempt.
	Digest    bool                   // The password is sent as PasswordDigest, not as PasswordText.
	Timestamp bool                   // The header also has a Timestamp, which expires after five minutes.
}

// Connection says how a server is reached. The zero value stands for the connections that all partners share.
type Connection struct {
	Client      *http.Client // If it is set, the other fields have no effect.
	Certificate *tls.Certificate
	CA          *x509.CertPool
	Proxy       *url.URL
}

// Connection returns how the server of the request's Address is reached.
func (r *Request) Connection() Connection {
	return Connection{Client: r.Settings.Client, Certificate: r.Settings.Certificate, CA: r.Settings.CA, Proxy: r.Settings.Proxy}
}

// ConnectionElsewhere returns how any other server is reached.
func (r *Request) ConnectionElsewhere() Connection {
	elsewhere := *r
	elsewhere.DropCredentials()
	return elsewhere.Connection()
}

// DropCredentials is for a request to another server than the one to which its link is bound.
func (r *Request) DropCredentials() {
	r.Settings.Header = nil
	r.Settings.OAuth2 = nil
	r.Settings.UsernameToken = nil
	r.Settings.Certificate = nil
	if r.Settings.Client != nil { // The client of a single partner may hold credentials.
		r.Settings.Client = r.SharedClient
	}
}

// Override returns wide settings, with whatever narrower ones set in their place.
func Override(wide, narrow Calls) Calls {
	calls := wide
	calls.Timeout = cmp.Or(narrow.Timeout, wide.Timeout)
	calls.Attempts = cmp.Or(narrow.Attempts, wide.Attempts)
	calls.Pause = cmp.Or(narrow.Pause, wide.Pause)
	if narrow.Header != nil || narrow.OAuth2 != nil || narrow.UsernameToken != nil {
		calls.Header = narrow.Header
		calls.OAuth2 = narrow.OAuth2
		calls.UsernameToken = narrow.UsernameToken
	}
	if narrow.Client != nil || shapesConnections(narrow) {
		calls.Client = narrow.Client
	}
	calls.Certificate = cmp.Or(narrow.Certificate, wide.Certificate)
	calls.CA = cmp.Or(narrow.CA, wide.CA)
	calls.Proxy = cmp.Or(narrow.Proxy, wide.Proxy)
	if len(narrow.Operations) > 0 {
		calls.Operations = narrow.Operations
	}
	calls.MTOM = narrow.MTOM || wide.MTOM
	calls.Gzip = narrow.Gzip || wide.Gzip
	return calls
}

func shapesConnections(c Calls) bool { return c.Certificate != nil || c.CA != nil || c.Proxy != nil }

// ValidProxy tells whether a URL can be that of a proxy.
func ValidProxy(u *url.URL) bool {
	return slices.Contains([]string{"http", "https", "socks5"}, u.Scheme) && u.Hostname() != ""
}

// CheckSecurity fails if the credentials or the connection of some settings cannot work.
func CheckSecurity(c Calls) error {
	switch {
	case c.Client != nil && shapesConnections(c):
		return errors.New("a Client makes its own connections, so give the Certificate, CA and Proxy to its Transport")
	case c.Proxy != nil && !ValidProxy(c.Proxy):
		return errors.New("the Proxy must be an http, https or socks5 URL")
	case c.OAuth2 != nil && (httpurl.Parse(c.OAuth2.TokenURL) == nil || c.OAuth2.ClientID == ""):
		return errors.New("OAuth2 needs an http or https TokenURL, and a ClientID")
	case c.UsernameToken != nil && (c.UsernameToken.User == "" || c.UsernameToken.Password == nil):
		return errors.New("a UsernameToken needs a User and a Password")
	case len(c.Operations) > 0 && (c.UsernameToken != nil || c.MTOM):
		return errors.New("a UsernameToken and MTOM are for SOAP, but a partner with Operations is called with JSON")
	}
	return nil
}
