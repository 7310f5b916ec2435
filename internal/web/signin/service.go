// Package signin identifies the users of an OpenID Connect provider: callers of the API by their JWTs, and users of the
// console by a session's cookie. It stores nothing on the server, so a session is valid after a restart and on every cluster node.
package signin

import (
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

const (
	signInPath   = "/console/signin"
	callbackPath = "/console/callback"
	signOutPath  = "/console/signout"

	// signInHeader tells the console, in the answer to /v1/me, where a user signs in.
	signInHeader = "Bpelrun-Sign-In"
	// consoleHeader must come with a session's cookie. A page of another origin cannot make a browser send it.
	// Its value is "1", or "user=" and the percent-encoded name of the user whom the page shows.
	consoleHeader = "Bpelrun-Console"
)

// Service holds the provider that a server uses now, and serves its sign-in.
type Service struct {
	baseURL string
	log     *slog.Logger
	now     func() time.Time
	current atomic.Pointer[Provider]
}

// NewService returns a service without a provider, for a server that browsers reach at baseURL.
func NewService(baseURL string, log *slog.Logger) *Service {
	return &Service{baseURL: strings.TrimRight(baseURL, "/"), log: log, now: time.Now}
}

// Prepare makes a provider without calling it or putting it to use. Without settings it returns nil.
func (s *Service) Prepare(settings *access.OIDC) (*Provider, error) {
	if settings == nil {
		return nil, nil
	}
	p := &Provider{settings: *settings, service: s}
	var err error
	p.cookies, err = newCookies(s.baseURL, p.settings)
	if err != nil {
		return nil, err
	}
	if old := s.current.Load(); old != nil && old.settings.Issuer == settings.Issuer && old.settings.CA.Equal(settings.CA) {
		p.issuer = old.issuer // It has the keys, so a reload while the provider is down locks nobody out.
		return p, nil
	}
	p.issuer = newIssuer(p.settings, s.log, s.now)
	return p, nil
}

// Use replaces the provider, with none if p is nil. It asks for the keys in the background, so that a mistake soon shows in the log.
func (s *Service) Use(p *Provider) {
	s.current.Store(p)
	if p != nil {
		p.issuer.refresh()
	}
}

// Wrap adds the routes of the sign-in to those of an engine.
func (s *Service) Wrap(engine http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p := s.current.Load()
		switch path := r.URL.Path; {
		case p == nil || p.settings.ClientID == "":
			engine.ServeHTTP(w, r)
		case path == signInPath && r.Method == http.MethodGet:
			p.beginSignIn(w, r)
		case path == callbackPath && r.Method == http.MethodGet:
			p.finishSignIn(w, r)
		case path == signOutPath && r.Method == http.MethodPost:
			p.signOut(w, r)
		case path == "/v1/me":
			w.Header().Set(signInHeader, s.baseURL+signInPath)
			engine.ServeHTTP(w, r)
		default:
			engine.ServeHTTP(w, r)
		}
	})
}
