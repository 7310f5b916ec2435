package graph

import (
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
)

// Search is a named expression over the variables of the process itself, by whose value an instance can be found.
type Search struct {
	Name string
	Expr *Expr
}

// AddSearch compiles a search that the process's file names. The fields of an XPDL process must have been declared.
func (p *Process) AddSearch(name, text string) error {
	if err := outline.CheckSearchName(name, p.Searches, func(s Search) string { return s.Name }); err != nil {
		return err
	}
	x, err := p.CompileSearch(text)
	if err == nil {
		p.Searches = append(p.Searches, Search{Name: name, Expr: x})
	}
	return err
}

// CompileSearch compiles the expression of a search, in the expression language of the process. It changes nothing.
func (p *Process) CompileSearch(text string) (*Expr, error) {
	x := &Expr{Text: strings.TrimSpace(text), Pos: p.Pos}
	var err error
	switch {
	case x.Text == "":
		err = errors.New("it is empty")
	case p.XPDL != nil:
		x.Script, err = compileSearchScript(x.Text, p.XPDL.Fields)
	default:
		x.Template, err = compileSearchTemplate(x.Text)
	}
	if err != nil {
		return nil, fmt.Errorf("the search %.80q cannot be evaluated: %w", x.Text, err)
	}
	return x, nil
}

func compileSearchTemplate(text string) (*script.Template, error) {
	template, err := script.CompileTemplate(text)
	if err == nil && template.Literal() {
		return nil, fmt.Errorf("it is plain text; write it as #{%.80s}", text)
	}
	return template, err
}

func compileSearchScript(text string, fields []*Field) (*script.Script, error) {
	compiled, err := javascript.Compile(text)
	if err != nil {
		return nil, err
	}
	for _, name := range compiled.Free() {
		if FieldNamed(fields, name) == nil {
			return nil, fmt.Errorf("%s is no data field or parameter", name)
		}
	}
	return compiled, nil
}
