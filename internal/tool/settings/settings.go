// Package settings reads what a server is to do from flags, BPELRUN_* variables and one YAML file.
package settings

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/pflag"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

// DefaultListen is where a server listens, and a client looks for it.
const DefaultListen = "127.0.0.1:8080"

// Settings are those of a server. Options lacks the Logger and Tracing, which the other fields describe.
type Settings struct {
	Listen, Data    string
	Store           string // This PostgreSQL URL takes the place of Data.
	NoAuth          bool
	Watch           bool
	TLSCert, TLSKey string
	LogFormat       string
	LogLevel        slog.Level
	OTLPEndpoint    string
	OIDC            *access.OIDC // It is nil without a provider.
	Options         bpelrun.Options
	Operations      Operations // It has the lines of what Options.Calls says of JSON partners.
	bindings        []string
}

// Loader fills Settings from their sources. Every flag is also a variable and a key of the file, so a new setting
// needs only its line in Define.
type Loader struct {
	flags    *pflag.FlagSet
	settings Settings
	config   string
	calls    bpelrun.Calls // These apply to all partners.
	// fileContent has a text for each key of the file, by which a change shows.
	fileContent map[string]string
}

// Define adds the flags to a command's.
func Define(to *pflag.FlagSet) *Loader {
	l := &Loader{flags: pflag.NewFlagSet("settings", pflag.ContinueOnError), fileContent: map[string]string{}}
	f := l.flags
	s := &l.settings
	o := &l.settings.Options
	f.SortFlags, to.SortFlags = false, false
	s.Listen = DefaultListen
	s.LogFormat = "text"
	o.Addresses = map[string]string{}
	o.Calls = map[string]bpelrun.Calls{}
	o.Processes = map[string]bpelrun.ProcessSettings{}

	f.StringVar(&l.config, "config", "", "YAML `FILE` of settings, tokens, partners, processes and bindings")
	f.Var(parsed(&s.Listen, parseListen), "listen", "`HOST:PORT` to listen on; port 0 takes a free one")
	f.Var(path{&s.Data}, "data", "`DIR` that holds deployments and instances, for one server at a time (default bpelrun-data)")
	f.StringVar(&s.Store, "store", "", "postgres:// `URL` of a database to use in place of --data, which several servers may share")
	f.Var(parsed(&o.BaseURL, parseURL), "base-url", "`URL` at which partners reach this server for callbacks; set it behind a proxy (default: that of --listen)")
	f.Var(parsed(&o.Conflicts, oneOf(bpelrun.Standard, bpelrun.Strict)), "conflicts", "`MODE` for conflicting receives, stored with the processes deployed from now on: standard or strict; without it, those of the dialect ibm get strict")
	f.Lookup("conflicts").DefValue = string(bpelrun.Standard) // The setting stays empty, so that a dialect can have its own default.
	DefineDialect(f, &o.Dialect)
	f.BoolVar(&o.Pedantic, "pedantic", false, "refuse a process that breaks any static rule, or has an unbound class or application")
	f.BoolVar(&o.CreateMissingTargets, "create-missing-targets", false, "let a copy create the elements of its target path that do not exist yet, in the processes deployed from now on")
	f.BoolVar(&o.StopOnFault, "stop-on-fault", false, "open an incident for a BPEL fault that nothing would catch, in place of ending the instance")

	f.BoolVar(&s.Watch, "watch", false, "deploy each PATH again after an edit, and reload the file of --config; a mistake is printed, and the old version goes on")
	f.BoolVar(&o.Paused, "paused", false, "start without running anything, to inspect, suspend or terminate instances")
	f.BoolVar(&s.NoAuth, "no-auth", false, "listen beyond loopback without tokens, so that whoever connects may do everything")
	f.Var(path{&s.TLSCert}, "tls-cert", "PEM `FILE` of the server's certificate chain; turns on HTTPS")
	f.Var(path{&s.TLSKey}, "tls-key", "PEM `FILE` of the private key for --tls-cert; SIGHUP reads both again")
	f.Var(hosts(&o.Hosts), "allow-host", "another host `NAME` under which a server without tokens answers, or * for any; may be repeated")

	f.Var(&list{}, "partner", "a partner's address, as `LINK=URL` for every process or PROCESS/LINK=URL for one; may be repeated")
	f.Var(hosts(&o.PartnerHosts), "partner-host", "a `HOST`, HOST:PORT or *.DOMAIN to which redirects and assigned addresses may lead; may be repeated")
	f.Var(parsed(&l.calls.Timeout, ParseDuration), "call-timeout", "`TIME` for one attempt to call a partner, with any wait for a connection (default 2m)")
	f.Var(parsed(&l.calls.Attempts, parseCount), "call-attempts", "make `N` attempts before a call is an incident (default 5)")
	f.Var(parsed(&l.calls.Pause, ParseDuration), "call-pause", "`TIME` before the second attempt of a call, which then doubles up to 5 minutes (default 1s)")

	keep := &o.Retention
	f.Var(parsed(&keep.Instances, orForever(ParseDuration)), "keep-instances", "`TIME` to keep ended instances with their history, and dead letters, such as 12h or 90d, or forever (default 30d)")
	f.Var(parsed(&keep.Keys, orForever(ParseDuration)), "keep-keys", "`TIME` to keep idempotency keys and their replies, or forever (default 7d)")
	f.Var(parsed(&keep.Held, orForever(ParseDuration)), "keep-held", "`TIME` until a held message is a dead letter, or forever (default 7d)")
	f.Var(parsed(&keep.History, orForever(parseCount[int])), "keep-history", "keep the latest `N` events of an instance, or forever (default 100000)")

	limit := &o.Limits
	f.Var(parsed(&limit.MessageBytes, parseSize), "max-message", "largest `SIZE` of a message or a partner's answer, such as 500kB (default 16MiB)")
	f.Var(parsed(&limit.UploadBytes, parseSize), "max-upload", "largest `SIZE` of an uploaded zip, packed and unpacked (default 64MiB)")
	f.Var(parsed(&limit.Depth, parseCount), "max-depth", "let a message's elements nest `N` deep, up to 400 (default 200)")
	f.Var(parsed(&limit.Held, parseCount), "max-held", "hold `N` messages for one instance, and as many that wait for any instance (default 100000)")
	f.Var(parsed(&limit.Branches, parseCount), "max-branches", "let an instance have `N` live handler instances and branches (default 100000)")
	f.Var(parsed(&limit.Nodes, parseCount), "max-nodes", "let a message have `N` XML nodes (default 2000000)")
	f.Var(parsed(&limit.Memory, parseSize), "max-memory", "`SIZE` of the memory for all work in flight, of which one message or instance may have half (default 1GiB, or 2/3 of a lower cgroup limit)")
	f.Var(parsed(&limit.StepWork, parseCount), "max-step-work", "let one step do `N` units of work, each about the visit of one XML node (default 1000000000)")
	f.Var(parsed(&limit.StepMemory, parseSize), "max-step-memory", "`SIZE` of the data that one step may make (default: half of --max-memory)")
	f.Var(parsed(&limit.Transfer, ParseDuration), "transfer-timeout", "`TIME` for a client to send a request, and to read the answer (default 1m)")

	f.Var(parsed(&s.LogFormat, oneOf("text", "json")), "log-format", "`FORMAT` of the log on standard error: text or json")
	f.Var(parsed(&s.LogLevel, parseLevel), "log-level", "least `LEVEL` to log: debug, info, warn or error (default info)")
	f.Var(parsed(&s.OTLPEndpoint, parseURL), "otlp-endpoint", "`URL` of an OpenTelemetry collector that takes traces by OTLP over HTTP; without it there is no tracing")
	to.AddFlagSet(f)
	return l
}

