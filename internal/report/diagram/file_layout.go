package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// sheet is the nodes of one container at the places that their file gives them.
type sheet struct {
	*graph.Layout
	spacing    spacing
	shownPools []*graph.Pool
	nodes      []*graph.Node
	boxes      map[*graph.Node]image.Rectangle
	pools      map[*graph.Pool]image.Rectangle
	lanes      map[*graph.Lane]image.Rectangle
	body       *svg.Figure
	extent     image.Rectangle
	router     router

	// Texts keep clear of these.
	solids     []image.Rectangle
	borders    []segment
	connectors []*connector
}

func newSheet(p *graph.Process, container *graph.Node, nodes []*graph.Node, spacing spacing) *sheet {
	s := &sheet{
		Layout: p.Layout, spacing: spacing, nodes: nodes, body: &svg.Figure{},
		boxes: map[*graph.Node]image.Rectangle{}, pools: map[*graph.Pool]image.Rectangle{}, lanes: map[*graph.Lane]image.Rectangle{},
	}
	s.shownPools = slices.DeleteFunc(slices.Clone(s.Pools), func(pool *graph.Pool) bool { return pool.Block != container })
	s.place(s.shownPools)
	return s
}

// heaped tells whether one node hides another, as when a program has written the same place for all.
func (s *sheet) heaped() bool {
	for i, n := range s.nodes {
		if n.Host == nil && slices.ContainsFunc(s.nodes[:i], func(under *graph.Node) bool { return middle(s.boxes[under]).In(s.boxes[n]) }) {
			return true
		}
	}
	return false
}

// draw reports whether every text has found a place.
func (s *sheet) draw() bool {
	for _, pool := range s.shownPools {
		if !s.drawPool(pool) {
			return false
		}
	}
	figures := map[*graph.Node]*svg.Figure{}
	for _, n := range s.nodes {
		figures[n] = s.drawNode(n)
	}
	s.router.page = s.extent.Inset(-4 * clearance)
	s.connect()
	for _, n := range s.nodes {
		s.body.Put(figures[n], 0, 0)
	}
	return s.writeTexts(figures)
}

// page shows a block as a closed box. Its children have coordinates of their own, so they come below, by themselves.
func (s *sheet) page(p *graph.Process, own []*graph.Node) *svg.Figure {
	page := &svg.Figure{Size: s.extent.Size(), Parts: []svg.Part{{Figure: s.body, At: s.extent.Min.Mul(-1)}}}
	for _, n := range own {
		if len(n.Children) > 0 {
			heading := newBlock(0)
			c := caption{name: n.Name, kind: "what the block holds", sign: markers[graph.SubProcessMarker]}
			heading.label(c, 0, 2*cardWidth)
			heading.Size = image.Pt(2*cardWidth, c.height(2*cardWidth))
			page.Put(heading.Figure, 0, page.Size.Y+step)
			page.Put(drawNodes(p, n), 0, page.Size.Y)
		}
	}
	return page
}

func (s *sheet) place(pools []*graph.Pool) {
	for _, pool := range pools {
		if pool.Other != nil {
			s.nodes = slices.Concat(s.nodes, slices.DeleteFunc(topLevel(pool.Other), func(n *graph.Node) bool {
				return n.Bounds == nil || slices.Contains(s.nodes, n)
			}))
		}
	}
	// An attached event is drawn over its host.
	s.nodes = slices.Concat(
		slices.DeleteFunc(slices.Clone(s.nodes), func(n *graph.Node) bool { return n.Host != nil }),
		slices.DeleteFunc(slices.Clone(s.nodes), func(n *graph.Node) bool { return n.Host == nil }))
	for _, n := range s.nodes {
		s.boxes[n] = s.ownBox(n)
	}
	top, members := 0, s.members(pools)
	for _, pool := range pools {
		if s.Origin == graph.CornerOnPage {
			s.copyPool(pool)
		} else {
			top = s.stackPool(pool, top, members) + poolGap
		}
	}
	attached := map[*graph.Node]int{}
	for _, n := range s.nodes {
		if host, here := s.boxes[n.Host]; here && !s.boxes[n].Overlaps(host) {
			s.boxes[n] = around(host.Max.Sub(image.Pt(20+34*attached[n.Host], 0)), usualSize(n))
			attached[n.Host]++
		}
	}
}

