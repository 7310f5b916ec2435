package diagram_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

// sketch builds a graph without a file.
type sketch struct{ graph.Process }

func (s *sketch) node(name string, shape graph.Shape, container *graph.Node) *graph.Node {
	n := &graph.Node{Element: graph.Element{ID: graph.ID(4 * (len(s.Nodes) + 1)), Kind: "state", Name: name}, Shape: shape, Container: container}
	s.Nodes = append(s.Nodes, n)
	if container != nil {
		container.Children = append(container.Children, n)
	}
	return n
}

func (s *sketch) lane(name string) *graph.Lane {
	s.Lanes = append(s.Lanes, &graph.Lane{Element: graph.Element{Kind: "swimlane", Name: name}})
	return s.Lanes[len(s.Lanes)-1]
}

func (s *sketch) join(from, to *graph.Node, name string) *graph.Transition {
	t := &graph.Transition{Element: graph.Element{Name: name}, From: from, To: to}
	s.Transitions = append(s.Transitions, t)
	from.Out = append(from.Out, t)
	return t
}

func (s *sketch) draw(t *testing.T) *element {
	t.Helper()
	return draw(t, &source.Process{Process: &outline.Process{}, Graph: &s.Process})
}

// checkGraph checks what holds for the drawing of every graph, and more for one that had no coordinates.
func checkGraph(t *testing.T, root *element, p *graph.Process) {
	t.Helper()
	all, nodes := root.all(), map[model.ID]*element{}
	var lines []*element
	for _, e := range all {
		if e.Class == "transition" {
			lines = append(lines, e)
		} else if e.Class == "node" && nodes[e.Node] != nil {
			t.Errorf("%q is drawn twice", e.Titles)
		} else if e.Class == "node" {
			nodes[e.Node] = e
		}
	}
	for _, n := range p.Nodes {
		if nodes[model.ID(n.ID)] == nil {
			t.Fatalf("%s is not drawn", n.Name)
		}
	}
	for _, want := range p.Transitions {
		joins := func(e *element) bool { return e.From == model.ID(want.From.ID) && e.To == model.ID(want.To.ID) }
		if want.To != nil && !slices.ContainsFunc(lines, joins) {
			t.Errorf("nothing leads from %s to %s", want.From.Name, want.To.Name)
		}
	}
	for _, line := range lines {
		points := line.points()
		if !points[0].In(nodes[line.From].box().Inset(-5)) || !points[len(points)-1].In(nodes[line.To].box().Inset(-5)) {
			t.Errorf("%q does not reach its ends", line.Titles)
		}
		if slices.ContainsFunc(points, func(p image.Point) bool { return !p.In(root.bounds()) }) {
			t.Errorf("%q leaves the page", line.Titles)
		}
	}
	checkWhole(t, p, nodes, lines)
	checkLabelsAreAtTheirArrows(t, root)
	if p.Layout == nil {
		checkApart(t, root.children("node"))
		checkLines(t, all, lines)
		checkSquare(t, lines)
	}
}

func checkSquare(t *testing.T, lines []*element) {
	t.Helper()
	for _, line := range lines {
		// A rounded corner hides its last point, so the stretches around it lie on the corner's own lines.
		for points := line.points(); len(points) > 1; points = points[1:] {
			if points[0].X != points[1].X && points[0].Y != points[1].Y {
				t.Errorf("%q has a slant: %v", line.Titles, line.points())
			}
		}
	}
}

func TestRealGraphs(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "graph/files"), "*", "*"))
	drawn := 0
	for _, file := range files {
		src, err := source.Open(file)
		if err != nil {
			continue
		}
		units, _ := src.Compile() // what cannot be read is for the readers' tests to judge
		for _, unit := range units {
			if unit.Process != nil {
				drawn++
				drawBothWays(t, filepath.Base(file), unit.Process)
			}
		}
	}
	if drawn < len(files)/2 {
		t.Errorf("only %d processes were drawn from %d files", drawn, len(files))
	}
}

func TestANodeStandsForItsTasks(t *testing.T) {
	p := processesAt(t, "../../../samples/expense-claim")[0]
	root := draw(t, p)
	for _, task := range p.Graph.Tasks {
		if also := root.titled(t, task.Node.Kind+" "+task.Node.Name).Also; !slices.Contains(strings.Fields(also), fmt.Sprint(task.ID)) {
			t.Errorf("%s stands for %q, but its task is %d", task.Node.Name, also, task.ID)
		}
	}
}

func randomSketch(r *rand.Rand, size int) *sketch {
	s, containers := &sketch{}, []*graph.Node{nil, nil, nil}
	for range r.IntN(4) {
		s.lane("lane")
	}
	for i := range size {
		n := s.node(fmt.Sprint("node ", i), graph.Shape(r.IntN(int(graph.Container)+1)), containers[r.IntN(len(containers))])
		if n.Shape == graph.Container {
			containers = append(containers, n)
		} else if len(s.Lanes) > 0 && r.IntN(2) == 0 {
			n.Lane = s.Lanes[r.IntN(len(s.Lanes))]
		}
	}
	for range r.IntN(2*size + 1) {
		s.join(s.Nodes[r.IntN(size)], s.Nodes[r.IntN(size)], strings.Repeat("go ", r.IntN(4)))
	}
	return s
}

// Cycles, loops, parallel transitions and those in and out of containers all come up.
func TestRandomGraphs(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { randomSketch(rand.New(rand.NewPCG(seed, 0)), int(seed/10)).draw(t) })
	}
}

