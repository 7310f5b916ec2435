package correlation

import (
	"context"
	"slices"

	"github.com/bpelrun/bpelrun/store"
)

// These bound the holders that one key contributes to a Lookup, oldest first. Any holder of an open key will do.
const (
	maxHoldersRead     = 1000
	maxOpenHoldersRead = 16
)

// Lookup is what the index knew about a message's keys at one time.
type Lookup struct {
	// Holders are the instances that hold or once held one of the keys: those of rare keys first, then the oldest.
	Holders []string
	// Partial is true if an open key has further holders. Should none of these take the message, look again.
	Partial bool
	anchors []store.Record
	keys    []Key
}

// Find looks up a message's keys.
func (x Index) Find(ctx context.Context, carried []Key) (*Lookup, error) {
	anchors, err := x.readAnchors(ctx, carried)
	if err != nil {
		return nil, err
	}
	lookup := &Lookup{keys: carried, anchors: anchors}
	var holdersByKey [][]string
	for i, key := range carried {
		holders, partial, err := x.oldestHolders(ctx, key, anchors[i])
		if err != nil {
			return nil, err
		}
		lookup.Partial = lookup.Partial || partial
		holdersByKey = append(holdersByKey, holders)
	}
	lookup.Holders = rarestFirst(holdersByKey)
	return lookup, nil
}

// oldestHolders returns the holders that one key contributes to a Lookup, and whether an open key may have more.
func (x Index) oldestHolders(ctx context.Context, key Key, anchor store.Record) (holders []string, partial bool, err error) {
	if first := firstHolder(anchor); first != "" {
		holders = append(holders, first)
	}
	if !isFollowed(anchor) {
		return holders, false, nil
	}
	limit := maxHoldersRead
	if key.Open() {
		limit = maxOpenHoldersRead
	}
	more, err := x.idsAfterPrefix(ctx, holdersOf(key), "", limit)
	if err != nil {
		return nil, false, err
	}
	return append(holders, more...), key.Open() && len(more) == limit, nil
}

// rarestFirst lists each holder once, beginning with those of the key that has the fewest.
func rarestFirst(holdersByKey [][]string) []string {
	slices.SortStableFunc(holdersByKey, func(a, b []string) int { return len(a) - len(b) })
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(holdersByKey...), func(holder string) bool {
		repeated := seen[holder]
		seen[holder] = true
		return repeated
	})
}

// Guard makes a batch fail if any of the keys has been claimed since the lookup.
func (l *Lookup) Guard(b *store.Batch) {
	for _, anchor := range l.anchors {
		b.Expect(keysTable, anchor.Key, anchor.Revision)
	}
}

// Spent tells whether the message has keys, and each is not open and has had a holder. A message that no holder takes
// is then late.
func (l *Lookup) Spent() bool {
	for i, anchor := range l.anchors {
		if l.keys[i].Open() || firstHolder(anchor) == "" {
			return false
		}
	}
	return len(l.anchors) > 0
}

// First tells whether an instance was the first to claim one of the keys.
func (l *Lookup) First(instance string) bool {
	return slices.ContainsFunc(l.anchors, func(anchor store.Record) bool { return firstHolder(anchor) == instance })
}

// Reused tells whether one of the keys has had further holders since its first.
func (l *Lookup) Reused() bool {
	return slices.ContainsFunc(l.anchors, func(anchor store.Record) bool {
		return firstHolder(anchor) != "" && isFollowed(anchor)
	})
}

// Park files a message under the keys that nobody has claimed yet, for the instance that first does.
func (l *Lookup) Park(b *store.Batch, message string) {
	l.Guard(b)
	for i, key := range l.keys {
		if firstHolder(l.anchors[i]) != "" {
			continue
		}
		if l.anchors[i].Revision == 0 {
			b.Put(keysTable, anchorOf(key), []byte(followed))
		}
		b.Put(keysTable, stampOf(key), nil)
		b.Put(keysTable, parkedOf(key)+message, nil)
	}
}

// Unpark removes a message from under its keys.
func Unpark(b *store.Batch, carried []Key, message string) {
	for _, key := range carried {
		b.Delete(keysTable, parkedOf(key)+message)
	}
}
