package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	loopReach  = 16 // how far the innermost of a node's loops stands out
	loopPitch  = 6
	loopMargin = 14 // between a label and the next loop around it
)

// loop is a transition from a node to itself, on the node's right. Each loop goes around those before it and their
// labels. All measures are from the middle of the node's right side.
type loop struct {
	*graph.Transition
	label lines
	// upper is the corners of the upper half, from the node outward. The lower half mirrors it.
	upper []image.Point
	// labelArea is just right of the loop.
	labelArea image.Rectangle
}

// loopsOf also returns the room that the loops need.
func loopsOf(n *graph.Node) (loops []loop, room image.Point) {
	own := slices.DeleteFunc(slices.Clone(n.Out), func(t *graph.Transition) bool { return t.To != n })
	right, halfHeight := loopReach+(len(own)-1)*loopPitch, 0
	for i, t := range own {
		l := loop{Transition: t, label: labelOf(t).wrap(labelWidth)}
		atNode := 4 + 9*(i+1)/(len(own)+1)
		if i == 0 {
			halfHeight = atNode
			l.upper = []image.Point{{right, -atNode}}
		} else {
			widensAt := (len(own) - i) * loopPitch
			l.upper = []image.Point{{widensAt, -atNode}, {widensAt, -halfHeight}, {right, -halfHeight}}
		}
		size := l.label.size()
		l.labelArea = image.Rectangle{Max: size}.Add(image.Pt(right+textGap+1, -size.Y/2))
		loops = append(loops, l)
		room = image.Pt(l.labelArea.Max.X, max(2*halfHeight, size.Y))
		right = room.X + loopMargin
		halfHeight = room.Y/2 + loopMargin
	}
	return loops, room
}

func (l loop) draw(box image.Rectangle) *svg.Figure {
	origin := image.Pt(box.Max.X, middle(box).Y)
	var points []image.Point
	for _, corner := range l.upper {
		points = append(points, origin.Add(image.Pt(corner.X, -corner.Y)))
	}
	for _, corner := range slices.Backward(l.upper) {
		points = append(points, origin.Add(corner))
	}
	onOutline := func(corner image.Point) []image.Point {
		return []image.Point{touch(l.From, box, corner, image.Pt(middle(box).X, corner.Y))}
	}
	f := arrow(l.Transition, slices.Concat(onOutline(points[0]), points, onOutline(points[len(points)-1])))
	l.label.write(f, l.labelArea.Add(origin), flushLeft)
	return f
}
