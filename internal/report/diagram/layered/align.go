package layered

import "slices"

const (
	spacing     = 18  // between pieces in a layer
	labelIndent = 4   // from a label's own post
	labelMargin = 6   // keeps other lines further from a label than the spacing alone would
	narrowest   = 140 // of a column
)

// distance is how far at least one piece is right of another. They are given by their places in the order.
type distance struct{ left, right, least int }

// distances is sorted by the piece on the right.
func (l *level) distances() (all []distance) {
	previous := make([]*piece, len(l.tops))
	for _, p := range l.pieces {
		for layer := p.first; layer <= p.last; layer++ {
			if q := previous[layer]; q != nil {
				d := distance{q.index, p.index, q.right + spacing + p.left}
				switch {
				case q.wall && p.wall && p.right == 0 && q.right == 0:
					d.least = narrowest
				case q.wall && q.right+p.right > 0 && (p.wall || q.right > 0): // The piece is beside a heading.
					d.least = q.right
				case q.span != nil && q.labelLayer == layer && q.span.Label.X > 0:
					d.least += q.span.Label.X + labelMargin
				}
				if len(all) == 0 || all[len(all)-1] != d {
					all = append(all, d)
				}
			}
			previous[layer] = p
		}
	}
	return all
}

// aligner searches for places at which the steps sideways are short.
type aligner struct {
	*level
	apart []distance
	xs    []int // by place in the order
	left  int   // of the effort
}

// align packs the pieces to the left, and then straightens one link after another for as long as that is a gain.
func (l *level) align() {
	a := aligner{l, l.distances(), make([]int, len(l.pieces)), effort}
	a.push(a.xs, 1)
	for improved := true; improved && a.left > 0; {
		improved = false
		for _, k := range l.links {
			improved = a.left > 0 && a.straighten(k) || improved
		}
	}
	// The outer borders may have been pushed further than is needed in the end.
	last := len(a.xs) - 1
	a.xs[0], a.xs[last] = a.xs[last], a.xs[0]
	for _, d := range a.apart {
		if d.left == 0 && d.right != last {
			a.xs[0] = min(a.xs[0], a.xs[d.right]-d.least)
		}
	}
	a.push(a.xs, 1)
	for i, p := range l.pieces {
		p.x = a.xs[i] - a.xs[0]
	}
	l.size.X = l.pieces[last].x
}

// push restores the distances by moving pieces only one way.
func (a *aligner) push(xs []int, way int) {
	if way > 0 {
		for _, d := range a.apart {
			xs[d.right] = max(xs[d.right], xs[d.left]+d.least)
		}
		return
	}
	for _, d := range slices.Backward(a.apart) {
		xs[d.left] = min(xs[d.left], xs[d.right]-d.least)
	}
}

func (k *link) step(xs []int) int { return xs[k.lower.index] + k.to - xs[k.upper.index] - k.from }

func (a *aligner) cost(xs []int) int {
	const bend = 60 // A step costs this however short it is.
	total := xs[len(xs)-1] - xs[0]
	for _, k := range a.links {
		if step := max(k.step(xs), -k.step(xs)); step > 0 && k.edge.upward {
			total += step
		} else if step > 0 {
			total += 3*step + bend
		}
	}
	return total
}

// straighten tries moving either end of a link, with more and more of what is in line with that end.
func (a *aligner) straighten(k *link) bool {
	step := k.step(a.xs)
	if step == 0 {
		return false
	}
	least, improved := a.cost(a.xs), false
	best := a.xs
	for _, reach := range []int{0, 1, 2, len(a.pieces)} {
		for i, p := range []*piece{k.upper, k.lower} {
			shift := step * (1 - 2*i)
			xs := slices.Clone(a.xs)
			for q := range a.inLine(p, reach) {
				xs[q.index] += shift
			}
			a.push(xs, shift)
			a.left -= len(a.apart) + len(a.links)
			if cost := a.cost(xs); cost < least {
				best = xs
				least = cost
				improved = true
			}
		}
	}
	a.xs = best
	return improved
}

// inLine returns the pieces that up to so many straight links join to one.
func (a *aligner) inLine(p *piece, reach int) map[*piece]bool {
	found := map[*piece]bool{p: true}
	for front := []*piece{p}; reach > 0 && len(front) > 0; reach-- {
		var next []*piece
		for _, p := range front {
			for _, k := range slices.Concat(p.up, p.down) {
				a.left -= 20
				for _, q := range []*piece{k.upper, k.lower} {
					if k.step(a.xs) == 0 && !found[q] {
						found[q], next = true, append(next, q)
					}
				}
			}
		}
		front = next
	}
	return found
}
