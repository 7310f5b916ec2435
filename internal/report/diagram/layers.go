package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/report/diagram/layered"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	narrowestCard, widestCard = 120, 220

	laneHeading = 26 // with a name of one line
)

// layers is a graph without coordinates, on its way through package layered.
type layers struct {
	*graph.Process
	places  map[*graph.Node]*layered.Node
	all     []*graph.Node
	columns []*graph.Lane
}

func drawLayers(p *graph.Process, nodes []*graph.Node) *svg.Figure {
	l := &layers{Process: p, places: map[*graph.Node]*layered.Node{}}
	if i := slices.Index(nodes, p.Initial); i > 0 {
		nodes = slices.Concat(nodes[i:i+1], nodes[:i], nodes[i+1:])
	}
	top := l.measure(nodes)
	l.assignColumns(nodes)

	var edges []*layered.Edge
	var transitions []*graph.Transition // There is one for each edge, and nil for an edge that ties an event to its host.
	for _, n := range l.all {
		if host := l.places[n.Host]; host != nil && n.Host != n {
			edges = append(edges, &layered.Edge{From: host, To: l.places[n]})
			transitions = append(transitions, nil)
		}
		for _, t := range n.Out {
			if to := l.places[t.To]; to != nil && t.To != n {
				edges = append(edges, &layered.Edge{From: l.places[n], To: to, Label: labelOf(t).wrap(labelWidth).size()})
				transitions = append(transitions, t)
			}
		}
	}
	height, borders := layered.Arrange(top, edges, max(1, len(l.columns)))

	body := &svg.Figure{Size: image.Pt(borders[len(borders)-1], height)}
	for _, n := range nodes {
		body.Put(l.node(n), 0, 0)
	}
	for i, e := range edges {
		body.Put(l.edge(e, transitions[i]), 0, 0)
	}
	for _, n := range l.all {
		loops, _ := loopsOf(n)
		for _, loop := range loops {
			body.Put(loop.draw(l.places[n].Box), 0, 0)
		}
	}
	if l.columns == nil {
		return body
	}
	headingHeight := laneHeading
	for i, lane := range l.columns {
		headingHeight = max(headingHeight, laneHeading-lineHeight+columnName(lane, nameFont, borders[i+1]-borders[i]).size().Y)
	}
	page := &svg.Figure{}
	for i, lane := range l.columns {
		page.Put(l.column(lane, image.Rect(borders[i], 0, borders[i+1], headingHeight+height), headingHeight), 0, 0)
	}
	page.Put(body, 0, headingHeight)
	return page
}

// layerCaption leaves out the kind where there is more to say, since the sign tells it.
func layerCaption(n *graph.Node) caption {
	c := nodeCaption(n)
	if c.name != "" && c.detail != "" {
		c.kind = ""
	}
	return c
}

func symbolName(n *graph.Node) lines { return paragraph(nameFont, n.Name, symbolNameWidth) }

func (l *layers) measure(nodes []*graph.Node) (places []*layered.Node) {
	for _, n := range nodes {
		width := max(narrowestCard, min(layerCaption(n).width(), widestCard))
		place := &layered.Node{Size: image.Pt(width, layerCaption(n).height(width))}
		l.places[n] = place
		l.all = append(l.all, n)
		places = append(places, place)
		switch {
		case isSymbol(n):
			place.Size = usualSize(n)
			place.Pointed = true
			place.Left = symbolName(n).size().X + 4
			place.Reach = symbolName(n).size().Y
		case len(n.Children) > 0:
			place.Children = l.measure(n.Children)
		}
		_, room := loopsOf(n)
		place.Right = room.X
		place.Reach = max(place.Reach, room.Y)
	}
	return places
}

