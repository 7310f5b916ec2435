package bpel

import (
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var (
	// marker finds a percent sign that is written twice, a replacement, or the start of one that does not end.
	marker = regexp.MustCompile(`%%|%htm:[^%]*%?`)
	// replacement splits %htm:input.part\path%, in which the part may stand in brackets.
	replacement = regexp.MustCompile(`(?s)^%htm:input(?:\.(?:\[([^\]]*)\]|([^\\/%\[]*))([\\/].*)?)?%$`)
	// pathToken finds a string, a number, a name with whatever makes it more than a plain step, or any other character.
	pathToken = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|[\d.]+|[$@]?[\pL_][\pL\pM\d_.-]*(?:::|:[\pL\pM\d_.*-]+)?(?:\s*\()?|.`)
	plainName = regexp.MustCompile(`^[\pL_][\pL\pM\d_.-]*$`)
)

// template compiles the title, the people or the priority of a task.
func (c *compiler) template(n *node, e *element, input *model.Variable, hasInput bool) *model.Template {
	if e == nil {
		return nil
	}
	text := xmltree.TrimSpace(ownText(e))
	if !strings.Contains(text, "%htm:") {
		if !hasInput {
			return &model.Template{Expr: c.expression(n, e)}
		}
		return &model.Template{Expr: c.compileExpr(n, e, text, asTemplate)}
	}
	t, done := &model.Template{}, 0
	for _, span := range marker.FindAllStringIndex(text, -1) {
		appendText(t, text[done:span[0]])
		done = span[1]
		switch found := text[span[0]:span[1]]; {
		case found == "%%":
			appendText(t, "%")
		case !hasInput:
			c.Refuse(e, "BR102", "%s reads the task's input; give the task an inputVariable", found)
		default:
			t.Pieces = append(t.Pieces, c.replacement(n, e, found, input))
		}
	}
	appendText(t, text[done:])
	return t
}

func appendText(t *model.Template, text string) {
	if last := len(t.Pieces) - 1; last >= 0 && !t.Pieces[last].Replace {
		t.Pieces[last].Text += text
	} else if text != "" {
		t.Pieces = append(t.Pieces, model.Piece{Text: text})
	}
}

func (c *compiler) replacement(n *node, e *element, text string, input *model.Variable) model.Piece {
	piece := model.Piece{Replace: true}
	match := replacement.FindStringSubmatch(text)
	if match == nil {
		c.Refuse(e, "BR102", `the replacement %s is not supported; write %%htm:input%%, %%htm:input.part%% or %%htm:input.part\path%%`, text)
		return piece
	}
	switch part := match[1] + match[2]; {
	case part != "":
		piece.Part = c.partOf(e, input, part)
	case !hasType(input) || input.Message == nil:
	case len(input.Message.Parts) == 1:
		piece.Part = input.Message.Parts[0]
	default:
		c.Refuse(e, "BR102", "%s must name a part of variable %q, one of %s", text, input.Name, finding.Quoted(input.Message.PartNames()))
	}
	if path := replacementPath(match[3]); path != "" {
		piece.Query = c.compileExpr(n, e, path, asQuery)
	}
	return piece
}

// replacementPath turns a path as IBM's tools write it into XPath: it is relative whatever it begins with, its
// steps may be divided by backslashes, and a name without a prefix matches in any namespace.
func replacementPath(path string) string {
	var out strings.Builder
	afterOperand := false // A name is then an operator, such as "and".
	for _, token := range pathToken.FindAllString(strings.TrimLeft(path, `\/`), -1) {
		switch {
		case token == `\`:
			token, afterOperand = "/", false
		case xmltree.IsSpace(token):
		case plainName.MatchString(token) && !afterOperand:
			token = "*[local-name()='" + token + "']"
			afterOperand = true
		case plainName.MatchString(token) || token == "*":
			afterOperand = !afterOperand
		default:
			afterOperand = !strings.ContainsAny(token[len(token)-1:], "/[(,:@=<>!+-|")
		}
		out.WriteString(token)
	}
	return out.String()
}
