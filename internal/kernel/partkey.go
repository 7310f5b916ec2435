package kernel

import (
	"math/bits"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// partTag follows the instance's id in the key of a part, and says what kind of part it is.
type partTag string

// These are in the order of the keys.
const (
	callTag    partTag = "c"
	frameTag   partTag = "f"
	messageTag partTag = "m"
	searchTag  partTag = "s"                 // a copy of the search values, which Load passes over; see SearchCopyKey
	packTag            = cellTag + ofNoFrame // the frames and bundles of a new strand, in place of their own records
	cellTag    partTag = "v"
	patchTag           = bundleTag + ofNoFrame // a change of a large cell
	bundleTag  partTag = "w"                   // the first values of a frame's small cells; a cell's own record overrides it
	markerTag  partTag = "x"                   // the engine's own record; see MarkerKey
)

// ofNoFrame is the number 0 in a key. A cluster node of format 1 passes over a tag that it does not know, and so would run an
// instance without its packs and patches. With these tags it takes them for variables of frame 0, and refuses the instance
// because that frame is missing.
const ofNoFrame = "\x00"

// tagOf returns the tag in the key of a part, and the numbers that follow it.
func tagOf(key string) (tag partTag, numbers string) {
	rest := key[ident.Size:]
	length := 1
	if strings.HasPrefix(rest, string(packTag)) || strings.HasPrefix(rest, string(patchTag)) {
		length += len(ofNoFrame)
	}
	return partTag(rest[:length]), rest[length:]
}

// CallKey is the key in Parts of a call that is in the outbox.
func CallKey(instance ident.ID, call CallID) string { return partKey(instance, callTag, uint64(call)) }

// MarkerKey is the key in Parts of a record that the engine keeps beside an instance while it is at work on it. It comes
// after the keys of all parts, and Load passes over it.
func MarkerKey(instance ident.ID) string { return partKey(instance, markerTag, 0) }

// partKey writes each number as its length and its bytes, the highest first, so that parts made together are
// neighbours in the store.
func partKey(id ident.ID, tag partTag, numbers ...uint64) string {
	const longestKey = 40 // It is room for the id, the tag and three usual numbers.
	key := make([]byte, 0, longestKey)
	key = append(key, id[:]...)
	key = append(key, tag...)
	for _, n := range numbers {
		length := (bits.Len64(n) + 7) / 8
		key = append(key, byte(length))
		for shift := 8 * (length - 1); shift >= 0; shift -= 8 {
			key = append(key, byte(n>>shift))
		}
	}
	return string(key)
}

// cutNumber reads the number with which the rest of a part's key begins.
func cutNumber(key string) (n uint64, rest string) {
	length := int(key[0])
	for _, b := range []byte(key[1 : 1+length]) {
		n = n<<8 | uint64(b)
	}
	return n, key[1+length:]
}

// isPartKey tells whether a key has a tag and as many whole numbers as that needs. Keys have no checksum, so a damaged one may not.
func isPartKey(key string) bool {
	if len(key) <= ident.Size {
		return false
	}
	tag, numbers := tagOf(key)
	needed := 1
	switch tag {
	case cellTag:
		needed = 2
	case patchTag:
		needed = 3
	}
	for range needed {
		if numbers == "" || len(numbers) <= int(numbers[0]) {
			return false
		}
		_, numbers = cutNumber(numbers)
	}
	return true
}
