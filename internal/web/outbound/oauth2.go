package outbound

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

// renewalMargin is how long before its end a token is replaced. One that lives briefly is used for half its life.
const renewalMargin = 30 * time.Second

// accessToken is never changed.
type accessToken struct {
	authorization string
	renewAt       time.Time // It is zero if the token endpoint gave no lifetime.
}

func (t *accessToken) isUsable() bool {
	return t != nil && (t.renewAt.IsZero() || time.Now().Before(t.renewAt))
}

// tokenCache has the token that the calls to one partner share. The cache of x/oauth2 would not do: it keeps the context of
// its first caller, and cannot be told that a token was refused.
type tokenCache struct {
	token    atomic.Pointer[accessToken]
	fetching chan struct{} // It is a lock for which a call can stop waiting.
}

// tokenKey has the connection too, because a token may be bound to a client certificate.
type tokenKey struct {
	settings   *partner.OAuth2
	connection partner.Connection
}

func (c *Client) tokenCacheOf(r *partner.Request) *tokenCache {
	cache, _ := c.tokens.LoadOrStore(tokenKey{r.Settings.OAuth2, r.Connection()}, &tokenCache{fetching: make(chan struct{}, 1)})
	return cache.(*tokenCache)
}

func (c *tokenCache) get(ctx context.Context, fetch func() (*accessToken, error)) (*accessToken, error) {
	if token := c.token.Load(); token.isUsable() {
		return token, nil
	}
	select {
	case c.fetching <- struct{}{}:
		defer func() { <-c.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if token := c.token.Load(); token.isUsable() {
		return token, nil
	}
	token, err := fetch()
	c.token.Store(token)
	return token, err
}

// discard forgets a token, unless another call has replaced it already.
func (c *tokenCache) discard(token *accessToken) { c.token.CompareAndSwap(token, nil) }

// sendWithToken sends a request with an access token. After a 401 it sends it once more, with a new one.
func (c *Client) sendWithToken(ctx context.Context, r *partner.Request, p *request) (*http.Response, error) {
	cache := c.tokenCacheOf(r)
	for isLastTry := false; ; isLastTry = true {
		token, err := cache.get(ctx, func() (*accessToken, error) { return c.fetchToken(ctx, r.Settings.OAuth2, r.Connection()) })
		if err != nil {
			return nil, err
		}
		p.PrivateHeader.Set("Authorization", token.authorization)
		response, err := p.send(ctx, &c.connections)
		hasLeftPartner := p.PrivateHeader == nil
		if err != nil || response.StatusCode != http.StatusUnauthorized || hasLeftPartner {
			return response, err
		}
		cache.discard(token)
		if isLastTry {
			return response, nil
		}
		_ = response.Body.Close()
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (c *Client) fetchToken(ctx context.Context, settings *partner.OAuth2, how partner.Connection) (*accessToken, error) {
	config := clientcredentials.Config{TokenURL: settings.TokenURL, ClientID: settings.ClientID, Scopes: settings.Scopes}
	if settings.Audience != "" {
		config.EndpointParams = url.Values{"audience": {settings.Audience}}
	}
	if settings.ClientSecret == nil {
		config.AuthStyle = oauth2.AuthStyleInParams
	} else {
		var err error
		config.ClientSecret, err = settings.ClientSecret()
		if err != nil {
			return nil, fmt.Errorf("reading its client secret: %w", err)
		}
	}
	client := &http.Client{
		Transport:     roundTripFunc(func(r *http.Request) (*http.Response, error) { return c.connections.roundTrip(how, r) }),
		CheckRedirect: ignoreRedirect, // A redirect would take the secret along.
	}
	endpoint := "the token endpoint " + Redacted(httpurl.Parse(settings.TokenURL))
	granted, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if err != nil {
		return nil, tokenError(endpoint, err)
	}
	token := &accessToken{authorization: "Bearer " + granted.AccessToken}
	if !httpguts.ValidHeaderFieldValue(token.authorization) {
		return nil, Permanent("%s gave a token with a control character", endpoint)
	}
	if !granted.Expiry.IsZero() {
		token.renewAt = granted.Expiry.Add(-min(renewalMargin, time.Until(granted.Expiry)/2))
	}
	return token, nil
}

// standardTokenErrors are the codes of RFC 6749 and RFC 8707.
var standardTokenErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope",
	"access_denied", "invalid_target",
}

// tokenError repeats nothing that the endpoint wrote but a standard code, since the rest may echo the secret.
func tokenError(endpoint string, err error) error {
	if refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err); isRefusal {
		code := ""
		if slices.Contains(standardTokenErrors, refusal.ErrorCode) {
			code = " (" + refusal.ErrorCode + "); check the partner's oauth2 settings"
		}
		response := Response{Code: refusal.Response.StatusCode, Header: refusal.Response.Header, Address: endpoint}
		return response.StatusError(code)
	}
	if failure, isOfConnection := errors.AsType[*url.Error](err); isOfConnection {
		return fmt.Errorf("%s: %w", endpoint, failure.Err)
	}
	return fmt.Errorf("%s answered without an access token", endpoint)
}
