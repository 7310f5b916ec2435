package queries

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/correlation"
)

// keyTerm is what a filter asks of a correlation key. An empty field asks nothing.
type keyTerm struct {
	value  string
	prefix string
}

func (t keyTerm) isEmpty() bool { return t == keyTerm{} }

func (t keyTerm) matchesAny(keys []correlation.Key) bool {
	return slices.ContainsFunc(keys, func(key correlation.Key) bool { return t.matchesValue(key) && t.matchesPrefix(key) })
}

// matchesValue ignores space around the term, unless the key's value has that space too.
func (t keyTerm) matchesValue(key correlation.Key) bool {
	if t.value == "" || key.Has(t.value) {
		return true
	}
	trimmed := strings.TrimSpace(t.value)
	return trimmed != t.value && trimmed != "" && key.Has(trimmed)
}

// matchesPrefix also takes the beginning of several values as a business key joins them, or a whole key as it is shown.
// A prefix of nothing but space matches no key, so that a slip does not select every instance.
func (t keyTerm) matchesPrefix(key correlation.Key) bool {
	if t.prefix == "" {
		return true
	}
	prefix := strings.TrimSpace(t.prefix)
	if prefix == "" || key.Open() {
		return false
	}
	_, values := key.Parts()
	begins := func(value string) bool { return strings.HasPrefix(strings.TrimSpace(value), prefix) }
	return slices.ContainsFunc(values, begins) || begins(strings.Join(values, ", ")) || key.Has(prefix)
}
