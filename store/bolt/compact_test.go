//go:build !windows

package bolt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

func TestCompactShrinksAndKeepsRevisions(t *testing.T) {
	path := filled(t)
	editBuckets(func(tx *bbolt.Tx) error { return tx.Bucket(formatBucket).SetSequence(1) })(t, path)
	s := mustOpen(t, path)
	defer func() { must(t, s.Close()) }()
	var last store.Revision
	commit := func(b *store.Batch) {
		next, err := s.Commit(t.Context(), b)
		must(t, err)
		if next <= last {
			t.Fatalf("revision %d follows %d", next, last)
		}
		last = next
	}
	for round := range 2 {
		var add, remove store.Batch
		for i := range 2000 {
			add.Put("big", fmt.Sprint(i), make([]byte, 10_000))
			if i%4 != 0 {
				remove.Delete("big", fmt.Sprint(i))
			}
		}
		commit(&add)
		commit(&remove) // no record is left to show this revision
		want := records(t, s, "t", "big")
		before, after, err := s.Compact(t.Context())
		must(t, err)
		if info, _ := os.Stat(path); before < 20e6 || after > 7e6 || after != info.Size() {
			t.Fatalf("5 MB of records went from %d bytes to %d, and the file has %d", before, after, info.Size())
		}
		wantFiles(t, filepath.Dir(path), "store.db")
		if round == 1 {
			must(t, s.Close())
			s = mustOpen(t, path)
		}
		if !reflect.DeepEqual(records(t, s, "t", "big"), want) {
			t.Fatal("the records changed")
		}
		commit(&remove)
	}
}

func TestCompactAmidCommitsBackupsAndRivals(t *testing.T) {
	path := filled(t)
	s := mustOpen(t, path)
	acknowledged, stop := appending(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	var others sync.WaitGroup
	others.Go(func() {
		for ctx.Err() == nil {
			if _, err := Open(path); !errors.Is(err, ErrInUse) {
				t.Errorf("a second Open: got %v", err)
				return
			}
		}
	})
	others.Go(func() {
		defer cancel()
		for range 20 {
			if _, _, err := s.Compact(ctx); err != nil {
				t.Error(err)
			}
		}
	})
	for ctx.Err() == nil {
		atLeast := acknowledged.Load()
		wantWholeLog(t, restored(t, backUp(t, s)), atLeast)
	}
	others.Wait()
	stop()
	must(t, s.Close())
	s = mustOpen(t, path)
	defer s.Close()
	wantWholeLog(t, s, acknowledged.Load())
}

func TestFailedCompactionLosesNothing(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for name, fail := range map[string]func(t *testing.T, f *file) error{
		"cancelled": func(_ *testing.T, f *file) error { _, _, err := f.compact(ended); return err },
		"no draft can be made": func(t *testing.T, f *file) error {
			must(t, os.MkdirAll(filepath.Join(f.path+compactingSuffix, "in the way"), 0o700))
			defer os.RemoveAll(f.path + compactingSuffix)
			_, _, err := f.Compact(t.Context())
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filled(t)
			s := mustOpen(t, path)
			defer s.Close()
			want := records(t, s, "t")
			if fail(t, s.(*file)) == nil || !reflect.DeepEqual(records(t, s, "t"), want) {
				t.Fatal("it did not fail, or the records changed")
			}
			wantFiles(t, filepath.Dir(path), "store.db")
			must(t, put(t, s, "later", nil))
		})
	}
}

func TestCompactReportsDamageAndAClosedStore(t *testing.T) {
	path := filled(t)
	editBytes(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("value-250"), []byte("value-251")) })(t, path)
	s := mustOpen(t, path)
	if _, _, err := s.Compact(t.Context()); !errors.Is(err, errDamaged) {
		t.Errorf("got %v, want damage to be reported", err)
	}
	must(t, errors.Join(put(t, s, "later", nil), s.Close()))
	if _, _, err := s.Compact(t.Context()); !errors.Is(err, errClosed) {
		t.Errorf("got %v, want errClosed", err)
	}
}

func TestOpenRemovesTheDraftOfACrashedCompaction(t *testing.T) {
	path := filled(t)
	must(t, os.WriteFile(path+compactingSuffix, []byte("half"), 0o600))
	defer mustOpen(t, path).Close()
	wantFiles(t, filepath.Dir(path), "store.db")
}

func TestCompactKeepsALinkAndTheFilesMode(t *testing.T) {
	target, link := filled(t), filepath.Join(t.TempDir(), "link.db")
	must(t, errors.Join(os.Chmod(target, 0o640), os.Symlink(target, link)))
	s := mustOpen(t, link)
	defer s.Close()
	_, after, err := s.Compact(t.Context())
	must(t, err)
	if info, _ := os.Stat(target); info.Size() != after || info.Mode().Perm() != 0o640 {
		t.Fatalf("the link's target has %d bytes and mode %v, want %d and its old mode", info.Size(), info.Mode(), after)
	}
}