// drawPool reports whether the names of the pool and its lanes fit their headings.
func (s *sheet) drawPool(pool *graph.Pool) bool {
	if pool.Hidden && len(pool.Lanes) == 0 {
		return true
	}
	laneDepth := across(pool, s.spacing.rectangle(image.Rect(0, 0, bandHeading, bandHeading))).Dx()
	poolDepth := laneDepth
	if len(pool.Lanes) > 0 {
		firstLane := across(pool, s.lanes[pool.Lanes[0]].Sub(s.pools[pool].Min))
		poolDepth = max(laneDepth, min(3*laneDepth, firstLane.Min.X))
	}
	fits := s.drawBand(band{pool, "pool", pool.Name, nameFont, s.pools[pool], poolDepth})
	for _, lane := range pool.Lanes {
		fits = fits && s.drawBand(band{pool, "swimlane", lane.Name, plainFont, s.lanes[lane], laneDepth})
	}
	return fits
}

func (s *sheet) drawBand(b band) (fits bool) {
	figure, nameArea := b.draw()
	s.body.Put(figure, 0, 0)
	s.extent = s.extent.Union(b.area)
	s.occupy(b.heading(), cardPrice/2)
	for _, y := range []int{b.area.Min.Y, b.area.Max.Y} {
		s.occupy(stretch(image.Pt(b.area.Min.X, y), image.Pt(b.area.Max.X, y)), linePrice)
	}
	corners := []image.Point{b.area.Min, {b.area.Max.X, b.area.Min.Y}, b.area.Max, {b.area.Min.X, b.area.Max.Y}, b.area.Min}
	s.borders = append(s.borders, segmentsOf(corners)...)
	s.solids = append(s.solids, b.heading())
	isHidden := slices.ContainsFunc(s.nodes, func(n *graph.Node) bool { return s.boxes[n].Overlaps(nameArea) })
	return !isHidden && nameArea.In(b.heading().Inset(-1))
}

// occupy makes lines avoid an area.
func (s *sheet) occupy(area image.Rectangle, price int) {
	s.router.obstacles = append(s.router.obstacles, obstacle{Rectangle: area, price: price, box: price == cardPrice})
}

func (s *sheet) drawNode(n *graph.Node) *svg.Figure {
	box := s.boxes[n]
	s.extent = s.extent.Union(box)
	s.occupy(box.Inset(-2), cardPrice)
	s.solids = append(s.solids, box)
	if isSymbol(n) {
		return symbol(n, box)
	}
	b, c := newBlock(0), nodeCaption(n)
	b.outline(c, svg.Rect{Paint: borderOf(n, cardPaint), Bounds: box, Radius: 8})
	if sign, area := signWithin(n, box); !area.Empty() {
		b.Draw(sign.at(area.Min))
	}
	name, area, _ := nameWithin(n, box)
	name.write(b.Figure, area, centred)
	return b.Figure
}

const boxMargin = 3 // between an activity's outline and what is in it

// signWithin returns the sign of an activity and its area, which is empty if it has none.
func signWithin(n *graph.Node, box image.Rectangle) (glyph, image.Rectangle) {
	square := image.Rect(0, 0, 16, 16)
	sign, opens := signOf(n), markers[graph.SubProcessMarker]
	switch {
	case n.Shape == graph.Container || sign == opens:
		return opens, square.Add(image.Pt(middle(box).X-8, box.Max.Y-16))
	case sign != glyphs["empty"]:
		return sign, square.Add(box.Inset(boxMargin).Min)
	}
	return glyph{}, image.Rectangle{}
}

// nameWithin puts an activity's name in the middle of its box, or as near to it as its sign allows.
func nameWithin(n *graph.Node, box image.Rectangle) (name lines, area image.Rectangle, fits bool) {
	room := box.Inset(boxMargin)
	name = wrapped(plainFont, n.Name, room.Dx())
	area = around(middle(box), name.size())
	if _, sign := signWithin(n, box); sign.Overlaps(area) && sign.Min.Y == room.Min.Y {
		area = area.Add(image.Pt(0, sign.Max.Y-area.Min.Y))
	} else if sign.Overlaps(area) {
		area = area.Sub(image.Pt(0, area.Max.Y-sign.Min.Y))
	}
	return name, area, area.In(box.Inset(1)) && wordWidth(plainFont, n.Name) <= room.Dx()
}
