package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// connector is a transition or a message flow on a sheet.
type connector struct {
	figure   *svg.Figure
	segments []segment
	label    arrowLabel
}

func (c *connector) length() (total int) {
	for _, part := range c.segments {
		total += svg.Distance(part.from, part.to)
	}
	return total
}

// connect draws first the lines whose bends the file gives, so that the others can avoid them.
func (s *sheet) connect() {
	add := func(f *svg.Figure, points []image.Point, label arrowLabel) {
		s.connectors = append(s.connectors, &connector{f, segmentsOf(points), label})
		s.body.Put(f, 0, 0)
		for _, p := range points {
			s.extent = s.extent.Union(stretch(p, p).Inset(-3))
		}
	}
	for _, given := range []bool{true, false} {
		for _, n := range s.nodes {
			for _, t := range n.Out {
				if _, here := s.boxes[t.To]; here && given == (len(t.Route) > 0) {
					// A label beside a stretch that several arrows share could be that of any of them.
					mayShare := !labelOf(t).isShown()
					points := s.way(graph.Terminal{Node: n}, graph.Terminal{Node: t.To}, t.Route, mayShare)
					add(arrow(t, points), points, labelOf(t))
				}
			}
		}
	}
	for _, m := range s.Messages {
		if from, to := s.shown(m.From), s.shown(m.To); !s.area(from).Empty() && !s.area(to).Empty() {
			points := s.way(from, to, m.Route, false)
			f := &svg.Figure{Class: "message", Title: words("message", m.Name)}
			f.Draw(svg.Line{Paint: svg.Paint{Class: "line", Stroke: blue, Dashed: true}, Points: points, Arrow: true})
			for _, start := range points[:min(1, len(points))] {
				f.Draw(svg.Rect{Paint: svg.Paint{Class: "line", Fill: cardPaint.Fill, Stroke: blue}, Bounds: around(start, image.Pt(8, 8)), Radius: 4})
			}
			add(f, points, arrowLabel{name: m.Name})
		}
	}
}

// shown puts its pool in the place of a node that is not drawn.
func (s *sheet) shown(t graph.Terminal) graph.Terminal {
	if _, here := s.boxes[t.Node]; !here {
		t.Node = nil
	}
	return t
}

func (s *sheet) area(t graph.Terminal) image.Rectangle {
	if t.Node == nil {
		return s.pools[t.Pool]
	}
	return s.boxes[t.Node]
}

func (s *sheet) way(from, to graph.Terminal, route []graph.Point, mayShare bool) []image.Point {
	if len(route) > 0 && !s.spacing.reroutes && from.Node != nil && to.Node != nil {
		if points := s.follow(from.Node, to.Node, route); points != nil {
			return points
		}
	}
	return s.router.route(s.ports(from, to, 1), s.ports(to, from, -1), mayShare)
}

// follow returns nil if the bends do not fit. Where nodes are counted from their lanes, bends are still counted on the
// page, on which the editor gave the lanes sizes that the file does not tell.
func (s *sheet) follow(from, to *graph.Node, route []graph.Point) []image.Point {
	var bends []image.Point
	for _, p := range route {
		bends = append(bends, s.spacing.point(image.Pt(number(p.X), number(p.Y))))
	}
	points := slices.Concat(s.lead(from, bends[0]), bends, s.lead(to, bends[len(bends)-1]))
	if s.Origin != graph.CornerOnPage && (len(points) < len(bends)+2 || !s.tidy(points)) {
		return nil
	}
	// A point that the file has within a node would hide the arrow.
	if last := len(points) - 1; last > 0 && points[last].In(s.boxes[to].Inset(2)) {
		points[last] = touch(to, s.boxes[to], points[last-1], points[last])
	}
	for i := 1; i < len(points); i++ {
		if a, b := points[i-1], points[i]; a.X == b.X || a.Y == b.Y {
			s.occupy(stretch(a, b), linePrice)
		}
	}
	return points
}

// tidy tells whether a line is about horizontal or vertical throughout, and runs through no node.
func (s *sheet) tidy(points []image.Point) bool {
	for i := 1; i < len(points); i++ {
		area := stretch(points[i-1], points[i])
		if min(area.Dx(), area.Dy()) > 5 || slices.ContainsFunc(s.nodes, func(n *graph.Node) bool { return s.boxes[n].Inset(7).Overlaps(area) }) {
			return false
		}
	}
	return true
}

// lead returns where the line to the nearest bend meets a node, unless the file's point is that place itself.
func (s *sheet) lead(n *graph.Node, bend image.Point) []image.Point {
	box := s.boxes[n]
	if bend.In(box.Inset(-4)) {
		return nil
	}
	aim := middle(box)
	switch slack := box.Size().Div(2).Sub(image.Pt(5, 5)); {
	case max(bend.X-aim.X, aim.X-bend.X) <= slack.X:
		aim.X = bend.X
	case max(bend.Y-aim.Y, aim.Y-bend.Y) <= slack.Y:
		aim.Y = bend.Y
	}
	return []image.Point{touch(n, box, bend, aim)}
}

// ports returns the middle of each side, and for a box also the places that face the other end. The side against the
// flow is dear: forward is 1 for a line that leaves, and -1 for one that enters.
func (s *sheet) ports(t, other graph.Terminal, forward int) (ports []port) {
	box, facing := s.area(t), middle(s.area(other))
	flow, aside := image.Pt(forward, 0), image.Pt(0, 1)
	if slices.ContainsFunc(s.shownPools, func(pool *graph.Pool) bool { return pool.Vertical }) {
		flow, aside = image.Pt(0, forward), image.Pt(1, 0)
	}
	for _, outward := range []image.Point{flow, aside, aside.Mul(-1), flow.Mul(-1)} {
		at := middle(box).Add(image.Pt(outward.X*box.Dx()/2, outward.Y*box.Dy()/2))
		price := bendPrice * (1 - int(dotProduct(outward, flow)))
		ports = append(ports, port{at, outward, price})
		if outward.X == 0 {
			at.X = facing.X
		} else {
			at.Y = facing.Y
		}
		if (t.Node == nil || !isSymbol(t.Node)) && at.Sub(outward.Mul(12)).In(box.Inset(10)) {
			ports = append(ports, port{at, outward, price + bendPrice/2})
		}
	}
	return ports
}
