package server

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/bpelrun/bpelrun/internal/option"
)

// securityHeaders keep a browser from running, framing or storing an answer. A reply, a WSDL and a diagram are XML that
// others wrote, in which a browser would run scripts. The console replaces the policy with its own.
var securityHeaders = http.Header{
	"Content-Security-Policy": {"default-src 'none'; frame-ancestors 'none'; sandbox"},
	"X-Content-Type-Options":  {"nosniff"},
	"Cache-Control":           {"no-store"},
}

// originGuard keeps out the pages of other sites, which reach a server through its user's browser.
type originGuard struct {
	origins *http.CrossOriginProtection
	// hosts is nil if any name will do. Without tokens, a site that points its own name at this server would be of
	// the same origin, and could do everything.
	hosts map[string]bool
}

func newOriginGuard(o Options) originGuard {
	g := originGuard{http.NewCrossOriginProtection(), map[string]bool{"localhost": true}}
	if base, err := url.Parse(o.BaseURL); err == nil && base.Host != "" {
		g.hosts[hostName(base.Host)] = true
		_ = g.origins.AddTrustedOrigin(base.Scheme + "://" + base.Host) // It fails without a scheme, and then there is no origin to trust.
	}
	for _, host := range o.Hosts {
		g.hosts[hostName(host)] = true
	}
	if g.hosts["*"] {
		g.hosts = nil
	}
	return g
}

func hostName(hostPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostPort}).Hostname(), "."))
}

func (g originGuard) admit(r *http.Request, isProtected bool) error {
	name := hostName(r.Host)
	isKnown := isProtected || g.hosts == nil || name == "" || g.hosts[name]
	if !isKnown {
		if _, err := netip.ParseAddr(name); err != nil {
			return problemf(http.StatusForbidden, "this server has no tokens, and so does not answer to the name %q; call it by its address, or start it with %s", name, option.AllowHost)
		}
	}
	if g.origins.Check(r) != nil {
		return problemf(http.StatusForbidden, "a web page of another origin may not change anything here")
	}
	return nil
}
