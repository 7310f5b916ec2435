package diagram

import (
	"image"
	"math"
)

// segment is a straight part of a line.
type segment struct{ from, to image.Point }

// segmentsOf joins the parts of a line that go on in the same direction.
func segmentsOf(points []image.Point) (all []segment) {
	for i := 1; i < len(points); i++ {
		last := len(all) - 1
		switch next := (segment{points[i-1], points[i]}); {
		case next.from == next.to:
		case last >= 0 && all[last].side(next.to) == 0 && dotProduct(all[last].way(), next.way()) > 0:
			all[last].to = next.to
		default:
			all = append(all, next)
		}
	}
	return all
}

func dotProduct(a, b image.Point) float64 {
	return float64(a.X)*float64(b.X) + float64(a.Y)*float64(b.Y)
}

func (s segment) way() image.Point        { return s.to.Sub(s.from) }
func (s segment) length() float64         { return math.Sqrt(dotProduct(s.way(), s.way())) }
func (s segment) bounds() image.Rectangle { return stretch(s.from, s.to) }

// side is positive for a point on one side of the segment's line, negative for one on the other, and zero on the line.
func (s segment) side(p image.Point) float64 {
	return dotProduct(image.Pt(-s.way().Y, s.way().X), p.Sub(s.from))
}

func (s segment) distanceToPoint(p image.Point) float64 {
	way, offset := s.way(), p.Sub(s.from)
	share := max(0, min(1, dotProduct(offset, way)/dotProduct(way, way)))
	return math.Hypot(float64(offset.X)-share*float64(way.X), float64(offset.Y)-share*float64(way.Y))
}

// distanceTo is zero if the segment runs through the area.
func (s segment) distanceTo(area image.Rectangle) float64 {
	least := min(distanceBetween(s.from, area), distanceBetween(s.to, area))
	var hasCornerLeft, hasCornerRight bool
	for _, corner := range [...]image.Point{area.Min, area.Max, {area.Min.X, area.Max.Y}, {area.Max.X, area.Min.Y}} {
		least = min(least, s.distanceToPoint(corner))
		hasCornerLeft = hasCornerLeft || s.side(corner) < 0
		hasCornerRight = hasCornerRight || s.side(corner) > 0
	}
	if hasCornerLeft && hasCornerRight && s.bounds().Overlaps(area) {
		return 0
	}
	return least
}

func distanceBetween(p image.Point, area image.Rectangle) float64 {
	return math.Hypot(float64(max(0, area.Min.X-p.X, p.X-area.Max.X)), float64(max(0, area.Min.Y-p.Y, p.Y-area.Max.Y)))
}

// distanceToNearest returns the distance from an area to the nearest of some segments, or a limit if that is less.
func distanceToNearest(segments []segment, area image.Rectangle, limit int) float64 {
	least, reach := float64(limit), area.Inset(-limit)
	for _, s := range segments {
		if s.bounds().Overlaps(reach) {
			least = min(least, s.distanceTo(area))
		}
	}
	return least
}
