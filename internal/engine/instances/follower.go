package instances

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// Follower keeps the copy of one instance from one look to the next. The zero value has none yet. It is used by one
// goroutine at a time.
type Follower struct {
	mirror   *kernel.Mirror
	deployed *catalog.Version // the version by which the mirror decodes
	latest   *kernel.Instance
}

// Follow is Inspect for somebody who looks again and again. If the instance is unchanged it reads only the head, and
// otherwise it decodes only the parts that have changed. The copy has the limits of a kernel.Mirror.
//
// Memory says how many bytes the copy takes, together with what look makes of it.
func (l Loader) Follow(ctx context.Context, id ident.ID, f *Follower, memory func(Head) int, look func(Copy) error) error {
	head, err := l.Head(ctx, id)
	if err != nil {
		return err
	}
	reserved, err := l.Memory.Instances.ReserveForCaller(ctx, memory(head))
	if err != nil {
		return BusyIfFull(err)
	}
	defer reserved.Release()
	err = Recovering(func() error {
		if err := l.catchUp(ctx, head, f); err != nil {
			return err
		}
		return look(Copy{Instance: f.latest, Deployed: head.Deployed})
	})
	if !records.IsBad(err) {
		return err
	}
	// Inspect tells a move that came between the reads from damage, and salvages what it can.
	*f = Follower{}
	reserved.Release()
	return l.Inspect(ctx, id, look)
}

func (l Loader) catchUp(ctx context.Context, head Head, f *Follower) error {
	if head.flaw != nil {
		return head.flaw
	}
	if f.deployed != head.Deployed {
		*f = Follower{mirror: kernel.NewMirror(head.ID, head.Deployed.Program), deployed: head.Deployed}
	}
	if f.latest != nil && f.latest.Revision == head.Revision {
		return nil
	}
	parts, err := l.Records.ScanAgain(ctx, kernel.Parts, head.ID.Key(), f.mirror.Parts())
	if err != nil {
		return err
	}
	f.latest, err = f.mirror.CatchUp(head.Head, head.Revision, parts)
	return err
}
