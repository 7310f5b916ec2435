package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

const (
	maxTokenBytes = 64 << 10
	// clockSkew is how far the provider's clock may be ahead. The library would allow five minutes.
	clockSkew = 30 * time.Second
)

// Provider is an OpenID Connect provider under one version of the settings.
type Provider struct {
	settings access.OIDC
	service  *Service
	issuer   *issuer
	cookies  cookies
}

// Hook returns what identifies the provider's users, or nil if p is nil.
func (p *Provider) Hook() access.Hook {
	if p == nil {
		return nil
	}
	return p.identify
}

func (p *Provider) identify(r *http.Request) (*access.Identity, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return p.identifyBySession(r)
	}
	if isJWT := strings.Count(token, ".") == 2; !isJWT {
		return nil, nil
	}
	u, _, err := p.verify(r.Context(), strings.TrimSpace(token), p.settings.Audience)
	if err != nil {
		return nil, err
	}
	return u.identity(p.settings), nil
}

func (p *Provider) identifyBySession(r *http.Request) (*access.Identity, error) {
	if p.settings.ClientID == "" || r.Header.Get(consoleHeader) == "" {
		return nil, nil
	}
	s, isValid := openCookie[session](p.cookies, r, sessionCookie)
	if !isValid || !p.service.now().Before(s.Began.Add(p.settings.Session)) {
		return nil, errors.New("you are not signed in, or your session has ended; sign in and try again")
	}
	// All tabs share the cookie, and a page must not act for another user than the one that it shows.
	if shown, _ := url.ParseQuery(r.Header.Get(consoleHeader)); shown.Has("user") && shown.Get("user") != s.User.Name {
		return nil, errors.New("another user has signed in since this page was opened")
	}
	return s.User.identity(p.settings), nil
}

// verify returns the user and the nonce of a JWT that the provider has made out to an audience.
func (p *Provider) verify(ctx context.Context, jwt, audience string) (u user, nonce string, err error) {
	if len(jwt) > maxTokenBytes {
		return u, "", fmt.Errorf("the token has %d bytes; at most %d are allowed", len(jwt), maxTokenBytes)
	}
	signed, err := jose.ParseSignedCompact(jwt, algorithms)
	if wrong, is := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); is {
		return u, "", fmt.Errorf("the token is not signed with a private key: its algorithm is %.20q", wrong.Got)
	}
	if err != nil {
		return u, "", errors.New("this server does not know the token, and it is no JWT")
	}
	payload, err := p.issuer.checkSignature(ctx, signed)
	if err != nil {
		return u, "", err
	}
	config := &oidc.Config{ClientID: audience, Now: p.service.now, SupportedSigningAlgs: []string{signed.Signatures[0].Header.Algorithm}}
	token, err := oidc.NewVerifier(p.settings.Issuer, checkedPayload(payload), config).Verify(ctx, jwt)
	if expired, is := errors.AsType[*oidc.TokenExpiredError](err); is && expired.Expiry.IsZero() {
		return u, "", errors.New("the token is refused: it has no exp (expiry) time")
	}
	if err != nil {
		return u, "", fmt.Errorf("the token is refused: %s", strings.TrimPrefix(err.Error(), "oidc: "))
	}
	var all claims
	if err := token.Claims(&all); err != nil {
		return u, "", fmt.Errorf("the token's claims cannot be read: %w", err)
	}
	var notBefore float64
	if json.Unmarshal(all["nbf"], &notBefore) == nil && notBefore > float64(p.service.now().Add(clockSkew).Unix()) {
		return u, "", errors.New("the token is refused: its nbf (not before) time has not come yet")
	}
	u, err = all.user(p.settings)
	return u, token.Nonce, err
}

// checkedPayload is the key set for one JWT whose signature has been checked. The library's own key set calls the provider for
// every unknown key, and its verifier hides whether an error means a bad token or a provider that is down.
type checkedPayload []byte

func (payload checkedPayload) VerifySignature(context.Context, string) ([]byte, error) {
	return payload, nil
}
