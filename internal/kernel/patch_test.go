package kernel_test

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// diary is a value that only grows. Its patch is the text that has been added.
type diary struct {
	Text     string `cbor:"1,keyasint"`
	stored   int
	isTraced bool
}

func (d *diary) Encode() []byte { return codec.Encode(d) }

func (d *diary) TrackChanges(wanted bool) { d.stored, d.isTraced = len(d.Text), wanted }

func (d *diary) TakePatch() []byte {
	if !d.isTraced {
		return nil
	}
	defer d.TrackChanges(true)
	return codec.Encode(d.Text[d.stored:])
}

func (d *diary) ApplyPatches(patches [][]byte) error {
	for _, patch := range patches {
		var added string
		if err := codec.Decode(patch, &added); err != nil {
			return err
		}
		d.Text += added
	}
	return nil
}

const diarySlot kernel.Node = 7

var longText = strings.Repeat("-", 20_000)

// write adds each character of a text to a frame's diary, in a commit of its own.
func (r *rig) write(f *kernel.Frame, text string) {
	for _, character := range text {
		d := kernel.Get[diary](f, diarySlot)
		d.Text += string(character)
		r.Set(f, diarySlot, d)
		r.commit()
	}
}

// newPatchedRig returns an instance whose root has a large diary with three patches.
func newPatchedRig(t *testing.T) *rig {
	r := newRig(t)
	r.Set(r.Root, diarySlot, &diary{Text: longText})
	r.commit()
	r.write(r.Root, "abc")
	equal(r, "records", len(r.records(kernel.Parts)), 5)
	return r
}

func (r *rig) diaryEnd(slot kernel.Node) string {
	return strings.TrimPrefix(kernel.Get[diary](r.Root, slot).Text, longText)
}

func TestASmallValueIsStoredWhole(t *testing.T) {
	r := newRig(t)
	r.Set(r.Root, diarySlot, &diary{})
	r.write(r.Root, "abc")
	equal(r, "records", len(r.records(kernel.Parts)), 2)
}

func TestPatchesAreFoldedOnceTheyHaveGrown(t *testing.T) {
	r := newPatchedRig(t)
	r.reload()
	added := strings.Repeat("x", 200)
	r.write(r.Root, added)
	if records := len(r.records(kernel.Parts)); records > len(added)/2 {
		t.Errorf("%d records are left", records)
	}
	memory := r.Memory
	r.reload()
	equal(r, "memory", r.Memory, memory)
	equal(r, "text", r.diaryEnd(diarySlot), "abc"+added)
}

func TestAValueThatIsReplacedUnreadLosesItsPatches(t *testing.T) {
	r := newPatchedRig(t)
	r.reload()
	r.Set(r.Root, diarySlot, &diary{Text: "new"})
	r.reload()
	equal(r, "text", r.diaryEnd(diarySlot), "new")
	equal(r, "records", len(r.records(kernel.Parts)), 2)
}

func TestPatchesGoWithTheirFrame(t *testing.T) {
	r := newRig(t)
	memory, f := r.Memory, r.spawn(1)
	r.Set(f, diarySlot, &diary{Text: longText})
	r.write(f, "abc")
	r.Remove(f, nil)
	r.commit()
	equal(r, "records", len(r.records(kernel.Parts)), 1)
	equal(r, "memory", r.Memory, memory)
}

func TestAMoveKeepsPatchesWhetherOrNotTheyAreApplied(t *testing.T) {
	for _, isRead := range []bool{false, true} {
		for _, slot := range []kernel.Node{diarySlot, diarySlot + 1} {
			r := newPatchedRig(t)
			r.reload()
			if isRead {
				r.diaryEnd(diarySlot)
			}
			var b store.Batch
			r.SwitchVersion(&b, 2, r.program, kernel.Renumbering{
				Node: func(_ *kernel.Frame, old kernel.Node) kernel.Node { return old },
				Slot: func(*kernel.Frame, kernel.Node) (kernel.Node, bool) { return slot, true },
			})
			r.Flush(&b)
			var err error
			r.Revision, err = r.store.Commit(t.Context(), &b)
			r.must(err)
			equal(r, "text in memory", r.diaryEnd(slot), "abc")
			r.reload()
			equal(r, "stored text", r.diaryEnd(slot), "abc")
		}
	}
}

func TestSalvageKeepsAPatchedValueWholeOrNotAtAll(t *testing.T) {
	const undamaged = 0 // That is the record of the frame. Those of the cell and its patches follow.
	for damaged := range 5 {
		r := newPatchedRig(t)
		if damaged != undamaged {
			r.damage(r.records(kernel.Parts)[damaged].Key)
		}
		r.salvage()
		r.End(kernel.Aborted, nil, nil)
		r.reload()
		if damaged == undamaged {
			equal(r, "text", r.diaryEnd(diarySlot), "abc")
		} else {
			equal(r, "records", len(r.records(kernel.Parts)), 1)
		}
	}
}

func TestAMissingPatchIsNoticed(t *testing.T) {
	r := newPatchedRig(t)
	head, revision := r.storedHead()
	parts := r.records(kernel.Parts)
	if _, err := kernel.Load(r.ID, head, revision, append(parts[:2], parts[3:]...), r.program); err == nil {
		t.Error("the instance was loaded")
	}
}

func TestALargeValueOfAPackedFrameIsPatched(t *testing.T) {
	r := newRig(t)
	r.strand(1)
	r.Set(r.frame(1), diarySlot, &diary{Text: longText})
	r.commit()
	mirror := kernel.NewMirror(r.ID, r.program)
	want := longText
	for _, change := range []func(){
		func() {},
		r.reload,
		func() { r.Touch(r.frame(3)) }, // This ends the pack.
		func() { r.reload(); r.commitOrMove(true) },
	} {
		change()
		r.write(r.frame(1), "ab")
		want += "ab"
		head, revision := r.storedHead()
		loaded, err := kernel.Load(r.ID, head, revision, r.records(kernel.Parts), r.program)
		r.must(err)
		equal(r, "memory", loaded.Memory, r.Memory)
		mirrored, err := mirror.CatchUp(head, revision, r.records(kernel.Parts))
		r.must(err)
		for _, in := range []*kernel.Instance{loaded, mirrored} {
			equal(r, "has the text", kernel.Get[diary](in.Root.Children()[0], diarySlot).Text == want, true)
		}
	}
	equal(r, "records of the root, a pack, a cell and its patches", len(r.records(kernel.Parts)), 3+len(want)-len(longText))
	r.salvage()
	r.End(kernel.Aborted, nil, nil)
	r.commit()
	equal(r, "records at the end", len(r.records(kernel.Parts)), 1)
}
