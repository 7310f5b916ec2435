// Package svg writes nested figures as SVG. It knows no process language and lays nothing out.
//
// The output has presentation attributes only, and no ids, so a page with a strict content security policy can show
// several drawings and recolour them by class. All coordinates in it are those of the whole drawing.
package svg

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"strings"
)

// Figure is a part of a drawing, in coordinates of its own that begin at its top left corner.
type Figure struct {
	Size     image.Point
	Class    string // of a figure that is no node
	Node     int    // if not zero, the figure has the class "node" and this number as data-node
	From, To int    // if not zero, the figure has the class "transition", and these nodes as data-from and data-to
	Name     string // of a transition, as data-name
	Parallel bool   // of a node whose children run at the same time, as data-parallel
	Also     []int  // further numbers that a node or transition stands for, as data-also
	Title    string // shown on hovering; only a figure with a Class, a Node or a From can have one
	Marks    []Mark
	Parts    []Part // drawn over the marks
}

// Part is a figure within another.
type Part struct {
	*Figure
	At image.Point
}

// Draw adds marks.
func (f *Figure) Draw(marks ...Mark) { f.Marks = append(f.Marks, marks...) }

// Put adds a part, and grows to hold it.
func (f *Figure) Put(part *Figure, x, y int) {
	f.Parts = append(f.Parts, Part{part, image.Pt(x, y)})
	f.Size = image.Pt(max(f.Size.X, x+part.Size.X), max(f.Size.Y, y+part.Size.Y))
}

// Walk visits the figure and all within it, each with its place in the figure.
func (f *Figure) Walk(visit func(f *Figure, at image.Point)) { f.walk(image.Point{}, visit) }

func (f *Figure) walk(at image.Point, visit func(*Figure, image.Point)) {
	visit(f, at)
	for _, part := range f.Parts {
		part.walk(at.Add(part.At), visit)
	}
}

// Document returns a standalone SVG. The label is what a screen reader calls it.
func Document(f *Figure, label string) []byte {
	const margin = 2 // It leaves room for the outer half of a stroke.
	var out bytes.Buffer
	size := f.Size.Add(image.Pt(2*margin, 2*margin))
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" aria-label="%s"`,
		size.X, size.Y, escape(label))
	out.WriteString(` font-family="Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round"`)
	// Without this, a browser rounds the width of each letter, and a text can be wider than Font.Width says.
	out.WriteString(` text-rendering="geometricPrecision">` + "\n")
	f.write(&out, image.Pt(margin, margin))
	out.WriteString("</svg>\n")
	return out.Bytes()
}

func (f *Figure) write(out *bytes.Buffer, at image.Point) {
	switch {
	case f.Node != 0:
		fmt.Fprintf(out, `<g class="node" data-node="%d"%s>`, f.Node, f.extras())
		defer out.WriteString("</g>\n")
	case f.From != 0:
		fmt.Fprintf(out, `<g class="transition" data-from="%d" data-to="%d" data-name="%s"%s>`, f.From, f.To, escape(f.Name), f.extras())
		defer out.WriteString("</g>\n")
	case f.Class != "":
		fmt.Fprintf(out, `<g class="%s">`, escape(f.Class))
		defer out.WriteString("</g>\n")
	}
	if f.Title != "" {
		fmt.Fprintf(out, "<title>%s</title>\n", escape(f.Title))
	}
	for _, m := range f.Marks {
		m.write(out, at)
	}
	for _, part := range f.Parts {
		part.write(out, at.Add(part.At))
	}
}

func (f *Figure) extras() (attributes string) {
	if f.Also != nil {
		attributes = ` data-also="` + strings.Trim(fmt.Sprint(f.Also), "[]") + `"`
	}
	if f.Parallel {
		attributes += ` data-parallel=""`
	}
	return attributes
}

func escape(text string) string {
	var out bytes.Buffer
	_ = xml.EscapeText(&out, []byte(text)) // A buffer does not fail.
	return out.String()
}
