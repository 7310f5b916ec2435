package script

import (
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// Footprint returns about how much work and memory it takes to encode v once.
func (v Value) Footprint() budget.Usage {
	total := budget.Usage{Work: PartWork + v.textLength()/TextPerUnit, Memory: PartBytes + v.textLength()}
	add := func(part Value) {
		more := part.Footprint()
		total.Work += more.Work
		total.Memory += more.Memory
	}
	for _, item := range v.Items() {
		add(item)
	}
	for key, entry := range v.Entries() {
		add(String(key))
		add(entry)
	}
	return total
}

func (v Value) textLength() int64 {
	if long, ok := v.Object().(LongText); ok {
		return int64(long.TextLength())
	}
	return int64(len(v.text))
}

// copyOf copies a value in depth, and puts its dates in the zone of the run. What it returns has been paid for part
// by part and contains no cycle, so it is safe to walk.
func (r *Run) copyOf(v Value, levelsLeft int) Value {
	r.Work(PartWork)
	if levelsLeft < 0 {
		Fail(ErrTooDeep)
	}
	switch v.kind {
	case KindDate:
		r.Allocate(ContainerBytes)
		return r.DateOf(v.ref.at)
	case KindList:
		r.Allocate(ContainerBytes + Times(len(v.ref.items), PartBytes))
		items := make([]Value, len(v.ref.items))
		for i, item := range v.ref.items {
			items[i] = r.copyOf(item, levelsLeft-1)
		}
		return List(items...)
	case KindMap:
		r.Allocate(ContainerBytes + Times(len(v.ref.entries), EntryBytes))
		entries := make(map[string]Value, len(v.ref.entries))
		for _, key := range r.KeysOf(v) { // In order, so that a limit is passed at the same point each time.
			entries[key] = r.copyOf(v.ref.entries[key], levelsLeft-1)
		}
		return Map(entries)
	}
	return v
}

// KeysOf returns the sorted keys of a map.
func (r *Run) KeysOf(v Value) []string {
	const sortWork = 40
	units := Times(len(v.Entries()), sortWork)
	for key := range v.Entries() {
		units += int64(len(key)) / TextPerUnit
	}
	r.WorkAtOnce(units)
	return v.keys()
}

// clone copies a value that stays inside the run, or that comes from the engine.
func (r *Run) clone(v Value) Value { return r.copyOf(v, MaxGivenDepth) }

// HandOut copies a value that leaves the run, and pays for encoding it.
func (r *Run) HandOut(v Value) Value {
	v = r.copyOf(v, MaxDepth)
	r.PayForEncoding(v)
	return v
}

// PayForEncoding counts all the text of a copy, although its parts may share one string.
func (r *Run) PayForEncoding(v Value) {
	cost := v.Footprint()
	r.Allocate(cost.Memory)
	r.Work(cost.Work)
}

// TextOf is Value.String for a value that a script has made.
func (r *Run) TextOf(v Value) string {
	if v.ref != nil {
		v = r.clone(v)
		r.PayForEncoding(v)
	}
	return v.String()
}

// plainText is Value.Text for a value that a script has made.
func (r *Run) plainText(v Value) string {
	if v.IsNull() {
		return ""
	}
	return r.TextOf(v)
}

// equal is Value.Equal for values that a script has made. One of the two must be free of cycles.
func (r *Run) equal(a, b Value) bool {
	r.Work(PartWork/2 + min(a.textLength(), b.textLength())/TextPerUnit)
	if a.kind != b.kind || len(a.Items()) != len(b.Items()) || len(a.Entries()) != len(b.Entries()) {
		return false
	}
	switch a.kind {
	case KindList:
		for i, item := range a.ref.items {
			if !r.equal(item, b.ref.items[i]) {
				return false
			}
		}
		return true
	case KindMap:
		for _, key := range r.KeysOf(a) {
			if other, found := b.ref.entries[key]; !found || !r.equal(a.ref.entries[key], other) {
				return false
			}
		}
		return true
	}
	return a.Equal(b)
}

// concat joins two strings. A long result is built in a buffer with room to spare, and the latest buffers are kept,
// so that a loop which adds to a string pays for what it adds and not for the whole string each time.
func (r *Run) concat(left, right string) Value {
	const short = 256
	if len(left) < short {
		r.Allocate(int64(len(left) + len(right)))
		return String(left + right)
	}
	for _, buffer := range r.buffers {
		if buffer != nil && buffer.Len() == len(left) {
			r.Work(int64(len(left)) / sameTextPerUnit)
			if buffer.String() == left {
				r.Allocate(Times(len(right), 2))
				buffer.WriteString(right)
				return String(buffer.String())
			}
		}
	}
	r.Allocate(int64(len(left) + len(right)))
	buffer := &strings.Builder{}
	buffer.Grow(len(left) + len(right))
	buffer.WriteString(left)
	buffer.WriteString(right)
	copy(r.buffers[1:], r.buffers[:])
	r.buffers[0] = buffer
	return String(buffer.String())
}

// sameTextPerUnit prices the comparison of a string with the buffer that it most likely came from, which Go does by address.
const sameTextPerUnit = 1024

// AsStored returns the value that v is after it has been stored and loaded: its dates are in UTC, and its objects are
// their texts.
func (v Value) AsStored() Value {
	switch v.kind {
	case KindDate:
		return Date(time.UnixMilli(v.ref.at.UnixMilli()).UTC())
	case KindObject:
		return String(v.String())
	case KindList:
		items := make([]Value, len(v.ref.items))
		for i, item := range v.ref.items {
			items[i] = item.AsStored()
		}
		return List(items...)
	case KindMap:
		entries := make(map[string]Value, len(v.ref.entries))
		for key, entry := range v.ref.entries {
			entries[key] = entry.AsStored()
		}
		return Map(entries)
	}
	return v
}
