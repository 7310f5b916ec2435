package people

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// placeholder finds a doubled brace, the standard's {$name}, or WSO2's $name$.
var placeholder = regexp.MustCompile(`^(?:\{\{|\}\}|\{\$([\pL\d_.-]+)\}|\$([\pL\d_.-]+)\$)`)

// title reads the subject of a <presentationElements>, or else its name.
func (r *reader) title(presentation *xmltree.Node) (title dialect.Text) {
	subject := cmp.Or(inEnglish(presentation, "subject"), inEnglish(presentation, "name"))
	if subject == nil {
		return title
	}
	parameters := map[string]*xmltree.Node{}
	for _, parameter := range syntax.Named(child(presentation, "presentationParameters"), "presentationParameter") {
		parameters[syntax.Attr(parameter, "name")] = parameter
	}
	for rest := textOf(subject); rest != ""; {
		piece, length := r.firstPiece(subject, rest, parameters)
		title.Pieces = append(title.Pieces, piece)
		rest = rest[length:]
	}
	return title
}

// firstPiece reads the beginning of a text, and returns how many bytes that is.
func (r *reader) firstPiece(subject *xmltree.Node, text string, parameters map[string]*xmltree.Node) (dialect.Piece, int) {
	found := placeholder.FindStringSubmatch(text)
	if found == nil {
		length := len(text)
		if next := strings.IndexAny(text[1:], "{}$"); next >= 0 {
			length = next + 1
		}
		return dialect.Piece{Literal: text[:length]}, length
	}
	name := found[1] + found[2]
	switch {
	case name == "":
		return dialect.Piece{Literal: text[:1]}, len(found[0])
	case parameters[name] == nil:
		r.Warn(subject, noEffect, "%s stays as it is, since no presentation parameter has that name", found[0])
		return dialect.Piece{Literal: text[:1]}, 1
	}
	return dialect.Piece{Expression: r.expression(parameters[name])}, len(found[0])
}

// inEnglish returns the English one of the children of a name, or else the first, or nil.
func inEnglish(e *xmltree.Node, local string) *xmltree.Node {
	for _, candidate := range syntax.Named(e, local) {
		language, _ := xmltree.Attr(candidate, xmltree.XMLNamespace, "lang")
		if primary, _, _ := strings.Cut(language, "-"); strings.EqualFold(primary, "en") {
			return candidate
		}
	}
	return child(e, local)
}
