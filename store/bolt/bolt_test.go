package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mustOpen(t *testing.T, path string) store.File {
	t.Helper()
	s, err := Open(path)
	must(t, err)
	return s
}

func put(t *testing.T, s store.Store, key string, value []byte) error {
	var b store.Batch
	b.Put("t", key, value)
	_, err := s.Commit(t.Context(), &b)
	return err
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		path := filepath.Join(t.TempDir(), "new", "store.db")
		return func() store.Store { return mustOpen(t, path) }
	})
}

func TestSecondOpenSaysInUse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	defer mustOpen(t, path).Close()
	if _, err := Open(path); !errors.Is(err, ErrInUse) {
		t.Fatalf("got %v, want ErrInUse", err)
	}
}

func TestAFileOpensWhereTheWideMappingDoesNotFit(t *testing.T) {
	const quarterOfTheAddressSpace = 1 << 45
	db, err := openLocked(filled(t), quarterOfTheAddressSpace)
	must(t, err)
	must(t, db.Close())
}

// moveJournal moves all of the journal into the tables, and drops its entries.
func (f *file) moveJournal() error {
	f.writing.Lock()
	defer f.writing.Unlock()
	for f.recent.records > 0 {
		if err := f.stepJournalMove(); err != nil {
			return err
		}
	}
	return f.update(func(tx *bbolt.Tx) error {
		_, err := f.moved.drop(tx, math.MaxInt)
		return err
	})
}

// filled returns the path of a closed store with some pages of records.
func filled(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "store.db")
	s := mustOpen(t, path)
	var b store.Batch
	for i := range 500 {
		b.Put("t", fmt.Sprint(i), fmt.Appendf(nil, "value-%03d%100s", i, ""))
	}
	_, err := s.Commit(t.Context(), &b)
	must(t, errors.Join(err, s.(*file).moveJournal(), put(t, s, "0", []byte("in the journal")), s.Close()))
	return path
}

func editBytes(edit func([]byte) []byte) func(*testing.T, string) {
	return func(t *testing.T, path string) {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, edit(data), 0o600))
	}
}

func editBuckets(edit func(*bbolt.Tx) error) func(*testing.T, string) {
	return func(t *testing.T, path string) {
		db, err := bbolt.Open(path, 0o600, nil)
		must(t, err)
		must(t, errors.Join(db.Update(edit), db.Close()))
	}
}

func TestBadFileIsRefusedAndUntouched(t *testing.T) {
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		spoil func(*testing.T, string)
		want  string
	}{
		"text":        {editBytes(func([]byte) []byte { return bytes.Repeat([]byte("notes\n"), 5000) }), "damaged"},
		"cut short":   {editBytes(func(b []byte) []byte { return b[:5*page] }), "damaged"},
		"no head":     {editBytes(func(b []byte) []byte { clear(b[:2*page]); return b }), "damaged"},
		"no pages":    {editBytes(func(b []byte) []byte { clear(b[2*page:]); return b }), "damaged"},
		"bad journal": {editBytes(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("the journal"), []byte("The journal")) }), "damaged"},
		"foreign":     {editBuckets(func(tx *bbolt.Tx) error { return tx.DeleteBucket(formatBucket) }), "not a bpelrun store"},
		"newer":       {editBuckets(func(tx *bbolt.Tx) error { return tx.Bucket(formatBucket).SetSequence(layout + 1) }), "newer bpelrun"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filled(t)
			c.spoil(t, path)
			before, _ := os.ReadFile(path)
			if _, err := Open(path); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
				t.Fatalf("got %v, want the path and %q", err, c.want)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Fatal("the file was changed")
			}
		})
	}
}

func TestFlippedBitIsAnErrorNotAValue(t *testing.T) {
	path := filled(t)
	editBytes(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("value-250"), []byte("value-251")) })(t, path)
	s := mustOpen(t, path)
	defer s.Close()
	if _, err := s.Get(t.Context(), "t", "250"); !errors.Is(err, errDamaged) {
		t.Fatalf("got %v, want damage to be reported", err)
	}
	_, err := s.Get(t.Context(), "t", "251")
	must(t, err)
}

func TestFailedCommitIsNotAcknowledgedAndTheStoreGoesOn(t *testing.T) {
	path := filled(t)
	s := mustOpen(t, path)
	defer s.Close()
	s.(*file).db.MaxSize = 1 // as on a full disk, the file cannot grow
	if err := put(t, s, "big", make([]byte, 40<<20)); err == nil {
		t.Fatal("a commit that could not be written was acknowledged")
	}
	must(t, put(t, s, "small", []byte("v")))
	records, err := s.Scan(t.Context(), "t", store.Range{})
	must(t, err)
	if len(records) != 501 {
		t.Fatalf("%d records, want the 500 and the small one", len(records))
	}
}
