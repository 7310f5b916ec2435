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

func TestALongFreelistIsWrittenOnlyAtClose(t *testing.T) {
	m := newModelled(t, 3)
	m.change("a", 100)
	must(t, m.update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucket([]byte("large"))
		return errors.Join(err, bucket.Put(entryKey, make([]byte, (longFreelist+100)*os.Getpagesize())))
	}))
	must(t, m.update(func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("large")) }))
	m.change("a", 1)
	db := m.db
	if !db.NoFreelistSync {
		t.Fatal("a commit wrote the long list")
	}
	m.wantACrashToLoseNothing()
	must(t, m.Close())
	if db.NoFreelistSync {
		t.Fatal("Close did not write the list")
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
