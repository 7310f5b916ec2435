//go:build !windows

package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/store"
)

// stepContext acts each time a compaction asks whether to go on, which it does after every step.
type stepContext struct {
	context.Context
	afterStep func()
}

func (c stepContext) Err() error {
	c.afterStep()
	return c.Context.Err()
}

func (m *modelled) compactWith(afterStep func(step int)) error {
	step := 0
	_, _, err := m.compact(stepContext{m.t.Context(), func() { step++; afterStep(step) }})
	return err
}

func TestCommitsDuringACompactionAreAllThere(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := newModelled(t, seed)
			m.change("b", 12_000)
			must(t, m.moveJournal())
			m.change("b", 500)
			m.change("c", 500)
			must(t, m.compactWith(func(step int) {
				for _, table := range []store.Table{"a", "b", "c"} { // The copy does not know the first.
					m.change(table, 1+m.random.IntN(1500/step))
				}
				if step < 4 && m.random.IntN(2) == 0 {
					must(t, m.moveJournal())
				}
				if seed == 0 {
					m.wantACrashToLoseNothing()
				}
			}))
			m.wantAllIn(m)
			m.change("b", 10)
			m.wantACrashToLoseNothing()
			wantFiles(t, filepath.Dir(m.path), "store.db")
		})
	}
}

func TestAFullDiskAtAnyPointOfACompactionLosesNothing(t *testing.T) {
	for name, fail := range map[string]func(m *modelled){
		"the backlog": func(m *modelled) { _ = m.backlog.spool.Close(); m.change("a", 1) },
		"a commit": func(m *modelled) {
			m.db.MaxSize = 1
			if put(t, m, "large", make([]byte, 20<<20)) == nil {
				t.Error("the commit did not fail")
			}
		},
		"the switch": func(m *modelled) { _ = os.Remove(m.path + compactingSuffix) },
	} {
		for failing := 1; failing <= 2; failing++ { // One step copies, and one catches up.
			t.Run(fmt.Sprint(name, failing), func(t *testing.T) {
				m := newModelled(t, 1)
				m.change("a", 100)
				err := m.compactWith(func(step int) {
					if step == 1 {
						m.change("a", 1600)
					}
					if step == failing {
						fail(m)
					}
				})
				if err == nil {
					t.Fatal("the compaction did not fail")
				}
				wantFiles(t, filepath.Dir(m.path), "store.db")
				m.change("a", 10)
				must(t, m.compactWith(func(int) {}))
				m.wantAllIn(m)
			})
		}
	}
}

func TestCompactionsAtOnceAndClose(t *testing.T) {
	path := filled(t)
	s := mustOpen(t, path)
	acknowledged, stop := appending(t, s)
	var compactions, firstRounds sync.WaitGroup
	for range 3 {
		firstRounds.Add(1)
		compactions.Go(func() {
			_, _, err := s.Compact(t.Context())
			firstRounds.Done()
			for err == nil {
				_, _, err = s.Compact(t.Context())
			}
			if !errors.Is(err, errClosed) {
				t.Error(err)
			}
		})
	}
	firstRounds.Wait()
	stop()
	must(t, s.Close())
	wantFiles(t, filepath.Dir(path), "store.db")
	compactions.Wait()
	s = mustOpen(t, path)
	defer s.Close()
	wantWholeLog(t, s, acknowledged.Load())
}

func TestWritersThatOutrunACompactionAreSlowed(t *testing.T) {
	const compactionRate, round = 100, 1000 // in groups of commits a second, and in groups
	var b backlog
	waiting := int64(10 * round)
	for rounds := 0; waiting > 0; rounds++ {
		eachGroup := time.Millisecond + time.Duration(b.delay.Load())
		added := int64(round * time.Second / compactionRate / eachGroup)
		b.pace(added, round)
		waiting += added - round
		if rounds > 100 || b.delay.Load() > int64(50*time.Millisecond) {
			t.Fatalf("after %d rounds, %d groups wait and each is delayed by %d ns", rounds, waiting, b.delay.Load())
		}
	}
}

func TestAHardLinkToTheReplacedFileStaysWhole(t *testing.T) {
	m := newModelled(t, 1)
	m.change("a", 10)
	must(t, os.Truncate(m.path, 100<<20))
	link := filepath.Join(t.TempDir(), "link.db")
	must(t, os.Link(m.path, link))
	before, _, err := m.Compact(t.Context())
	must(t, err)
	if info, _ := os.Stat(link); info.Size() != before {
		t.Fatalf("it has %d bytes of %d", info.Size(), before)
	}
}

func TestADamagedKeyAtTheEndOfAStepIsNoticed(t *testing.T) {
	s, _ := unsynced(t)
	var b store.Batch
	b.Put("t", "key-1", make([]byte, rebuildStep))
	b.Put("t", "key-2", nil)
	_, err := s.Commit(t.Context(), &b)
	must(t, errors.Join(err, s.moveJournal(), s.Close()))
	editBytes(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("key-1"), []byte("key-3")) })(t, s.path)
	again := mustOpen(t, s.path)
	defer again.Close()
	if _, _, err := again.Compact(t.Context()); !errors.Is(err, errDamaged) {
		t.Fatalf("got %v, want damage to be reported", err)
	}
}
