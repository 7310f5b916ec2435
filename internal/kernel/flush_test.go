package kernel_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

func (r *rig) set(f *kernel.Frame, slot kernel.Node, text string) { r.Set(f, slot, &variable{text}) }

func get(f *kernel.Frame, slot kernel.Node) string { return kernel.Get[variable](f, slot).Text }

func TestFlushWritesOnlyWhatHasChanged(t *testing.T) {
	withAndWithoutReloads(t, func(r *rig, checkpoint func()) {
		for node := range kernel.Node(50) {
			r.set(r.spawn(node+1), 1, "old")
		}
		r.frame(8).State = &state{Count: 1}
		checkpoint()
		equal(r, "a variable", get(r.frame(7), 1), "old")
		r.commit()
		equal(r, "after reading", r.written(), "")

		r.set(r.frame(7), 1, "newer")
		r.set(r.frame(7), 1, "newest")
		r.commit()
		equal(r, "after changing a variable twice", r.written(), "instances state")

		r.RunNext(r.frame(8))
		r.runAll()
		r.commit()
		equal(r, "after a turn that changes nothing", r.written(), "instances")

		r.frame(8).Phase++
		r.Touch(r.frame(8))
		r.commit()
		equal(r, "after changing a frame", r.written(), "instances state")

		r.Remove(r.frame(9), nil)
		r.commit()
		equal(r, "after removing a frame with its variable", r.written(), "-state -state instances")
	})
}

func TestWhatComesAndGoesBetweenTwoFlushesIsNeverWritten(t *testing.T) {
	r := newRig(t)
	r.invoke(1, "a")
	r.set(r.frame(1), 1, "text")
	r.Remove(r.frame(1), nil)
	m := r.message("", "p", "a")
	r.Hold(m)
	r.Unhold(m.ID)
	r.commit()
	equal(r, "written", r.written(), "history instances")
}

func TestSmallVariablesOfANewFrameShareARecord(t *testing.T) {
	r := newRig(t)
	large := strings.Repeat("x", 1000)
	f := r.spawn(1)
	r.set(f, 1, "a")
	r.set(f, 2, "b")
	r.set(f, 3, "c")
	r.set(f, 4, large)
	r.commit()
	equal(r, "the frame, the small ones and the large one", r.written(), "instances state state state")

	r.set(f, 2, "changed")
	r.reload()
	f = r.frame(1)
	equal(r, "values", get(f, 1)+get(f, 2)+get(f, 3)+get(f, 4), "achangedc"+large)
	r.Remove(f, nil)
	r.commit()
	equal(r, "stored parts", len(r.records(kernel.Parts)), 1)
}

func TestAFlushOfAnOutdatedInstanceConflicts(t *testing.T) {
	r := newRig(t)
	outdated := r.Instance
	r.reload()
	r.spawn(1)
	r.commit()
	var b store.Batch
	outdated.Flush(&b)
	_, err := r.store.Commit(t.Context(), &b)
	equal(r, "conflict", errors.Is(err, store.ErrConflict), true)
}
