package queries

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// idSkew is how much later than its start an instance's id may say: ids ascend even if the clock is set back.
const idSkew = time.Hour

// Selection is the instances that match a filter and a further test.
type Selection struct {
	reader Reader
	filter InstanceFilter
	term   searchTerm // It is the filter's Search, if there is one.
	also   func(kernel.Head) bool
}

// Select checks a filter, and reads nothing yet.
func (r Reader) Select(filter InstanceFilter, also func(kernel.Head) bool) (Selection, error) {
	s := Selection{reader: r, filter: filter, also: also}
	_, err := r.rangeOf(&s.filter.Process, "")
	switch {
	case err != nil:
	case filter.State != "" && !slices.Contains(states, string(filter.State)):
		err = errkind.Invalid.Errorf("there is no state %q; there are: %s", filter.State, strings.Join(states, ", "))
	case filter.Search != "":
		s.term, err = parseSearchTerm(filter.Search)
	}
	return s, err
}

// Page lists the instances, the newest first.
func (s Selection) Page(ctx context.Context, paging Paging) (api.Page[api.Summary], error) {
	within := store.Range{Reverse: true}
	if !s.filter.Until.IsZero() {
		within.After = ident.Earliest(s.filter.Until.Add(idSkew)).Key()
	}
	var source recordSource = s.reader.records
	if s.filter.Search != "" {
		source = searchIndex{records: s.reader.records, term: s.term}
	}
	scan := instanceScan{Selection: s, earliest: ident.Earliest(s.filter.Since).Key()}
	counting := scan
	keys := s.reader.businessKeysFor(paging)
	read := func(record store.Record) (api.Summary, bool, error) { return scan.read(ctx, record, keys) }
	matches := func(record store.Record) (bool, error) { return counting.count(ctx, record) }
	return listing[api.Summary]{[]store.Table{s.filter.table()}, within, read, matches}.page(ctx, source, paging)
}

// Has tells whether an instance is selected now.
func (s Selection) Has(ctx context.Context, id ident.ID) (bool, error) {
	if hasKey, err := s.passesKey(ctx, id); !hasKey {
		return false, err
	}
	record, err := s.reader.records.Get(ctx, kernel.Heads, id.Key())
	if err != nil || record.Revision == 0 {
		return false, err
	}
	return s.passesHead(ctx, instances.DecodeHead(record))
}

// passesHead tests all but the key.
func (s Selection) passesHead(ctx context.Context, head instances.Head) (bool, error) {
	// The value may have changed since the index was read.
	hasValue := s.filter.Search == "" || s.term.matches(head.SearchValues)
	if !hasValue || !s.filter.matches(head.Head) || !s.also(head.Head) {
		return false, nil
	}
	return s.passesWaitsAt(ctx, head)
}

// instanceScan goes through records whose keys begin with an instance. There may be several for one instance.
type instanceScan struct {
	Selection
	earliest string
	last     ident.ID // the instance that was last considered
	// furtherReads counts what has been read besides the records of the scan itself.
	furtherReads int
}

// selected returns the head of a record's instance, if that is selected and has not been met before.
func (s *instanceScan) selected(ctx context.Context, record store.Record) (head instances.Head, isSelected bool, err error) {
	id := ident.FromKey(record.Key)
	if record.Key < s.earliest {
		return head, false, errEndOfList
	}
	if id == s.last {
		return head, false, nil
	}
	if hasKey, err := s.recordPassesKey(ctx, record); !hasKey {
		return head, false, err
	}
	s.last = id
	if s.filter.table() != kernel.Heads {
		s.furtherReads++
		record, err = s.reader.records.Get(ctx, kernel.Heads, id.Key())
		if err != nil || record.Revision == 0 {
			return head, false, err
		}
	}
	head = instances.DecodeHead(record)
	if s.filter.WaitsAt != "" && head.Status == kernel.Running {
		s.furtherReads++
	}
	isSelected, err = s.passesHead(ctx, head)
	return head, isSelected, err
}

func (s *instanceScan) read(ctx context.Context, record store.Record, keys *businessKeyReader) (summary api.Summary, keep bool, err error) {
	head, isSelected, err := s.selected(ctx, record)
	if !isSelected {
		return summary, false, err
	}
	if err := s.reader.instances.FindVersion(&head); err != nil {
		return summary, false, err
	}
	summary = Summarize(head.Deployed, head.ID, head.Head)
	summary.BusinessKey, err = keys.of(ctx, head.Deployed, head.ID, summary.Search)
	return summary, err == nil, err
}

func (s *instanceScan) count(ctx context.Context, record store.Record) (bool, error) {
	if s.furtherReads >= mostCostly {
		return false, errCountEnds
	}
	_, isSelected, err := s.selected(ctx, record)
	return isSelected, err
}

// recordPassesKey looks at the record itself if that is a claim, and else at all claims of its instance.
func (s *instanceScan) recordPassesKey(ctx context.Context, record store.Record) (bool, error) {
	if s.filter.table() == kernel.Claims {
		return s.claimHasKey(record)
	}
	if !s.filter.keyTerm().isEmpty() {
		s.furtherReads++
	}
	return s.passesKey(ctx, ident.FromKey(record.Key))
}

func (s Selection) passesKey(ctx context.Context, id ident.ID) (found bool, err error) {
	if s.filter.keyTerm().isEmpty() {
		return true, nil
	}
	err = s.reader.records.Each(ctx, kernel.Claims, store.Range{Prefix: id.Key()}, func(claim store.Record) (more bool, err error) {
		found, err = s.claimHasKey(claim)
		return !found, err
	})
	return found, err
}

func (s Selection) claimHasKey(claim store.Record) (bool, error) {
	keys, err := records.ClaimedKeys(claim)
	return s.filter.keyTerm().matchesAny(keys), err
}

// passesWaitsAt has to load the instance, so it comes after all other tests.
func (s Selection) passesWaitsAt(ctx context.Context, head instances.Head) (waits bool, err error) {
	if s.filter.WaitsAt == "" {
		return true, nil
	}
	if head.Status != kernel.Running {
		return false, nil
	}
	err = s.reader.instances.Inspect(ctx, head.ID, func(in instances.Copy) error {
		waits = in.Flaw == nil && in.Status == kernel.Running && waitsAt(in, s.filter.WaitsAt)
		return nil
	})
	if errors.Is(err, errkind.NotFound) { // It has been deleted since.
		return false, nil
	}
	return waits, err
}

// waitsAt tells whether an instance waits in an activity or node of a name, or in something that lies inside one.
func waitsAt(in instances.Copy, name string) bool {
	isNamed := func(n kernel.Node) bool { return in.Deployed.Program.Describe(n).Name == name }
	for f := range in.Root.Tree() {
		waits := describeWaits(in, f)
		if isNamed(f.Node) && (f.HasChildren() || len(waits) > 0) {
			return true
		}
		if slices.ContainsFunc(waits, func(w api.Wait) bool { return isNamed(kernel.Node(w.Node)) }) {
			return true
		}
	}
	return false
}
