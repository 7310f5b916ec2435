package bpelrun

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/web/rest"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/internal/web/soap"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

// Engine runs processes. It is safe for concurrent use.
type Engine struct {
	core     *engine.Engine
	queries  queries.Reader
	operator commands.Operator
	store    store.Store
	close    func() error
	dialect  string
	client   *outbound.Client

	reloading sync.Mutex
	accounts  atomic.Pointer[access.Accounts]

	serverOptions server.Options
	handlerOnce   sync.Once
	handler       http.Handler
}

// Open opens or creates the bbolt store in a folder, and resumes its instances. One engine at a time can use a
// folder; a second gets [ErrInUse].
func Open(ctx context.Context, dir string, o Options) (*Engine, error) {
	s, err := bolt.Open(storeIn(dir))
	if err != nil {
		return nil, err
	}
	return OpenStore(ctx, s, o)
}

func storeIn(dir string) string { return filepath.Join(dir, "bpelrun.db") }

// OpenStore is [Open] on any store. The engine closes the store, also if it fails to open.
func OpenStore(ctx context.Context, s store.Store, o Options) (*Engine, error) {
	graph, err := o.graphSettings()
	if err := errors.Join(o.check(), err); err != nil {
		return nil, errors.Join(errkind.Invalid.From(err), s.Close())
	}
	accounts, err := o.accounts()
	if err != nil {
		return nil, errors.Join(errkind.Invalid.From(err), s.Close())
	}
	hooks, err := adaptWebhooks(o.Webhooks)
	if err != nil {
		return nil, errors.Join(errkind.Invalid.From(err), s.Close())
	}
	tracer := telemetry.NewTracer(o.Tracing)
	client := outbound.NewClient(outbound.Options{MaxAnswer: o.Limits.MessageBytes, Tracer: tracer, Protocol: rest.Or(soap.WriteCall)})
	config := o.engineConfig()
	config.Store = s
	config.Calling = o.calling()
	config.Calling.Remote = client.Call
	config.Calling.BaseURL = strings.TrimSuffix(o.BaseURL, "/")
	config.Graph = graph
	config.Webhooks = hooks
	config.Paused = true // Nothing runs until the engine has opened in full.
	core, err := engine.Open(ctx, config)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	closeAll := func() error {
		core.Close()
		client.Close()
		return s.Close()
	}
	if !o.Paused {
		if err := core.Unpause(ctx); err != nil {
			return nil, errors.Join(err, closeAll())
		}
	}
	e := &Engine{
		core:     core,
		queries:  queries.Of(core),
		operator: commands.Of(core),
		store:    s,
		dialect:  o.Dialect,
		client:   client,
		close:    sync.OnceValue(closeAll),
	}
	e.accounts.Store(&accounts)
	e.serverOptions = o.serverOptions(s, tracer, e.currentAccounts)
	return e, nil
}

// Unpause lets an engine that was opened with [Options].Paused run. It does nothing to any other.
func (e *Engine) Unpause(ctx context.Context) error { return e.core.Unpause(ctx) }

// Handler serves the SOAP and /v1 routes, the metrics and the console. [Options].Tokens say who may use them.
// The metrics count from the moment at which the engine was opened.
func (e *Engine) Handler() http.Handler {
	// Only this method may refer to server.New, so that the linker drops the server from a program that never calls it.
	e.handlerOnce.Do(func() { e.handler = server.New(e.core, e.serverOptions) })
	return e.handler
}

// Close cancels the calls to partners, waits for them and for the commits under way, and closes the store. Callers
// that still wait get [ErrClosed]. The cancelled calls are sent again by the next engine on the store.
// A Partner must not call it, since it would wait for itself.
func (e *Engine) Close() error { return e.close() }
