package kernel

import (
	"math/bits"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// In the key of a part, a tag follows the instance's id and says what kind of part it is.
const (
	frameTag   = 'f'
	packTag    = 'g' // the frames and bundles of a new strand, in place of their own records
	cellTag    = 'v' // a cell, or one of its patches
	bundleTag  = 'w' // the first values of a frame's small cells; a cell's own record overrides it
	callTag    = 'c'
	messageTag = 'm'
	searchTag  = 's' // a copy of the search values, which Load passes over; see SearchCopyKey
	markerTag  = 'x' // the engine's own record; see MarkerKey
)

// tagOf returns the tag in the key of a part, and the numbers that follow it.
func tagOf(key string) (tag byte, numbers string) { return key[ident.Size], key[ident.Size+1:] }

// CallKey is the key in Parts of a call that is in the outbox.
func CallKey(instance ident.ID, call CallID) string { return partKey(instance, callTag, uint64(call)) }

// MarkerKey is the key in Parts of a record that the engine keeps beside an instance while it is at work on it. It comes
// after the keys of all parts, and Load passes over it.
func MarkerKey(instance ident.ID) string { return partKey(instance, markerTag, 0) }

// partKey writes each number as its length and its bytes, the highest first, so that parts made together are
// neighbours in the store.
func partKey(id ident.ID, tag byte, numbers ...uint64) string {
	const longestKey = 40 // It is room for the id, the tag and three usual numbers.
	key := make([]byte, 0, longestKey)
	key = append(key, id[:]...)
	key = append(key, tag)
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

// isPartKey tells whether a key has a tag and a whole number. Keys have no checksum, so a damaged one may not.
func isPartKey(key string) bool {
	const lengthAt = ident.Size + 1
	return len(key) > lengthAt && len(key) > lengthAt+int(key[lengthAt])
}
