package soap

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/compression"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func fixedSecret() (string, error) { return "the-secret", nil }

func loopback(t *testing.T, serve http.HandlerFunc) string {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return server.URL
}

func echoRequest(t *testing.T, address string) *partner.Request {
	return newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", address)
}

func tryOnce(t *testing.T, r *partner.Request) string {
	return attempt(t, outbound.NewClient(outbound.Options{Protocol: WriteCall, MaxAnswer: testMaxAnswer}), r)
}

func saidEnvelope(text string) string {
	return wrapped("<d:said><d:text>" + text + "</d:text></d:said>")
}

func TestTheDigestFollowsTheProfile(t *testing.T) {
	e := envelope{version: soap12}
	must(t, e.addUsernameToken(&partner.UsernameToken{User: "a<b", Password: fixedSecret, Digest: true, Timestamp: true}, time.Unix(0, 0)))
	sent, _ := open(e.print(), "")
	security := sent.headers[0]
	token := xmltree.Child(security, usernameTokenName)
	nonce, err := base64.StdEncoding.DecodeString(textOf(localChild(token, "Nonce")))
	must(t, err)
	digest := sha1.Sum(append(nonce, "1970-01-01T00:00:00.000Zthe-secret"...))
	expires := textOf(localChild(xmltree.Child(security, timestampName), "Expires"))
	if textOf(localChild(token, "Password")) != base64.StdEncoding.EncodeToString(digest[:]) || expires != "1970-01-01T00:05:00.000Z" || !sent.mustBeUnderstood(security) {
		t.Errorf("the envelope is %s", e.print())
	}
}

func TestOnlyTheNameIsLeftOfOurOwnToken(t *testing.T) {
	left := func(now time.Time, isOwn bool) string {
		e := envelope{version: soap11}
		must(t, e.addUsernameToken(&partner.UsernameToken{User: "shop", Password: fixedSecret, Timestamp: true}, now))
		e.removePasswords(func(string) bool { return isOwn })
		return string(e.print())
	}
	if first := left(time.Unix(0, 0), true); strings.Contains(first, "the-secret") || !strings.Contains(first, ">shop<") || first != left(time.Unix(9, 0), true) {
		t.Errorf("what is left is %s", first)
	}
	if other := left(time.Unix(0, 0), false); !strings.Contains(other, "the-secret") {
		t.Errorf("a token for the process has become %s", other)
	}
}

func TestNoCredentialFollowsARedirect(t *testing.T) {
	var reached atomic.Int32
	other := loopback(t, func(w http.ResponseWriter, r *http.Request) {
		reached.Add(1)
		_, _ = io.WriteString(w, saidEnvelope("other"+r.Header.Get("Authorization")+r.Header.Get("Cookie")))
	})
	moved := loopback(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusTemporaryRedirect) })
	r := echoRequest(t, moved)
	r.Allowed = func(*url.URL) bool { return true }
	r.Settings.UsernameToken = &partner.UsernameToken{User: "shop", Password: fixedSecret}
	wantOutcome(t, tryOnce(t, r), "permanent", "must not get the credentials")
	r.Settings.UsernameToken = nil
	r.Settings.OAuth2 = &partner.OAuth2{TokenURL: moved, ClientID: "shop", ClientSecret: fixedSecret}
	wantOutcome(t, tryOnce(t, r), "permanent", "answered 307")
	if reached.Load() != 0 {
		t.Error("the other server was called")
	}
	r.Settings.OAuth2.TokenURL = loopback(t, func(w http.ResponseWriter, _ *http.Request) { grant(w, "secret", 0) })
	r.Settings.Client = &http.Client{Transport: withCookie{}}
	wantOutcome(t, tryOnce(t, r), "reply other", "")
}

type withCookie struct{}

func (withCookie) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Cookie", "secret")
	return http.DefaultTransport.RoundTrip(r)
}

func grant(w http.ResponseWriter, token string, seconds int) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"access_token":%q,"expires_in":%d}`, token, seconds)
}

func TestCallsShareATokenUntilItIsRefusedOrExpires(t *testing.T) {
	var issued, oldestValid, lifetime atomic.Int32
	lifetime.Store(3600)
	r := echoRequest(t, loopback(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") < fmt.Sprint("Bearer ", oldestValid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(w, saidEnvelope("ok"))
	}))
	r.Settings.OAuth2 = &partner.OAuth2{ClientID: "shop", ClientSecret: fixedSecret, TokenURL: loopback(t, func(w http.ResponseWriter, _ *http.Request) {
		grant(w, fmt.Sprint(issued.Add(1)), int(lifetime.Load()))
	})}
	client := outbound.NewClient(outbound.Options{Protocol: WriteCall})
	defer client.Close()
	wantTokens := func(calls int, tokens int32) {
		t.Helper()
		var all sync.WaitGroup
		for range calls {
			all.Go(func() {
				client.Call(t.Context(), r, func(_ message.Answer, err error) {
					if err != nil {
						t.Error(err)
					}
				})
			})
		}
		all.Wait()
		if issued.Load() != tokens {
			t.Errorf("%d tokens were issued, want %d", issued.Load(), tokens)
		}
	}
	wantTokens(20, 1)
	oldestValid.Store(2)
	wantTokens(20, 2)
	oldestValid.Store(3)
	lifetime.Store(-1)
	wantTokens(1, 3)
	wantTokens(1, 4)
	oldestValid.Store(9)
	wantOutcome(t, attempt(t, client, r), "permanent", "401")
}

func TestTokenErrorsHaveNoSecret(t *testing.T) {
	for _, c := range []struct {
		status            int
		body, start, want string
	}{
		{401, `{"error":"invalid_client","error_description":"the-secret"}`, "permanent", "(invalid_client)"},
		{400, `{"error":"the-secret"}`, "permanent", "400"},
		{503, "the-secret", "retry", "503"},
		{200, "the-secret", "retry", "without an access token"},
	} {
		r := echoRequest(t, loopback(t, http.NotFound))
		r.Settings.OAuth2 = &partner.OAuth2{ClientID: "shop", ClientSecret: fixedSecret, TokenURL: loopback(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}) + "?key=secret"}
		wantOutcome(t, tryOnce(t, r), c.start, c.want)
	}
}

func TestCallsInMTOMAndGzip(t *testing.T) {
	const include = `<Include xmlns="http://www.w3.org/2004/08/xop/include" href="cid:a"/>`
	for _, c := range []struct{ attachment, start, want string }{
		{"hi", "reply", "aGk="},
		{strings.Repeat("x", testMaxAnswer*4/5), "permanent", "attachments as base64"},
		{strings.Repeat("x", 1_000_000), "permanent", "more than 4000 bytes"},
	} {
		r := echoRequest(t, loopback(t, func(w http.ResponseWriter, r *http.Request) {
			body, _, _ := compression.Open(r.Body, -1, r.Header)
			data, _ := io.ReadAll(body)
			p, err := readPackage(data, r.Header.Get("Content-Type"))
			if err != nil || !compression.IsGzip(r.Header) || !strings.Contains(string(p.root), ">hi<") {
				t.Errorf("the request is %s: %v", data, err)
			}
			w.Header().Set("Content-Type", "Multipart/Related; boundary=b")
			answer := "--b\r\n\r\n" + saidEnvelope(include) + "\r\n--b\r\nContent-ID: <a>\r\n\r\n" + c.attachment + "\r\n--b--"
			_, _ = w.Write(compression.Compress([]byte(answer), w.Header()))
		}))
		r.Settings.MTOM, r.Settings.Gzip = true, true
		wantOutcome(t, tryOnce(t, r), c.start, c.want)
	}
}
