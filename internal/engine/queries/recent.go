package queries

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

const (
	// worthKeeping is the size in bytes below which an instance is simply read again.
	worthKeeping = 256 << 10
	// keptFor is how long a reading is kept after its last use.
	keptFor = 10 * time.Minute
)

// reading is a copy of an instance, with what has been worked out from it. Each of those is made when it is first asked for.
type reading struct {
	instances.Copy
	live   strandList
	nodes  []api.NodeState
	groups []*waitGroup
	lanes  laneIndex
}

// renew keeps only the lane index for a newer copy, since that can catch up.
func (r *reading) renew(in instances.Copy) {
	if r.Instance != in.Instance {
		*r = reading{Copy: in, lanes: r.lanes}
	}
}

// strandList has the first frame of some strands, in the order of their numbers.
type strandList []liveStrand

type liveStrand struct {
	number kernel.Strand
	first  *kernel.Frame
}

// from returns the strands from a number on.
func (l strandList) from(number kernel.Strand) strandList {
	i, _ := slices.BinarySearchFunc(l, number, func(s liveStrand, number kernel.Strand) int { return cmp.Compare(s.number, number) })
	return l[i:]
}

// firstFrame returns nil for a strand that is not in the list.
func (l strandList) firstFrame(number kernel.Strand) *kernel.Frame {
	if rest := l.from(number); len(rest) > 0 && rest[0].number == number {
		return rest[0].first
	}
	return nil
}

// liveStrands returns all strands but the main line.
func (r *reading) liveStrands() strandList {
	if r.live != nil {
		return r.live
	}
	live := make(strandList, 0, r.Branches())
	for f := range r.Root.Tree() {
		if f.Parent != nil && f.Strand != f.Parent.Strand {
			live = append(live, liveStrand{number: f.Strand, first: f})
		}
	}
	slices.SortFunc(live, func(a, b liveStrand) int { return cmp.Compare(a.number, b.number) })
	r.live = live
	return live
}

func (r *reading) nodeStates() []api.NodeState {
	if r.nodes == nil {
		r.nodes = describeNodes(r.Copy)
	}
	return slices.Clone(r.nodes)
}

func (r *reading) waitGroups() []*waitGroup {
	if r.groups == nil {
		r.groups = groupWaits(r.Copy)
	}
	return r.groups
}

// recentReadings keeps the readings of the large instances that were looked at last. Each use begins by reading the
// instance's head, so no commit has to tell it anything, on this cluster node or another.
type recentReadings struct {
	capacity int // in bytes

	mu   sync.Mutex
	byID map[ident.ID]*keptReading
	size int    // of all in byID
	uses uint64 // It counts the uses that have ended.
}

type keptReading struct {
	// turn has room for one. Whoever is in it may use the follower and the reading.
	turn     chan struct{}
	follower instances.Follower
	reading  reading

	// The mutex of recentReadings guards the rest.
	size    int
	lastUse uint64
	expiry  *time.Timer
}

// Remembering returns a reader for callers who ask for the same instance again and again.
func (r Reader) Remembering() Reader {
	r.recent = &recentReadings{capacity: r.instances.Memory.ForReadings(), byID: map[ident.ID]*keptReading{}}
	return r
}

// Stamp returns a text that changes whenever this reader would show an instance differently. It reads only the head.
func (r Reader) Stamp(ctx context.Context, instance string) (string, error) {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return "", err
	}
	head, err := r.instances.Head(ctx, id)
	if err != nil {
		return "", err
	}
	// A deployment can change the name that is shown for the process, and where the instance can move to.
	return fmt.Sprint(head.Revision, " ", r.catalog.Current().Stamp()), nil
}

// read hands look the present reading of an instance. Look must keep no part of it that can change.
func (r Reader) read(ctx context.Context, instance string, look func(*reading) error) error {
	if r.recent == nil {
		return r.inspect(ctx, instance, func(in instances.Copy) error { return look(&reading{Copy: in}) })
	}
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return err
	}
	kept := r.recent.find(id)
	select {
	case kept.turn <- struct{}{}:
	case <-ctx.Done():
		r.recent.dropIfEmpty(id, kept)
		return ctx.Err()
	}
	size := 0 // It stays so, and nothing is kept, if the instance is gone or unreadable.
	defer func() {
		r.recent.keep(id, kept, size)
		<-kept.turn
	}()
	toReserve := func(head instances.Head) int { return head.MemoryToReserve() + memoryOfLanes(head.Head) }
	return r.instances.Follow(ctx, id, &kept.follower, toReserve, func(in instances.Copy) error {
		size = 0
		if in.Flaw != nil {
			return look(&reading{Copy: in})
		}
		if in.Memory > 0 { // Otherwise its size is not known.
			size = in.Memory + memoryOfLanes(in.Head)
		}
		kept.reading.renew(in)
		return look(&kept.reading)
	})
}

// memoryOfLanes is about how many bytes the lane index and the wait groups of an instance take.
func memoryOfLanes(head kernel.Head) int {
	const perLane, perEvent = 600, 16
	events := head.Events - head.Pruned
	return int(perLane*min(uint64(head.Strands), events) + perEvent*events)
}

// find returns the reading of an instance, which may be new and empty. Callers who come together get the same one.
func (c *recentReadings) find(id ident.ID) *keptReading {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID[id] == nil {
		c.byID[id] = &keptReading{turn: make(chan struct{}, 1)}
	}
	return c.byID[id]
}

// keep notes the size of a reading that has just been used, and drops those that were used longest ago to make room.
func (c *recentReadings) keep(id ident.ID, kept *keptReading, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(id)
	if size < worthKeeping || size > c.capacity {
		return
	}
	for c.size+size > c.capacity {
		c.drop(c.leastRecent())
	}
	c.uses++
	use := c.uses
	kept.size = size
	kept.lastUse = use
	kept.expiry = time.AfterFunc(keptFor, func() { c.expire(id, use) })
	c.byID[id] = kept
	c.size += size
}

// leastRecent passes over the readings that are still being made, since those have no size yet.
func (c *recentReadings) leastRecent() (oldest ident.ID) {
	earliest := c.uses
	for id, kept := range c.byID {
		if kept.size > 0 && kept.lastUse <= earliest {
			oldest, earliest = id, kept.lastUse
		}
	}
	return oldest
}

func (c *recentReadings) expire(id ident.ID, use uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.byID[id]; kept != nil && kept.lastUse == use {
		c.drop(id)
	}
}

// dropIfEmpty is for a caller who gives up before its turn, and may be the one for whom find has made the reading.
func (c *recentReadings) dropIfEmpty(id ident.ID, kept *keptReading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byID[id] == kept && kept.size == 0 {
		c.drop(id)
	}
}

// drop needs the mutex. Whoever is using the reading can go on, within the memory that they have reserved.
func (c *recentReadings) drop(id ident.ID) {
	kept := c.byID[id]
	if kept == nil {
		return
	}
	if kept.expiry != nil {
		kept.expiry.Stop()
	}
	c.size -= kept.size
	kept.size = 0
	delete(c.byID, id)
}
