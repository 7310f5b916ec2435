package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
)

const (
	pausesTable      store.Table = "records"
	pausesRecordSize             = 400
	recordsPerCommit             = 4
	commitInterval               = 25 * time.Millisecond // of each client, unless a commit takes longer
)

// pauses fills a bbolt store with n thousand records, which take about n/2 MB. Then clients rewrite records all over
// the file, first until the journal has been moved twice, and then during a compaction.
func pauses(ctx context.Context, c config) (result figures, err error) {
	file, err := bolt.Open(filepath.Join(c.dir, "pauses.db"))
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	load := &storeLoad{file: file, clients: c.clients, versions: make([]uint32, max(c.n*1000, c.clients))}
	start := time.Now()
	if err := load.fill(ctx); err != nil {
		return nil, err
	}
	result = figures{"fill_s": time.Since(start).Seconds()}
	const twoJournals = 20 << 20
	wanted := int64(min(twoJournals/pausesRecordSize, len(load.versions)))
	if err := load.rewrite(ctx, result, "moving", func() bool { return load.rewritten.Load() >= wanted }); err != nil {
		return nil, err
	}

	var before, after int64
	var compactErr error
	var isCompacted atomic.Bool
	var compaction sync.WaitGroup
	compaction.Go(func() {
		defer isCompacted.Store(true)
		before, after, compactErr = file.Compact(ctx)
	})
	err = load.rewrite(ctx, result, "compacting", isCompacted.Load)
	compaction.Wait()
	if err := errors.Join(err, compactErr); err != nil {
		return nil, err
	}
	result["before_mb"] = float64(before) / 1e6
	result["after_mb"] = float64(after) / 1e6
	return result, load.verify(ctx)
}

// storeLoad writes numbered records, and knows what each must hold.
type storeLoad struct {
	file      store.File
	clients   int
	versions  []uint32 // by record; each record belongs to one client
	rewritten atomic.Int64
}

func (l *storeLoad) key(record int) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(record)))
}

func (l *storeLoad) value(record int) []byte {
	pattern := binary.BigEndian.AppendUint64(nil, uint64(record)<<32|uint64(l.versions[record]))
	return bytes.Repeat(pattern, pausesRecordSize/len(pattern))
}

func (l *storeLoad) fill(ctx context.Context) error {
	const perBatch = 20_000
	for first := 0; first < len(l.versions); first += perBatch {
		var b store.Batch
		for record := first; record < min(first+perBatch, len(l.versions)); record++ {
			b.Put(pausesTable, l.key(record), l.value(record))
		}
		if _, err := l.file.Commit(ctx, &b); err != nil {
			return err
		}
	}
	// Small commits finish the move of these large ones, which would otherwise be measured.
	for range 20 {
		if _, err := l.file.Commit(ctx, &store.Batch{}); err != nil {
			return err
		}
	}
	return nil
}

// rewrite has every client commit steadily until isOver, and adds the figures of this phase to result.
func (l *storeLoad) rewrite(ctx context.Context, result figures, phase string, isOver func() bool) error {
	start := time.Now()
	durations := make([][]time.Duration, l.clients)
	failures := make([]error, l.clients)
	var clients sync.WaitGroup
	for client := range l.clients {
		clients.Go(func() {
			for len(durations[client]) == 0 || (failures[client] == nil && !isOver()) {
				b := l.nextBatch(client)
				began := time.Now()
				_, failures[client] = l.file.Commit(ctx, b)
				durations[client] = append(durations[client], time.Since(began))
				l.rewritten.Add(recordsPerCommit)
				time.Sleep(commitInterval - time.Since(began))
			}
		})
	}
	clients.Wait()
	all := slices.Concat(durations...)
	result[phase+"_s"] = time.Since(start).Seconds()
	result[phase+"_commits"] = float64(len(all))
	slices.Sort(all)
	result[phase+"_p99_ms"] = all[len(all)*99/100].Seconds() * 1000
	result[phase+"_longest_ms"] = slices.Max(all).Seconds() * 1000
	return cmp.Or(failures...)
}

func (l *storeLoad) nextBatch(client int) *store.Batch {
	var b store.Batch
	for range recordsPerCommit {
		record := rand.IntN(len(l.versions)/l.clients)*l.clients + client
		l.versions[record]++
		b.Put(pausesTable, l.key(record), l.value(record))
	}
	return &b
}

func (l *storeLoad) verify(ctx context.Context) error {
	record := 0
	for page := (store.Range{Limit: 10_000}); ; page.After = l.key(record - 1) {
		found, err := l.file.Scan(ctx, pausesTable, page)
		if err != nil {
			return err
		}
		if len(found) == 0 {
			break
		}
		for _, r := range found {
			if record == len(l.versions) || r.Key != l.key(record) || !bytes.Equal(r.Value, l.value(record)) {
				return fmt.Errorf("record %d is not as it was last committed", record)
			}
			record++
		}
	}
	if record != len(l.versions) {
		return fmt.Errorf("the store has %d records of %d", record, len(l.versions))
	}
	return nil
}
