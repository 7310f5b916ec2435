package diagram

import (
	"image"
	"math"
	"strings"

	"github.com/bpelrun/bpelrun/internal/report/diagram/svg"
)

const (
	lineHeight = 13
	baseline   = 10 // from the top of a line
	// longestText is how many characters of one name or condition are drawn. A title always has them all.
	longestText = 500
	// widestWord is the width up to which a text gets wider rather than have a word broken.
	widestWord = 200
)

// lines is text that stands by itself.
type lines []svg.Text

// wrapped breaks a text into lines that are no wider than a width.
func wrapped(font svg.Font, text string, width int) (all lines) {
	text = words(text)
	if characters := []rune(text); len(characters) > longestText {
		text = string(characters[:longestText]) + "…"
	}
	for _, line := range font.Wrap(text, width) {
		all = append(all, svg.Text{Font: font, Text: line})
	}
	return all
}

// paragraph breaks a text at about a width. It takes more for a long word, or if the lines would make a narrow tower.
func paragraph(font svg.Font, text string, width int) lines {
	area := wrapped(font, text, math.MaxInt32).size().X * lineHeight
	least := wordWidth(font, text)
	best := wrapped(font, text, max(width, least, int(math.Sqrt(float64(area)))))
	// The narrowest form with as many lines has the most even ones.
	for len(best) > 1 && best.size().X > least {
		narrower := wrapped(font, text, best.size().X-1)
		if len(narrower) > len(best) {
			break
		}
		best = narrower
	}
	return best
}

// wordWidth returns the width that a text needs to keep its words whole.
func wordWidth(font svg.Font, text string) (width int) {
	for word := range strings.FieldsSeq(text) {
		width = max(width, font.Width(word))
	}
	return min(width, widestWord)
}

func (l lines) size() (size image.Point) {
	for _, t := range l {
		size = image.Pt(max(size.X, t.Width(t.Text)), size.Y+lineHeight)
	}
	return size
}

// The ways in which lines can stand in their area.
type alignment int

const (
	flushLeft alignment = iota
	centred
	flushRight
)

// write puts the lines in the middle of an area's height.
func (l lines) write(f *svg.Figure, area image.Rectangle, a alignment) {
	top := middle(area).Y - l.size().Y/2
	for i, t := range l {
		t.At = image.Pt(area.Min.X+area.Dx()*int(a)/2, top+i*lineHeight+baseline)
		t.Centred = a == centred
		t.Ending = a == flushRight
		f.Draw(t)
	}
}

// writeUpright centres the lines in an area, to be read from the bottom up.
func (l lines) writeUpright(f *svg.Figure, area image.Rectangle) {
	left := middle(area).X - l.size().Y/2
	for i, t := range l {
		t.At = image.Pt(left+i*lineHeight+baseline, middle(area).Y)
		t.Centred = true
		t.Upright = true
		f.Draw(t)
	}
}
