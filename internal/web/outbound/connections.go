package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/partner"
)

const handshakeTimeout = 10 * time.Second

// connections has a pool for each certificate, CA and proxy, so that no call uses a connection that another partner's
// certificate has opened.
type connections struct {
	mutex sync.Mutex
	pools map[poolKey]*http.Transport
}

type poolKey struct {
	certificate *tls.Certificate
	ca          *x509.CertPool
	proxy       string
}

// roundTrip sends one request, and follows no redirect.
func (c *connections) roundTrip(how partner.Connection, request *http.Request) (*http.Response, error) {
	if how.Client != nil {
		return sendWith(*how.Client, request)
	}
	proxy := how.Proxy
	if proxy == nil {
		var err error
		proxy, err = http.ProxyFromEnvironment(request)
		if err != nil {
			return nil, err
		}
	}
	response, err := c.pool(how, proxy).RoundTrip(request)
	if err != nil {
		return nil, withAdvice(err, how)
	}
	return response, nil
}

func ignoreRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// sendWith uses a copy of the embedding program's client, whose own rule for redirects does not apply.
func sendWith(client http.Client, request *http.Request) (*http.Response, error) {
	client.CheckRedirect = ignoreRedirect
	address := *request.URL
	address.User = nil // The client would make a header of it, even from a redirect's Location.
	request = request.WithContext(request.Context())
	request.URL = &address
	response, err := client.Do(request)
	if withURL, hasURL := errors.AsType[*url.Error](err); hasURL {
		err = withURL.Err
	}
	return response, err
}

func (c *connections) pool(how partner.Connection, proxy *url.URL) *http.Transport {
	key := poolKey{certificate: how.Certificate, ca: how.CA}
	if proxy != nil {
		key.proxy = proxy.String()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.pools == nil {
		c.pools = map[poolKey]*http.Transport{}
	}
	if c.pools[key] == nil {
		c.pools[key] = newPool(how, proxy)
	}
	return c.pools[key]
}

func newPool(how partner.Connection, proxy *url.URL) *http.Transport {
	pool := &http.Transport{
		Proxy:           http.ProxyURL(proxy),
		MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections,
		IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: handshakeTimeout,
	}
	if how.CA == nil && how.Certificate == nil {
		return pool
	}
	pool.ForceAttemptHTTP2 = true // A TLSClientConfig would turn it off.
	pool.TLSClientConfig = &tls.Config{RootCAs: how.CA}
	if how.Certificate != nil {
		// From a list of certificates, crypto/tls would silently send none if the server names other authorities.
		pool.TLSClientConfig.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return how.Certificate, nil }
	}
	if proxy != nil && proxy.Scheme == "https" {
		// Otherwise net/http would show the proxy the client certificate, and hold it against the partner's CA.
		pool.DialTLSContext = (&tls.Dialer{NetDialer: &net.Dialer{Timeout: handshakeTimeout}}).DialContext
	}
	return pool
}

// close closes the idle connections now, and the others once they have become idle. Later requests get new pools.
func (c *connections) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, pool := range c.pools {
		pool.CloseIdleConnections()
	}
	c.pools = nil
}

// withAdvice adds to an error of TLS or of a proxy what to set.
func withAdvice(err error, how partner.Connection) error {
	network, isNetwork := errors.AsType[*net.OpError](err)
	_, isUntrusted := errors.AsType[x509.UnknownAuthorityError](err)
	_, isMisnamed := errors.AsType[x509.HostnameError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	// crypto/tls does not export the type of the alerts that it receives.
	isAlert := isNetwork && network.Op == "remote error"
	refusesClient := isAlert && (strings.Contains(err.Error(), "certificate") || strings.Contains(err.Error(), "handshake failure"))
	var advice string
	switch {
	case isNetwork && network.Op == "proxyconnect":
		advice = "check the partner's proxy, or else HTTPS_PROXY and HTTP_PROXY"
	case err.Error() == http.StatusText(http.StatusProxyAuthRequired):
		advice = "put the right user and password into the URL of the partner's proxy"
	case isUntrusted:
		advice = "set the partner's ca to the certificate of the authority that signed the server's"
	case isMisnamed:
		advice = "the address must have a host name that the server's certificate has"
	case isNotTLS:
		advice = "the server speaks no TLS at this port, so the address may have to begin with http://"
	case refusesClient && how.Certificate == nil:
		advice = "if the server wants a client certificate, set the partner's certificate"
	case refusesClient:
		advice = "set the partner's certificate to one that the server accepts"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}
