package diagram

import (
	"image"
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	textGap = 3 // between a text and what it belongs to, or anything else
	// Every other arrow is at least leastLead further from a label than its own. More than clearLead is no gain.
	leastLead, clearLead = 6, 24
	// A label is tried at every placeStep pixels along a segment, but at no more than mostPlaces.
	placeStep, mostPlaces = 5, 40
)

// The widths at which a text on a sheet is tried, the best first.
var (
	labelWidths = []int{labelWidth, 90, 200, 60, 30}
	nameWidths  = []int{symbolNameWidth, 150, 60, 30}
)

// spot is a place for a text. The one with the lowest price is taken.
type spot struct {
	text      lines
	area      image.Rectangle
	alignment alignment
	price     float64
}

// surroundings is what a text must keep clear of within some part of a sheet.
type surroundings struct {
	solids  []image.Rectangle // nodes, headings and texts
	borders []segment         // of pools and lanes, which a text may cross if it must
	arrows  []segment
}

// surroundings leaves out the arrow of one connector, which may be nil.
func (s *sheet) surroundings(area image.Rectangle, except *connector) (near surroundings) {
	for _, solid := range s.solids {
		if solid.Overlaps(area) {
			near.solids = append(near.solids, solid)
		}
	}
	within := func(found, segments []segment) []segment {
		for _, part := range segments {
			if part.bounds().Overlaps(area) {
				found = append(found, part)
			}
		}
		return found
	}
	near.borders = within(nil, s.borders)
	for _, c := range s.connectors {
		if c != except {
			near.arrows = within(near.arrows, c.segments)
		}
	}
	return near
}

func (near surroundings) isFree(area image.Rectangle) bool {
	// Texts that stand side by side need more room between them than those above each other.
	padded := image.Rect(area.Min.X-textGap, area.Min.Y-1, area.Max.X+textGap, area.Max.Y+1)
	return !slices.ContainsFunc(near.solids, padded.Overlaps)
}

func (near surroundings) borderPrice(area image.Rectangle) float64 {
	const crossing = 40
	return crossing * (1 - distanceToNearest(near.borders, area, 1))
}

// writeTexts writes the names of symbols and the labels of arrows. It reports whether each has found a place.
func (s *sheet) writeTexts(figures map[*graph.Node]*svg.Figure) bool {
	for _, n := range s.nodes {
		if isSymbol(n) && words(n.Name) != "" && !s.writeAtBest(figures[n], s.nameSpots(n)) {
			return false
		}
	}
	// A short arrow has the fewest places, so it chooses first.
	shortestFirst := slices.Clone(s.connectors)
	slices.SortStableFunc(shortestFirst, func(a, b *connector) int { return a.length() - b.length() })
	for _, c := range shortestFirst {
		if c.label.isShown() && !s.writeAtBest(c.figure, s.labelSpots(c)) {
			return false
		}
	}
	return true
}

func (s *sheet) writeAtBest(f *svg.Figure, spots []spot) bool {
	if len(spots) == 0 {
		return false
	}
	best := spots[0]
	for _, other := range spots {
		if other.price < best.price {
			best = other
		}
	}
	best.text.write(f, best.area, best.alignment)
	s.solids = append(s.solids, best.area.Inset(-1))
	s.extent = s.extent.Union(best.area)
	return true
}

// facing returns the alignment of a text that lies in some direction from what it belongs to.
func facing(direction float64) alignment {
	switch {
	case direction > 0.5:
		return flushLeft
	case direction < -0.5:
		return flushRight
	}
	return centred
}

// nameSpots returns the places around a symbol at which nothing touches its name.
func (s *sheet) nameSpots(n *graph.Node) (spots []spot) {
	const narrowerPrice, gapPrice = 3, 1
	box := s.boxes[n]
	sides := []image.Point{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}}
	for rank, width := range nameWidths {
		name := paragraph(plainFont, n.Name, width)
		size := name.size()
		near := s.surroundings(box.Inset(-max(size.X, size.Y)-clearLead), nil)
		for _, gap := range []int{textGap + 1, 3 * textGap, 5 * textGap} {
			for order, side := range sides {
				area := besideSymbol(box, size, side, gap)
				if near.isFree(area) && distanceToNearest(near.arrows, area, textGap) == textGap {
					price := float64(order+narrowerPrice*rank+gapPrice*gap) + near.borderPrice(area)
					spots = append(spots, spot{name, area, facing(float64(side.X)), price})
				}
			}
		}
	}
	return spots
}

// besideSymbol returns an area of a size at a side or a corner of a symbol's box.
func besideSymbol(box image.Rectangle, size, side image.Point, gap int) image.Rectangle {
	step := box.Size().Add(size).Div(2).Add(image.Pt(gap, gap))
	if isCorner := side.X != 0 && side.Y != 0; isCorner {
		step.X -= box.Dx() / 3 // A circle or a diamond leaves the corners of its box empty.
	}
	return around(middle(box).Add(image.Pt(side.X*step.X, side.Y*step.Y)), size)
}

// labelSpots returns the free places beside an arrow at which its label is clearly nearer to it than to any other.
func (s *sheet) labelSpots(c *connector) (spots []spot) {
	const narrowerPrice, gapPrice, leadPrice, distancePrice = 4, 3, 2, 0.04
	for rank, width := range labelWidths {
		text := c.label.wrap(width)
		size := text.size()
		travelled := 0.0
		for _, part := range c.segments {
			near := s.surroundings(part.bounds().Inset(-size.X-size.Y-2*clearLead), c)
			for _, place := range placesBeside(part, size) {
				if !near.isFree(place.area) {
					continue
				}
				own := distanceToNearest(c.segments, place.area, clearLead)
				lead := min(clearLead, distanceToNearest(near.arrows, place.area, 2*clearLead)-own)
				if own < textGap-1 || lead < leastLead {
					continue
				}
				// A reader looks for a condition where its arrow begins, but not hard against the node.
				const bestDistance = 45
				astray := math.Abs(travelled + place.along - bestDistance - float64(size.X)/4)
				price := float64(narrowerPrice*rank) + gapPrice*own - leadPrice*lead + distancePrice*astray + near.borderPrice(place.area)
				spots = append(spots, spot{text, place.area, place.alignment, price})
			}
			travelled += part.length()
		}
	}
	return spots
}

// placeBeside is an area next to a segment.
type placeBeside struct {
	area      image.Rectangle
	alignment alignment
	along     float64 // from the start of the segment
}

// placesBeside returns areas of a size on both sides of a segment.
func placesBeside(part segment, size image.Point) (places []placeBeside) {
	length := part.length()
	forwardX, forwardY := float64(part.way().X)/length, float64(part.way().Y)/length
	count := max(2, min(mostPlaces, int(length)/placeStep))
	for _, side := range []float64{1, -1} {
		outX, outY := side*forwardY, -side*forwardX
		halfDepth := (math.Abs(outX)*float64(size.X) + math.Abs(outY)*float64(size.Y)) / 2
		for _, gap := range []float64{textGap + 1, 3 * textGap} {
			for i := 1; i < count; i++ {
				along, out := length*float64(i)/float64(count), halfDepth+gap
				centre := part.from.Add(image.Pt(number(along*forwardX+out*outX), number(along*forwardY+out*outY)))
				places = append(places, placeBeside{around(centre, size), facing(outX), along})
			}
		}
	}
	return places
}
