package queries

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// shownAtMost bounds the held messages, incidents and keys in the view of an instance.
const shownAtMost = 100

func firstFew[T any](items []T) []T { return items[:min(len(items), shownAtMost)] }

// Instance shows an instance: its variables, all its live handler instances, and what each activity waits for.
func (r Reader) Instance(ctx context.Context, id string) (api.Instance, error) {
	return r.view(ctx, id, 0, math.MaxInt)
}

// InstancePage is Instance with one page of the handler instances.
func (r Reader) InstancePage(ctx context.Context, id string, handlers Paging) (api.Instance, error) {
	from, size, err := handlers.numbered()
	if err != nil {
		return api.Instance{}, err
	}
	return r.view(ctx, id, kernel.Strand(from), size)
}

func (r Reader) view(ctx context.Context, id string, from kernel.Strand, size int) (view api.Instance, err error) {
	err = r.read(ctx, id, func(present *reading) (err error) {
		in := present.Copy
		main := r.describeMainLine(ctx, in)
		view = api.Instance{
			Summary: Summarize(in.Deployed, in.ID, in.Head), Variables: main.Variables, Waits: main.Waits,
			Handlers: []api.Handler{}, Held: r.describeHeld(in), Incidents: describeIncidents(in), Nodes: present.nodeStates(),
		}
		view.FirstEvent, view.LastEvent = in.Pruned+1, in.Events
		if in.Flaw == nil {
			r.addHandlers(ctx, &view, present, from, size)
		}
		view.Parent = idOrEmpty(in.Parent)
		view.BusinessKey, err = r.businessKeys().of(ctx, in.Deployed, in.ID, view.Search)
		if err != nil {
			return err
		}
		for i := range view.Incidents {
			view.Incidents[i].BusinessKey = view.BusinessKey
		}
		view.Keys, err = r.keysOf(ctx, in.ID)
		return err
	})
	return view, err
}

func (r Reader) addHandlers(ctx context.Context, view *api.Instance, in *reading, from kernel.Strand, size int) {
	strands := in.liveStrands()
	view.HandlerCount = len(strands)
	for _, strand := range strands.from(from) {
		if len(view.Handlers) == size {
			view.NextHandlers = strconv.FormatUint(view.Handlers[size-1].Number, 10)
			return
		}
		view.Handlers = append(view.Handlers, r.describeStrand(ctx, in.Copy, strand.first))
	}
}

func (r Reader) keysOf(ctx context.Context, id ident.ID) ([]string, error) {
	names := []string{}
	err := r.records.Each(ctx, kernel.Claims, store.Range{Prefix: id.Key()}, func(record store.Record) (bool, error) {
		keys, err := records.ClaimedKeys(record)
		for _, key := range keys {
			if len(names) < shownAtMost && !slices.Contains(names, key.String()) {
				names = append(names, key.String())
			}
		}
		return len(names) < shownAtMost, err
	})
	return names, err
}

func describeNodes(in instances.Copy) []api.NodeState {
	nodes := []api.NodeState{}
	if in.Status != kernel.Running {
		return nodes
	}
	states := map[kernel.Node]*api.NodeState{}
	at := func(n kernel.Node) *api.NodeState {
		state := states[n]
		if state == nil {
			state = &api.NodeState{Node: int(n)}
			states[n] = state
		}
		return state
	}
	for f := range in.Root.Tree() {
		at(f.Node).Active++
		for _, route := range f.Routes {
			if route.Node != f.Node {
				at(route.Node).Enabled++
			}
		}
		for _, timer := range f.Timers {
			if timer.Node != f.Node {
				at(timer.Node).Enabled++
			}
		}
		if call := in.Call(f.Call); call != nil && call.Incident != nil {
			at(call.Node).Incidents++
		}
	}
	for _, n := range slices.Sorted(maps.Keys(states)) {
		nodes = append(nodes, *states[n])
	}
	return nodes
}

// describeMainLine puts a quarantine before all else that the instance waits for. An unreadable instance shows no more
// than that.
func (r Reader) describeMainLine(ctx context.Context, in instances.Copy) api.Handler {
	main := api.Handler{Variables: []api.Variable{}, Waits: []api.Wait{}}
	if in.Flaw == nil {
		main = r.describeStrand(ctx, in, in.Root)
	}
	main.Waits = slices.Insert(main.Waits, 0, waitsOfWhole(in)...)
	return main
}

// waitsOfWhole returns the wait of an instance that is in quarantine or unreadable.
func waitsOfWhole(in instances.Copy) []api.Wait {
	wait := api.Wait{For: api.ForOperator}
	switch {
	case in.Quarantine != nil:
		wait.Detail = "to resolve incident " + records.PartID(in.ID, kernel.QuarantineID) + ": the instance is in quarantine"
	case in.Flaw != nil:
		wait.Detail = "to restore or remove the instance, which cannot be read: " + in.Flaw.Error()
	default:
		return nil
	}
	return []api.Wait{placed(wait, in, in.Root.Node)}
}

// describeStrand describes the strand that begins at a frame.
func (r Reader) describeStrand(ctx context.Context, in instances.Copy, first *kernel.Frame) api.Handler {
	h := api.Handler{Number: uint64(first.Strand), Name: first.Label, Variables: []api.Variable{}, Waits: []api.Wait{}}
	var visit func(f *kernel.Frame)
	visit = func(f *kernel.Frame) {
		for _, variable := range in.Deployed.Program.Variables(f) {
			h.Variables = append(h.Variables, describeVariable(in, instances.Variable{Variable: variable, Frame: f}))
		}
		if in.Status == kernel.Running {
			for _, wait := range describeWaits(in, f) {
				h.Waits = append(h.Waits, r.withSubflow(ctx, in, f, wait))
			}
		}
		for _, child := range f.Children() {
			if child.Strand == f.Strand {
				visit(child)
			}
		}
	}
	visit(first)
	return h
}
