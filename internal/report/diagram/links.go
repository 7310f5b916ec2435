package diagram

import (
	"cmp"
	"image"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// clearance is the distance that a link keeps from a box.
const clearance = 7

type link struct {
	*model.Link
	source, target block
}

func (d drawing) link(l *model.Link) *link {
	if d.links[l] == nil {
		d.links[l] = &link{Link: l}
	}
	return d.links[l]
}

func (d drawing) drawLinks(root *svg.Figure) {
	places := map[*svg.Figure]image.Point{}
	r := router{page: image.Rectangle{Max: root.Size}}
	root.Walk(func(f *svg.Figure, at image.Point) {
		places[f] = at
		r.avoid(f, at)
	})
	for _, l := range slices.SortedFunc(maps.Values(d.links), func(a, b *link) int { return cmp.Compare(a.ID, b.ID) }) {
		if l.source.Figure == nil || l.target.Figure == nil {
			continue
		}
		points := r.route(l.source.ports(places[l.source.Figure], true), l.target.ports(places[l.target.Figure], false), true)
		arrow := &svg.Figure{Class: "links", Title: words("link", l.Name, clause("if", l.Transition))}
		paint := linkPaint
		paint.Dashed = l.Transition != nil
		arrow.Draw(svg.Line{Paint: paint, Points: points, Arrow: true})
		root.Put(arrow, 0, 0)
		d.points.add(arrow, l.ID, kernel.IsTrue)
		d.points.add(arrow, l.ID, kernel.IsFalse)
	}
}

// ports returns where a link can leave a block, or enter it.
func (b block) ports(at image.Point, leaving bool) []port {
	whole := image.Rectangle{Max: b.Size}
	box := b.Marks[0].(svg.Rect)
	ports := []port{{at.Add(image.Pt(b.axis, 0)), image.Pt(0, -1), 0}}
	if leaving {
		ports[0] = port{at.Add(image.Pt(b.axis, b.Size.Y)), image.Pt(0, 1), 0}
	}
	if box.Stroke == "" || (leaving && box.Bounds != whole) {
		return ports
	}
	// Links leave a side lower than they enter it, so that the two kinds never share a stretch.
	y := cardHeight/2 - 4
	if leaving {
		y = b.Size.Y - y
	}
	const sideways = 4 * bendPrice // A drawing is read downward.
	return append(ports,
		port{at.Add(image.Pt(box.Bounds.Min.X, y)), image.Pt(-1, 0), sideways}, port{at.Add(image.Pt(box.Bounds.Max.X, y)), image.Pt(1, 0), sideways})
}
