package queries

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

func TestReadingsStayWithinTheirCapacity(t *testing.T) {
	c := &recentReadings{capacity: 3 * worthKeeping, byID: map[ident.ID]*keptReading{}}
	use := func(n byte, size int) { c.keep(ident.ID{n}, c.find(ident.ID{n}), size) }
	want := func(when string, kept ...byte) {
		t.Helper()
		for _, n := range kept {
			if c.byID[ident.ID{n}] == nil {
				t.Errorf("%s, %d is not kept", when, n)
			}
		}
		if len(c.byID) != len(kept) || c.size != len(kept)*worthKeeping {
			t.Errorf("%s, %d readings take %d bytes", when, len(c.byID), c.size)
		}
	}
	for _, n := range []byte{1, 2, 3, 1, 4} {
		use(n, worthKeeping)
	}
	want("when it is full", 1, 3, 4)
	use(5, worthKeeping-1)
	use(6, c.capacity+1)
	want("after a small and a huge one", 1, 3, 4)
	use(3, 0)
	want("after one is deleted", 1, 4)
	c.expire(ident.ID{1}, 1)
	want("when an earlier use expires", 1, 4)
	c.expire(ident.ID{1}, 4)
	want("when the last use expires", 4)
}
