package ibm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var (
	// placeholder finds a percent sign that is written twice, or something to replace.
	placeholder = regexp.MustCompile(`%%|%(?:htm:|wf:|[\pL_][\pL\d_-]*\\)[^%]*%`)
	// variablePlaceholder splits %wf:variable.name\part\path%. A description may leave out the beginning.
	variablePlaceholder = regexp.MustCompile(`^%(?:wf:variable\.)?([\pL_][\pL\d_-]*)(?:[\\/](.*))?%$`)
	ownerPlaceholder    = regexp.MustCompile(`^%wf:activity\(([^)']+)\)\.owner%$`)
)

// title joins the display name and the description of a task or an escalation.
func (t taskReader) title(e *xmltree.Node) (title dialect.Text) {
	for _, name := range []string{"displayName", "description"} {
		written := t.localized(e, name)
		if textOf(written) == "" {
			continue
		}
		pieces, unknown := t.pieces(written, textOf(written))
		if unknown != "" {
			t.warn(written, taskDifferenceCode, `%s has no value here, and is shown as it is; use %%htm:input.\path%% or a variable`, unknown)
		}
		if title.Pieces != nil {
			title.Pieces = append(title.Pieces, dialect.Piece{Literal: ": "})
		}
		title.Pieces = append(title.Pieces, pieces...)
	}
	return title
}

// localized returns the child of a name that is in the default locale, or else the first, or nil.
func (t taskReader) localized(e *xmltree.Node, name string) *xmltree.Node {
	for _, candidate := range syntax.Named(e, name) {
		if syntax.Attr(candidate, "locale") == syntax.Attr(t.definition, "defaultLocale") {
			return candidate
		}
	}
	return firstNamed(e, name)
}

// text is like pieces. A text that is only a placeholder gives a value for each node that it selects.
func (t taskReader) text(at *xmltree.Node, written string) (text dialect.Text, unknown string) {
	pieces, unknown := t.pieces(at, written)
	if len(pieces) == 1 && pieces[0].Literal == "" {
		return dialect.Text{Template: cmp.Or(pieces[0].Replacement, pieces[0].Expression)}, unknown
	}
	return dialect.Text{Pieces: pieces}, unknown
}

// pieces splits a text at its placeholders. Those without a meaning stay as they are, and the first of them is returned.
func (t taskReader) pieces(at *xmltree.Node, written string) (pieces []dialect.Piece, unknown string) {
	done := 0
	for _, span := range placeholder.FindAllStringIndex(written, -1) {
		found := written[span[0]:span[1]]
		piece, isKnown := t.replace(at, found)
		if !isKnown {
			unknown = cmp.Or(unknown, found)
			continue
		}
		pieces = append(pieces, dialect.Piece{Literal: written[done:span[0]]}, piece)
		done = span[1]
	}
	pieces = append(pieces, dialect.Piece{Literal: written[done:]})
	return slices.DeleteFunc(pieces, func(p dialect.Piece) bool { return p == dialect.Piece{} }), unknown
}

func (t taskReader) replace(at *xmltree.Node, found string) (piece dialect.Piece, isKnown bool) {
	if found == "%%" {
		return dialect.Piece{Literal: "%"}, true
	}
	if strings.HasPrefix(found, "%htm:input") {
		return dialect.Piece{Replacement: t.expression(at, found)}, true
	}
	if match := ownerPlaceholder.FindStringSubmatch(found); match != nil {
		return dialect.Piece{Expression: t.expression(at, "run:completedBy('"+match[1]+"')")}, true
	}
	if match := variablePlaceholder.FindStringSubmatch(found); match != nil {
		if declaration := t.declarationOf(match[1]); declaration != nil {
			return dialect.Piece{Expression: t.expression(at, variablePath(declaration, match[1], match[2]))}, true
		}
	}
	return dialect.Piece{}, false
}

// variablePath returns the XPath for the steps after the name of a variable. For a message, the first step is the part.
func variablePath(declaration *xmltree.Node, name, steps string) string {
	steps = strings.Trim(strings.ReplaceAll(strings.ReplaceAll(steps, `\/`, "/"), `\`, "/"), "/")
	switch {
	case steps == "":
		return "$" + name
	case syntax.Attr(declaration, "messageType")+syntax.Attr(declaration, "faultMessageType") != "":
		return "$" + name + "." + steps
	}
	return "$" + name + "/" + steps
}

// declarationOf returns the nearest element around the task that declares a variable, or nil.
func (t taskReader) declarationOf(variable string) *xmltree.Node {
	declares := func(e *xmltree.Node) bool {
		return slices.ContainsFunc([]string{"variable", "toVariable", "faultVariable", "counterName"}, func(attribute string) bool {
			return syntax.Attr(e, attribute) == variable
		}) || (syntax.Is(e, "variable") && syntax.Attr(e, "name") == variable)
	}
	for around := t.invoke.Parent; around != t.File.Root.Parent; around = around.Parent {
		candidates := syntax.SelectAll(around, "self::bpel:onEvent | self::bpel:onEvent/bpel:fromParts/* | self::bpel:catch | self::bpel:forEach | bpel:variables/*")
		if i := slices.IndexFunc(candidates, declares); i >= 0 {
			return candidates[i]
		}
	}
	return nil
}

// expression returns an element with some XPath, whose mistakes are reported at a place in the definition.
func (t taskReader) expression(at *xmltree.Node, text string) *xmltree.Node {
	e := t.standIn(t.invoke, at)
	xmltree.Declare(e, "wpc", namespace)
	xmltree.Declare(e, "run", model.ExtensionNamespace)
	setXPath(e, text)
	return e
}
