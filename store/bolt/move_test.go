package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

func TestACrashAtAnyStepOfAMoveLosesNothing(t *testing.T) {
	m := newModelled(t, 1)
	m.change("a", 6000)
	must(t, m.moveJournal())
	m.change("a", 3000)
	m.change("b", 1)
	steps := 0
	for range 2 { // The second move finds entries that the first has left.
		for isMoving := true; isMoving; isMoving = m.moving != nil {
			must(t, m.stepJournalMove())
			m.wantACrashToLoseNothing()
			m.change("a", 1+m.random.IntN(2)*300)
			m.wantAllIn(m)
			steps++
		}
	}
	if steps < 4 {
		t.Fatalf("two moves of scattered keys took only %d steps", steps)
	}
}

func TestWritersCannotOutrunAMove(t *testing.T) {
	m := newModelled(t, 2)
	for range 16 {
		m.change("a", 5000)
		if m.recent.fullness() > 4 {
			t.Fatalf("the journal has grown to %d bytes", m.recent.bytes)
		}
	}
	m.wantAllIn(m)
}

func TestMovedEntriesGiveTheirPagesToNewOnes(t *testing.T) {
	s, used := unsynced(t)
	write := func() {
		for range journalBytes / 20_000 {
			must(t, put(t, s, "k", make([]byte, 20_000)))
			if free := s.db.Stats().FreePageN; free > 500 {
				t.Fatalf("every commit writes a list of %d free pages", free)
			}
		}
	}
	write()
	before := used()
	write()
	write()
	if after := used(); after > before+before/5 {
		t.Fatalf("the file grew from %d bytes to %d", before, after)
	}
}

func TestAJournalOfTheEarlierLayoutIsReadAndExtended(t *testing.T) {
	path := filled(t)
	editBuckets(func(tx *bbolt.Tx) error {
		entry := appendChange(beginRecord(nil, 0), 7, "t", "0", []byte("earlier"))
		return errors.Join(tx.DeleteBucket(tailBucket), tx.Bucket(formatBucket).SetSequence(2), writeEntry(tx, finishRecord(entry)))
	})(t, path)
	s := mustOpen(t, path)
	must(t, errors.Join(put(t, s, "later", nil), s.Close()))
	editBuckets(func(tx *bbolt.Tx) error {
		if got := tx.Bucket(formatBucket).Sequence(); got != layout {
			return fmt.Errorf("a file with a tail has layout %d", got)
		}
		return nil
	})(t, path)
	s = mustOpen(t, path)
	defer s.Close()
	if got := records(t, s, "t"); len(got) != 501 || string(got[0].Value) != "earlier" {
		t.Fatalf("%d records, and the first is %q", len(got), got[0].Value)
	}
}

func TestBriefRunsKeepTheJournalShort(t *testing.T) {
	m := newModelled(t, 5)
	for m.moving == nil {
		m.change("a", 1000)
	}
	must(t, m.Close())
	again := mustOpen(t, m.path).(*file)
	defer again.Close()
	if again.recent.fullness() > 0 {
		t.Fatalf("the next run must move a journal of %d bytes again", again.recent.bytes)
	}
	m.wantAllIn(again)
}

func TestABadPageThatWasMetDoesNotCostTheWholeFile(t *testing.T) {
	for name, meet := range map[string]func(m *modelled) error{
		"by a read": func(m *modelled) error {
			_, err := m.Get(t.Context(), "t", "250")
			return err
		},
		"by a commit": func(m *modelled) error {
			var b store.Batch
			b.Expect("t", "250", 1)
			_, err := m.Commit(t.Context(), &b)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModelled(t, 6)
			var b store.Batch
			for i := range 500 {
				b.Put("t", fmt.Sprint(i), fmt.Appendf(nil, "value-%03d%100s", i, ""))
			}
			_, err := m.Commit(t.Context(), &b)
			must(t, errors.Join(err, m.moveJournal()))
			data, err := os.ReadFile(m.path)
			must(t, err)
			page := os.Getpagesize()
			badPageAt := bytes.LastIndex(data, []byte("value-250")) / page * page
			m.backups.Add(1)
			m.change("a", 1)
			handle, err := os.OpenFile(m.path, os.O_WRONLY, 0)
			must(t, err)
			_, err = handle.WriteAt(make([]byte, page), int64(badPageAt))
			must(t, errors.Join(err, handle.Close()))

			if err := meet(m); !errors.Is(err, errDamaged) {
				t.Fatalf("got %v, want damage to be reported", err)
			}
			m.backups.Add(-1)
			m.change("a", 10)
			m.wantACrashToLoseNothing()
		})
	}
}

func TestAStepCountsTheLargeNeighboursThatItRewrites(t *testing.T) {
	const instances = 100
	m := newModelled(t, 8)
	var large, small store.Batch
	for i := range instances {
		large.Put("t", fmt.Sprintf("%03d variable", i), make([]byte, 256<<10))
		small.Put("t", fmt.Sprintf("%03d frame", i), []byte("small"))
	}
	_, err := m.Commit(t.Context(), &large)
	must(t, errors.Join(err, m.moveJournal()))
	_, err = m.Commit(t.Context(), &small)
	must(t, err)
	for isFirst := true; isFirst || m.moving != nil; isFirst = false {
		before := m.db.Stats()
		must(t, m.stepJournalMove())
		after := m.db.Stats()
		if written := after.TxStats.GetPageAlloc() - before.TxStats.GetPageAlloc(); written > 2*stepBytes {
			t.Fatalf("one step wrote %d bytes", written)
		}
	}
}

func TestAFreelistThatABackupLeftOutIsWrittenAtClose(t *testing.T) {
	m := newModelled(t, 3)
	m.backups.Add(1)
	m.change("a", 100)
	m.backups.Add(-1)
	db := m.db
	if !db.NoFreelistSync {
		t.Fatal("a commit wrote the list during a backup")
	}
	m.wantACrashToLoseNothing()
	must(t, m.Close())
	if db.NoFreelistSync {
		t.Fatal("Close did not write the list")
	}
}

func TestAFileWithoutAFreelistOpensWithoutAWrite(t *testing.T) {
	m := newModelled(t, 7)
	m.backups.Add(1)
	m.change("a", 100)
	path := m.crashImage()
	before, err := os.ReadFile(path)
	must(t, err)
	s := mustOpen(t, path)
	defer s.Close()
	m.wantAllIn(s)
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Fatal("the file was changed, which a full disk would not allow")
	}
}

func TestABadPageInAFileWithoutAFreelistIsAnError(t *testing.T) {
	m := newModelled(t, 4)
	var b store.Batch
	for i := range 500 {
		b.Put("t", fmt.Sprint(i), fmt.Appendf(nil, "value-%03d%100s", i, ""))
	}
	_, err := m.Commit(t.Context(), &b)
	m.backups.Add(1)
	must(t, errors.Join(err, m.moveJournal()))
	path := m.crashImage()
	editBytes(func(data []byte) []byte {
		page := os.Getpagesize()
		clear(data[bytes.LastIndex(data, []byte("value-250"))/page*page:][:page])
		return data
	})(t, path)
	if _, err := Open(path); !errors.Is(err, errDamaged) {
		t.Fatalf("got %v, want damage to be reported", err)
	}
}
