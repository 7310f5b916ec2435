// Package engine is the runtime. It delivers messages to instances, gives their frames turns, commits what the steps have
// changed, and only then carries out their effects. It knows no process language.
//
// A message is a delivery until an instance has it. An instance in memory has a runner, which works through the instance's
// inputs in transactions. A call to a partner is made in attempts.
//
// No task in the engine blocks on another: each hands its result to a callback. That lets the same code run on goroutines,
// or one task at a time in an order that a Stepper chooses.
//
// The packages below it are its parts. Two of them are built on top of it: queries and commands.
package engine

import (
	"cmp"
	"container/list"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/store"
)

// Engine runs the processes of one store.
type Engine struct {
	Records   *records.Store
	Catalog   *catalog.Catalog
	Loader    instances.Loader
	Retention retention.Sweeper
	Webhooks  *webhooks.Dispatcher
	// Memory is where callers reserve what they need to read and parse a message.
	Memory *memory.Pools

	config    Config
	addresses addresses.Current
	cluster   cluster
	clock     clock
	log       *slog.Logger
	ids       *ident.Source

	ctx     context.Context // It ends when the engine closes.
	stop    context.CancelFunc
	running sync.WaitGroup

	starting sync.Mutex // It is held while the engine begins or ends its run.
	paused   atomic.Bool

	agenda   agenda
	callers  callers
	parking  parking
	crashes  crashWatch
	admitted atomic.Int64 // the messages from outside that are not yet durable
	loops    loopRest

	mu       sync.Mutex // It guards the fields below.
	closed   bool
	runners  map[ident.ID]*runner
	idle     list.List // of *runner, the longest idle first
	idleSize int
}

// Open loads the store's deployments and resumes its instances. Closing the engine leaves the store open.
func Open(ctx context.Context, config Config) (*Engine, error) {
	harness, harnessed := ctx.Value(harnessKey{}).(Harness)
	if harnessed {
		harness.Configure(&config)
	}
	e := newEngine(config)
	if err := e.openParts(ctx); err != nil {
		e.stop()
		return nil, err
	}
	if harnessed {
		harness.Opened(e)
	}
	e.registerGauges()
	if config.Paused {
		return e, nil
	}
	if err := e.Unpause(ctx); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// newEngine returns one that is paused, and has not touched its store.
func newEngine(config Config) *Engine {
	config.Limits = config.Limits.withDefaults()
	e := &Engine{
		Memory:  memory.New(config.Limits.Memory, config.Limits.Nodes),
		config:  config,
		clock:   realClock{},
		log:     cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		ids:     &ident.Source{},
		runners: map[ident.ID]*runner{},
	}
	if stepper := config.Stepper; stepper != nil {
		e.clock = stepper
		e.ids = &stepper.ids
		e.Memory = memory.Unpooled(config.Limits.Memory, config.Limits.Nodes) // Its tasks run one at a time, so none may wait.
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.agenda = agenda{engine: e, resume: true, woken: map[string]bool{}}
	e.crashes.soloTurn = make(chan struct{}, 1)
	e.cluster = newCluster(e)
	e.paused.Store(true)
	return e
}

func (e *Engine) openParts(ctx context.Context) (err error) {
	config := &e.config
	e.Records, err = records.Open(ctx, config.Store, e.log, config.Metrics)
	if err != nil {
		return err
	}
	e.Catalog = catalog.New(e.ctx, catalog.Config{
		Records: e.Records, Now: e.clock.Now, Bundles: config.Bundles, Processes: config.Processes,
		Conflicts: config.Conflicts, Pedantic: config.Pedantic, CreateTargets: config.CreateTargets,
		Settings: host.Settings{
			StopOnFault: config.StopOnFault, Branches: config.Limits.Branches, ManualSeries: config.ManualSeries,
			Graph: config.Graph, Snippets: config.Snippets, Functions: config.Functions,
		},
		Addresses: e.addresses.Of,
		Shared:    e.cluster.node() != noNode,
		Announce:  func(b *store.Batch) { e.cluster.addNote(b, catalogNote) },
		WakeBy:    e.cluster.wakeBy,
	})
	e.SetCalling(config.Calling)
	e.Loader = instances.Loader{Records: e.Records, Catalog: e.Catalog, Memory: e.Memory}
	e.Retention = retention.Sweeper{Policy: config.Retention, Records: e.Records, Loader: e.Loader, Runtime: e}
	e.Webhooks = webhooks.New(webhooks.Config{Records: e.Records, Metrics: config.Metrics, Node: e.cluster.node(), Alive: e.cluster.alive})
	e.Webhooks.Replace(config.Webhooks)
	return e.Catalog.Open(ctx)
}

// SetCalling replaces Config.Calling, from the next attempt of each call on. BaseURL, Remote and Unbound stay as they are, so
// an engine with mock partners never comes to call real ones.
func (e *Engine) SetCalling(calling addresses.Config) {
	atOpening := e.config.Calling
	calling.BaseURL, calling.Remote, calling.Unbound = atOpening.BaseURL, atOpening.Remote, atOpening.Unbound
	e.addresses.Replace(&addresses.Book{Config: calling, Catalog: e.Catalog})
}

// Close abandons partner calls, waits for the commits that are under way, and fails the callers that still wait.
func (e *Engine) Close() {
	e.refuseTasks()
	e.stop()
	e.agenda.disarm()
	e.running.Wait()
	e.starting.Lock()
	e.Webhooks.Close()
	e.cluster.stop()
	e.starting.Unlock()
	e.callers.close()
}

// Now is the engine's time.
func (e *Engine) Now() time.Time { return e.clock.Now() }

// Ready fails unless the engine runs and its store takes commits.
func (e *Engine) Ready(ctx context.Context) error {
	if _, err := e.Records.Get(ctx, records.Settings, records.FormatKey); err != nil {
		return err
	}
	if e.ctx.Err() != nil {
		return errkind.Closed
	}
	if err := e.CheckUnpaused(); err != nil {
		return err
	}
	return e.Records.CheckWritable(ctx, e.clock.Now)
}
