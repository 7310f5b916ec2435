package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// spacing is one way to draw a file's layout. Nodes keep their sizes, so a wider spacing gives texts more room.
type spacing struct {
	percent image.Point // of the distances in the file
	// reroutes ignores the file's bends. That helps where one arrow hides another.
	reroutes bool
}

// spacings are tried in turn, until every text has a place.
var spacings = []spacing{
	{percent: image.Pt(100, 100)},
	{percent: image.Pt(115, 100)},
	{percent: image.Pt(130, 110)},
	{percent: image.Pt(150, 125)},
	{percent: image.Pt(175, 150)},
	{percent: image.Pt(200, 200)},
	{percent: image.Pt(130, 110), reroutes: true},
	{percent: image.Pt(175, 150), reroutes: true},
	{percent: image.Pt(250, 250)},
	{percent: image.Pt(250, 250), reroutes: true},
}

func (s spacing) point(p image.Point) image.Point {
	return image.Pt(p.X*s.percent.X/100, p.Y*s.percent.Y/100)
}

func (s spacing) rectangle(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: s.point(r.Min), Max: s.point(r.Max)}
}

// drawFileLayout returns nil if no spacing makes the places that the file gives readable.
func drawFileLayout(p *graph.Process, container *graph.Node, nodes []*graph.Node) *svg.Figure {
	for _, spacing := range spacings {
		s := newSheet(p, container, nodes, spacing)
		if s.heaped() {
			return nil
		}
		if s.spread() && s.draw() {
			return s.page(p, nodes)
		}
	}
	return nil
}

// spread moves everything apart, and enlarges the boxes that are too small for their names. It reports whether the
// nodes are then clear of each other.
func (s *sheet) spread() bool {
	for pool, area := range s.pools {
		s.pools[pool] = s.spacing.rectangle(area)
	}
	for lane, area := range s.lanes {
		s.lanes[lane] = s.spacing.rectangle(area)
	}
	attached := map[*graph.Node][]*graph.Node{}
	var free []*graph.Node
	for _, n := range s.nodes {
		if _, isAttached := s.boxes[n.Host]; isAttached {
			attached[n.Host] = append(attached[n.Host], n)
		} else {
			free = append(free, n)
		}
	}
	for i, n := range free {
		s.spreadNode(n, attached[n])
		if slices.ContainsFunc(free[:i], func(other *graph.Node) bool { return s.boxes[other].Overlaps(s.boxes[n]) }) {
			return false
		}
	}
	return true
}

// spreadNode moves a node, and makes it large enough for its name. Its attached events keep their places on its outline.
func (s *sheet) spreadNode(n *graph.Node, events []*graph.Node) {
	const mostSteps = 100 // An event in the very middle of its host never makes way.
	growth := image.Pt(8, 4)
	original := s.boxes[n]
	box := around(s.spacing.point(middle(original)), original.Size())
	eventBox := func(event *graph.Node) image.Rectangle {
		offset := middle(s.boxes[event]).Sub(middle(original))
		offset = image.Pt(offset.X*box.Dx()/original.Dx(), offset.Y*box.Dy()/original.Dy())
		return around(middle(box).Add(offset), s.boxes[event].Size())
	}
	holdsName := func() bool {
		_, area, fits := nameWithin(n, box)
		return fits && !slices.ContainsFunc(events, func(event *graph.Node) bool { return eventBox(event).Overlaps(area) })
	}
	for step := 0; step < mostSteps && !isSymbol(n) && !holdsName(); step++ {
		box = around(middle(box), box.Size().Add(growth))
	}
	for _, event := range events {
		s.boxes[event] = eventBox(event)
	}
	s.boxes[n] = box
}