// assignColumns gives each lane a column, unless a container has nodes of several. A node without a lane stays in the
// column of one that leads to it.
func (l *layers) assignColumns(nodes []*graph.Node) {
	lanes := map[*graph.Node]*graph.Lane{}
	outermost := func(n *graph.Node) *graph.Node {
		for l.places[n.Container] != nil {
			n = n.Container
		}
		return n
	}
	var queue []*graph.Node
	for _, n := range l.all {
		if top := outermost(n); n.Lane != nil && lanes[top] != nil && lanes[top] != n.Lane {
			return
		} else if n.Lane != nil {
			lanes[top] = n.Lane
			queue = append(queue, n)
		}
	}
	for _, lane := range l.Lanes {
		if slices.ContainsFunc(queue, func(n *graph.Node) bool { return n.Lane == lane }) {
			l.columns = append(l.columns, lane)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, t := range queue[0].Out {
			if l.places[t.To] != nil && lanes[outermost(t.To)] == nil {
				lanes[outermost(t.To)] = lanes[outermost(queue[0])]
				queue = append(queue, t.To)
			}
		}
	}
	for _, n := range nodes {
		l.places[n].Column = max(0, slices.Index(l.columns, lanes[n]))
	}
}

func (l *layers) colours(lane *graph.Lane) (strong, tint string) {
	pair := laneColours[max(0, slices.Index(l.Lanes, lane))%len(laneColours)]
	return pair[0], pair[1]
}

func columnName(lane *graph.Lane, font svg.Font, width int) lines {
	return wrapped(font, lane.Name, width-padding)
}

func (l *layers) column(lane *graph.Lane, area image.Rectangle, headingHeight int) *svg.Figure {
	f := &svg.Figure{Class: "swimlane", Title: words(lane.Kind, lane.Name)}
	paint, font := lanePaint, nameFont
	font.Fill, paint.Fill = l.colours(lane)
	f.Draw(svg.Rect{Paint: paint, Bounds: area})
	area.Max.Y = headingHeight
	f.Draw(svg.Rect{Paint: lanePaint, Bounds: area})
	columnName(lane, font, area.Dx()).write(f, area, centred)
	return f
}

func (l *layers) node(n *graph.Node) *svg.Figure {
	place := l.places[n]
	box := place.Box
	if isSymbol(n) {
		f := symbol(n, box)
		symbolName(n).write(f, image.Rect(box.Min.X-place.Left, box.Min.Y, box.Min.X-4, box.Max.Y), flushRight)
		return f
	}
	b, c, heading := newBlock(0), nodeCaption(n), newBlock(0)
	if place.Children == nil {
		b.outline(c, svg.Rect{Paint: borderOf(n, cardPaint), Bounds: box, Radius: 6})
	} else {
		b.outline(c, svg.Rect{Paint: borderOf(n, framePaint), Bounds: box, Radius: 8})
	}
	if n.Lane != nil {
		c.sign.colour, _ = l.colours(n.Lane)
		heading.Draw(svg.Rect{Paint: svg.Paint{Class: "stripe", Fill: c.sign.colour}, Bounds: image.Rect(2, 5, 5, place.Size.Y-5), Radius: 1})
	}
	shown := layerCaption(n)
	shown.sign = c.sign
	heading.label(shown, 0, place.Size.X)
	b.Put(heading.Figure, box.Min.X, box.Min.Y)
	for _, child := range n.Children {
		b.Put(l.node(child), 0, 0)
	}
	return b.Figure
}

func (l *layers) edge(e *layered.Edge, t *graph.Transition) *svg.Figure {
	if t == nil {
		paint := linePaint
		paint.Dashed = true
		return &svg.Figure{Marks: []svg.Mark{svg.Line{Paint: paint, Points: e.Points}}}
	}
	// A line comes to the box around a symbol, and must go on to the symbol itself.
	for i, n := range map[int]*graph.Node{0: t.From, len(e.Points) - 1: t.To} {
		if box := l.places[n].Box; isSymbol(n) {
			e.Points[i] = touch(n, box, e.Points[i], image.Pt(e.Points[i].X, middle(box).Y))
		}
	}
	f := arrow(t, e.Points)
	labelOf(t).wrap(labelWidth).write(f, image.Rectangle{Max: e.Label}.Add(e.LabelAt), flushLeft)
	return f
}
