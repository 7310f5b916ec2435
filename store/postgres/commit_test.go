package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/store"
)

func openNodes(t *testing.T, count int) (nodes []*database) {
	url := pgtest.URL(t)
	for range count {
		nodes = append(nodes, open(t, url))
	}
	return nodes
}

func TestEachBatchOfAGroupHasItsOwnVerdict(t *testing.T) {
	t.Parallel()
	d := open(t, pgtest.URL(t))
	old := apply(t, d, func(b *store.Batch) { b.Put("t", "old", nil) })
	steps := []struct {
		expect   string
		revision store.Revision
		write    string // deleted if it begins with a minus
		accepted bool
	}{
		{"a", 0, "a", true},
		{"a", 0, "b", false},
		{"b", 0, "c", true}, // the batch that wrote b was refused
		{"old", old, "-never", true},
		{"never", 0, "-old", true},
		{"old", old, "a", false},
		{"b", 0, "c", true},
	}
	var group []*commit
	for i, step := range steps {
		b := &store.Batch{Added: []store.Wakeup{{At: time.Unix(9, 0), Key: strconv.Itoa(i)}}}
		b.Expect("t", step.expect, step.revision)
		key, deletes := strings.CutPrefix(step.write, "-")
		b.Writes = []store.Write{{Table: "t", Key: key, Delete: deletes}}
		group = append(group, d.newCommit(b))
	}
	must(t, d.commitGroup(t.Context(), group))
	agenda, err := d.Agenda(t.Context(), store.Wakeup{}, 99)
	must(t, err)
	for i, step := range steps {
		added := slices.ContainsFunc(agenda, func(w store.Wakeup) bool { return w.Key == strconv.Itoa(i) })
		if (group[i].revision != 0) != step.accepted || added != step.accepted {
			t.Errorf("batch %d has revision %d, and its wake-up is there: %t", i, group[i].revision, added)
		}
	}
	records, err := d.Scan(t.Context(), "t", store.Range{})
	must(t, err)
	if len(records) != 2 || records[0].Revision != group[0].revision || records[1].Revision != group[6].revision {
		t.Errorf("the records are %+v", records)
	}
}

// Each node writes its own key if the others' are absent. No two write the same record, yet only one may win.
func TestNodesCannotAllRelyOnAbsence(t *testing.T) {
	t.Parallel()
	nodes := openNodes(t, 3)
	for round := range 100 {
		var (
			group   errgroup.Group
			winners atomic.Int32
		)
		for i, node := range nodes {
			group.Go(func() error {
				var b store.Batch
				b.Put("t", fmt.Sprint(round, i), nil)
				b.Expect("t", fmt.Sprint(round, (i+1)%3), 0)
				b.Expect("t", fmt.Sprint(round, (i+2)%3), 0)
				if round%10 == i { // too many keys to lock one by one
					for k := range 2 * groupLocks {
						b.Delete("other", strconv.Itoa(k))
					}
				}
				_, err := node.Commit(t.Context(), &b)
				if err == nil {
					winners.Add(1)
				} else if errors.Is(err, store.ErrConflict) {
					return nil
				}
				return err
			})
		}
		must(t, group.Wait())
		if winners.Load() != 1 {
			t.Fatalf("round %d has %d winners", round, winners.Load())
		}
	}
}

func TestTransfersAcrossNodesKeepTheTotal(t *testing.T) {
	t.Parallel()
	const accounts, writers, each = 7, 21, 20
	nodes := openNodes(t, 3)
	transfer := func(ctx context.Context, s store.Store, from, to int) error {
		var b store.Batch
		for account, amount := range map[int]int{from: -1, to: 1} {
			record, err := s.Get(ctx, "t", strconv.Itoa(account))
			if err != nil {
				return err
			}
			balance, _ := strconv.Atoi(string(record.Value))
			b.Expect("t", record.Key, record.Revision)
			b.Put("t", record.Key, fmt.Append(nil, balance+amount))
			b.Put("blind", strconv.Itoa(accounts-account), nil)
		}
		_, err := s.Commit(ctx, &b)
		return err
	}
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for done := 0; done < each; {
				if err := transfer(t.Context(), nodes[w%3], w%accounts, (w+1)%accounts); err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					return err
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	records, err := nodes[0].Scan(t.Context(), "t", store.Range{})
	must(t, err)
	if len(records) != accounts || slices.ContainsFunc(records, func(r store.Record) bool { return string(r.Value) != "0" }) {
		t.Fatalf("every account gave as much as it got, but they are %+v", records)
	}
}

func TestCommitsThatOnlyExpectARecordDoNotWaitForEachOther(t *testing.T) {
	t.Parallel()
	d := open(t, pgtest.URL(t))
	other, err := d.pool.Begin(t.Context())
	must(t, err)
	defer func() { must(t, other.Rollback(t.Context())) }()
	_, err = other.Exec(t.Context(), "SET LOCAL idle_in_transaction_session_timeout = 0")
	must(t, err)
	_, err = other.Exec(t.Context(), "SELECT pg_advisory_xact_lock_shared($1)", lockID(d.config.schema, "settings/catalog"))
	must(t, err)
	apply(t, d, func(b *store.Batch) {
		b.Expect("settings", "catalog", 0)
		b.Put("t", "k", nil)
	})
}

func TestWhatTheServerWouldRefuseIsRefusedAlone(t *testing.T) {
	long := strings.Repeat("k", store.MaxKey+1)
	for i, b := range []store.Batch{
		{Writes: []store.Write{{Table: "t", Key: long}}},
		{Writes: []store.Write{{Table: "t"}}},
		{Added: []store.Wakeup{{Key: long}}},
		{Notes: []string{strings.Repeat("n", store.MaxNote+1)}},
		{Notes: []string{"\x00"}},
		{Notes: []string{"\xff"}},
	} {
		if validate(&b) == nil {
			t.Errorf("batch %d is accepted", i)
		}
	}
}
