package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
)

const (
	sessionCookie = "session"
	// attemptCookie is followed by the attempt's state, so that several tabs can sign in at once.
	attemptCookie = "attempt-"
	// signedOutCookie makes the next sign-in ask who the user is, although the provider's own session goes on.
	signedOutCookie = "signed-out"

	attemptLifetime   = 15 * time.Minute
	signedOutLifetime = 30 * 24 * time.Hour
	maxAttempts       = 4
	maxPageBytes      = 1000
)

// session is a user who has signed in. Their roles and groups are mapped at each request, so that a reload takes effect at once.
type session struct {
	User  user
	Began time.Time
}

// attempt is a sign-in that has gone to the provider, and has not come back yet.
type attempt struct {
	Nonce, Verifier, Page string
	Began                 time.Time
}

func (p *Provider) oauth(ctx context.Context) (*oauth2.Config, error) {
	published, err := p.issuer.publication(ctx)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(p.settings.Scopes), func(scope string) bool { return scope == oidc.ScopeOpenID })
	return &oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, Endpoint: published.endpoint,
		RedirectURL: p.service.baseURL + callbackPath, Scopes: append([]string{oidc.ScopeOpenID}, others...),
	}, nil
}

// pageURL puts a page in the fragment of the console's address, where no text can lead to another site.
func (p *Provider) pageURL(page string) string { return p.service.baseURL + "/#" + page }

// wantedPage returns the page of the console to which the user is to come back.
func wantedPage(r *http.Request) string {
	page := r.URL.Query().Get("page")
	isUnprintable := func(c rune) bool { return c <= ' ' || c > '~' }
	if !strings.HasPrefix(page, "/") || len(page) > maxPageBytes || strings.ContainsFunc(page, isUnprintable) {
		return "/"
	}
	return page
}

func (p *Provider) beginSignIn(w http.ResponseWriter, r *http.Request) {
	a := attempt{Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Page: wantedPage(r), Began: p.service.now()}
	config, err := p.oauth(r.Context())
	if err != nil {
		p.showFailure(w, a.Page, err)
		return
	}
	p.dropOldAttempts(w, r)
	state := rand.Text()
	p.cookies.set(w, attemptCookie+state, sealCookie(p.cookies, attemptCookie+state, a), attemptLifetime)
	options := []oauth2.AuthCodeOption{oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)}
	if p.cookies.get(r, signedOutCookie) != "" {
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	redirect(w, config.AuthCodeURL(state, options...))
}

// dropOldAttempts keeps abandoned attempts from filling the browser's requests. A browser lists the oldest cookies first.
func (p *Provider) dropOldAttempts(w http.ResponseWriter, r *http.Request) {
	var states []string
	for _, cookie := range r.Cookies() {
		if state, isAttempt := strings.CutPrefix(cookie.Name, p.cookies.prefix+attemptCookie); isAttempt {
			states = append(states, state)
		}
	}
	for ; len(states) >= maxAttempts; states = states[1:] {
		p.cookies.remove(w, attemptCookie+states[0])
	}
}

func (p *Provider) finishSignIn(w http.ResponseWriter, r *http.Request) {
	name := attemptCookie + r.URL.Query().Get("state")
	a, isValid := openCookie[attempt](p.cookies, r, name)
	if !isValid || p.service.now().Sub(a.Began) > attemptLifetime {
		p.showFailure(w, "/", errors.New("this sign-in is used up, has taken too long, or did not begin in this browser"))
		return
	}
	p.cookies.remove(w, name)
	u, err := p.redeemCode(r, a)
	if err == nil {
		err = p.beginSession(w, u)
	}
	if err != nil {
		p.service.log.Warn("a sign-in failed", "error", err)
		p.showFailure(w, a.Page, err)
		return
	}
	p.service.log.Info("a user signed in", "user", u.Name)
	redirect(w, p.pageURL(a.Page))
}

// redeemCode asks the provider whom the code of a callback stands for.
func (p *Provider) redeemCode(r *http.Request, a attempt) (user, error) {
	query := r.URL.Query()
	if query.Has("error") {
		return user{}, fmt.Errorf("the identity provider refused: %.100s %.300s", query.Get("error"), query.Get("error_description"))
	}
	config, err := p.oauth(r.Context())
	if err != nil {
		return user{}, err
	}
	tokens, err := config.Exchange(oidc.ClientContext(r.Context(), p.issuer.client), query.Get("code"), oauth2.VerifierOption(a.Verifier))
	if refusal, is := errors.AsType[*oauth2.RetrieveError](err); is {
		// The rest of the answer is left out, because a provider may repeat the secret in it.
		return user{}, fmt.Errorf("the identity provider did not take the code (%d %.100s); check client-id and client-secret", refusal.Response.StatusCode, refusal.ErrorCode)
	}
	if err != nil {
		return user{}, errkind.Busy.Errorf("the identity provider gave no tokens: %v", err)
	}
	idToken, found := tokens.Extra("id_token").(string)
	if !found {
		return user{}, errors.New("the identity provider gave no ID token")
	}
	u, nonce, err := p.verify(r.Context(), idToken, p.settings.ClientID)
	if err == nil && nonce != a.Nonce {
		err = errors.New("the ID token belongs to another sign-in")
	}
	return u, err
}

func (p *Provider) beginSession(w http.ResponseWriter, u user) error {
	text := sealCookie(p.cookies, sessionCookie, session{u, p.service.now()})
	if len(text) > maxCookieBytes {
		text = sealCookie(p.cookies, sessionCookie, session{u.withoutUnmapped(p.settings), p.service.now()})
	}
	if len(text) > 2*maxCookieBytes {
		return fmt.Errorf("the %d groups of %q do not fit into a session; an administrator must list those that matter as groups under oidc", len(u.Groups), u.Name)
	}
	p.cookies.setLong(w, sessionCookie, text, p.settings.Session)
	p.cookies.remove(w, signedOutCookie)
	return nil
}

func (p *Provider) signOut(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get(consoleHeader) == "" {
		http.Error(w, "only the console can sign a user out", http.StatusForbidden)
		return
	}
	p.cookies.setLong(w, sessionCookie, "", 0)
	p.cookies.set(w, signedOutCookie, "1", signedOutLifetime)
	w.WriteHeader(http.StatusNoContent)
}

func redirect(w http.ResponseWriter, address string) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Referrer-Policy", "no-referrer")
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}

var failurePage = template.Must(template.New("failure").Parse(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign-in failed · bpelrun</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="css/base.css">
<link rel="stylesheet" href="css/layout.css">
<main><div class="panel signin stack">
<h1>Sign-in failed</h1>
<p class="problem" role="alert">{{.Reason}}</p>
<p><a href="{{.Console}}">Back to the console</a></p>
</div></main>
</html>
`))

func (p *Provider) showFailure(w http.ResponseWriter, page string, reason error) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; frame-ancestors 'none'")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "no-referrer")
	status := http.StatusForbidden
	if errors.Is(reason, errkind.Busy) {
		status = http.StatusServiceUnavailable
	}
	w.WriteHeader(status)
	// It fails only if the browser has gone.
	_ = failurePage.Execute(w, struct{ Reason, Console string }{reason.Error(), p.pageURL(page)})
}
