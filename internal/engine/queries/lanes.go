package queries

import (
	"cmp"
	"context"
	"maps"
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
		for _, strand := range all.strandsFrom(kernel.Strand(from)) {
			lane := all.outline(strand)
			if !filter.matches(lane) {
				continue
			}
			if len(page.Items) == size {
				page.Next = strconv.FormatUint(page.Items[size-1].Handler, 10)
				break
			}
			page.Items = append(page.Items, all.withState(lane))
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
	live   map[kernel.Strand]*kernel.Frame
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

// strandsFrom returns the strands from a number on, in order. One that lives counts even if all its events are pruned.
func (l lanes) strandsFrom(first kernel.Strand) []kernel.Strand {
	strands := slices.AppendSeq([]kernel.Strand{0}, maps.Keys(l.in.lanes.byStrand))
	for strand := range l.live {
		if l.in.lanes.byStrand[strand] == nil {
			strands = append(strands, strand)
		}
	}
	strands = slices.DeleteFunc(strands, func(strand kernel.Strand) bool { return strand < first })
	slices.Sort(strands)
	return slices.Compact(strands)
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
	switch first := l.live[strand]; {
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
func (l lanes) withState(lane api.Lane) api.Lane {
	if first := l.live[kernel.Strand(lane.Handler)]; first != nil && l.in.Flaw == nil {
		handler := describeStrand(l.in.Copy, first)
		ClipVariables(handler.Variables)
		lane.Live = &handler
	}
	return lane
}

// addEvents gives lanes their latest events. It reads only the records that have those, and each of them once.
func (r Reader) addEvents(ctx context.Context, in *reading, page []api.Lane) error {
	shown := map[kernel.Strand]*api.Lane{}
	var wanted []uint64
	for i := range page {
		strand := kernel.Strand(page[i].Handler)
		if entry := in.lanes.byStrand[strand]; entry != nil {
			shown[strand] = &page[i]
			wanted = append(wanted, entry.records...)
		}
	}
	slices.Sort(wanted)
	for _, last := range slices.Compact(wanted) {
		events, err := r.eventsOfCommit(ctx, in.ID, last)
		if err != nil {
			return err
		}
		for i, event := range events {
			lane := shown[event.Strand]
			if lane == nil {
				continue
			}
			if len(lane.Events) == eventsPerLane {
				lane.Events = lane.Events[1:]
			}
			number := firstNumber(events, last) + uint64(i)
			lane.Events = append(lane.Events, describeEvent(r.catalog.OfEvent(in.Deployed, in.Head, number), number, event))
		}
	}
	return nil
}
