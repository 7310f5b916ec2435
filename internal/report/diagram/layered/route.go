package layered

import (
	"cmp"
	"image"
	"slices"
)

const (
	pitch    = 12 // between the ends of lines on a box
	trackGap = 9  // between the horizontal stretches between two layers
	headroom = 14 // above and below those
)

// spreadEnds moves the ends of lines along each box towards their posts.
func (l *level) spreadEnds() {
	for _, p := range l.pieces {
		if p.node != nil {
			p.spread(p.up, func(k *link) (*int, *piece) { return &k.to, k.upper })
			p.spread(p.down, func(k *link) (*int, *piece) { return &k.from, k.lower })
		}
	}
}

func (p *piece) spread(links []*link, ends func(*link) (offset *int, post *piece)) {
	aim := func(k *link) int {
		_, post := ends(k)
		return post.x - p.x
	}
	// The ends of lines that go on into a container are where its own arrangement has them.
	links = slices.DeleteFunc(slices.Clone(links), func(k *link) bool { return p.inner != nil && p.inner.posts[k.edge] != nil })
	slices.SortFunc(links, func(a, b *link) int { return aim(a) - aim(b) })
	reach := p.node.Box.Dx()/2 - pitch
	apart := min(pitch, 2*reach/max(1, len(links)))
	floor := -reach
	for i, k := range links {
		offset, _ := ends(k)
		switch {
		case !p.node.Pointed:
			*offset = max(floor, min(aim(k), reach-apart*(len(links)-1-i)))
			floor = *offset + apart
		case k.edge.upward && len(links) > 1: // Otherwise it would share a line with those that go the other way.
			*offset = cmp.Or(cmp.Compare(aim(k), 0), 1) * p.node.Box.Dx() / 4
		}
	}
}

// bus is the links between two layers that share an end, and so one horizontal stretch.
type bus struct {
	links       []*link
	left, right int
	track       int
}

func (k *link) ends() (top, bottom int) { return k.upper.x + k.from, k.lower.x + k.to }

func buses(links []*link) (all []*bus) {
	type key struct {
		node *piece
		x    int
	}
	shared := map[key]*bus{}
	for _, k := range links {
		top, bottom := k.ends()
		if top == bottom {
			continue
		}
		at := key{k.upper, top}
		if k.upper.node == nil {
			at = key{k.lower, bottom}
		}
		if shared[at] == nil {
			shared[at] = &bus{left: top, right: top}
			all = append(all, shared[at])
		}
		b := shared[at]
		b.links = append(b.links, k)
		b.left = min(b.left, top, bottom)
		b.right = max(b.right, top, bottom)
	}
	return all
}

func (b *bus) meets(other *bus) bool {
	return b != other && b.left < other.right+trackGap && other.left < b.right+trackGap
}

// over is the harm of one bus running above another: lines cross, or, which is worse, run on top of each other.
func (b *bus) over(other *bus) (harm int) {
	for _, k := range b.links {
		for _, j := range other.links {
			_, bottom := k.ends()
			top, _ := j.ends()
			if max(top-bottom, bottom-top) < 4 {
				harm += 100
			}
			if b.left < top && top < b.right {
				harm++
			}
			if other.left < bottom && bottom < other.right {
				harm++
			}
		}
	}
	return harm
}

// assignTracks gives the links between two layers their heights, and returns how many there are.
func assignTracks(links []*link) (tracks int) {
	waiting := buses(links)
	regret := map[*bus]int{} // It is the cost of putting a bus above all that wait.
	for _, b := range waiting {
		for _, other := range waiting {
			if b.meets(other) {
				regret[b] += max(0, b.over(other)-other.over(b))
			}
		}
	}
	for len(waiting) > 0 {
		b := slices.MinFunc(waiting, func(a, b *bus) int { return regret[a] - regret[b] })
		waiting = slices.DeleteFunc(waiting, func(other *bus) bool { return other == b })
		for _, other := range waiting {
			if b.meets(other) {
				other.track = max(other.track, b.track+1)
				regret[other] -= max(0, other.over(b)-b.over(other))
			}
		}
		for _, k := range b.links {
			k.track = b.track
		}
		tracks = max(tracks, b.track+1)
	}
	return tracks
}

// stack gives the layers their heights and places.
func (l *level) stack() {
	below := make([][]*link, len(l.tops))
	for _, p := range l.pieces {
		below[p.last] = append(below[p.last], p.down...)
		if p.span == nil {
			l.heights[p.first] = max(l.heights[p.first], p.height)
		} else if p.labelLayer >= 0 && p.span.Label.Y > 0 {
			l.heights[p.labelLayer] = max(l.heights[p.labelLayer], p.span.Label.Y+labelMargin)
		}
	}
	for layer := range l.tops {
		l.tops[layer] = l.size.Y
		l.size.Y += l.heights[layer]
		if layer < len(l.tops)-1 {
			l.size.Y += headroom + assignTracks(below[layer])*trackGap
		}
	}
}

// settle turns the arrangement into results, with its top left corner at a point.
func (l *level) settle(origin image.Point) {
	for _, p := range l.pieces {
		if p.node != nil {
			size := p.node.Box.Size()
			p.node.Box = p.node.Box.Add(origin.Add(image.Pt(p.x-size.X/2, l.tops[p.first]+(l.heights[p.first]-size.Y)/2)))
		}
		if p.inner != nil {
			p.inner.settle(p.node.Box.Min)
		}
	}
	for _, p := range l.pieces {
		if p.span != nil {
			l.trace(p, origin)
		}
	}
}

func (l *level) trace(post *piece, origin image.Point) {
	e := post.span.Edge
	step := func(k *link, y int) []image.Point {
		top, bottom := k.ends()
		if top == bottom {
			return nil
		}
		y += origin.Y + l.tops[k.upper.last] + l.heights[k.upper.last] + k.track*trackGap
		return []image.Point{{origin.X + top, y}, {origin.X + bottom, y}}
	}
	line := []image.Point{origin.Add(image.Pt(post.x, 0))}
	for _, k := range post.up {
		top, _ := k.ends()
		line = append([]image.Point{{origin.X + top, k.upper.node.Box.Max.Y}}, step(k, headroom)...)
	}
	last := origin.Add(image.Pt(post.x, l.size.Y))
	for _, k := range post.down {
		_, bottom := k.ends()
		line = append(line, step(k, trackGap-2)...)
		last = image.Pt(origin.X+bottom, k.lower.node.Box.Min.Y)
	}
	e.stretch = append(e.stretch, append(line, last))
	if post.labelLayer >= 0 {
		e.LabelAt = origin.Add(image.Pt(post.x+labelIndent, l.tops[post.labelLayer]+labelMargin/3))
	}
}
