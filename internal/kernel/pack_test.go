package kernel_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/store"
)

// strand starts one with two variables, whose frames have a node and the next two, and whose last frame waits.
func (r *rig) strand(node kernel.Node) {
	first := r.SpawnStrand(r.Root, node, "handler")
	r.set(first, 1, "a")
	r.set(first, 2, "b")
	r.HoldKey(first, key(fmt.Sprint(node)))
	r.AddRoute(r.Spawn(r.Spawn(first, node+1), node+2), route("p", fmt.Sprint(node)))
}

func TestAStrandThatWaitsOnceCostsOneRecord(t *testing.T) {
	withAndWithoutReloads(t, func(r *rig, checkpoint func()) {
		r.strand(1)
		checkpoint()
		equal(r, "written", r.written(), "claims history instances state")
		equal(r, "variables", get(r.frame(1), 1)+get(r.frame(1), 2), "ab")
		equal(r, "waits", r.Takes(r.message("", "p", "1")), true)
		r.Remove(r.frame(1), nil)
		checkpoint()
		equal(r, "written at its end", r.written(), "-state instances")
	})
}

func TestAStrandThatWaitsAgainKeepsWhatHasNotChanged(t *testing.T) {
	withAndWithoutReloads(t, func(r *rig, checkpoint func()) {
		r.strand(1)
		checkpoint()
		r.set(r.frame(1), 2, "c")
		checkpoint()
		equal(r, "written for a variable", r.written(), "instances state")
		r.Remove(r.frame(3), nil)
		r.Spawn(r.frame(2), 4)
		checkpoint()
		r.reload()
		equal(r, "frames", r.Frames(), 4)
		equal(r, "variables", get(r.frame(1), 1)+get(r.frame(1), 2), "ac")
		r.Remove(r.frame(1), nil)
		r.commit()
		equal(r, "stored parts", len(r.records(kernel.Parts)), 1)
	})
}

func TestEndingASalvagedInstanceRemovesItsPacks(t *testing.T) {
	r := newRig(t)
	r.strand(1)
	r.strand(4)
	r.OpenTask(r.frame(6), &kernel.Task{Name: "sign"})
	r.commit()
	r.claims()
	r.damage(r.ID.Key() + "v\x00\x01" + string(rune(r.frame(4).ID)))
	r.salvage()
	equal(r, "holds the key of the sound pack", r.Holds(key("1")), true)
	r.End(kernel.Aborted, nil, nil)
	r.commit()
	equal(r, "tasks", len(r.records(kernel.Tasks)), 0)
	equal(r, "stored parts", len(r.records(kernel.Parts)), 1)
}

// outline shows the frames of an instance, with their variables.
func outline(in *kernel.Instance) string {
	var out strings.Builder
	for _, f := range in.AllFrames() {
		fmt.Fprintf(&out, "%d: %x %v %v\n", f.ID, encodeFrame(*f), kernel.Get[variable](f, 1), kernel.Get[variable](f, 2))
	}
	return out.String()
}

func TestTheStoreAndAMirrorFollowAnyChangesToStrands(t *testing.T) {
	for seed := range uint64(40) {
		r := newRig(t)
		random := rand.New(rand.NewPCG(seed, 0))
		mirror := kernel.NewMirror(r.ID, r.program)
		for round := range kernel.Node(30) {
			for change := range kernel.Node(1 + random.IntN(4)) {
				r.changeAtRandom(random, 100*round+10*change)
			}
			r.commitOrMove(random.IntN(8) == 0)

			head, revision := r.storedHead()
			parts := r.records(kernel.Parts)
			loaded, err := kernel.Load(r.ID, head, revision, parts, r.program)
			r.must(err)
			equal(r, "loaded", outline(loaded), outline(r.Instance))
			equal(r, "memory", loaded.Memory, head.Memory)
			mirrored, err := mirror.CatchUp(head, revision, slices.Clone(parts))
			r.must(err)
			equal(r, "mirrored", outline(mirrored), outline(loaded))
			if random.IntN(3) == 0 {
				r.reload()
			}
		}
		r.End(kernel.Completed, nil, nil)
		r.commit()
		equal(r, "stored parts", len(r.records(kernel.Parts)), 1)
	}
}

// changeAtRandom makes one change below the root. New frames get nodes from one on.
func (r *rig) changeAtRandom(random *rand.Rand, node kernel.Node) {
	frames := r.AllFrames()[1:]
	if len(frames) == 0 || random.IntN(4) == 0 {
		r.strand(node)
		return
	}
	f := frames[random.IntN(len(frames))]
	switch random.IntN(5) {
	case 0:
		r.Remove(f, nil)
	case 1:
		r.Spawn(f, node)
	case 2:
		r.set(f, kernel.Node(1+random.IntN(2)), strings.Repeat("x", random.IntN(700)))
	case 3:
		f.Phase = kernel.Phase(random.IntN(2))
		r.Touch(f)
	case 4:
		r.HoldKey(f, key(strings.Repeat("k", 300)+fmt.Sprint(node)))
	}
}

// commitOrMove commits, after a move that keeps every node if one is asked for.
func (r *rig) commitOrMove(move bool) {
	var b store.Batch
	if move {
		r.SwitchVersion(&b, r.Version+1, r.program, kernel.Renumbering{Node: func(_ *kernel.Frame, n kernel.Node) kernel.Node { return n }})
	}
	r.Flush(&b)
	revision, err := r.store.Commit(r.t.Context(), &b)
	r.must(err)
	if !b.Empty() {
		r.Revision = revision
	}
}
