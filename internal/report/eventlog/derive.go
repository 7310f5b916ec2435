package eventlog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Deriver works out the changes of one instance from its events.
type Deriver struct {
	instance Instance
	process  *source.Process
	program  kernel.Program
	sink     Sink
	// formerVersion is the number of the process if that is a version that the instance has left, and otherwise zero.
	formerVersion int

	picks map[kernel.Node]kernel.Node // the pick of each onMessage
	whole run                         // that of the instance itself
	open  map[place]*run

	// visits has, for each token that is in a task node and has opened no task there yet, the run of that node.
	visits map[kernel.Strand]*run
	queue  []queued // the changes that the sink has not got yet

	event   kernel.Event
	number  uint64
	changes int // how many have been made of the event
}

// place is where an activity runs. One strand runs a node once at a time, except that it may have several tasks.
type place struct {
	strand kernel.Strand
	node   kernel.Node
	frame  kernel.FrameID
	joins  bool
}

// joinAt is where the tokens of XPDL wait for each other before one of them enters a node, whatever their strands.
func joinAt(node kernel.Node) place { return place{node: node, joins: true} }

// run is one execution of an activity, from the event with the number began.
type run struct {
	activity    *Activity
	began       uint64
	state       State
	participant string
	// A provisional run is that of a task node which may yet open a task. If it does, the run is replaced by its tasks.
	provisional, replaced bool
}

// Derive begins an instance in a sink, under the name by which users know its process.
func Derive(id, name string, version int, process *source.Process, program kernel.Program, sink Sink) (*Deriver, error) {
	d := &Deriver{sink: sink, open: map[place]*run{}, visits: map[kernel.Strand]*run{}}
	d.use(process, program)
	d.instance = Instance{ID: id, Process: name, ProcessID: name, Version: version}
	if process.Graph != nil {
		d.instance.ProcessID = cmp.Or(process.Graph.Key, d.instance.Process)
	}
	return d, sink.Begin(d.instance)
}

// use makes a version the one that describes the events.
func (d *Deriver) use(process *source.Process, program kernel.Program) {
	d.process = process
	d.program = program
	d.picks = map[kernel.Node]kernel.Node{}
	if process.Tree != nil {
		d.indexPicks(process.Tree)
	}
}

func (d *Deriver) indexPicks(tree *model.Process) {
	for id, activity := range tree.Activities {
		if pick, is := activity.(*model.Pick); is {
			for _, branch := range pick.Messages {
				d.picks[kernel.Node(branch.ID)] = kernel.Node(id)
			}
		}
	}
}

var endings = map[kernel.Status]State{
	kernel.Completed: Succeeded,
	kernel.Faulted:   Failed,
	kernel.Exited:    Exited,
	kernel.Aborted:   Aborted,
	kernel.Cancelled: Terminated,
}

// Add takes the next event.
func (d *Deriver) Add(number uint64, event kernel.Event) error {
	d.event = event
	d.number = number
	d.changes = 0
	at := d.placeOf(event)
	switch event.Kind {
	case kernel.Started:
		d.change(&d.whole, InProgress)
	case kernel.Ended:
		d.closeAll(func(place) bool { return true })
		status, _, _ := strings.Cut(event.Text, ":")
		d.change(&d.whole, endings[kernel.Status(status)])
	case kernel.Finished:
		d.closeAll(func(p place) bool { return p.strand == event.Strand && p.frame == 0 && !p.joins })
	case kernel.Operated:
		d.operated(at)
	case kernel.Raised:
		d.moveOpen(at, Suspended)
	case kernel.Terminated:
		d.moveOpen(joinAt(at.node), Terminated)
		d.moveOpen(at, Terminated)
	default:
		if event.Frame != 0 {
			d.task(at)
		} else if d.process.Graph != nil {
			d.token(at)
		} else {
			d.activity(at)
		}
	}
	return d.release()
}

// placeOf finds the activity that an event is about.
func (d *Deriver) placeOf(event kernel.Event) place {
	at := place{strand: event.Strand, node: cmp.Or(d.picks[event.Node], event.Node), frame: event.Frame}
	g := d.process.Graph
	isXPDL := g != nil && g.XPDL != nil
	concernsIncident := event.Kind == kernel.Raised || event.Kind == kernel.Operated
	if isXPDL && concernsIncident {
		if n := g.NodeOf(graph.ID(event.Node)); n != nil { // The incident is that of a part of the activity.
			at.node = kernel.Node(n.ID)
		}
	}
	return at
}

func (d *Deriver) runAt(at place) *run {
	if d.open[at] == nil {
		d.open[at] = &run{activity: d.describe(at.node), began: d.number}
	}
	return d.open[at]
}

func (d *Deriver) describe(n kernel.Node) *Activity {
	described := d.program.Describe(n)
	a := &Activity{Node: int(n), ID: strconv.Itoa(int(n)), Name: described.Name, Kind: described.Kind, FormerVersion: d.formerVersion}
	if a.Name == "" {
		a.Name = described.Kind + " at line " + strconv.Itoa(described.Pos.Line)
	}
	if g := d.process.Graph; g != nil {
		if part := g.Parts[graph.ID(n)]; part != nil {
			a.ID = cmp.Or(part.Common().Key, a.ID)
		}
		if node := g.NodeOf(graph.ID(n)); node != nil && node.Lane != nil {
			a.Lane = node.Lane.Name
		}
		if task, isTask := g.Parts[graph.ID(n)].(*graph.Task); isTask && task.Lane != nil {
			a.Lane = task.Lane.Name
		}
	}
	return a
}

// move changes the state of the run at a place, which begins if there is none.
func (d *Deriver) move(at place, to State) {
	if r := d.runAt(at); r.state != to {
		d.change(r, to)
	}
	if to.Closed() {
		d.settleVisit(at)
		delete(d.open, at)
	}
}

func (d *Deriver) moveOpen(at place, to State) {
	if d.open[at] != nil {
		d.move(at, to)
	}
}

// closeAll ends the runs that the end of a strand or of the instance leaves open.
func (d *Deriver) closeAll(matches func(place) bool) {
	if len(d.open) == 0 {
		return
	}
	var places []place
	for at := range maps.Keys(d.open) {
		if matches(at) {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(d.open[a].began, d.open[b].began) })
	for _, at := range places {
		end := Terminated
		if d.tokenIsDone(at) {
			end = Succeeded
		}
		d.move(at, end)
	}
}

// tokenIsDone tells whether a token that ends at a place has done its work there. That is so in an end node, in a join,
// and in a fork from which its children go on.
func (d *Deriver) tokenIsDone(at place) bool {
	g := d.process.Graph
	if g == nil || at.frame != 0 {
		return false
	}
	node, isNode := g.Parts[graph.ID(at.node)].(*graph.Node)
	if !isNode {
		return false
	}
	return node.Shape == graph.End || (node.Shape == graph.Parallel && d.event.Kind != kernel.Ended)
}

// change queues a change of the state of a run.
func (d *Deriver) change(r *run, to State) {
	c := Change{
		ID: d.instance.ID + "-" + strconv.FormatUint(d.number, 10), Time: d.event.At.Time(),
		State: to, Previous: r.state, Activity: r.activity, Participant: r.participant,
		User: d.event.User, Via: d.event.Via,
	}
	d.changes++
	if d.changes > 1 {
		c.ID += "." + strconv.Itoa(d.changes)
	}
	r.state = to
	if r.activity != nil {
		c.Run = d.instance.ID + "-" + strconv.FormatUint(r.began, 10)
	}
	d.queue = append(d.queue, queued{c, r})
}
