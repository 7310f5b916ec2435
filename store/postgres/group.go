package postgres

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/bpelrun/bpelrun/store"
)

// group holds the arguments of commit_group_2.
type group struct {
	locks   lockSet
	changes map[string][]change // by record, of the batches so far

	expectBatch, rivalBatch, rivalEarlier, writeBatch, wakeBatch, noteBatch []int32
	expectKey, writeKey, writeValue, wakeKey                                byteStrings
	expectRevision                                                          []int64
	wakeAt                                                                  []pgtype.Timestamptz
	noteText                                                                []string
}

type change struct {
	batch   int32
	deletes bool
}

func newGroup(commits []*commit) *group {
	var writes int
	for _, c := range commits {
		writes += len(c.batch.Writes)
	}
	g := &group{
		locks:      lockSet{},
		changes:    make(map[string][]change, writes),
		writeBatch: make([]int32, 0, writes),
		writeKey:   make(byteStrings, 0, writes),
		writeValue: make(byteStrings, 0, writes),
	}
	for place, c := range commits {
		g.locks.addAll(c.locks)
		g.add(int32(place), c.batch)
	}
	return g
}

func (g *group) add(place int32, b *store.Batch) {
	g.addExpectations(place, b.Expected)
	g.addWrites(place, b.Writes)
	g.addWakeups(place, b)
	for _, note := range b.Notes {
		g.noteBatch = append(g.noteBatch, place)
		g.noteText = append(g.noteText, note)
	}
}

// addExpectations also lists the rivals of a batch: the earlier ones in the group that change a record which it expects.
func (g *group) addExpectations(place int32, expected []store.Expectation) {
	var rival [groupRequests]bool
	for _, e := range expected {
		key := recordKey(e.Table, e.Key)
		g.expectBatch = append(g.expectBatch, place)
		g.expectKey = append(g.expectKey, []byte(key))
		g.expectRevision = append(g.expectRevision, int64(e.Revision))
		for _, c := range g.changes[key] {
			staysAbsent := c.deletes && e.Revision == 0
			if !staysAbsent && !rival[c.batch] {
				rival[c.batch] = true
				g.rivalBatch = append(g.rivalBatch, place)
				g.rivalEarlier = append(g.rivalEarlier, c.batch)
			}
		}
	}
}

// addWrites keeps a batch's last write of each record.
func (g *group) addWrites(place int32, writes []store.Write) {
	for _, w := range slices.Backward(writes) {
		key := recordKey(w.Table, w.Key)
		changes := g.changes[key]
		if len(changes) > 0 && changes[len(changes)-1].batch == place {
			continue
		}
		g.changes[key] = append(changes, change{place, w.Delete})
		if w.Delete {
			w.Value = nil
		} else if w.Value == nil {
			w.Value = []byte{}
		}
		g.writeBatch = append(g.writeBatch, place)
		g.writeKey = append(g.writeKey, []byte(key))
		g.writeValue = append(g.writeValue, w.Value)
	}
}

// addWakeups keeps a wake-up that the batch both removes and adds.
func (g *group) addWakeups(place int32, b *store.Batch) {
	due := map[string]pgtype.Timestamptz{}
	for _, w := range b.Removed {
		due[string(wakeupKey(w))] = pgtype.Timestamptz{}
	}
	for _, w := range b.Added {
		// The key has the exact time. The server's times do not reach as far back.
		due[string(wakeupKey(w))] = pgtype.Timestamptz{Time: time.UnixMicro(max(0, w.At.UnixMicro())), Valid: true}
	}
	for key, at := range due {
		g.wakeBatch = append(g.wakeBatch, place)
		g.wakeKey = append(g.wakeKey, []byte(key))
		g.wakeAt = append(g.wakeAt, at)
	}
}
