package settings_test

import (
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

const (
	day        = 24 * time.Hour
	longSecret = "0123456789abcdef"
	oneToken   = "tokens:\n- {name: ops, secret: 'env:LONG', roles: admin}\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	return filepath.Join(dir, name)
}

func load(args ...string) (settings.Settings, error) {
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	loader := settings.Define(flags)
	if err := flags.Parse(args); err != nil {
		return settings.Settings{}, err
	}
	return loader.Load()
}

func loadFile(t *testing.T, content string, args ...string) (settings.Settings, error) {
	return load(append(args, "--config", write(t, t.TempDir(), "s.yaml", content))...)
}

func TestPrecedence(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("BPELRUN_CONFIG", write(t, dir, "s.yaml", `
call-attempts: 1
keep-history: 1
max-depth: 1
max-held: 1
pedantic: true
data: below/here
allow-host: [file.test]
partner-host: [a.test, "*.b.test"]
partners:
  bank: {address: "http://127.0.0.1/file", attempts: 7}
  shop: {address: "http://127.0.0.1/shop"}
stop-on-fault: true
processes:
  P: {search: {order: $in/t:id}, refuse-unknown-key: status}
`))
	t.Setenv("BPELRUN_CALL_ATTEMPTS", "2")
	t.Setenv("BPELRUN_KEEP_HISTORY", "2")
	t.Setenv("BPELRUN_MAX_HELD", "")
	t.Setenv("BPELRUN_PEDANTIC", "false")
	t.Setenv("BPELRUN_ALLOW_HOST", "one.test, two.test")
	t.Setenv("BPELRUN_PARTNER", "bank=http://127.0.0.1/a,b P/post=http://127.0.0.1/post")
	s, err := load("--call-attempts", "3")
	must(t, err)
	same(t, s.Data, filepath.Join(dir, "below", "here"))
	same(t, s.Options, bpelrun.Options{
		Hosts: []string{"one.test", "two.test"}, PartnerHosts: []string{"a.test", "*.b.test"},
		Addresses: map[string]string{"bank": "http://127.0.0.1/a,b", "P/post": "http://127.0.0.1/post", "shop": "http://127.0.0.1/shop"},
		Calls:     map[string]bpelrun.Calls{"": {Attempts: 3}, "bank": {Attempts: 7}, "shop": {}},
		Retention: bpelrun.Retention{History: 2}, Limits: bpelrun.Limits{Depth: 1, Held: 1},
		StopOnFault: true,
		Processes:   map[string]bpelrun.ProcessSettings{"P": {Search: map[string]string{"order": "$in/t:id"}, RefuseUnknownKey: []string{"status"}}},
	})
}

func TestEveryValueReachesItsField(t *testing.T) {
	s, err := load(strings.Fields(`--listen [::1]:1 --data d --base-url https://front.test --conflicts strict --pedantic --no-auth
		--tls-cert c --tls-key k --call-timeout 90s --call-pause 5ms --keep-instances 1d12h --keep-keys forever --keep-held 2d
		--keep-history forever --max-message 500kB --max-upload 2GiB --max-branches 9 --transfer-timeout 3m
		--log-format json --log-level warn --otlp-endpoint http://127.0.0.1:1`)...)
	must(t, err)
	same(t, s, settings.Settings{
		Listen: "[::1]:1", Data: "d", NoAuth: true, TLSCert: "c", TLSKey: "k", LogFormat: "json", LogLevel: slog.LevelWarn,
		OTLPEndpoint: "http://127.0.0.1:1",
		Options: bpelrun.Options{
			Conflicts: bpelrun.Strict, Pedantic: true, Processes: map[string]bpelrun.ProcessSettings{}, BaseURL: "https://front.test", Addresses: map[string]string{},
			Calls:     map[string]bpelrun.Calls{"": {Timeout: 90 * time.Second, Pause: 5 * time.Millisecond}},
			Retention: bpelrun.Retention{Instances: 36 * time.Hour, Keys: -1, Held: 2 * day, History: -1},
			Limits:    bpelrun.Limits{MessageBytes: 500_000, UploadBytes: 2 << 30, Branches: 9, Transfer: 3 * time.Minute},
		},
	})
}

func TestOnlyLoopbackGoesWithoutTokens(t *testing.T) {
	t.Setenv("LONG", longSecret)
	for address, open := range map[string]bool{
		"127.0.0.1:1": true, "127.8.8.8:1": true, "[::1]:1": true, "LocalHost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.test:1": false,
	} {
		if _, err := load("--listen", address); (err == nil) != open {
			t.Errorf("%s: %v", address, err)
		}
		_, err := load("--listen", address, "--no-auth")
		must(t, err)
		_, err = loadFile(t, oneToken, "--listen", address)
		must(t, err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(text string) string {
		out, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		must(t, err)
		return out
	}
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, save := range []func(string) string{strings.Clone, windows, utf16} {
		dir := t.TempDir()
		write(t, dir, "secret", save(longSecret+"\n"))
		s, err := load("--config", write(t, dir, "s.yaml", save("tokens:\n  - name: é\n    secret: file:secret\n    roles: [tasks, read]\n    groups: legal\n")))
		must(t, err)
		same(t, s.Options.Tokens, []bpelrun.Token{{Name: "é", Secret: longSecret, Roles: []bpelrun.Role{"tasks", "read"}, Groups: []string{"legal"}}})
	}
	for _, empty := range []string{"", "# nothing yet\n", "---\n", "tokens:\npartners:\n"} {
		_, err := loadFile(t, empty)
		must(t, err)
	}
}

func TestPartnersSecretsAreReadAtEachAttempt(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KEY", "k")
	password := write(t, dir, "password", "open sesame\n")
	s, err := load("--config", write(t, dir, "s.yaml", `
partners:
  bank: &bank
    basic: {user: Aladdin, password: "file:password"}
    headers: {x-api-key: "env:KEY", X-Tenant: 7}
  P/vault: *bank
  shop:
    bearer: file:password
`))
	must(t, err)
	header := func(link string) http.Header {
		h, err := s.Options.Calls[link].Header()
		must(t, err)
		return h
	}
	same(t, header("P/vault"), http.Header{"Authorization": {"Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="}, "X-Api-Key": {"k"}, "X-Tenant": {"7"}})
	write(t, dir, "password", "renewed")
	same(t, header("shop"), http.Header{"Authorization": {"Bearer renewed"}})
	must(t, os.Remove(password))
	if _, err := s.Options.Calls["bank"].Header(); err == nil || !strings.Contains(err.Error(), password) {
		t.Errorf("got %v", err)
	}
}

func TestMistakesInTheFile(t *testing.T) {
	t.Setenv("LONG", longSecret)
	t.Setenv("SHORT", "hunter2")
	t.Setenv("LINES", "hunter2\nmore")
	const partner = "partners:\n  bank:\n    "
	for content, want := range map[string]string{
		"\nlisen: x":                    `s.yaml:2: lisen is no key here; there are: .*listen`,
		"config: other.yaml":            `:1: config is no key`,
		"data: a\ndata: b":              `:2: data is given twice`,
		"data:":                         `:1: data must have one value`,
		"data: [a, b]":                  `:1: data must have one value`,
		"- a":                           `:1: the file must hold lines`,
		"a: b\n\tc: d":                  `s.yaml is not valid YAML: line \d`,
		"data: a\n---\ndata: b":         `:2: the file must hold one YAML document`,
		"pedantic: sure":                `:1: pedantic must be true or false`,
		"keep-held: 0s":                 `keep-held must be a length of time above 0.*or forever`,
		"keep-held: 30":                 `keep-held must be a length of time`,
		"keep-held: 200000d":            `keep-held must be a length of time`,
		"max-message: 9999999999999GiB": `max-message must be a size`,
		"max-held: -1":                  `max-held must be a whole number above 0`,
		"allow-host:\n- http://a.test":  `:2: allow-host must be a host's name`,
		"tls-key: k":                    `--tls-cert and --tls-key go together`,
		"no-auth: true\n" + oneToken:    `--no-auth contradicts`,

		"tokens:\n- {name: a, secret: hunter2, roles: read}":     `:2: secret must be env:NAME or file:PATH`,
		"tokens:\n- {name: a, secret: 'env:SHORT', roles: read}": `:2: a token needs a secret of at least 16`,
		"tokens:\n- {name: a, secret: 'env:LONG'}":               `:2: a token needs a name, a secret and roles`,
		"tokens:\n- {name: a, secret: 'env:LONG', roles: root}":  `:2: roles must be send, tasks, read, admin or act-for`,

		partner + "atempts: 2":                                        `:3: atempts is no key here; there are: address, attempts`,
		partner + "address: http://a:hunter2@127.0.0.1":               `:3: address must hold no user or password`,
		partner + "bearer: hunter2":                                   `:3: bearer must be env:NAME`,
		partner + "bearer: env:NO_SUCH_VARIABLE":                      `:3: bearer cannot be read: the variable NO_SUCH_VARIABLE is not set`,
		partner + "bearer: env:LINES":                                 `LINES must hold one line`,
		partner + "bearer: file:absent":                               `:3: bearer cannot be read: .*absent`,
		partner + "basic: {user: a}":                                  `:3: basic needs a user and a password`,
		partner + "headers: {authorization: hunter2}":                 `:3: authorization must be env:NAME`,
		partner + "headers: {SOAPAction: a}":                          `bpelrun sets itself`,
		partner + "headers: {a b: c}":                                 `no valid name`,
		partner + `headers: {a: "hunter2\nb: c"}`:                     `a must be one line`,
		partner + "bearer: env:LONG\n    headers: {a: b, A: hunter2}": `:4: A sets the header A a second time`,
	} {
		_, err := loadFile(t, content)
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\ngot  %v\nwant %s, and no secret", content, err, want)
		}
	}
}

func TestAMistakeNamesItsVariable(t *testing.T) {
	t.Setenv("BPELRUN_LOG_FORMAT", "xml")
	if _, err := load(); err == nil || err.Error() != "BPELRUN_LOG_FORMAT must be text or json" {
		t.Errorf("got %v", err)
	}
}
