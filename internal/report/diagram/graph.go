package diagram

import (
	"image"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// The widths at which texts are wrapped, unless a sheet has no room for that.
const (
	labelWidth      = 132 // of the text on a transition
	symbolNameWidth = 96
)

func drawGraph(p *graph.Process) *svg.Figure {
	parts := map[int][]int{}
	for _, id := range slices.Sorted(maps.Keys(p.Parts)) {
		if owner := drawnAs(p, p.Parts[id].Common()); owner != 0 && owner != id {
			parts[int(owner)] = append(parts[int(owner)], int(id))
		}
	}
	drawing := drawNodes(p, nil)
	drawing.Walk(func(f *svg.Figure, _ image.Point) {
		if f.From != 0 {
			f.Also = append(f.Also, parts[f.Also[0]]...)
		} else {
			f.Also = parts[f.Node]
		}
	})
	return drawing
}

// drawnAs returns the node or transition that a part belongs to, or zero.
func drawnAs(p *graph.Process, part *graph.Element) graph.ID {
	for ; part != nil; part = part.Parent {
		switch p.Parts[part.ID].(type) {
		case *graph.Node, *graph.Transition:
			return part.ID
		}
	}
	return 0
}

// drawNodes draws the children of a container, or with none the whole process.
func drawNodes(p *graph.Process, container *graph.Node) *svg.Figure {
	nodes := topLevel(p)
	if container != nil {
		nodes = container.Children
	}
	lacksPosition := func(n *graph.Node) bool { return n.Bounds == nil && n.Host == nil }
	if p.Layout != nil && len(nodes) > 0 && !slices.ContainsFunc(nodes, lacksPosition) {
		if drawing := drawFileLayout(p, container, nodes); drawing != nil {
			return drawing
		}
	}
	return drawLayers(p, nodes)
}

func topLevel(p *graph.Process) []*graph.Node {
	return slices.DeleteFunc(slices.Clone(p.Nodes), func(n *graph.Node) bool { return n.Container != nil })
}

// lanesOf returns the lanes of a node and of its tasks.
func lanesOf(n *graph.Node) (lanes []*graph.Lane) {
	add := func(lane *graph.Lane) {
		if lane != nil && !slices.Contains(lanes, lane) {
			lanes = append(lanes, lane)
		}
	}
	add(n.Lane)
	if work, is := n.Behaviour.(*graph.TaskNode); is {
		for _, task := range work.Tasks {
			add(task.Lane)
		}
	}
	return lanes
}

func nodeCaption(n *graph.Node) caption {
	var details []string
	for _, lane := range lanesOf(n) {
		details = append(details, lane.Name)
	}
	if subProcess, is := n.Behaviour.(*graph.ProcessState); is {
		details = append(details, subProcess.Process)
	}
	c := caption{id: model.ID(n.ID), kind: n.Kind, name: n.Name, pos: n.Pos, sign: signOf(n)}
	c.detail = strings.Join(slices.DeleteFunc(details, func(d string) bool { return d == "" }), ", ")
	return c
}

// signOf is empty for an event without a trigger.
func signOf(n *graph.Node) glyph {
	if sign, known := markers[n.Marker]; known {
		return sign
	}
	switch n.Shape {
	case graph.Choice:
		return exclusiveSign
	case graph.Parallel:
		return glyphs["flow"]
	case graph.Container:
		return glyphs["scope"]
	case graph.Start, graph.End, graph.Event:
		if finish, is := n.Behaviour.(*graph.EndState); is && finish.All {
			return markers[graph.TerminateMarker]
		}
		return glyph{}
	case graph.Activity:
	}
	switch b := n.Behaviour.(type) {
	case *graph.TaskNode:
		return markers[graph.UserMarker]
	case *graph.ProcessState:
		return markers[graph.SubProcessMarker]
	case *graph.State:
		return pauseSign
	case *graph.PlainNode:
		if b.Action != nil && b.Action.Role == graph.ForMail {
			return markers[graph.SendMarker]
		} else if b.Action != nil {
			return markers[graph.ScriptMarker]
		}
	}
	return glyphs["empty"]
}

func isSymbol(n *graph.Node) bool  { return n.Shape != graph.Activity && n.Shape != graph.Container }
func isDiamond(n *graph.Node) bool { return n.Shape == graph.Choice || n.Shape == graph.Parallel }

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }

func around(centre, size image.Point) image.Rectangle {
	return image.Rectangle{Max: size}.Add(centre.Sub(size.Div(2)))
}

// usualSize is for a node whose file gives none.
func usualSize(n *graph.Node) image.Point {
	switch {
	case isDiamond(n):
		return image.Pt(40, 40)
	case isSymbol(n):
		return image.Pt(30, 30)
	}
	return image.Pt(100, 60)
}

// symbol draws an event or a gateway, without its name.
func symbol(n *graph.Node, box image.Rectangle) *svg.Figure {
	c := nodeCaption(n)
	f := &svg.Figure{Node: int(n.ID), Title: c.title()}
	paint := svg.Paint{Class: "box", Fill: cardPaint.Fill, Stroke: slate, Bold: n.Shape == graph.End}
	if isDiamond(n) {
		f.Draw(svg.Diamond{Paint: paint, Bounds: box})
	} else {
		f.Draw(svg.Rect{Paint: paint, Bounds: box, Radius: box.Dx()})
	}
	if n.Shape == graph.Event {
		f.Draw(svg.Rect{Paint: svg.Paint{Class: "ring", Stroke: slate}, Bounds: box.Inset(3), Radius: box.Dx()})
	}
	if c.sign.path != "" {
		f.Draw(c.sign.at(middle(box).Sub(image.Pt(8, 8))))
	}
	return f
}

// touch returns where a line from outside first meets a node's outline on its way to a point within.
func touch(n *graph.Node, box image.Rectangle, outside, within image.Point) image.Point {
	way, centre := within.Sub(outside), middle(box)
	steps := max(1, svg.Distance(outside, within))
	for i := steps; i >= 0; i-- {
		p := outside.Add(way.Mul(i).Div(steps))
		x := math.Abs(2 * float64(p.X-centre.X) / float64(box.Dx()))
		y := math.Abs(2 * float64(p.Y-centre.Y) / float64(box.Dy()))
		if max(x, y) >= 1 || isDiamond(n) && x+y >= 1 || isSymbol(n) && math.Hypot(x, y) >= 1 {
			return p
		}
	}
	return outside
}

func conditionOf(t *graph.Transition) string {
	if t.Condition == nil {
		return ""
	}
	return t.Condition.Text
}

// arrowLabel is what is written beside a transition or a message flow.
type arrowLabel struct{ name, condition string }

func labelOf(t *graph.Transition) arrowLabel { return arrowLabel{t.Name, conditionOf(t)} }

func (l arrowLabel) isShown() bool { return words(l.name, l.condition) != "" }

func (l arrowLabel) wrap(width int) lines {
	return append(paragraph(conditionFont, l.name, width), paragraph(guardFont, l.condition, width)...)
}

// arrow draws a transition, without its label.
func arrow(t *graph.Transition, points []image.Point) *svg.Figure {
	title := words("transition", t.Name) + "\n" + words("from", t.From.Name, "to", t.To.Name)
	if condition := words(conditionOf(t)); condition != "" {
		title += "\nif " + condition
	}
	f := &svg.Figure{From: int(t.From.ID), To: int(t.To.ID), Name: t.Name, Also: []int{int(t.ID)}, Title: title}
	f.Draw(svg.Line{Paint: linePaint, Points: points, Arrow: true})
	return f
}
