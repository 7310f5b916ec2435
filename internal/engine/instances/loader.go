// Package instances reads stored instances: their heads, the whole of one, or what can be salvaged of it.
package instances

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/store"
)

// Loader reads instances from a store.
type Loader struct {
	Records *records.Store
	Catalog *catalog.Catalog
	Memory  *memory.Pools
}

// Head is the head of an instance as it was read, with its version.
type Head struct {
	kernel.Head
	ID       ident.ID
	Revision store.Revision
	Deployed *catalog.Version
	// flaw is why the instance cannot be loaded, if the head alone shows that. The other fields are then made up as far as
	// need be.
	flaw error
	// parts, unless they are nil, were read together with the head.
	parts []store.Record
}

// PresumedMemory is what is reserved for an instance whose head does not say how large it is, until it has been read.
const PresumedMemory = 16 << 20

// MemoryToReserve returns the bytes that loading the instance is expected to take.
func (h Head) MemoryToReserve() int { return cmp.Or(h.Memory, PresumedMemory) }

// Head reads the head of an instance, and finds its version.
func (l Loader) Head(ctx context.Context, id ident.ID) (Head, error) {
	record, err := l.Records.Get(ctx, kernel.Heads, id.Key())
	if err != nil {
		return Head{}, err
	}
	return l.headIn(id, record)
}

// HeadToLoad is Head for one who goes on with Whole, unless the instance still has the known revision. A store may then
// read the parts of a small instance in the same round trip.
func (l Loader) HeadToLoad(ctx context.Context, id ident.ID, known store.Revision) (Head, error) {
	record, parts, err := l.Records.GetWithParts(ctx, kernel.Heads, kernel.Parts, id.Key(), known)
	if err != nil {
		return Head{}, err
	}
	head, err := l.headIn(id, record)
	head.parts = parts
	return head, err
}

// DropParts frees the memory of any parts that were read with the head. Whole then reads them again.
func (h *Head) DropParts() { h.parts = nil }

func (l Loader) headIn(id ident.ID, record store.Record) (Head, error) {
	if record.Revision == 0 {
		return Head{}, errkind.NotFound.Errorf("there is no instance %s", id)
	}
	head := DecodeHead(record)
	err := l.FindVersion(&head)
	return head, err
}

// DecodeHead takes an unreadable head for that of a running instance of no process. It leaves Deployed nil.
func DecodeHead(record store.Record) Head {
	head := Head{ID: ident.FromKey(record.Key), Revision: record.Revision}
	head.flaw = codec.Decode(record.Value, &head.Head)
	if head.flaw != nil {
		head.Head = kernel.Head{Status: kernel.Running, Started: kernel.At(head.ID.Time())}
	}
	return head
}

// FindVersion sets a head's Deployed, to a lost version if the store lacks the real one.
func (l Loader) FindVersion(head *Head) (err error) {
	if err := l.Catalog.FindLeft(head.Head); err != nil {
		return err
	}
	head.Deployed, err = l.Catalog.Named(head.Process, head.Version)
	if !errors.Is(err, errkind.NotFound) {
		return err
	}
	head.Deployed = catalog.Lost(head.Process, head.Version)
	if head.flaw == nil {
		head.flaw = Unreadable(err.Error())
	}
	return nil
}

// Unreadable is a reason why a record cannot be read.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }
func (Unreadable) Unwrap() error   { return codec.ErrUnreadable }

// Whole reads the parts of an instance, and tells whether it has the marker of a transaction that has begun. Should a commit
// come after the head was read, the head's revision is stale and nothing built on it can commit. If that commit has moved
// the instance, the error is store.ErrConflict.
func (l Loader) Whole(ctx context.Context, head Head) (in *kernel.Instance, marked bool, err error) {
	if head.flaw != nil {
		return nil, false, head.flaw
	}
	parts := head.parts
	if parts == nil {
		parts, err = l.Records.Scan(ctx, kernel.Parts, store.Range{Prefix: head.ID.Key()})
		if err != nil {
			return nil, false, err
		}
	}
	in, flaw := kernel.Load(head.ID, head.Head, head.Revision, parts, head.Deployed.Program)
	if flaw == nil {
		return in, parts[len(parts)-1].Key == kernel.MarkerKey(head.ID), nil
	}
	now, err := l.Records.Get(ctx, kernel.Heads, head.ID.Key())
	switch {
	case err != nil:
		return nil, false, err
	case now.Revision != head.Revision:
		return nil, false, store.ErrConflict // The parts are those of a later commit.
	}
	return nil, false, flaw
}

// Salvage reads what is needed to keep an instance in quarantine, or to end it.
func (l Loader) Salvage(ctx context.Context, head Head) (*kernel.Instance, error) {
	if head.Events == 0 { // The head is made up, and further events must not replace earlier ones.
		last, err := l.Records.Scan(ctx, kernel.History, store.Range{Prefix: head.ID.Key(), Reverse: true, Limit: 1})
		if err != nil {
			return nil, err
		}
		for _, record := range last {
			head.Events = kernel.HistoryEnd(record.Key)
		}
	}
	salvager := kernel.NewSalvager(head.ID, head.Head, head.Revision, head.Deployed.Program)
	err := l.Records.Each(ctx, kernel.Parts, store.Range{Prefix: head.ID.Key()}, func(part store.Record) (bool, error) {
		salvager.Add(part)
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	err = l.Records.Each(ctx, kernel.Tasks, store.Range{Prefix: head.ID.Key()}, func(task store.Record) (bool, error) {
		salvager.AddTask(task)
		return true, nil
	})
	return salvager.Instance(), err
}

// Copy is an instance that has been read only to be looked at.
type Copy struct {
	*kernel.Instance
	Deployed *catalog.Version
	// Flaw is why the instance is unreadable, or nil. If there is one, the copy is what could be salvaged.
	Flaw error
}

// Inspect hands a copy of an instance to look, once there is memory for that. If look meets an unreadable variable, it is
// called again with a salvaged copy.
func (l Loader) Inspect(ctx context.Context, id ident.ID, look func(Copy) error) error {
	head, err := l.Head(ctx, id)
	if err != nil {
		return err
	}
	reserved, err := l.Memory.Instances.ReserveForCaller(ctx, head.MemoryToReserve())
	if err != nil {
		return BusyIfFull(err)
	}
	defer reserved.Release()
	flaw := Recovering(func() error {
		in, _, err := l.Whole(ctx, head)
		if err != nil {
			return err
		}
		return look(Copy{Instance: in, Deployed: head.Deployed})
	})
	if errors.Is(flaw, store.ErrConflict) {
		reserved.Release()
		return l.Inspect(ctx, id, look)
	}
	if !records.IsBad(flaw) {
		return flaw
	}
	in, err := l.Salvage(ctx, head)
	if err != nil {
		return err
	}
	return Recovering(func() error { return look(Copy{Instance: in, Deployed: head.Deployed, Flaw: flaw}) })
}

// BusyIfFull gives the error of a pool that has no room its kind.
func BusyIfFull(err error) error {
	if errors.Is(err, memory.ErrFull) {
		return errkind.Busy.From(err)
	}
	return err
}

// Recovering takes a panic while an instance is read for a sign that it is unreadable.
func Recovering(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Unreadable(fmt.Sprint(cause))
		}
	}()
	return read()
}
