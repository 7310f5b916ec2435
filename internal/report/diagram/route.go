package diagram

import (
	"image"
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// port is a point on an outline, and the direction away from it.
type port struct {
	at, outward image.Point
	price       int
}

func (p port) outside(distance int) image.Point { return p.at.Add(p.outward.Mul(distance)) }

// router finds ways for links: it tries a few shapes for each, and takes the one that disturbs least.
type router struct {
	page      image.Rectangle
	obstacles []obstacle
}

// obstacle is an area with a price for each pixel that a link runs in it.
type obstacle struct {
	image.Rectangle
	price  int
	box    bool           // it is a card, or the side of a frame
	ends   [2]image.Point // of the link that it is a stretch of
	shared bool           // that link may share it
}

const (
	cardPrice, linePrice, bendPrice = 60, 6, 30
	crossingPrice                   = 200 // for meeting another link at all
	// mostChannels bounds the ways that are tried for one link.
	mostChannels = 12
)

func stretch(a, b image.Point) image.Rectangle { return image.Rectangle{a, b}.Canon().Inset(-1) }

func (r *router) avoid(f *svg.Figure, at image.Point) {
	for _, mark := range f.Marks {
		_, box := mark.(svg.Rect)
		add := func(area image.Rectangle, price int) {
			r.obstacles = append(r.obstacles, obstacle{Rectangle: area.Add(at), price: price, box: box})
		}
		switch m := mark.(type) {
		case svg.Rect:
			if m.Paint == cardPaint {
				add(m.Bounds.Inset(-2), cardPrice)
			} else if m.Stroke != "" {
				add(stretch(m.Bounds.Min, image.Pt(m.Bounds.Min.X, m.Bounds.Max.Y)), linePrice)
				add(stretch(m.Bounds.Max, image.Pt(m.Bounds.Max.X, m.Bounds.Min.Y)), linePrice)
			}
		case svg.Text:
			area := image.Rect(0, -m.Size, m.Width(m.Text), 2).Add(m.At)
			if m.Centred {
				area = area.Sub(image.Pt(area.Dx()/2, 0))
			}
			add(area, cardPrice)
		case svg.Line:
			for i := 1; i < len(m.Points); i++ {
				add(stretch(m.Points[i-1], m.Points[i]), cardPrice/2)
			}
		}
	}
}

// route returns the best way. Links that may share run together from one source, or to one target.
func (r *router) route(sources, targets []port, mayShare bool) []image.Point {
	// A link stays about between the heights of its ends, so nothing else can be in the way.
	band := image.Rectangle{}
	for _, p := range slices.Concat(sources, targets) {
		band = band.Union(stretch(p.at, p.at).Inset(-3 * clearance))
	}
	band.Min.X, band.Max.X = r.page.Min.X, r.page.Max.X
	near := slices.DeleteFunc(slices.Clone(r.obstacles), func(o obstacle) bool { return !o.Overlaps(band) })

	xs, ys := channels(near, band, sources[0].at.Add(targets[0].at).Div(2))
	var best []image.Point
	least := math.MaxInt
	for _, from := range sources {
		for _, to := range targets {
			for _, way := range ways(from, to, xs, ys) {
				if price := r.price(way, near, mayShare, from.price+to.price, least); price < least {
					best, least = way, price
				}
			}
		}
	}
	for i := 1; i < len(best); i++ {
		ends := [2]image.Point{best[0], best[len(best)-1]}
		r.obstacles = append(r.obstacles, obstacle{Rectangle: stretch(best[i-1], best[i]), price: linePrice, ends: ends, shared: mayShare})
	}
	return best
}

// channels returns the places beside boxes where a link might run downward, and those where it might run across.
func channels(near []obstacle, band image.Rectangle, middle image.Point) (xs, ys []int) {
	for _, o := range near {
		if o.box {
			around := o.Inset(2 - clearance)
			xs = append(xs, around.Min.X, around.Max.X)
			ys = append(ys, around.Min.Y, around.Max.Y)
		}
	}
	ys = slices.DeleteFunc(ys, func(y int) bool { return y <= band.Min.Y || y >= band.Max.Y })
	return nearest(xs, middle.X), nearest(ys, middle.Y)
}

// nearest returns a place, the few next to it, and the outermost two.
func nearest(all []int, place int) []int {
	all = slices.Compact(slices.Sorted(slices.Values(append(all, place))))
	i, _ := slices.BinarySearch(all, place)
	return slices.Concat(all[max(0, i-mostChannels/2):min(len(all), i+mostChannels/2)], all[:1], all[len(all)-1:])
}

// ways returns lines between two ports that go straight out of both and never double back.
func ways(from, to port, xs, ys []int) (all [][]image.Point) {
	add := func(between ...image.Point) {
		way := slices.Compact(slices.Concat([]image.Point{from.at}, between, []image.Point{to.at}))
		for i := 2; i < len(way); i++ {
			a, b := way[i-1].Sub(way[i-2]), way[i].Sub(way[i-1])
			turnsBack := a.X*b.X+a.Y*b.Y < 0
			if turnsBack {
				return
			}
		}
		all = append(all, way)
	}
	for _, distance := range []int{clearance, 2 * clearance} {
		a, b := from.outside(distance), to.outside(distance)
		add(a, image.Pt(a.X, b.Y), b)
		add(a, image.Pt(b.X, a.Y), b)
		for _, x := range xs {
			add(a, image.Pt(x, a.Y), image.Pt(x, b.Y), b)
		}
		for _, y := range ys {
			add(a, image.Pt(a.X, y), image.Pt(b.X, y), b)
		}
	}
	return all
}

// price adds to a total, and stops counting at a limit.
func (r *router) price(way []image.Point, near []obstacle, mayShare bool, total, limit int) int {
	for i := 1; i < len(way); i++ {
		if !way[i].In(r.page) {
			return math.MaxInt
		}
		total += svg.Distance(way[i-1], way[i])
		if i > 1 && way[i-2].X != way[i].X && way[i-2].Y != way[i].Y {
			total += bendPrice
		}
	}
	for i := 1; i < len(way); i++ {
		area := stretch(way[i-1], way[i])
		for j := 0; j < len(near) && total < limit; j++ {
			o := &near[j]
			if !o.Overlaps(area) {
				continue
			}
			hasCommonEnd := o.ends[0] == way[0] || o.ends[1] == way[len(way)-1]
			if runsTogether := mayShare && o.shared && hasCommonEnd; !runsTogether {
				common := o.Intersect(area)
				total += o.price * max(common.Dx(), common.Dy())
				if o.ends[0] != o.ends[1] {
					total += crossingPrice
				}
			}
		}
	}
	return total
}
