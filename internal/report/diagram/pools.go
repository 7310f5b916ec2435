package diagram

import (
	"image"
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	bandHeading = 24  // of a pool or a lane
	usualLane   = 150 // Together's, which its bends count on
	poolGap     = 30
	laneMargin  = 40 // after the last node of a lane without a size
)

// number keeps a file's nonsense from becoming a drawing that no viewer can show.
func number(f float64) int {
	const farthest = 100_000
	if math.IsNaN(f) {
		return 0
	}
	return int(math.Round(max(-farthest, min(f, farthest))))
}

func rectangle(b *graph.Bounds) image.Rectangle {
	if b == nil {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, max(0, number(b.Width)), max(0, number(b.Height))).Add(image.Pt(number(b.X), number(b.Y)))
}

// ownBox is a node's box, before its lane has a place.
func (s *sheet) ownBox(n *graph.Node) image.Rectangle {
	box := rectangle(n.Bounds)
	size, centre := box.Size(), middle(box)
	const smallestSide, squareTolerance = 20, 4
	short, long := min(size.X, size.Y), max(size.X, size.Y)
	// Some editors count the name under a symbol into its size.
	includesName := isSymbol(n) && (s.Origin == graph.CentreInLane || long > short+squareTolerance)
	if short < smallestSide || includesName {
		size = usualSize(n)
	}
	if s.Origin == graph.CentreInLane {
		centre = box.Min
	} else if box.Empty() {
		centre = box.Min.Add(size.Div(2))
	}
	return around(centre, size)
}

// across turns a rectangle of a vertical pool into one of a horizontal pool, and back.
func across(pool *graph.Pool, r image.Rectangle) image.Rectangle {
	if pool.Vertical {
		return image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	return r
}

func lanesIn(pool *graph.Pool, outer *graph.Lane) []*graph.Lane {
	return slices.DeleteFunc(slices.Clone(pool.Lanes), func(lane *graph.Lane) bool { return lane.Outer != outer })
}

// copyPool takes the places of a pool and its lanes from the file. That of a lane may be counted from the pool's corner.
func (s *sheet) copyPool(pool *graph.Pool) {
	area := rectangle(pool.Bounds)
	s.pools[pool] = area
	var origin image.Point
	if slices.ContainsFunc(pool.Lanes, func(lane *graph.Lane) bool { return !rectangle(lane.Bounds).In(area.Inset(-2)) }) {
		origin = area.Min
	}
	for _, lane := range pool.Lanes {
		s.lanes[lane] = rectangle(lane.Bounds).Add(origin)
	}
}

// members puts a node that names none of the lanes into the first.
func (s *sheet) members(pools []*graph.Pool) map[*graph.Lane][]*graph.Node {
	var lanes []*graph.Lane
	for _, pool := range pools {
		lanes = append(lanes, pool.Lanes...)
	}
	members := map[*graph.Lane][]*graph.Node{}
	for _, n := range s.nodes {
		if len(lanes) > 0 {
			lane := lanes[max(0, slices.Index(lanes, n.Lane))]
			members[lane] = append(members[lane], n)
		}
	}
	return members
}

// stackPool puts a pool below the others, makes its lanes large enough for their nodes, and moves those into them.
func (s *sheet) stackPool(pool *graph.Pool, top int, members map[*graph.Lane][]*graph.Node) (bottom int) {
	corner := across(pool, image.Rect(0, top, 0, top)).Min
	length := corner.X + 2*usualLane
	var stack func(lanes []*graph.Lane, at image.Point) int
	stack = func(lanes []*graph.Lane, at image.Point) int {
		for _, lane := range lanes {
			end := at.Y + across(pool, rectangle(lane.Bounds)).Dy()
			if end == at.Y {
				end += usualLane
			}
			// Together counts from before the lane's heading, and from the same place however deep the lane is nested.
			origin := image.Pt(corner.X+bandHeading, at.Y)
			if s.Origin == graph.CentreInLane {
				origin.X += bandHeading
			}
			for _, n := range members[lane] {
				box := across(pool, s.boxes[n]).Add(origin)
				s.boxes[n] = across(pool, box)
				length = max(length, box.Max.X+laneMargin)
				end = max(end, box.Max.Y+padding)
			}
			end = max(end, stack(lanesIn(pool, lane), at.Add(image.Pt(bandHeading, 0))))
			s.lanes[lane] = image.Rect(at.X, at.Y, at.X, end)
			at.Y = end
		}
		return at.Y
	}
	end := max(corner.Y+2*poolGap, stack(lanesIn(pool, nil), corner.Add(image.Pt(bandHeading, 0))))
	for _, lane := range pool.Lanes {
		area := s.lanes[lane]
		area.Max.X = length
		s.lanes[lane] = across(pool, area)
	}
	s.pools[pool] = across(pool, image.Rect(corner.X, corner.Y, length, end))
	return s.pools[pool].Max.Y
}

// band is a pool or a lane.
type band struct {
	pool        *graph.Pool
	class, name string
	font        svg.Font
	area        image.Rectangle
	depth       int // of its heading
}

// heading lies along the edge at which the flow begins.
func (b band) heading() image.Rectangle {
	heading := across(b.pool, b.area)
	heading.Max.X = min(heading.Max.X, heading.Min.X+b.depth)
	return across(b.pool, heading)
}

// draw also returns the area of the name, which may be too large for the heading.
func (b band) draw() (f *svg.Figure, nameArea image.Rectangle) {
	f = &svg.Figure{Class: b.class, Title: words(b.class, b.name)}
	if b.area.Empty() {
		return f, nameArea
	}
	filled := lanePaint
	filled.Fill = framePaint.Fill
	f.Draw(svg.Rect{Paint: filled, Bounds: b.heading()}, svg.Rect{Paint: lanePaint, Bounds: b.area})
	name := wrapped(b.font, b.name, across(b.pool, b.area).Dy()-padding)
	size := name.size()
	if b.pool.Vertical {
		name.write(f, b.heading(), centred)
	} else {
		name.writeUpright(f, b.heading())
		size = image.Pt(size.Y, size.X)
	}
	return f, around(middle(b.heading()), size)
}
