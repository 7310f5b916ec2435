package queries

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// LaneFilter narrows a list of lanes. Empty fields match all.
type LaneFilter struct {
	State string // "live" or "incident"
	Key   string // a part of the lane's key or name, in any case
}

const (
	liveLanes         = "live"
	lanesWithIncident = "incident"
)

// Lanes lists an instance's history by strand, the main line first. A cursor is the number of the last lane seen.
func (r Reader) Lanes(ctx context.Context, instance string, paging Paging) (api.Page[api.Lane], error) {
	return r.FindLanes(ctx, instance, LaneFilter{}, paging)
}

// FindLanes is Lanes with a filter.
func (r Reader) FindLanes(ctx context.Context, instance string, filter LaneFilter, paging Paging) (page api.Page[api.Lane], err error) {
	if filter.State != "" && filter.State != liveLanes && filter.State != lanesWithIncident {
		return page, errkind.Invalid.Errorf("a lane has no state %q; there are: live, incident", filter.State)
	}
	filter.Key = strings.ToLower(strings.TrimSpace(filter.Key))
	from, size, err := paging.numbered()
	if err != nil {
		return page, err
	}
	err = r.read(ctx, instance, func(in *reading) error {
		page = api.Page[api.Lane]{Items: []api.Lane{}}
		if err := r.indexLanes(ctx, in); err != nil {
			return err
		}
		all := lanesOf(in)
		for strand := range all.strandsFrom(kernel.Strand(from)) {
			lane := all.outline(strand)
			if !filter.matches(lane) {
				continue
			}
			if len(page.Items) == size {
				page.Next = strconv.FormatUint(page.Items[size-1].Handler, 10)
				break
			}
			page.Items = append(page.Items, r.withState(ctx, in, lane))
		}
		return r.addEvents(ctx, in, page.Items)
	})
	return page, err
}

func (f LaneFilter) matches(lane api.Lane) bool {
	switch {
	case f.State == liveLanes && !lane.Ended.IsZero():
		return false
	case f.State == lanesWithIncident && !lane.Incident:
		return false
	}
	return strings.Contains(strings.ToLower(lane.Key), f.Key) || strings.Contains(strings.ToLower(lane.Name), f.Key)
}

// lanes joins what the history says of each strand with what lives now.
type lanes struct {
	in     *reading
	live   strandList
	failed map[kernel.Strand]bool
}

func lanesOf(in *reading) lanes {
	l := lanes{in: in, live: in.liveStrands(), failed: map[kernel.Strand]bool{}}
	l.failed[0] = in.Quarantine != nil
	for _, call := range in.Failed() {
		l.failed[call.Incident.Strand] = true
	}
	return l
}

// strandsFrom yields the strands from a number on, in order. One that lives counts even if all its events are pruned.
func (l lanes) strandsFrom(first kernel.Strand) iter.Seq[kernel.Strand] {
	return func(yield func(kernel.Strand) bool) {
		strand, exists := first, true
		if first > 0 { // The main line is always there.
			strand, exists = l.lowestFrom(first)
		}
		for exists && yield(strand) {
			strand, exists = l.lowestFrom(strand + 1)
		}
	}
}

func (l lanes) lowestFrom(first kernel.Strand) (lowest kernel.Strand, exists bool) {
	recorded := l.in.lanes.strands
	if i, _ := slices.BinarySearch(recorded, first); i < len(recorded) {
		lowest, exists = recorded[i], true
	}
	if live := l.live.from(first); len(live) > 0 && (!exists || live[0].number < lowest) {
		return live[0].number, true
	}
	return lowest, exists
}

// outline describes a lane as far as a filter needs it.
func (l lanes) outline(strand kernel.Strand) api.Lane {
	in := l.in
	entry := in.lanes.byStrand[strand]
	if entry == nil {
		entry = &laneEntry{started: in.Started}
	}
	lane := api.Lane{
		Handler: uint64(strand), Name: entry.name, Key: entry.key, Started: entry.started.Time(),
		Incident: l.failed[strand], Events: []api.Event{}, EventCount: entry.eventCount,
	}
	hasEnded := in.Status != kernel.Running
	switch first := l.live.firstFrame(strand); {
	case strand == 0:
		lane.Name = in.Process
		lane.Started, lane.Ended = in.Started.Time(), in.Ended.Time()
		if hasEnded {
			lane.Outcome = string(in.Status)
		}
	case first != nil:
		lane.Name = first.Label
		if lane.Key == "" { // The events that had it may be pruned.
			lane.Key = strings.Join(records.KeyNames(first.Keys), " ")
		}
	case entry.outcome == "" && hasEnded: // It went with the instance.
		lane.Ended = in.Ended.Time()
		lane.Outcome = kernel.Terminated.String()
	default:
		lane.Ended = entry.latest.Time()
		lane.Outcome = cmp.Or(entry.outcome, kernel.Terminated.String())
	}
	return lane
}

// withState adds the variables and the waits of a live handler instance or branch.
func (r Reader) withState(ctx context.Context, in *reading, lane api.Lane) api.Lane {
	if first := in.liveStrands().firstFrame(kernel.Strand(lane.Handler)); first != nil && in.Flaw == nil {
		handler := r.describeStrand(ctx, in.Copy, first)
		ClipVariables(handler.Variables)
		lane.Live = &handler
	}
	return lane
}

// addEvents gives lanes their latest events.
func (r Reader) addEvents(ctx context.Context, in *reading, page []api.Lane) error {
	var strands []kernel.Strand
	for _, lane := range page {
		strands = append(strands, kernel.Strand(lane.Handler))
	}
	latest, err := r.latestEvents(ctx, in, strands)
	if err != nil {
		return err
	}
	for i, strand := range strands {
		for _, event := range latest[strand] {
			v := r.catalog.OfEvent(in.Deployed, in.Head, event.number)
			page[i].Events = append(page[i].Events, describeEvent(v, event.number, event.Event))
		}
	}
	return nil
}
