package scenario

import (
	"fmt"
	"math"
	"strconv"
)

// bounds are the numbers that an expectation accepts, from least to most.
type bounds struct {
	at          place
	least, most int
}

// bounds reads a number, or a mapping with atLeast, atMost or both.
func (r *reader) bounds(v *value, what string) *bounds {
	if v == nil {
		return nil
	}
	if v.kind != object {
		n := r.count(v, what, 0).n
		return &bounds{v.at, n, n}
	}
	r.keys(v, "the bounds of "+what, "atLeast", "atMost")
	read := &bounds{at: v.at, most: math.MaxInt}
	if least := r.count(v.get("atLeast"), "atLeast", 0); least != nil {
		read.least = least.n
	}
	if most := r.count(v.get("atMost"), "atMost", 0); most != nil {
		read.most = most.n
	}
	switch {
	case len(v.fields) == 0:
		r.fail(v.at, "%q needs a number, or atLeast or atMost", what)
	case read.least > read.most:
		r.fail(v.at, "no number is at least %d and at most %d", read.least, read.most)
	}
	return read
}

func (b *bounds) String() string {
	switch {
	case b.least == b.most:
		return strconv.Itoa(b.least)
	case b.most == math.MaxInt:
		return fmt.Sprintf("at least %d", b.least)
	case b.least == 0:
		return fmt.Sprintf("at most %d", b.most)
	}
	return fmt.Sprintf("%d to %d", b.least, b.most)
}

// checkCount takes nil for a number of which nothing is expected.
func (p *player) checkCount(what string, want *bounds, got int) bool {
	if want != nil && (got < want.least || got > want.most) {
		p.fail(want.at, "the number of %s is %d, expected %s", what, got, want)
		return false
	}
	return true
}
