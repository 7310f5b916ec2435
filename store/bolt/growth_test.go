package bolt

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

// unsynced returns a store that does not wait for the disk, and a way to learn how much of its file it has ever used.
func unsynced(t *testing.T) (s *file, used func() int64) {
	s = mustOpen(t, filepath.Join(t.TempDir(), "store.db")).(*file)
	t.Cleanup(func() { must(t, s.Close()) })
	s.db.NoSync = true
	return s, func() (size int64) {
		must(t, s.db.View(func(tx *bbolt.Tx) error { size = tx.Size(); return nil }))
		return size
	}
}

func TestTheFileStopsGrowingUnderSteadyLoad(t *testing.T) {
	const live, perCommit, generations = 10_000, 20, 12
	s, used := unsynced(t)
	random := rand.New(rand.NewPCG(1, 1))
	ascending := func(n int) string { return fmt.Sprintf("%09d", n) }
	scattered := func(n int) string { return fmt.Sprintf("%016x", uint64(n)*0x9E3779B97F4A7C15) }
	wakeup := func(n int) store.Wakeup { return store.Wakeup{At: time.Unix(int64(n), 0), Key: ascending(n)} }
	var sizes []int64
	var b store.Batch
	for n := range live * generations {
		size := random.IntN(600)
		if n%200 == 0 {
			size = random.IntN(40_000) // these need runs of pages
		}
		b.Put("instances", ascending(n), make([]byte, size))
		b.Put("keys", scattered(n), make([]byte, 40))
		b.Added = append(b.Added, wakeup(n))
		if old := n - live; old >= 0 {
			b.Delete("instances", ascending(old))
			b.Delete("keys", scattered(old))
			b.Removed = append(b.Removed, wakeup(old))
		}
		if (n+1)%perCommit == 0 {
			_, err := s.Commit(t.Context(), &b)
			must(t, err)
			b = store.Batch{}
		}
		if (n+1)%live == 0 {
			sizes = append(sizes, used())
		}
	}
	if half, end := sizes[generations/2-1], sizes[generations-1]; end > half+half/20 {
		t.Fatalf("the file still grows: %v", sizes)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestCommitsGoOnAndTakeLittleRoomWhilePagesAreCopied(t *testing.T) {
	const commits = 2000
	s, used := unsynced(t)
	done := 0
	_, err := s.copyPages(t.Context(), writerFunc(func(p []byte) (int, error) {
		for ; done < commits; done++ {
			must(t, put(t, s, "k", []byte("v")))
		}
		return len(p), nil
	}))
	must(t, err)
	pages := used() / int64(s.db.Info().PageSize)
	if pages > 4*commits {
		t.Fatalf("%d commits took %d pages", commits, pages)
	}
	must(t, s.Close())
	again := mustOpen(t, s.path)
	defer again.Close()
	must(t, put(t, again, "l", nil))
	if len(records(t, again, "t")) != 2 {
		t.Fatal("records were lost")
	}
}
