package signin

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

const base = "https://bpel.example/flows"

// rig is a service with a virtual clock, and a provider on loopback.
type rig struct {
	*testing.T
	mock       *mockoidc.MockOIDC
	settings   access.OIDC
	service    *Service
	ahead      atomic.Int64
	isDown     atomic.Bool
	keyFetches atomic.Int64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, mock: must(mockoidc.NewServer(nil))}
	r.check(r.mock.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == mockoidc.JWKSEndpoint {
				r.keyFetches.Add(1)
			}
			if r.isDown.Load() {
				w.WriteHeader(http.StatusBadGateway)
				return
			}
			next.ServeHTTP(w, request)
		})
	}))
	r.check(r.mock.Start(must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")), nil))
	t.Cleanup(func() { _ = r.mock.Server.Close() })
	r.settings = access.OIDC{
		Issuer: r.mock.Issuer(), ClientID: r.mock.ClientID, ClientSecret: r.mock.ClientSecret, Audience: "api", Scopes: []string{"groups"},
		SessionSecret: rand.Text(), Session: time.Hour, NameClaim: "sub", RolesClaim: "realm_access.roles", GroupsClaim: "groups",
		RolesByRole: map[string][]access.Role{"boss": {access.Admin}}, RolesByGroup: map[string][]access.Role{"leads": {access.Tasks}},
	}
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) restart() {
	r.service = NewService(base, slog.New(slog.DiscardHandler))
	r.service.now = func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	r.reload()
}

func (r *rig) reload() {
	p := must(r.service.Prepare(&r.settings))
	r.service.Use(p)
	<-p.issuer.refresh()
}

func (r *rig) claims(changes jwt.MapClaims) jwt.MapClaims {
	all := jwt.MapClaims{"iss": r.settings.Issuer, "aud": "api", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changes)
	return all
}

func (r *rig) token(changes jwt.MapClaims) string {
	return must(r.mock.Keypair.SignJWT(r.claims(changes)))
}

// expect checks the identity or the error that a request with some headers gets.
func (r *rig) expect(header http.Header, want string) error {
	r.Helper()
	request := httptest.NewRequestWithContext(r.Context(), http.MethodGet, "/v1/me", nil)
	request.Header = header
	identity, err := r.service.current.Load().Hook()(request)
	if got := fmt.Sprint(identity, err); !strings.Contains(got, want) {
		r.Errorf("got %.300s, want %s", got, want)
	}
	return err
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

func TestTokensAreCheckedAndMapped(t *testing.T) {
	r := newRig(t)
	r.restart()
	forger := must(mockoidc.RandomKeypair(2048))
	forger.Kid = must(r.mock.Keypair.KeyID())
	for want, token := range map[string]string{
		"&{ann [tasks admin] [leads]}": r.token(jwt.MapClaims{"realm_access": map[string]string{"roles": "boss"}, "groups": []string{"leads"}}),
		"&{ann [] [boss]}":             r.token(jwt.MapClaims{"realm_access": map[string]string{"roles": "admin"}, "groups": "boss"}),
		"<nil> <nil>":                  "a-static-token-of-another-server",
		"expired":                      r.token(jwt.MapClaims{"exp": time.Now().Unix() - 1}),
		"has no exp":                   must(r.mock.Keypair.SignJWT(jwt.MapClaims{"iss": r.settings.Issuer, "aud": "api", "sub": "ann"})),
		"not before":                   r.token(jwt.MapClaims{"nbf": time.Now().Unix() + 120}),
		"different provider":           r.token(jwt.MapClaims{"iss": "https://other.example"}),
		"expected audience":            r.token(jwt.MapClaims{"aud": "other"}),
		`no claim "sub"`:               r.token(jwt.MapClaims{"sub": ""}),
		"neither a string":             r.token(jwt.MapClaims{"groups": 5}),
		"left the groups":              r.token(jwt.MapClaims{"_claim_names": map[string]string{"groups": "s"}, "_claim_sources": map[string]struct{}{"s": {}}}),
		`algorithm is "none"`:          must(jwt.NewWithClaims(jwt.SigningMethodNone, r.claims(nil)).SignedString(jwt.UnsafeAllowNoneSignatureType)),
		`algorithm is "HS256"`:         must(jwt.NewWithClaims(jwt.SigningMethodHS256, r.claims(nil)).SignedString([]byte(r.mock.ClientSecret))),
		"not signed by a key":          must(forger.SignJWT(r.claims(nil))),
		"no JWT":                       "a.b.c",
	} {
		_ = r.expect(bearer(token), want)
	}
	r.settings.NameClaim = "email"
	r.settings.GroupsByGroup = map[string][]string{"/org/law": {"legal"}}
	r.reload()
	_ = r.expect(bearer(r.token(jwt.MapClaims{"email": "a@x.example"})), "not verified")
	_ = r.expect(bearer(r.token(jwt.MapClaims{"email": "a@x.example", "email_verified": true, "groups": []string{"/org/law", "x"}})), "&{a@x.example [] [legal]}")
}

func TestClaimsAreFoundByName(t *testing.T) {
	var c claims
	_ = json.Unmarshal([]byte(`{"https://x.example/roles": ["a"], "access": {"my.app": {"roles": "b c"}}, "scope": "d e"}`), &c)
	for name, want := range map[string]string{"https://x.example/roles": `["a"]`, "access.my.app.roles": `["b c"]`, "scope": `["d" "e"]`, "scope.x": "[]"} {
		if got := fmt.Sprintf("%q", must(c.list(name))); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestKeysRotateAndOutlastTheProvider(t *testing.T) {
	r := newRig(t)
	r.isDown.Store(true)
	r.restart()
	old := bearer(r.token(nil))
	if err := r.expect(old, "cannot be reached"); !errors.Is(err, errkind.Busy) {
		t.Errorf("the error is not temporary: %v", err)
	}
	r.isDown.Store(false)
	r.ahead.Add(int64(fetchPause))
	_ = r.expect(old, "&{ann")

	r.mock.Keypair = must(mockoidc.RandomKeypair(2048))
	fresh := bearer(r.token(nil))
	for range 100 {
		_ = r.expect(fresh, "not signed by a key")
	}
	if fetches := r.keyFetches.Load(); fetches != 1 {
		t.Errorf("the keys were fetched %d times", fetches)
	}
	r.ahead.Add(int64(fetchPause))
	_ = r.expect(fresh, "&{ann")
	_ = r.expect(old, "not signed by a key")

	r.isDown.Store(true)
	r.ahead.Add(int64(2 * keysLifetime))
	r.reload()
	_ = r.expect(fresh, "&{ann")
}

// visit sends what a proxy passes on of a browser's request.
func (r *rig) visit(address string, cookies []*http.Cookie) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(r.Context(), http.MethodGet, strings.TrimPrefix(address, base), nil)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	w := httptest.NewRecorder()
	r.service.Wrap(http.NotFoundHandler()).ServeHTTP(w, request)
	return w
}

func cookiesOf(w *httptest.ResponseRecorder) (kept []*http.Cookie) {
	for _, line := range w.Header().Values("Set-Cookie") {
		if cookie := must(http.ParseSetCookie(line)); cookie.MaxAge > 0 {
			kept = append(kept, cookie)
		}
	}
	return kept
}

// authorize begins a sign-in, lets change alter the request to the provider, and returns the callback's address with the cookies.
func (r *rig) authorize(page string, groups []string, change func(url.Values)) (string, []*http.Cookie) {
	r.mock.QueueUser(&mockoidc.MockUser{Subject: "ann", Groups: groups})
	begun := r.visit(signInPath+"?page="+url.QueryEscape(page), nil)
	request := must(http.NewRequestWithContext(r.Context(), http.MethodGet, begun.Header().Get("Location"), nil))
	query := request.URL.Query()
	change(query)
	request.URL.RawQuery = query.Encode()
	response, err := http.DefaultTransport.RoundTrip(request)
	r.check(err)
	defer response.Body.Close()
	return response.Header.Get("Location"), cookiesOf(begun)
}

func unchanged(url.Values) {}

func groupsWithGUIDs(count int) []string {
	groups := []string{"leads"}
	for range count {
		groups = append(groups, uuid.NewString())
	}
	return groups
}

func TestASessionOutlastsRestartsUntilItEnds(t *testing.T) {
	for groups, wantCookies := range map[int]int{100: 1, 200: 2} {
		r := newRig(t)
		r.restart()
		callback, cookies := r.authorize("/tasks?mine=true", groupsWithGUIDs(groups), unchanged)
		r.restart()
		w := r.visit(callback, cookies)
		if got := w.Header().Get("Location"); got != base+"/#/tasks?mine=true" || len(cookiesOf(w)) != wantCookies {
			t.Fatalf("the callback leads to %q with %d cookies: %s", got, len(cookiesOf(w)), w.Body)
		}
		header := http.Header{}
		for _, c := range cookiesOf(w) {
			if !c.HttpOnly || !c.Secure || c.SameSite != http.SameSiteLaxMode || c.Path != "/flows/" || len(c.String()) > 4096 {
				t.Errorf("the cookie is %s", c)
			}
			header.Add("Cookie", c.Name+"="+c.Value)
		}
		r.restart()
		_ = r.expect(header, "<nil> <nil>")
		header.Set(consoleHeader, "user=bob")
		_ = r.expect(header, "another user")
		header.Set(consoleHeader, "user=ann")
		_ = r.expect(header, "&{ann [tasks] [leads ")
		r.settings.RolesByGroup = nil
		r.reload()
		_ = r.expect(header, "&{ann [] [leads ")
		r.ahead.Store(int64(time.Hour))
		_ = r.expect(header, "session has ended")
		r.ahead.Store(0)
		r.settings.SessionSecret = rand.Text()
		r.reload()
		_ = r.expect(header, "session has ended")
	}
}

func TestASignInThatIsNotInOrderFails(t *testing.T) {
	r := newRig(t)
	r.restart()
	fails := func(callback string, cookies []*http.Cookie, want string) {
		t.Helper()
		if w := r.visit(callback, cookies); w.Code != http.StatusForbidden || !strings.Contains(w.Body.String(), want) || cookiesOf(w) != nil {
			t.Errorf("got %d %s, want %q", w.Code, w.Body, want)
		}
	}
	callback, cookies := r.authorize("/", nil, unchanged)
	fails(callback, nil, "did not begin in this browser")
	fails(callback+"&error=<b>", cookies, "refused: &lt;b&gt;")
	callback, cookies = r.authorize("/", nil, func(query url.Values) { query.Set("nonce", "other") })
	fails(callback, cookies, "another sign-in")
	callback, cookies = r.authorize("/", nil, func(query url.Values) { query.Set("code_challenge", "other") })
	fails(callback, cookies, "did not take the code")
	callback, cookies = r.authorize("/", groupsWithGUIDs(400), unchanged)
	fails(callback, cookies, "do not fit")
	for _, page := range []string{"https://other.example", "//other.example", "/\r\nLocation: x"} {
		if got := r.visit(r.authorize(page, nil, unchanged)).Header().Get("Location"); !strings.HasPrefix(got, base+"/#/") || strings.Contains(got, " ") {
			t.Errorf("%q leads to %q", page, got)
		}
	}
}
