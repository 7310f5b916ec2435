package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

func (p *program) Searches() (searches []kernel.Search) {
	for _, s := range p.process.Searches {
		searches = append(searches, p.search(s.Name, s.Expr))
	}
	return searches
}

func (p *program) CompileSearch(name, text string) (kernel.Search, error) {
	e, err := p.process.CompileSearch(text)
	if err != nil {
		return kernel.Search{}, err
	}
	return p.search(name, e), nil
}

// search makes a search of an expression. Its value is what string() would give, so of several nodes the first counts.
func (p *program) search(name string, e *model.Expr) kernel.Search {
	variables := variablesIn(e)
	evaluate := func(in *kernel.Instance, meter *budget.Meter, reads func(kernel.Node)) (string, error) {
		for _, v := range variables {
			reads(programNode(v.ID))
		}
		r := &run{program: p, in: in, account: cost.NewAccount(meter), isSearch: true}
		result, err := r.env(in.Root, e).eval(xpath.Context{})
		if err == nil {
			return xpath.StringOf(result, r.account), nil
		}
		if asFault(err).Name == standardPrefix+"uninitializedVariable" {
			return "", nil
		}
		return "", err
	}
	return kernel.Search{Name: name, Text: e.Text, Evaluate: evaluate}
}

// variablesIn returns the variables that an expression may read.
func variablesIn(e *model.Expr) (variables []*model.Variable) {
	for _, ref := range e.Refs {
		variables = append(variables, ref.Variable)
	}
	for _, call := range e.Calls {
		if call.Kind == model.GetVariableProperty {
			variables = append(variables, call.Property.Variable)
		}
		if call.Query != nil {
			variables = append(variables, variablesIn(call.Query)...)
		}
	}
	return variables
}
