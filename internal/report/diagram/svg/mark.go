package svg

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"math"
)

// Mark is a Rect, Diamond, Line, Glyph or Text.
type Mark interface {
	write(out *bytes.Buffer, at image.Point)
}

// Paint is the look of a mark. An empty colour is none.
type Paint struct {
	Class, Fill, Stroke  string
	Dashed, Dotted, Bold bool
}

func (p Paint) attributes() string {
	text := fmt.Sprintf(`class="%s" fill="%s" stroke="%s"`, escape(p.Class), escape(cmp.Or(p.Fill, "none")), escape(cmp.Or(p.Stroke, "none")))
	if p.Dashed {
		text += ` stroke-dasharray="4 3"`
	}
	if p.Dotted {
		text += ` stroke-dasharray="1 4" stroke-linecap="round" stroke-width="2"`
	}
	if p.Bold {
		text += ` stroke-width="3"`
	}
	return text
}

// Rect is a rectangle with round corners.
type Rect struct {
	Paint
	Bounds image.Rectangle
	Radius int
}

func (r Rect) write(out *bytes.Buffer, at image.Point) {
	b := r.Bounds.Add(at)
	fmt.Fprintf(out, `<rect %s x="%d" y="%d" width="%d" height="%d" rx="%d"/>`+"\n", r.attributes(), b.Min.X, b.Min.Y, b.Dx(), b.Dy(), r.Radius)
}

// Diamond has its corners in the middle of the sides of a rectangle.
type Diamond struct {
	Paint
	Bounds image.Rectangle
}

func (d Diamond) write(out *bytes.Buffer, at image.Point) {
	b := d.Bounds.Add(at)
	middle := b.Min.Add(b.Size().Div(2))
	fmt.Fprintf(out, `<path %s d="M%d %dL%d %dL%[2]d %[6]dL%d %[5]dZ"/>`+"\n", d.attributes(), middle.X, b.Min.Y, b.Max.X, middle.Y, b.Max.Y, b.Min.X)
}

// Line joins points by straight stretches. It cannot be Bold.
type Line struct {
	Paint
	Points []image.Point
	Arrow  bool // at the last point
}

func (l Line) write(out *bytes.Buffer, at image.Point) {
	var points []image.Point
	for _, p := range l.Points {
		p = p.Add(at)
		if points == nil || p != points[len(points)-1] {
			points = append(points, p)
		}
	}
	last := len(points) - 1
	if last < 1 {
		return
	}
	fmt.Fprintf(out, `<path %s stroke-width="1.25" d="M%s`, l.attributes(), pair(points[0]))
	for i := 1; i < last; i++ {
		before, corner, after := points[i-1], points[i], points[i+1]
		radius := min(6, Distance(before, corner)/2, Distance(corner, after)/2)
		fmt.Fprintf(out, "L%sQ%s %s", toward(corner, before, radius, 0), pair(corner), toward(corner, after, radius, 0))
	}
	fmt.Fprintf(out, `L%s"/>`+"\n", pair(points[last]))
	if l.Arrow {
		tip, back := points[last], points[last-1]
		arrowhead := Paint{Class: l.Class + " arrow", Fill: l.Stroke, Stroke: l.Stroke}
		fmt.Fprintf(out, `<path %s d="M%sL%sL%sZ"/>`+"\n", arrowhead.attributes(), toward(tip, back, 1, 0), toward(tip, back, 6, 3), toward(tip, back, 6, -3))
	}
}

func pair(p image.Point) string { return fmt.Sprintf("%d %d", p.X, p.Y) }

// toward returns the place that is so far along the way from one point to another, and so far aside from it.
func toward(from, to image.Point, along, aside int) string {
	d := to.Sub(from)
	length := math.Hypot(float64(d.X), float64(d.Y))
	place := func(start, offset int) float64 { return float64(start) + math.Round(10*float64(offset)/length)/10 }
	return fmt.Sprintf("%.7g %.7g", place(from.X, d.X*along-d.Y*aside), place(from.Y, d.Y*along+d.X*aside))
}

// Distance is the length of a horizontal and a vertical stretch from one point to another.
func Distance(a, b image.Point) int { return max(a.X-b.X, b.X-a.X) + max(a.Y-b.Y, b.Y-a.Y) }

// Glyph is a small picture, given as path data.
type Glyph struct {
	Paint
	At   image.Point
	Path string
}

func (g Glyph) write(out *bytes.Buffer, at image.Point) {
	fmt.Fprintf(out, `<path %s stroke-width="1.4" transform="translate(%s)" d="%s"/>`+"\n", g.attributes(), pair(g.At.Add(at)), escape(g.Path))
}
