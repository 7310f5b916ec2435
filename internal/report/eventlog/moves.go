package eventlog

import (
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// versionFollower keeps a Deriver on the version that each event of an instance belongs to.
type versionFollower struct {
	deriver *Deriver
	catalog *catalog.Catalog
	head    instances.Head

	current     *catalog.Version // It is nil before the first event.
	movesPassed int
}

// reach prepares the Deriver for an event. It returns false if the event's version is lost.
func (f *versionFollower) reach(event uint64) bool {
	if f.current == nil {
		f.useVersionOf(event)
	}
	for ; f.movesPassed < len(f.head.Moves) && f.head.Moves[f.movesPassed].LastEvent < event; f.movesPassed++ {
		f.useVersionOf(event)
		if f.current.Compiled != nil {
			f.deriver.carryOver(f.head.Moves[f.movesPassed].Nodes)
		}
	}
	return f.current.Compiled != nil
}

func (f *versionFollower) useVersionOf(event uint64) {
	f.current = f.catalog.OfEvent(f.head.Deployed, f.head.Head, event)
	if f.current.Compiled != nil {
		f.deriver.use(f.current.Compiled, f.current.Program)
		f.deriver.formerVersion = 0
		if f.current != f.head.Deployed {
			f.deriver.formerVersion = f.current.Number
		}
	}
}

// carryOver continues the open runs at the nodes that a move has given them. A run that the move has not carried over is
// terminated.
func (d *Deriver) carryOver(nodes map[kernel.Node]kernel.Node) {
	d.closeAll(func(at place) bool {
		_, carried := nodes[at.node]
		return !carried
	})
	open := map[place]*run{}
	for at, r := range d.open {
		at.node = nodes[at.node]
		r.activity = d.describe(at.node)
		open[at] = r
	}
	d.open = open
}
