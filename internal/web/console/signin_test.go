package console_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/signin"
)

func TestSingleSignOn(t *testing.T) {
	b := newBrowser(t, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound)
	mock, err := mockoidc.Run()
	b.must(err)
	defer mock.Server.Close()
	server := httptest.NewUnstartedServer(nil)
	// For the browser, localhost is another site than the provider's 127.0.0.1.
	b.url = "http://" + strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1) + "/bpel/"
	service := signin.NewService(b.url, slog.New(slog.DiscardHandler))
	portal := bpelrun.Token{Name: "portal", Secret: "0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleActFor, bpelrun.RoleAdmin}}
	e, err := bpelrun.Open(t.Context(), t.TempDir(), bpelrun.Options{})
	b.must(err)
	endAllSessions := func(secret string) {
		provider, err := service.Prepare(&access.OIDC{
			Issuer: mock.Issuer(), ClientID: mock.ClientID, ClientSecret: mock.ClientSecret, Scopes: []string{"profile", "groups"},
			SessionSecret: secret, Session: time.Hour, NameClaim: "preferred_username", GroupsClaim: "groups",
			RolesByGroup: map[string][]access.Role{"leads": {access.Tasks}},
		})
		b.must(err)
		b.must(e.Reload(bpelrun.Options{Authenticate: provider.Hook(), Tokens: []bpelrun.Token{portal}}))
		service.Use(provider)
	}
	endAllSessions("first")
	server.Config.Handler = http.StripPrefix("/bpel", service.Wrap(e.Handler()))
	server.Start()
	t.Cleanup(func() {
		b.do(chromedp.Navigate("about:blank"))
		server.Close()
		b.must(e.Close())
	})
	_, err = e.DeployPath(t.Context(), "testdata/people")
	b.must(err)
	instance := b.send(e, "apply", bpelrun.JSON(`{"applicant": "bob", "days": 3}`))
	queue := func(name string, groups ...string) {
		mock.QueueUser(&mockoidc.MockUser{Subject: name, PreferredUsername: name, Groups: groups})
	}
	shows := func(selector, want string) { // Unlike sees, it outlasts the redirects, between which a script fails.
		b.wait(want, func() bool {
			text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.querySelector("`+selector+`").textContent`))
			return err == nil && strings.Contains(text, want)
		})
	}
	signIn := func(name string, groups ...string) {
		queue(name, groups...)
		b.click("Use single sign-on")
		shows("#bar", name+" (")
	}

	b.open("/tasks?instance=" + instance)
	b.sees("main", "Use single sign-on")
	b.picture("sso-signin")
	signIn("bob", "leads")
	b.until("location.hash === %s && document.cookie === ''", "#/tasks?instance="+instance)
	b.sees("main", "No open task")
	b.click("Sign out")
	signIn("guest")
	b.sees("main", "no role")
	b.click("Sign out")
	queue("portal", "leads")
	b.click("Use single sign-on")
	shows("main", "name of one of this server's tokens")
	signIn("dee", "leads")
	b.click("Grant leave")
	b.fill("reason", "typed before the end")

	endAllSessions("second")
	b.sees("dialog", "Your session has ended")
	b.picture("sso-expired")
	queue("dee", "leads")
	b.tabTo("Sign in again")
	b.press(kb.Enter)
	b.lacks("dialog")
	b.until("find.control(%s).value === %s", "reason", "typed before the end")
	b.click("Claim")
	b.sees(".facts", "Owner dee")
	task := evaluate[string](b, `location.hash.split("/")[2]`)

	b.click("Sign out")
	b.fill("Token", portal.Secret)
	b.press(kb.Enter)
	b.sees("#bar", "portal (")
	b.until(`(await fetch("v1/tasks/" + %s + "/release",
		{method: "POST", headers: {Authorization: %s, "Bpelrun-User": "dee"}})).ok`, task, "Bearer "+portal.Secret)
	b.open("/instances/" + instance)
	b.sees(in("History"), "by portal for dee")
	b.picture("sso-history")

	b.do(chromedp.Navigate(b.url + "console/callback?state=stale"))
	b.sees("main", "did not begin in this browser")
	b.picture("sso-failed")
}
