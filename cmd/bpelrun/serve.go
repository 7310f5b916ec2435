package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/web/signin"
	"github.com/bpelrun/bpelrun/store/postgres"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [PATH...]",
		Short: "Deploy processes and serve them over HTTP",
		Long: `Deploy each PATH (a process file, a folder, or a zip or .par) and serve until SIGTERM or Ctrl-C.
What the data folder already holds goes on running, and unchanged files make no new version.
SIGHUP reloads the tokens, certificates, partners and webhooks.

A flag such as --keep-held can also be the variable BPELRUN_KEEP_HELD, or the key keep-held in the file of --config.
The flag goes first, then the variable. Tokens, partners' credentials, searches and bindings are named in that file.`,
		Example: `  bpelrun serve samples/review
  bpelrun serve --partner bank=http://127.0.0.1:9000/bank orders/
  bpelrun serve --config bpelrun.yaml`,
	}
	loader := settings.Define(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		// SIGHUP is caught from here until the program ends, since it would kill it. One that comes during the start waits.
		hangUps := make(chan os.Signal, 1)
		signal.Notify(hangUps, syscall.SIGHUP)
		s, err := loader.Load()
		if err != nil {
			return usageError{err}
		}
		tuneCollector(s.Options.Limits.Memory)
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		s.Options.Logger = newLogger(cmd.ErrOrStderr(), s)
		if s.OTLPEndpoint != "" {
			provider, err := startTracing(ctx, s.OTLPEndpoint, s.Options.Logger)
			if err != nil {
				return fmt.Errorf("--otlp-endpoint: %w", err)
			}
			defer stopTracing(provider)
			s.Options.Tracing = provider
		}
		return serve(ctx, cmd, loader, s, paths, hangUps)
	}
	return cmd
}

// tuneCollector lets the heap grow to three times what is live, because a server's heap is small and almost all garbage.
// Near --max-memory the collector works harder instead. The runtime's own variables go before either setting.
func tuneCollector(engineMemory int64) {
	const growthPercent, leastHeadroom = 200, 64 << 20
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(growthPercent)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		total := cmp.Or(engineMemory, memory.Default())
		debug.SetMemoryLimit(total + max(total/8, leastHeadroom))
	}
}

func serve(ctx context.Context, cmd *cobra.Command, loader *settings.Loader, s settings.Settings, paths []string, hangUps <-chan os.Signal) error {
	server, err := newServer(s)
	if err != nil {
		return err
	}
	// The engine must know the port, so the listener comes first. Yet a second server on one folder usually wants
	// the same port too, and it is the folder that the user must hear about.
	address := s.Listen
	listener, listenErr := net.Listen("tcp", address)
	if listenErr == nil {
		defer listener.Close()
		address = listener.Addr().String()
	}
	s.Options.BaseURL = strings.TrimRight(s.Options.BaseURL, "/")
	if s.Options.BaseURL == "" {
		s.Options.BaseURL = server.scheme() + reachableAt(address)
	}
	server.signIn = signin.NewService(s.Options.BaseURL, s.Options.Logger)
	provider, err := server.signIn.Prepare(s.OIDC)
	if err != nil {
		return usageError{err}
	}
	s.Options.Authenticate = provider.Hook()
	// Nothing is deployed, run or sent until the settings and the listener have proved sound.
	stayPaused := s.Options.Paused
	s.Options.Paused = true
	engine, err := openEngine(ctx, s)
	if err != nil {
		return err
	}
	if listenErr != nil {
		return errors.Join(fmt.Errorf("%w; choose another address with --listen", listenErr), engine.Close())
	}
	served := servedPaths{cmd: cmd, engine: engine, paths: paths}
	edits, err := served.start(ctx, s)
	if err != nil {
		return errors.Join(err, engine.Close())
	}
	// The options are the same, but a reload holds them against all processes, and so against those that were stored already.
	if err := engine.Reload(s.Options); err != nil {
		return errors.Join(usageError{s.Operations.Locate(err)}, engine.Close())
	}
	announce(cmd, s, engine)
	if stayPaused {
		s.Options.Logger.Warn("the server is paused: it takes no message and runs nothing, until it is started without --paused")
	} else if err := engine.Unpause(ctx); err != nil {
		return errors.Join(err, engine.Close())
	}
	server.signIn.Use(provider)
	server.Handler = server.signIn.Wrap(engine.Handler())
	failed := make(chan error, 1)
	go func() { failed <- server.serve(listener) }()
	fmt.Fprintf(cmd.OutOrStdout(), "listening on %s%s, with data in %s\n", server.scheme(), address, escapeLine(cmp.Or(s.Data, "PostgreSQL")))
	reloads := reloader{loader: loader, engine: engine, server: server, log: s.Options.Logger, inForce: s}
	for {
		select {
		case <-hangUps:
			reloads.reload()
		case change := <-edits:
			served.follow(ctx, change, &reloads)
		case err := <-failed:
			return errors.Join(err, shutDown(server, engine))
		case <-ctx.Done():
			return shutDown(server, engine)
		}
	}
}

func openEngine(ctx context.Context, s settings.Settings) (*bpelrun.Engine, error) {
	if s.Store == "" {
		return bpelrun.Open(ctx, s.Data, s.Options)
	}
	database, err := postgres.Open(ctx, s.Store)
	if err != nil {
		return nil, err
	}
	return bpelrun.OpenStore(ctx, database, s.Options)
}

func deployPaths(ctx context.Context, cmd *cobra.Command, engine *bpelrun.Engine, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	deployment, err := engine.DeployPath(ctx, paths...)
	if refusal, ok := errors.AsType[*bpelrun.DeployError](err); ok {
		printDiagnostics(cmd.ErrOrStderr(), refusal.Diagnostics)
		return errors.New("nothing was deployed")
	}
	printDiagnostics(cmd.ErrOrStderr(), deployment.Warnings)
	return err
}

// announce says what is served, and what of the settings may be a mistake.
func announce(cmd *cobra.Command, s settings.Settings, engine *bpelrun.Engine) {
	log := s.Options.Logger
	processes := engine.Processes()
	warnOfUnusedSettings(log, s, processes)
	for _, p := range processes {
		fmt.Fprintf(cmd.OutOrStdout(), "serving %s, version %d\n", escapeLine(p.Name), p.Version)
	}
	if len(processes) == 0 {
		log.Warn("nothing is deployed; add a process with 'bpelrun deploy PATH'")
	}
	switch {
	case s.Loopback():
	case s.NoAuth:
		log.Warn("there are no tokens, so whoever can connect may do everything")
	case s.TLSCert == "":
		log.Warn("tokens cross the network in the clear; set --tls-cert and --tls-key, unless a proxy does TLS")
	}
}
