package kernel

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// searchLimits bound one evaluation of a Search. It has a budget of its own, so it cannot make a step fail.
var searchLimits = budget.Limits{Work: 1_000_000, Memory: 4 << 20}

// Search is a named expression by whose value an instance can be found. It reads only cells of the root frame.
type Search struct {
	Name string
	Text string
	// Evaluate returns the value, or nothing if there is none. Reading a variable without a value is no error.
	// It changes nothing, and may panic. It calls reads with the slot of each cell that the outcome depends on, even if
	// that cell is empty.
	Evaluate func(in *Instance, meter *budget.Meter, reads func(slot Node)) (string, error)
}

// Searches are all the searches of one version of a process.
type Searches struct {
	all    []Search
	digest uint64
}

// NewSearches returns nil if there are none.
func NewSearches(version int, all []Search) *Searches {
	if len(all) == 0 {
		return nil
	}
	described := fmt.Append(nil, version)
	for _, search := range all {
		described = fmt.Appendf(described, " %q %q", search.Name, search.Text)
	}
	digest := fnv.New64a()
	digest.Write(described)
	return &Searches{all: all, digest: digest.Sum64()}
}

// SearchBasis is what the search values of an instance were computed from.
type SearchBasis struct {
	// Digest stands for the version and its searches.
	Digest uint64 `cbor:"1,keyasint"`
	// Reads has, for each search in order, the slots of the root frame that it has read.
	Reads [][]Node `cbor:"2,keyasint"`
}

// HaveIndexed tells whether the search values in a head come from these searches, which may be nil.
func (s *Searches) HaveIndexed(head Head) bool {
	if s == nil {
		return head.SearchBasis == nil && head.SearchValues == nil
	}
	return head.SearchBasis != nil && head.SearchBasis.Digest == s.digest
}

// UpdateSearchValues comes just before a Flush. It evaluates the searches that have read a cell which has changed since,
// or all of them if they are other searches than last time. An instance that has ended or is salvaged keeps its values.
func (in *Instance) UpdateSearchValues(searches *Searches) {
	if searches == nil && searches.HaveIndexed(in.Head) {
		return
	}
	endedEarlier := in.Status != Running && !in.changes.ended
	switch {
	case endedEarlier || in.Salvaged():
	case searches == nil:
		in.setSearchValues(nil, nil)
	case !searches.HaveIndexed(in.Head):
		in.evaluateSearches(searches, func(int) bool { return true })
	case slices.ContainsFunc(in.SearchBasis.Reads, in.anyRootCellChanged):
		in.evaluateSearches(searches, func(i int) bool { return in.anyRootCellChanged(in.SearchBasis.Reads[i]) })
	}
}

func (in *Instance) anyRootCellChanged(slots []Node) bool {
	return slices.ContainsFunc(slots, func(slot Node) bool {
		c := in.Root.cell(slot)
		return c != nil && c.dirty
	})
}

// evaluateSearches makes a new map and a new basis, because copies of the head share the old ones.
func (in *Instance) evaluateSearches(searches *Searches, isOutdated func(index int) bool) {
	values := map[string]string{}
	basis := &SearchBasis{Digest: searches.digest, Reads: make([][]Node, len(searches.all))}
	for i, search := range searches.all {
		value := in.SearchValues[search.Name]
		if isOutdated(i) {
			value, basis.Reads[i] = in.evaluateSearch(search)
		} else {
			basis.Reads[i] = in.SearchBasis.Reads[i]
		}
		if value != "" {
			values[search.Name] = value
		}
	}
	in.setSearchValues(values, basis)
}

func (in *Instance) evaluateSearch(search Search) (value string, reads []Node) {
	// A search that fails, passes its budget, or meets an unreadable variable, has no value. It must not harm the instance.
	defer func() { _ = recover() }()
	text, _ := search.Evaluate(in, budget.NewMeter(searchLimits, nil), func(slot Node) {
		if !slices.Contains(reads, slot) {
			reads = append(reads, slot)
		}
	})
	return SearchValue(text), reads
}

func (in *Instance) setSearchValues(values map[string]string, basis *SearchBasis) {
	in.changes.search = append(in.changes.search, SearchWrites(in.ID, in.SearchValues, values)...)
	in.changes.head = true
	in.SearchValues = values
	in.SearchBasis = basis
}
