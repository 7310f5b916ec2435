package engine

import (
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// describedTables are written byte for byte. The other tables follow from these and the instances, or are history.
var describedTables = []store.Table{"keys", records.Parked, records.DeadLetters, records.Receipts, records.Answers, kernel.Notifications}

// DescribeState writes all that the future of an engine under a Stepper depends on, while that is about to make a choice.
// It leaves out what is deployed, and assumes that the transaction under way will commit; see Stepper.Undone.
func (e *Engine) DescribeState(w *fingerprint.Writer) {
	stepper := e.config.Stepper
	if stepper.choosingFrame || stepper.interruption != nil {
		w.Unknown()
		return
	}
	e.describeInstances(w)
	for _, table := range describedTables {
		all := e.scanToDescribe(w, table)
		w.Number(int64(len(all)))
		for _, record := range all {
			w.Text(record.Key)
			w.Bytes(record.Value)
		}
	}
	e.describeSchedule(w)
	e.agenda.describe(w)
	fingerprint.Set(w, e.callers.all(), func(c *caller) {
		w.Text(c.sent.Key(), c.request.Key(), c.holder.Key())
		w.Flags(c.canComeBack, c.parked, c.relay != nil)
	})
	stepper.describe(w)
}

func (e *Engine) scanToDescribe(w *fingerprint.Writer, table store.Table) []store.Record {
	all, err := e.config.Store.Scan(e.ctx, table, store.Range{})
	if err != nil {
		w.Unknown()
	}
	return all
}

func (e *Engine) describeInstances(w *fingerprint.Writer) {
	var keys []string
	for id := range e.runners {
		keys = append(keys, id.Key())
	}
	for _, head := range e.scanToDescribe(w, kernel.Heads) {
		keys = append(keys, head.Key)
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		id := ident.FromKey(key)
		r := e.runners[id]
		isLoaded := r != nil && r.in != nil
		w.Text(key)
		w.Flags(r != nil, isLoaded)
		if isLoaded {
			r.in.Describe(w)
		} else {
			e.describeStored(w, id)
		}
		if r != nil {
			r.describeWork(w)
		}
	}
	w.Text("")
}

func (e *Engine) describeStored(w *fingerprint.Writer, id ident.ID) {
	head, err := e.Loader.Head(e.ctx, id)
	if err != nil || head.Quarantine != nil {
		w.Unknown()
		return
	}
	in, _, err := e.Loader.Whole(e.ctx, head)
	if err != nil {
		w.Unknown()
		return
	}
	in.Describe(w)
}

// describeWork follows the description of the runner's instance.
func (r *runner) describeWork(w *fingerprint.Writer) {
	if r.breakdown != nil {
		w.Unknown()
	}
	w.Flags(r.active, r.yielded)
	w.Number(int64(len(r.inbox)))
	for _, i := range r.inbox {
		i.describe(w)
	}
	fingerprint.Set(w, slices.Collect(maps.Keys(r.callsUnderWay)), func(id kernel.CallID) { w.Text(records.PartID(r.id, id)) })
	fingerprint.Set(w, r.callsBehindPosts, func(c *kernel.Call) { w.Part(uint64(c.ID)) })
}

// describeSteps writes the steps that are not yet committed. The inputs are a set, since after the commit each only tells its
// own sender, or adds a task.
func (tx *Transaction) describeSteps(w *fingerprint.Writer) {
	w.Text(tx.id.Key())
	w.Flags(tx.steps > 0, tx.gotRequest)
	fingerprint.Set(w, tx.inputs, func(i *input) { i.describeApplied(w) })
	type place struct {
		table store.Table
		key   string
	}
	lastWrites := map[place]store.Write{}
	for _, write := range tx.batch.Writes {
		lastWrites[place{write.Table, write.Key}] = write
	}
	fingerprint.Value(w, lastWrites)
	tx.engine.describeOutdated(w, &tx.batch)
	fingerprint.Value(w, tx.accepted)
	fingerprint.Value(w, tx.adopted)
	fingerprint.Value(w, tx.adoptedUpTo)
	fingerprint.Value(w, tx.repeatedRequests)
}

// describeOutdated writes which records have changed since a batch relied on them. That is all that revisions decide.
func (e *Engine) describeOutdated(w *fingerprint.Writer, b *store.Batch) {
	var outdated []string
	for _, expected := range b.Expected {
		record, err := e.config.Store.Get(e.ctx, expected.Table, expected.Key)
		if err != nil || record.Revision != expected.Revision {
			outdated = append(outdated, string(expected.Table)+"/"+expected.Key)
		}
	}
	fingerprint.Set(w, outdated, func(place string) { w.Text(place) })
}

func (a *agenda) describe(w *fingerprint.Writer) {
	w.Flags(a.passing, a.resume, a.restOfPass != nil)
	w.Number(a.nextPass.UnixMicro())
	fingerprint.Value(w, a.woken)
	if a.restOfPass != nil {
		passAfter(a.passedUpTo).Describe(w)
	}
}