// Load returns the settings once the command line is parsed. A flag goes before a variable, and that before the file.
func (l *Loader) Load() (Settings, error) {
	if err := l.readVariables(); err != nil {
		return Settings{}, err
	}
	o := &l.settings.Options
	if err := addAddresses(o.Addresses, l.flags.Lookup("partner").Value.(*list).given); err != nil {
		return Settings{}, err
	}
	if l.config != "" {
		if err := l.readFile(); err != nil {
			return Settings{}, err
		}
	}
	o.Calls[""] = l.calls
	if s := &l.settings; s.Data == "" && s.Store == "" {
		s.Data = "bpelrun-data"
	}
	return l.settings, l.settings.check()
}

func (s Settings) check() error {
	switch isProtected := len(s.Options.Tokens) > 0 || s.OIDC != nil; {
	case s.Data != "" && s.Store != "":
		return errors.New("give --data or --store, not both; 'bpelrun migrate' copies a folder into a database")
	case s.Store != "" && !strings.HasPrefix(s.Store, "postgres://") && !strings.HasPrefix(s.Store, "postgresql://"):
		return errors.New("--store must be a URL that begins with postgres://; a folder goes in --data")
	case (s.TLSCert == "") != (s.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together; give both or neither")
	case s.NoAuth && isProtected:
		return errors.New("--no-auth contradicts the tokens or oidc of the settings file; drop one or the other")
	case !s.Loopback() && !isProtected && !s.NoAuth:
		return fmt.Errorf("other machines can reach %s, and without tokens they could do everything; "+
			"list tokens or set oidc in the file of --config, or accept that with --no-auth", s.Listen)
	}
	return nil
}

// Loopback tells whether only this machine can connect. Any name but localhost may resolve to anything.
func (s Settings) Loopback() bool {
	host, _, _ := net.SplitHostPort(s.Listen)
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
