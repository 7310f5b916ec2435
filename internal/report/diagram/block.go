package diagram

import (
	"cmp"
	"image"

	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	cardWidth, cardHeight = 184, 36 // A card with more than two lines is higher.
	textInset             = 32      // past the glyph
	step                  = 16      // the length of an arrow in a sequence
	gap                   = 14      // between blocks side by side
	padding               = 10      // within a frame
)

// block is a figure that control enters at the top and leaves at the bottom, both on its axis.
type block struct {
	*svg.Figure
	axis  int
	stops bool // control never leaves it
	plain bool // it has no outline for an arrow to point at
	loose bool // it ends in a bare line, which a frame carries on to its edge
}

func newBlock(axis int) block { return block{Figure: &svg.Figure{}, axis: axis} }

func (b block) line(arrow bool, points ...image.Point) {
	b.Draw(svg.Line{Paint: linePaint, Points: points, Arrow: arrow})
}

// outline makes the block the node of a caption, with a box beneath all else.
func (b block) outline(c caption, box svg.Rect) {
	b.Node = int(c.id)
	b.Class = "handler"
	b.Title = c.title()
	b.Marks = append([]svg.Mark{box}, b.Marks...)
}

// label writes a caption at the top of the block. It takes the height that the caption has at that width.
func (b block) label(c caption, x, width int) {
	b.Draw(cmp.Or(c.sign, glyphs[c.kind]).at(image.Pt(x+9, 10)))
	c.wrap(width).write(b.Figure, image.Rect(x+textInset, 0, x+width, c.height(width)), flushLeft)
}

// headed puts a card for a caption above the rest of a node, which may be empty.
func headed(c caption, radius int, rest block) block {
	b := newBlock(max(rest.axis, cardWidth/2))
	left, height := b.axis-cardWidth/2, c.height(cardWidth)
	b.Size = image.Pt(left+cardWidth, height)
	b.stops = rest.stops
	b.loose = rest.loose
	b.Put(rest.Figure, b.axis-rest.axis, height)
	b.label(c, left, cardWidth)
	b.outline(c, svg.Rect{Paint: cardPaint, Bounds: image.Rect(left, 0, left+cardWidth, height), Radius: radius})
	return b
}

func card(c caption) block { return headed(c, 6, newBlock(0)) }

// framed puts content into a labelled container.
func framed(c caption, paint svg.Paint, content block) block {
	const widestLabel = 300
	width := max(content.Size.X+2*padding, min(widestLabel, c.width()))
	left := (width - content.Size.X) / 2
	b := newBlock(left + content.axis)
	b.Put(content.Figure, left, c.height(width)+2)
	b.Size = image.Pt(width, b.Size.Y+padding)
	if content.loose {
		b.line(false, image.Pt(b.axis, b.Size.Y-padding), image.Pt(b.axis, b.Size.Y))
	}
	b.label(c, 0, width)
	b.outline(c, svg.Rect{Paint: paint, Bounds: image.Rectangle{Max: b.Size}, Radius: 8})
	return b
}

// stack joins blocks downward.
func stack(blocks ...block) block {
	b := newBlock(0)
	for _, part := range blocks {
		b.axis = max(b.axis, part.axis)
	}
	for i, part := range blocks {
		y := b.Size.Y
		if i == 0 {
			b.plain = part.plain
		} else {
			y += step
			if !b.stops {
				b.line(!part.plain, image.Pt(b.axis, y-step), image.Pt(b.axis, y))
			}
		}
		b.Put(part.Figure, b.axis-part.axis, y)
		b.stops = part.stops
		b.loose = part.loose
	}
	return b
}

// joint is a point on a line.
func joint() block {
	b := newBlock(0)
	b.plain = true
	return b
}

func dot() block {
	const radius = 5
	b := newBlock(radius)
	b.Size = image.Pt(2*radius, 2*radius)
	b.Draw(svg.Rect{Paint: dotPaint, Bounds: image.Rectangle{Max: b.Size}, Radius: radius})
	return b
}

// note is a condition that interrupts a line.
func note(text string) block {
	shown := wrapped(conditionFont, text, cardWidth)
	b := newBlock((shown.size().X + 1) / 2)
	b.Size = image.Pt(2*b.axis, max(lineHeight, shown.size().Y)+4)
	b.Class = "note"
	b.Title = words(text)
	b.plain = true
	shown.write(b.Figure, image.Rectangle{Max: b.Size}, centred)
	return b
}

// fan puts branches side by side, between a line that parts and one that joins. Its axis is that of the first branch
// if that one leads, and else in the middle.
func fan(branches []block, leading bool) block {
	const parting, top = 8, 18
	b, axes := newBlock(0), make([]int, len(branches))
	x := 0
	for i, branch := range branches {
		b.Put(branch.Figure, x, top)
		axes[i] = x + branch.axis
		x = x + branch.Size.X + gap
	}
	b.axis = (axes[(len(axes)-1)/2] + axes[len(axes)/2]) / 2
	if leading {
		b.axis = axes[0]
	}
	joining := b.Size.Y + 10
	b.Size.Y = joining + 6
	b.stops = true
	b.plain = true
	for i, branch := range branches {
		x := axes[i]
		b.line(!branch.plain, image.Pt(b.axis, 0), image.Pt(b.axis, parting), image.Pt(x, parting), image.Pt(x, top))
		if !branch.stops {
			b.stops = false
			b.loose = true
			b.line(false, image.Pt(x, top+branch.Size.Y), image.Pt(x, joining), image.Pt(b.axis, joining), image.Pt(b.axis, b.Size.Y))
		}
	}
	return b
}

// rows puts blocks side by side, in as many rows as the room makes necessary.
func rows(blocks []block, room int) block {
	b := newBlock(0)
	x, y := 0, 0
	for _, part := range blocks {
		if x > 0 && x+part.Size.X > room {
			x, y = 0, b.Size.Y+gap
		}
		b.Put(part.Figure, x, y)
		x += part.Size.X + gap
	}
	b.axis = b.Size.X / 2
	return b
}

// beside puts handlers to the right of a body, in columns, or below it if that is the only way to fit the room.
func beside(body block, handlers []block, room int) block {
	b := newBlock(body.axis)
	b.Put(body.Figure, 0, 0)
	widest := 0
	for _, h := range handlers {
		widest = max(widest, h.Size.X)
	}
	x, y := body.Size.X+gap, 0
	if len(handlers) > 0 && x+widest > room {
		b.Put(rows(handlers, max(room, body.Size.X)).Figure, 0, body.Size.Y+gap)
		return b
	}
	for _, h := range handlers {
		if y > 0 && y+h.Size.Y > b.Size.Y && b.Size.X+gap+widest <= room {
			x, y = b.Size.X+gap, 0
		}
		b.Put(h.Figure, x, y)
		y += h.Size.Y + gap
	}
	b.loose = !body.stops && (body.loose || b.Size.Y > body.Size.Y)
	if b.loose {
		b.line(false, image.Pt(b.axis, body.Size.Y), image.Pt(b.axis, b.Size.Y))
	}
	return b
}
