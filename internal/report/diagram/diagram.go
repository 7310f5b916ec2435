// Package diagram draws a process as SVG.
//
// A BPEL process is a tree, so its layout is too: each activity is a block made from the blocks of its children. Only
// the links of flows cross that structure, and they are routed last. A jPDL or XPDL process is a graph. It is drawn
// where its file says, moved apart until every text has a place, and otherwise where package layered puts it.
package diagram

import (
	"cmp"
	"image"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// pageWidth is the width to aim for. Branches that stand side by side can exceed it.
const pageWidth = 860

// Process returns a standalone SVG. Each activity, scope, catch, onEvent, onMessage and onAlarm is a
// <g class="node" data-node="N">, nested as in the process, with a <title> and one child of class "box". N is its
// model.ID. Compensation and termination handlers have no ID, and are <g class="handler">. A flow has data-parallel.
//
// Each node of a graph is such a group too, and N is its graph.ID. Each transition is a
// <g class="transition" data-from="N" data-to="N" data-name="…">. Both list as data-also the IDs of their tasks and
// actions, and a transition its own.
func Process(p *source.Process) []byte {
	return svg.Document(drawProcess(p, pointFigures{}), "Diagram of the process "+p.Name.Local)
}

// drawProcess also notes in points which figures stand for the points of a BPEL process.
func drawProcess(p *source.Process, points pointFigures) *svg.Figure {
	if p.Graph != nil {
		return drawGraph(p.Graph)
	}
	d := drawing{links: map[*model.Link]*link{}, words: p.Tree.Words, points: points}
	root := d.activity(p.Tree.Root, pageWidth)
	d.drawLinks(root.Figure)
	return root.Figure
}

type drawing struct {
	links  map[*model.Link]*link
	words  model.Words
	points pointFigures
}

// worded returns a caption in the words of the process's language, and with the sign of its kind.
func (d drawing) worded(c caption) caption {
	c.sign = cmp.Or(c.sign, glyphs[c.kind])
	c.kind = d.words.For(c.kind)
	return c
}

func (d drawing) activity(a model.Activity, room int) block {
	b := d.shape(a, room)
	d.points.add(b.Figure, a.Common().ID, kernel.Runs)
	for _, l := range a.Common().Sources {
		d.link(l).source = b
	}
	for _, l := range a.Common().Targets {
		d.link(l).target = b
	}
	if join := a.Common().Join; join != nil {
		b.Title += "\n" + words(clause("joins on", join))
	}
	return b
}

func (d drawing) activities(all []model.Activity, room int) []block {
	blocks := make([]block, len(all))
	for i, a := range all {
		blocks[i] = d.activity(a, room)
	}
	return blocks
}

func (d drawing) shape(activity model.Activity, room int) block {
	c, inside := d.worded(captionOf(activity)), room-2*padding
	switch a := activity.(type) {
	case *model.Scope:
		return d.scope(c, a, inside)
	case *model.Sequence:
		b := stack(d.activities(a.Children, room)...)
		b.outline(c, svg.Rect{Paint: svg.Paint{Class: "box"}, Bounds: image.Rectangle{Max: b.Size}, Radius: 6})
		return b
	case *model.Flow:
		b := framed(c, framePaint, d.flow(a, inside))
		b.Parallel = true
		return b
	case *model.If:
		return d.conditional(c, a, room)
	case *model.Pick:
		return d.pick(c, a, room)
	case *model.While:
		return framed(c, framePaint, d.activity(a.Body, inside))
	case *model.RepeatUntil:
		return framed(c, framePaint, d.activity(a.Body, inside))
	case *model.ForEach:
		return framed(c, framePaint, d.activity(a.Body, inside))
	case *model.Throw, *model.Rethrow, *model.Exit:
		b := card(c)
		// With a false link it may be skipped, and then control goes on.
		b.stops = len(a.Common().Targets) == 0
		return b
	}
	return card(c)
}

func (d drawing) conditional(c caption, a *model.If, room int) block {
	var branches []block
	for _, branch := range a.Branches {
		condition := d.words.For("else")
		if branch.Condition != nil {
			condition = branch.Condition.Text
		}
		label := note(condition)
		d.points.add(label.Figure, branch.Body.Common().ID, kernel.IsChosen)
		branches = append(branches, stack(label, d.activity(branch.Body, room/len(a.Branches))))
	}
	if a.Branches[len(a.Branches)-1].Condition != nil {
		label := note(d.words.For("else"))
		d.points.add(label.Figure, a.ID, kernel.ChoosesNothing)
		branches = append(branches, label)
	}
	return headed(c, cardHeight/2, fan(branches, len(a.Branches) == 1))
}

func (d drawing) pick(c caption, a *model.Pick, room int) block {
	var branches []block
	add := func(c caption, body model.Activity) {
		branches = append(branches, headed(c, 6, stack(joint(), d.activity(body, room/(len(a.Messages)+len(a.Alarms))))))
		d.points.add(branches[len(branches)-1].Figure, body.Common().ID, kernel.IsChosen)
	}
	for _, m := range a.Messages {
		add(inboundCaption("onMessage", &m.Inbound), m.Body)
	}
	for _, alarm := range a.Alarms {
		add(pickAlarmCaption(alarm), alarm.Body)
	}
	return headed(c, cardHeight/2, fan(branches, false))
}

func (d drawing) scope(c caption, s *model.Scope, room int) block {
	body := d.activity(s.Body, room)
	if s.Parent == nil {
		body = stack(dot(), body, dot())
		body.stops = true
	}
	var handlers []block
	add := func(c caption, a model.Activity) {
		paint := svg.Paint{Class: "box", Fill: paperPaint.Fill, Stroke: glyphs[c.kind].colour, Dashed: true}
		handlers = append(handlers, framed(d.worded(c), paint, d.activity(a, room-2*padding)))
		d.points.add(handlers[len(handlers)-1].Figure, a.Common().ID, kernel.IsChosen)
	}
	for _, event := range s.OnEvents {
		add(inboundCaption("onEvent", &event.Inbound), event.Body)
	}
	for _, alarm := range s.OnAlarms {
		add(alarmCaption(alarm), alarm.Body)
	}
	for _, catch := range s.Catches {
		add(catchCaption(catch), catch.Body.Body)
	}
	if s.Compensation != nil {
		add(caption{kind: "compensationHandler"}, s.Compensation)
	}
	if s.Termination != nil {
		add(caption{kind: "terminationHandler"}, s.Termination)
	}
	paint := framePaint
	if s.Parent == nil {
		paint = paperPaint
	}
	return framed(c, paint, beside(body, handlers, room))
}
