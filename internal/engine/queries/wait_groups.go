package queries

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// waitKind is what the waits of a group have in common.
type waitKind struct {
	node      kernel.Node
	awaited   string
	port      string
	isHandler bool
}

type waitGroup struct {
	waitKind
	isSelfSent bool
	members    []waiter // in the order of their strands
}

// waiter says where to find one wait. It is described only when it is shown, because thousands may be alike.
type waiter struct {
	strand kernel.Strand
	frame  *kernel.Frame // It is nil for a wait of the whole instance.
	route  *kernel.Route // It is nil unless the wait is for a message.
	index  int           // Of any other wait, this is its place among the otherWaits.
}

// otherWaits returns what a frame waits for besides messages, or without a frame what the whole instance waits for.
func otherWaits(in instances.Copy, f *kernel.Frame) []api.Wait {
	if f == nil {
		return waitsOfWhole(in)
	}
	return waitsBesidesMessages(in, f)
}

// WaitGroups lists what an instance waits for, over all its strands, with the likeliest causes of a delay first. Each group
// has one page of its waits, whose size and cursor count strands. If only is the id of a group, the list has no other.
func (r Reader) WaitGroups(ctx context.Context, instance, only string, paging Paging) (list api.Page[api.WaitGroup], err error) {
	from, size, err := paging.numbered()
	if err != nil {
		return list, err
	}
	err = r.read(ctx, instance, func(in *reading) error {
		list.Items = []api.WaitGroup{}
		for _, group := range in.waitGroups() {
			if passes(only, group.id()) {
				list.Items = append(list.Items, r.describeGroup(ctx, group, in.Copy, kernel.Strand(from), size))
			}
		}
		return nil
	})
	return list, err
}

func groupWaits(in instances.Copy) (groups []*waitGroup) {
	byKind := map[waitKind]*waitGroup{}
	add := func(kind waitKind, member waiter) {
		group := byKind[kind]
		if group == nil {
			group = &waitGroup{waitKind: kind, isSelfSent: sendsToItself(in.Deployed, kind.port)}
			byKind[kind] = group
			groups = append(groups, group)
		}
		group.members = append(group.members, member)
	}
	addOthers := func(strand kernel.Strand, f *kernel.Frame) {
		for i, wait := range otherWaits(in, f) {
			kind := waitKind{node: kernel.Node(wait.Node), awaited: wait.For, isHandler: wait.Handler}
			add(kind, waiter{strand: strand, frame: f, index: i})
		}
	}
	addOthers(0, nil)
	if in.Flaw == nil && in.Status == kernel.Running {
		for f := range in.Root.Tree() {
			for _, route := range f.Routes {
				kind := waitKind{node: nodeOfRoute(f, route), awaited: api.ForMessage, port: route.Port, isHandler: route.Standing}
				add(kind, waiter{strand: f.Strand, frame: f, route: route})
			}
			addOthers(f.Strand, f)
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group.members, func(a, b waiter) int { return cmp.Compare(a.strand, b.strand) })
	}
	slices.SortStableFunc(groups, func(a, b *waitGroup) int { return cmp.Compare(a.rank(), b.rank()) })
	return groups
}

// rank is low for a likely cause of a delay. An event handler need never fire, a parent token only waits for its children,
// and nobody outside owes a message that the process sends itself.
func (g *waitGroup) rank() (rank int) {
	if g.isHandler || g.awaited == api.ForJoin {
		rank++
	}
	if g.isSelfSent {
		rank += 2
	}
	return rank
}

// sendsToItself tells whether a process calls the very operation that it receives on a port.
func sendsToItself(v *catalog.Version, port string) bool {
	endpoint := v.Endpoint(port)
	if endpoint == nil || endpoint.Link.MyRole == nil {
		return false
	}
	for _, call := range v.Process.Calls {
		called := call.Link.PartnerRole
		if called != nil && called.Interface == endpoint.Link.MyRole.Interface && call.Operation.Name == endpoint.Operation.Name {
			return true
		}
	}
	return false
}

func (k waitKind) id() string {
	id := fmt.Sprint(k.node, "-", k.awaited)
	if k.isHandler {
		id += "-handler"
	}
	if k.port != "" {
		id += "-" + k.port
	}
	return id
}

func (r Reader) describeGroup(ctx context.Context, g *waitGroup, in instances.Copy, from kernel.Strand, strands int) api.WaitGroup {
	described := api.WaitGroup{
		ID: g.id(), Node: int(g.node), For: g.awaited, Handler: g.isHandler, SelfSent: g.isSelfSent,
		Count: len(g.members), Waits: []api.LaneWait{},
	}
	described.Activity, described.At = in.Deployed.Place(g.node)
	described.PartnerLink, described.Operation = outline.SplitPort(g.port)
	first, _ := slices.BinarySearchFunc(g.members, from, func(w waiter, from kernel.Strand) int { return cmp.Compare(w.strand, from) })
	for i := first; i < len(g.members); i++ {
		member := g.members[i]
		if i > first && member.strand != g.members[i-1].strand {
			strands--
		}
		if strands == 0 {
			described.Next = strconv.FormatUint(uint64(g.members[i-1].strand), 10)
			break
		}
		wait := member.describe(in, g.node)
		wait.Wait = r.withSubflow(ctx, in, member.frame, wait.Wait)
		described.Waits = append(described.Waits, wait)
	}
	return described
}

func (w waiter) describe(in instances.Copy, node kernel.Node) api.LaneWait {
	described := api.LaneWait{Lane: uint64(w.strand)}
	if w.route == nil {
		described.Wait = otherWaits(in, w.frame)[w.index]
		return described
	}
	described.Wait = placed(waitForMessage(w.route), in, node)
	described.Example, described.KeyValues = exampleFor(in.Deployed, w.route)
	return described
}

// exampleFor returns an example of a message that a route takes, and the part of it that the route's keys decide. Both are
// nil if the route has no keys, or if their values cannot be put into the example.
func exampleFor(v *catalog.Version, route *kernel.Route) (example, keyValues []byte) {
	correlator, canCorrelate := v.Program.(host.Correlator)
	endpoint := v.Endpoint(route.Port)
	if !canCorrelate || endpoint == nil {
		return nil, nil
	}
	shape := endpoint.Operation.Input
	body, err := shape.FromJSON(shape.Example())
	if err != nil {
		return nil, nil
	}
	onlyKeys, isCorrelated := correlator.Correlate(route, body)
	if !isCorrelated {
		return nil, nil
	}
	return shape.JSON(body), shape.JSON(onlyKeys)
}
