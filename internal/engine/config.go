package engine

import (
	"cmp"
	"encoding/xml"
	"log/slog"

	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/store"
)

// Config is an engine's settings. Only Store is required.
type Config struct {
	Store   store.Store
	Logger  *slog.Logger
	Metrics *telemetry.Metrics

	// Conflicts, Pedantic and CreateTargets apply to what is deployed from now on.
	Conflicts               catalog.Conflicts
	Pedantic, CreateTargets bool

	// StopOnFault makes a fault that nothing would catch an incident, in every process that does not say otherwise.
	StopOnFault bool

	// Processes are the settings of single processes, by their names.
	Processes map[string]catalog.ProcessSettings

	// Calling says where partners are, and how they are called.
	Calling addresses.Config

	// Webhooks are told of tasks, incidents and the ends of instances. Their events link to the console at Calling.BaseURL, if that is set.
	Webhooks []webhooks.Hook

	// Snippets, Functions and Graph are the code and the data that processes can use inside a step.
	Snippets  map[string]host.Snippet
	Functions map[xml.Name]host.Function
	Graph     host.GraphSettings

	Retention retention.Policy
	Limits    Limits
	// Paused makes the engine take no message and run nothing, until Unpause.
	Paused bool

	// ManualSeries is for tests of processes: no timer starts a process by itself. Each instance that an operation has started
	// waits in its timer start event, and starts the next when that fires.
	ManualSeries bool

	// Bundles spares engines that deploy the same processes from compiling them again.
	Bundles *source.Bundles
	// Stepper replaces the engine's own goroutines and the real clock.
	Stepper *Stepper
	// Observe is told of each instance's latest events once they are durable.
	Observe func(v *catalog.Version, id ident.ID, head kernel.Head, events []kernel.Event)
	// Reached, which may be nil, is told after each commit of the points that its steps have reached.
	Reached func(process string, reached kernel.Reached)
}

// Limits bound what the engine takes. Zero means the default.
type Limits struct {
	Depth    int   // of a message's elements
	Held     int   // messages in one instance, and parked ones
	Branches int   // live in one instance
	Nodes    int   // of a message
	Memory   int64 // bytes, for all that the engine does
	Step     budget.Limits
}

func (l Limits) withDefaults() Limits {
	l.Depth = cmp.Or(l.Depth, 200)
	l.Held = cmp.Or(l.Held, 100_000)
	l.Branches = cmp.Or(l.Branches, 100_000)
	l.Nodes = cmp.Or(l.Nodes, memory.DefaultNodes)
	l.Memory = cmp.Or(l.Memory, memory.Default())
	l.Step.Work = cmp.Or(l.Step.Work, budget.DefaultWork)
	l.Step.Memory = cmp.Or(l.Step.Memory, l.Memory/2)
	return l
}