func TestAChainIsStraightAndItsWayBackIsBeside(t *testing.T) {
	var s sketch
	end := s.node("end", graph.End, nil)
	a := s.node("a", graph.Activity, nil)
	b := s.node("b", graph.Choice, nil)
	s.Initial = s.node("start", graph.Start, nil)
	s.join(s.Initial, a, "")
	s.join(a, b, "")
	s.join(b, a, "again").Condition = &graph.Expr{Text: "#{n < 3}"}
	s.join(b, end, "done")
	s.join(b, nil, "nowhere")
	root := s.draw(t)
	for _, title := range []string{"transition\nfrom start to a", "transition\nfrom a to b", "transition done"} {
		if points := root.titled(t, title).points(); points[0].X != points[len(points)-1].X || points[0].Y >= points[len(points)-1].Y {
			t.Errorf("%q goes %v", title, points)
		}
	}
	if label := root.titled(t, "transition again").children("detail condition"); len(label) != 2 || label[0].Text != "again" || label[1].Text != "#{n < 3}" {
		t.Errorf("the label is %v", label)
	}
}

func TestNodesStandInTheirSwimlanes(t *testing.T) {
	var s sketch
	clerk, manager := s.lane("clerk"), s.lane("manager")
	previous := s.node("start", graph.Start, nil)
	for i, lane := range []*graph.Lane{clerk, manager, nil, clerk} {
		n := s.node(fmt.Sprint(i), graph.Activity, nil)
		s.join(previous, n, "")
		n.Lane, previous = lane, n
	}
	root := s.draw(t)
	for i, lane := range []string{"clerk", "manager", "manager", "clerk"} {
		if !root.titled(t, fmt.Sprint("state ", i)).box().In(root.titled(t, "swimlane "+lane).band()) {
			t.Errorf("%d is not in the lane %s", i, lane)
		}
	}
}

// band is the outline of a pool or a lane.
func (e *element) band() (r image.Rectangle) {
	for _, part := range e.children("band") {
		r = r.Union(part.bounds())
	}
	return r
}

func TestEachEditorsCoordinates(t *testing.T) {
	for origin, want := range map[graph.Origin]image.Point{
		graph.CornerOnPage: {200, 260}, graph.CornerInLane: {224, 450}, graph.CentreInLane: {203, 420},
	} {
		var s sketch
		first := s.lane("first")
		outer := s.lane("outer")
		inner := s.lane("inner")
		first.Bounds, outer.Bounds, inner.Outer = &graph.Bounds{X: 24, Width: 500, Height: 190}, &graph.Bounds{X: 24, Y: 190, Width: 500, Height: 200}, outer
		inner.Bounds = &graph.Bounds{X: 48, Y: 190, Width: 476, Height: 200}
		pool := &graph.Pool{Name: "firm", Lanes: s.Lanes, Bounds: &graph.Bounds{Width: 524, Height: 390}}
		other := &graph.Pool{Name: "client", Bounds: &graph.Bounds{Y: 420, Width: 524, Height: 60}}
		task := s.node("task", graph.Activity, nil)
		timer := s.node("timer", graph.Event, nil)
		block := s.node("block", graph.Container, nil)
		task.Lane = inner
		task.Bounds = &graph.Bounds{X: 200, Y: 260, Width: 90, Height: 60}
		timer.Host = task
		block.Lane = first
		block.Bounds = &graph.Bounds{X: 320, Y: 60, Width: 90, Height: 60}
		s.join(s.node("a", graph.Activity, block), s.node("b", graph.Activity, block), "")
		s.join(timer, block, "late")
		s.join(block, block, "")
		s.join(task, block, "").Route = []graph.Point{{X: 245, Y: 90}}
		s.Layout = &graph.Layout{Origin: origin, Pools: []*graph.Pool{pool, other}, Messages: []*graph.MessageFlow{
			{From: graph.Terminal{Pool: pool, Node: task}, To: graph.Terminal{Pool: other}},
		}}

		root := s.draw(t)
		box := root.titled(t, "state task").box()
		client := root.titled(t, "pool client").band()
		if got := box.Min.Sub(root.titled(t, "pool firm").band().Min); got != want {
			t.Errorf("origin %d: the task is at %v, want %v", origin, got, want)
		}
		if lane := root.titled(t, "swimlane inner").band(); !box.In(lane) || !lane.In(root.titled(t, "swimlane outer").band()) {
			t.Errorf("origin %d: the task is at %v, and its lane at %v", origin, box, lane)
		}
		if event := root.titled(t, "state timer").box(); !event.Overlaps(box) || event.In(box) {
			t.Errorf("origin %d: the event is at %v, and its host at %v", origin, event, box)
		}
		if points := root.titled(t, "message").points(); points[0].Y != box.Max.Y || points[len(points)-1].Y != client.Min.Y {
			t.Errorf("origin %d: the message goes %v", origin, points)
		}
	}
}

// XPDL 1.0 gives a corner and no size, and some editors end a line within its target.
func TestANodeWithoutASizeKeepsItsCorner(t *testing.T) {
	var s sketch
	a := s.node("a", graph.Activity, nil)
	b := s.node("b", graph.Activity, nil)
	a.Bounds, b.Bounds, s.Layout = &graph.Bounds{X: 10, Y: 10, Width: 90, Height: 60}, &graph.Bounds{X: 200, Y: 10}, &graph.Layout{}
	s.join(a, b, "").Route = []graph.Point{{X: 100, Y: 40}, {X: 215, Y: 40}}
	root := s.draw(t)
	box := root.titled(t, "state b").box()
	if got := box.Min.Sub(root.titled(t, "state a").box().Min); got != image.Pt(190, 0) {
		t.Errorf("b is %v from a", got)
	}
	if points := root.titled(t, "transition").points(); points[len(points)-1].X != box.Min.X {
		t.Errorf("the line goes %v, and b is at %v", points, box)
	}
}
