package svg

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"strings"
	"unicode"
)

// Font is the look of a text.
type Font struct {
	Class, Fill string
	Size        int
	Bold        bool
}

// Text is one line. At is on its baseline: at its start, or in its middle if it is centred, or at its end.
type Text struct {
	Font
	At              image.Point
	Centred, Ending bool
	Upright         bool // it is read from the bottom up
	Text            string
}

func (t Text) write(out *bytes.Buffer, at image.Point) {
	at = at.Add(t.At)
	fmt.Fprintf(out, `<text class="%s" fill="%s" font-size="%d" x="%d" y="%d"`, escape(t.Class), escape(t.Fill), t.Size, at.X, at.Y)
	if t.Bold {
		out.WriteString(` font-weight="600"`)
	}
	if t.Centred {
		out.WriteString(` text-anchor="middle"`)
	} else if t.Ending {
		out.WriteString(` text-anchor="end"`)
	}
	if t.Upright {
		fmt.Fprintf(out, ` transform="rotate(-90 %s)"`, pair(at))
	}
	fmt.Fprintf(out, ">%s</text>\n", escape(t.Text))
}

// Wrap breaks a text into lines that are no wider than a width, unless a single character is.
func (f Font) Wrap(text string, width int) (lines []string) {
	text = strings.Join(strings.Fields(text), " ")
	for text != "" {
		end := f.lineEnd(text, width)
		lines = append(lines, text[:end])
		text = strings.TrimSpace(text[end:])
	}
	return lines
}

// lineEnd returns the length of a text's first line. It ends at a space, or else after punctuation, or else before a
// capital, as in a name made of several words, or else where the width does.
func (f Font) lineEnd(text string, width int) int {
	var used, space, punctuation, hump int
	var previous rune
	for i, r := range text {
		switch {
		case r == ' ':
			space = i
		case strings.ContainsRune("-_./,(", previous):
			punctuation = i
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			hump = i
		}
		used += f.advance(r)
		if i > 0 && (used+99)/100 > width {
			return cmp.Or(space, punctuation, hump, i)
		}
		previous = r
	}
	return len(text)
}
