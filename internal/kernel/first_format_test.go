package kernel_test

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// firstFormatRefuses follows the one check that a node of format 1 makes of the keys of parts: each cell and each bundle must
// come after its frame. That node passes over any other tag.
func (r *rig) firstFormatRefuses() bool {
	frames := map[string]bool{}
	for _, part := range r.records(kernel.Parts) {
		tag, numbers := part.Key[ident.Size], part.Key[ident.Size+1:]
		frame := numbers[:1+numbers[0]]
		if tag == 'f' {
			frames[frame] = true
		} else if (tag == 'v' || tag == 'w') && !frames[frame] {
			return true
		}
	}
	return false
}

func TestANodeOfTheFirstFormatRefusesPacksAndPatches(t *testing.T) {
	packed := newRig(t)
	packed.strand(1)
	packed.commit()
	equal(packed, "refuses a pack", packed.firstFormatRefuses(), true)
	patched := newPatchedRig(t)
	equal(patched, "refuses a patch", patched.firstFormatRefuses(), true)
}

func TestPlainPartsAreThoseOfTheFirstFormat(t *testing.T) {
	r := newRig(t)
	r.PlainParts = true
	r.strand(1)
	r.Set(r.Root, diarySlot, &diary{Text: longText})
	r.write(r.Root, "abc")
	equal(r, "refused", r.firstFormatRefuses(), false)
	equal(r, "records of four frames, a bundle and a cell", len(r.records(kernel.Parts)), 6)
	r.reload()
	equal(r, "text", r.diaryEnd(diarySlot), "abc")
}
