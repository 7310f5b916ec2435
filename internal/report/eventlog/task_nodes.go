package eventlog

import (
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

// A token's visit to a task node of jPDL counts as the tasks that it opens, or as a run of the node if it opens none.
// Which of the two holds may show only much later in the history, because an action can delay a task. Until then the
// node's run is provisional, and all changes from its first one on wait in a queue, so that they stay in order of time.

// queued is a change that waits for its turn.
type queued struct {
	change Change
	of     *run
}

// beginVisit follows a token's entry into a node.
func (d *Deriver) beginVisit(at place) {
	if earlier := d.visits[at.strand]; earlier != nil { // The token was moved away without leaving.
		earlier.provisional = false
		delete(d.visits, at.strand)
	}
	if _, isTaskNode := d.behaviourAt(at).(*graph.TaskNode); isTaskNode {
		visit := d.runAt(at)
		visit.provisional = true
		d.visits[at.strand] = visit
	}
}

// replaceVisit takes the run of a task node out of the log, because its token has opened a task.
func (d *Deriver) replaceVisit(token kernel.Strand) {
	if visit := d.visits[token]; visit != nil {
		visit.provisional = false
		visit.replaced = true
		delete(d.visits, token)
	}
}

// settleVisit lets a run that ends stay in the log, if it is still provisional.
func (d *Deriver) settleVisit(at place) {
	if ending := d.open[at]; ending.provisional {
		ending.provisional = false
		delete(d.visits, at.strand)
	}
}

// release gives the sink the changes before the first provisional one.
func (d *Deriver) release() error {
	for len(d.queue) > 0 && !d.queue[0].of.provisional {
		next := d.queue[0]
		d.queue = d.queue[1:]
		if next.of.replaced {
			continue
		}
		if err := d.sink.Add(next.change); err != nil {
			return err
		}
	}
	return nil
}

// End follows the last event. A token that has opened no task by now counts as waiting in its node.
func (d *Deriver) End() error {
	for _, visit := range d.visits {
		visit.provisional = false
	}
	if err := d.release(); err != nil {
		return err
	}
	return d.sink.End()
}
