package diagram

import (
	"image"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

// pointFigures has the figure that stands for each point of a process.
type pointFigures map[kernel.Point]*svg.Figure

func (p pointFigures) add(f *svg.Figure, id model.ID, kind kernel.PointKind) {
	p[kernel.Point{Node: kernel.Node(id), Kind: kind}] = f
}

const (
	badgeRadius   = 8
	unreachedInk  = "#8f1d14"
	unreachedFill = "#fbe9e7"
)

// badge is a sign on a figure. Badges differ in shape and in lightness, so nobody needs to tell colours apart.
type badge struct {
	class, meaning string
	sign           string // It is path data around the origin.
	solid          bool
}

var (
	unreachedBadge  = badge{"unreached", "not reached by any scenario", "M-3-3l6 6m0-6-6 6", true}
	partlyBadge     = badge{"partly-reached", "reached, but one of its tasks, timers or handlers is not", "M0-4v4.5M0 3.5v.5", false}
	neverTrueBadge  = badge{"never-true", "the link's condition was never true", "M-3-3.5h6M0-3.5v7.5", false}
	neverFalseBadge = badge{"never-false", "the link's condition was never false", "M3-4h-5.5v8M-2.5 0h4.5", false}
)

// Coverage returns the diagram of Process with marks on the points that are unreached, under a heading and a legend.
// Each mark is a group of the class "unreached", "partly-reached", "never-true" or "never-false".
func Coverage(p *source.Process, unreached []kernel.Point, heading string) []byte {
	figures := pointFigures{}
	picture := drawProcess(p, figures)
	owners := pointFigures{} // They are the nodes and transitions that stand for parts which are not drawn.
	if p.Graph != nil {
		indexGraph(picture, figures, owners)
	}
	badges := map[*svg.Figure][]badge{}
	for _, point := range unreached {
		switch f := figures[point]; {
		case f == nil:
		case point.Kind == kernel.IsTrue:
			badges[f] = append(badges[f], neverTrueBadge)
		case point.Kind == kernel.IsFalse:
			badges[f] = append(badges[f], neverFalseBadge)
		default:
			badges[f] = []badge{unreachedBadge}
		}
	}
	for _, point := range unreached {
		if owner := owners[point]; owner != nil && badges[owner] == nil {
			badges[owner] = []badge{partlyBadge}
		}
	}
	overlay := &svg.Figure{}
	picture.Walk(func(f *svg.Figure, at image.Point) {
		if place, isVisible := badgePlace(f); isVisible {
			for i, b := range badges[f] {
				overlay.Put(b.draw(at.Add(place).Add(image.Pt(2*badgeRadius*i, 0))), 0, 0)
			}
			if slices.Contains(badges[f], unreachedBadge) {
				paintUnreached(f)
			}
		}
	})
	explained := []badge{unreachedBadge, neverTrueBadge, neverFalseBadge}
	if p.Graph != nil {
		explained = []badge{unreachedBadge, partlyBadge}
	}
	page := legend(heading, explained)
	top := page.Size.Y + gap
	page.Put(picture, badgeRadius, top)
	page.Put(overlay, badgeRadius, top)
	page.Size.X += 2 * badgeRadius
	return svg.Document(page, "Coverage of "+heading)
}

func indexGraph(picture *svg.Figure, figures, owners pointFigures) {
	picture.Walk(func(f *svg.Figure, _ image.Point) {
		own, others := f.Node, f.Also
		if f.From != 0 {
			own, others = f.Also[0], f.Also[1:]
		}
		if own != 0 {
			figures.add(f, model.ID(own), kernel.Runs)
		}
		for _, id := range others {
			owners.add(f, model.ID(id), kernel.Runs)
		}
	})
}

// badgePlace returns where a figure gets its badge. A sequence has no visible outline, and gets none.
func badgePlace(f *svg.Figure) (place image.Point, isVisible bool) {
	if len(f.Marks) == 0 {
		return place, false
	}
	switch outline := f.Marks[0].(type) {
	case svg.Rect:
		return image.Pt(outline.Bounds.Max.X-2, outline.Bounds.Min.Y+2), outline.Stroke != ""
	case svg.Diamond:
		return image.Pt(outline.Bounds.Max.X-4, outline.Bounds.Min.Y+4), true
	case svg.Line:
		return besideLabel(outline.Points), true
	}
	return image.Pt(f.Size.X+badgeRadius+2, f.Size.Y/2), true
}

// besideLabel returns a place on the longest stretch of a line, away from its middle, where a label may stand.
func besideLabel(points []image.Point) (place image.Point) {
	longest := -1
	for i := 1; i < len(points); i++ {
		if length := svg.Distance(points[i-1], points[i]); length > longest {
			longest = length
			place = points[i-1].Mul(4).Add(points[i]).Div(5)
		}
	}
	return place
}

// paintUnreached gives a figure a dark, dashed outline.
func paintUnreached(f *svg.Figure) {
	paint := svg.Paint{Class: "box", Fill: unreachedFill, Stroke: unreachedInk, Dashed: true}
	switch outline := f.Marks[0].(type) {
	case svg.Rect:
		outline.Paint = paint
		f.Marks[0] = outline
	case svg.Diamond:
		outline.Paint = paint
		f.Marks[0] = outline
	case svg.Line:
		outline.Stroke = unreachedInk
		outline.Dashed = true
		f.Marks[0] = outline
	}
}

func (b badge) draw(centre image.Point) *svg.Figure {
	fill, ink := paperPaint.Fill, unreachedInk
	if b.solid {
		fill, ink = ink, fill
	}
	f := &svg.Figure{Class: b.class, Title: b.meaning}
	f.Draw(
		svg.Rect{Paint: svg.Paint{Class: "badge", Fill: fill, Stroke: unreachedInk}, Bounds: around(centre, image.Pt(2*badgeRadius, 2*badgeRadius)), Radius: badgeRadius},
		svg.Glyph{Paint: svg.Paint{Class: "glyph", Stroke: ink}, At: centre, Path: b.sign},
	)
	return f
}

func legend(heading string, badges []badge) *svg.Figure {
	const rowHeight, textLeft = 20, 4 * badgeRadius
	f := &svg.Figure{Size: image.Pt(badgeRadius+nameFont.Width(heading), rowHeight)}
	f.Draw(svg.Text{Font: nameFont, At: image.Pt(badgeRadius, 14), Text: heading})
	for _, b := range badges {
		row := b.draw(image.Pt(2*badgeRadius, rowHeight/2))
		row.Class = "legend"
		row.Size = image.Pt(textLeft+plainFont.Width(b.meaning), rowHeight)
		row.Draw(svg.Text{Font: plainFont, At: image.Pt(textLeft, 14), Text: b.meaning})
		f.Put(row, 0, f.Size.Y)
	}
	return f
}
