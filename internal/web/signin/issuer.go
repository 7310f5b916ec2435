package signin

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

const (
	callTimeout = 5 * time.Second
	// fetchPause is the least time between two fetches of the keys, however many tokens name unknown ones.
	fetchPause = 10 * time.Second
	// keysLifetime is the age from which keys are fetched again, so that one that the provider has withdrawn stops working.
	keysLifetime   = 5 * time.Minute
	maxKeySetBytes = 1 << 20
)

// algorithms leaves out "none", and those with a shared secret, under which a public key could serve to sign.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// issuer keeps what a provider publishes. While the provider is down, the last that it published stays in force.
type issuer struct {
	url    string
	client *http.Client
	log    *slog.Logger
	now    func() time.Time
	latest atomic.Pointer[publication]

	mutex     sync.Mutex
	lastFetch time.Time
	fetched   chan struct{} // It is closed when the last fetch has ended.
}

// publication is a provider's endpoints and keys at one time.
type publication struct {
	endpoint oauth2.Endpoint
	keys     []jose.JSONWebKey
	at       time.Time
}

func newIssuer(settings access.OIDC, log *slog.Logger, now func() time.Time) *issuer {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if settings.CA != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: settings.CA}
	}
	return &issuer{url: settings.Issuer, client: &http.Client{Transport: transport, Timeout: callTimeout}, log: log, now: now}
}

// refresh begins a fetch, unless one has begun lately. It returns a channel that is closed when that fetch has ended.
func (i *issuer) refresh() <-chan struct{} {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if i.fetched != nil && i.now().Sub(i.lastFetch) < fetchPause {
		return i.fetched
	}
	fetched := make(chan struct{})
	i.fetched = fetched
	i.lastFetch = i.now()
	go func() {
		defer close(fetched)
		published, err := i.fetch()
		if err != nil {
			i.log.Warn("the keys of the OpenID Connect provider cannot be fetched", "issuer", i.url, "error", err)
			return
		}
		i.latest.Store(published)
	}()
	return fetched
}

// awaitRefresh returns the latest publication after a refresh.
func (i *issuer) awaitRefresh(ctx context.Context) (*publication, error) {
	select {
	case <-i.refresh():
	case <-ctx.Done():
	}
	if published := i.latest.Load(); published != nil {
		return published, nil
	}
	return nil, errkind.Busy.Errorf("the identity provider cannot be reached; try again later, or see the server's log")
}

// publication waits for the provider only if nothing has been fetched yet.
func (i *issuer) publication(ctx context.Context) (*publication, error) {
	published := i.latest.Load()
	if published == nil {
		return i.awaitRefresh(ctx)
	}
	if i.now().Sub(published.at) > keysLifetime {
		i.refresh()
	}
	return published, nil
}

func (i *issuer) fetch() (*publication, error) {
	ctx, cancel := context.WithTimeout(oidc.ClientContext(context.Background(), i.client), callTimeout)
	defer cancel()
	discovered, err := oidc.NewProvider(ctx, i.url)
	if err != nil {
		return nil, err
	}
	var document struct {
		KeysURL string `json:"jwks_uri"`
	}
	if err := discovered.Claims(&document); err != nil {
		return nil, err
	}
	keys, err := i.fetchKeys(ctx, document.KeysURL)
	return &publication{endpoint: discovered.Endpoint(), keys: keys, at: i.now()}, err
}

func (i *issuer) fetchKeys(ctx context.Context, address string) (keys []jose.JSONWebKey, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := i.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeySetBytes)).Decode(&set); err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		// A key of an unknown type must not spoil the others.
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil, fmt.Errorf("%s has no public key for signatures", address)
	}
	return keys, nil
}

// checkSignature returns the payload of a token that one of the provider's keys has signed.
func (i *issuer) checkSignature(ctx context.Context, signed *jose.JSONWebSignature) ([]byte, error) {
	published, err := i.publication(ctx)
	if err != nil {
		return nil, err
	}
	if payload, err := published.checkSignature(signed); err == nil {
		return payload, nil
	}
	published, err = i.awaitRefresh(ctx) // The provider may have a new key.
	if err != nil {
		return nil, err
	}
	return published.checkSignature(signed)
}

func (p *publication) checkSignature(signed *jose.JSONWebSignature) ([]byte, error) {
	id := signed.Signatures[0].Header.KeyID
	for _, key := range p.keys {
		if id != "" && id != key.KeyID {
			continue
		}
		if payload, err := signed.Verify(key); err == nil {
			return payload, nil
		}
	}
	return nil, errors.New("the token is not signed by a key of the identity provider")
}
