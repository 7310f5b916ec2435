package queries

import (
	"context"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// eventsPerLane is how many of its latest events a lane shows.
const eventsPerLane = 50

// laneIndex sums up an instance's history by strand. Of most events it has only where to find them.
type laneIndex struct {
	byStrand map[kernel.Strand]*laneEntry
	strands  []kernel.Strand // the keys of byStrand, in order
	// shown has the latest events of the lanes that were shown last, as they were then.
	shown map[kernel.Strand][]numberedEvent
	// It covers the events after pruned, up to last.
	pruned, last uint64
}

// mostLanesKept is the size of the largest page whose events the index keeps.
const mostLanesKept = 50

type numberedEvent struct {
	kernel.Event
	number uint64
	record uint64 // the number of its record's last event
}

type laneEntry struct {
	name, key, outcome string
	started, latest    kernel.Instant
	eventCount         int
	// records has the record of each of the latest events, by the number of that record's last event.
	records []uint64
}

// indexLanes adds the events that the reading's index lacks. After pruning it begins again.
func (r Reader) indexLanes(ctx context.Context, in *reading) error {
	index := &in.lanes
	if index.byStrand == nil || index.pruned != in.Pruned {
		*index = laneIndex{byStrand: map[kernel.Strand]*laneEntry{}, pruned: in.Pruned, last: in.Pruned}
	}
	if index.last >= in.Events {
		return nil
	}
	defer func() { slices.Sort(index.strands) }()
	return r.eachCommit(ctx, in.ID, index.last+1, func(events []kernel.Event, last uint64) bool {
		if last > in.Events {
			return false
		}
		for _, event := range events {
			index.add(event, last)
		}
		index.last = last
		return last < in.Events
	})
}

func (x *laneIndex) add(event kernel.Event, record uint64) {
	lane := x.byStrand[event.Strand]
	if lane == nil {
		lane = &laneEntry{started: event.At}
		x.byStrand[event.Strand] = lane
		x.strands = append(x.strands, event.Strand)
	}
	switch event.Kind {
	case kernel.Dispatched:
		lane.name = event.Text
	case kernel.Finished, kernel.Terminated, kernel.Threw:
		lane.outcome = event.Kind.String()
	case kernel.Caught:
		lane.outcome = ""
	case kernel.Received, kernel.Waiting:
		if key := keyIn(event.Text); x.tellsMore(key, event.Strand) {
			lane.key = key
		}
	}
	lane.latest = event.At
	lane.eventCount++
	if len(lane.records) == eventsPerLane {
		lane.records = slices.Delete(lane.records, 0, 1)
	}
	lane.records = append(lane.records, record)
}

// latestEvents returns those of some strands. It reads each record at most once, and none for events that were shown last time.
func (r Reader) latestEvents(ctx context.Context, in *reading, strands []kernel.Strand) (map[kernel.Strand][]numberedEvent, error) {
	index := &in.lanes
	latest := map[kernel.Strand][]numberedEvent{}
	var wanted []uint64
	for _, strand := range strands {
		if entry := index.byStrand[strand]; entry != nil {
			latest[strand] = slices.Clone(index.shown[strand])
			wanted = append(wanted, entry.recordsAfter(latest[strand])...)
		}
	}
	slices.Sort(wanted)
	for _, last := range slices.Compact(wanted) {
		events, err := r.eventsOfCommit(ctx, in.ID, last)
		if err != nil {
			return nil, err
		}
		for i, event := range events {
			number := firstNumber(events, last) + uint64(i)
			known, isWanted := latest[event.Strand]
			isKnown := len(known) > 0 && number <= known[len(known)-1].number
			if !isWanted || isKnown {
				continue
			}
			if len(known) == eventsPerLane {
				known = known[1:]
			}
			latest[event.Strand] = append(known, numberedEvent{Event: event, number: number, record: last})
		}
	}
	if len(strands) <= mostLanesKept {
		index.shown = latest
	}
	return latest, nil
}

// recordsAfter returns the records that have the lane's events after some known ones.
func (e *laneEntry) recordsAfter(known []numberedEvent) []uint64 {
	if len(known) == 0 {
		return e.records
	}
	first, _ := slices.BinarySearch(e.records, known[len(known)-1].record+1)
	return e.records[first:]
}

// tellsMore says whether a key tells a lane from the others better than the one that it has. That of the main line does not.
func (x *laneIndex) tellsMore(key string, strand kernel.Strand) bool {
	if main := x.byStrand[0]; main != nil && key == main.key {
		return false
	}
	return len(key) > len(x.byStrand[strand].key)
}

// keyIn returns the correlation key of a text such as "submitReview singleReview(D-1, legal)", or nothing.
func keyIn(text string) string {
	_, key, _ := strings.Cut(text, " ")
	set, _, hasValues := strings.Cut(key, "(")
	if !hasValues || strings.Contains(set, " ") {
		return ""
	}
	return key
}
