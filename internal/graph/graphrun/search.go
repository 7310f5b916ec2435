package graphrun

import (
	"slices"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// Searches implements host.Program.
func (p *Program) Searches() (searches []kernel.Search) {
	for _, s := range p.Graph.Searches {
		searches = append(searches, p.search(s.Name, s.Expr))
	}
	return searches
}

// CompileSearch implements host.Program.
func (p *Program) CompileSearch(name, text string) (kernel.Search, error) {
	x, err := p.Graph.CompileSearch(text)
	if err != nil {
		return kernel.Search{}, err
	}
	return p.search(name, x), nil
}

// search makes a search of an expression, which sees the variables of the root frame and nothing else.
func (p *Program) search(name string, x *graph.Expr) kernel.Search {
	evaluate := func(in *kernel.Instance, meter *budget.Meter, reads func(kernel.Node)) (string, error) {
		readUnset := false
		lookup := func(name string) (script.Value, bool) {
			reads(slotDeciding(in.Root, name))
			v, found := Local(in.Root, name)
			// JavaScript also asks for its own globals, and fails by itself at a name that nobody knows.
			mayBeGlobal := !found && x.Script != nil
			if v.IsNull() && !mayBeGlobal {
				readUnset = true
			}
			return v, found
		}
		v, err := evaluateSearch(x, script.Env{Budget: meter, Lookup: lookup, Now: in.Now.In(p.Calendar.Zone())})
		if readUnset {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		return searchText(v), nil
	}
	return kernel.Search{Name: name, Text: x.Text, Evaluate: evaluate}
}

// slotDeciding returns the slot that must be set for a variable of a frame to change, or to come into being.
func slotDeciding(f *kernel.Frame, name string) kernel.Node {
	if i := slices.Index(namesOf(f), name); i >= 0 {
		return valueSlot(i)
	}
	return namesSlot
}

func evaluateSearch(x *graph.Expr, env script.Env) (script.Value, error) {
	if x.Template != nil {
		return x.Template.Eval(env)
	}
	result, err := x.Script.Run(env)
	return result.Value, err
}

// searchText writes a value as a person would type it. Null, a list and a map give nothing.
func searchText(v script.Value) string {
	if moment, isDate := v.Time(); isDate {
		return moment.UTC().Format(time.RFC3339)
	}
	switch v.Kind() {
	case script.KindString, script.KindInt, script.KindBool:
		return v.Text()
	case script.KindDecimal:
		number, _ := v.Number()
		return strconv.FormatFloat(number, 'f', -1, 64)
	default:
		return ""
	}
}
