package contract

import (
	"regexp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
)

// usage says where a process of XPDL reads and sets each field, by the field's name. XPDL does not say which fields
// a form must ask for, so the forms go by this.
type usage struct {
	// readers need the value that the field already has.
	readers map[string][]*graph.Node
	// producers give the field a value of their own.
	producers map[string][]*graph.Node
	// editors have a work item that may set the field.
	editors map[string][]*graph.Node
	// deciders have a transition whose condition needs the field to have a value.
	deciders map[string][]*graph.Node
	// answers are the strings with which conditions compare the field.
	answers map[string][]string
}

// A condition that compares with one of these expects a field to be left blank at times.
var blankLiteral = regexp.MustCompile(`""|''|\bnull\b`)

// comparison matches status == "approved" and status.equals("approved").
var comparison = regexp.MustCompile(`(\w+)\s*(?:[!=]==?|\.equals\()\s*(?:"([^"\\]+)"|'([^'\\]+)')`)

func usageOf(g *graph.Process) usage {
	u := usage{
		readers:   map[string][]*graph.Node{},
		producers: map[string][]*graph.Node{},
		editors:   map[string][]*graph.Node{},
		deciders:  map[string][]*graph.Node{},
		answers:   map[string][]string{},
	}
	for _, n := range g.Nodes {
		for _, a := range slices.Concat(n.Events[graph.NodeEnter], n.Activity().Work, n.Events[graph.NodeLeave]) {
			u.noteAction(n, a)
		}
		for _, t := range n.Out {
			if t.Condition != nil {
				u.noteCondition(n, t.Condition)
			}
		}
	}
	return u
}

func (u usage) noteCondition(n *graph.Node, condition *graph.Expr) {
	for _, match := range comparison.FindAllStringSubmatch(condition.Text, -1) {
		name := match[1]
		answer := match[2] + match[3]
		if !slices.Contains(u.answers[name], answer) {
			u.answers[name] = append(u.answers[name], answer)
		}
	}
	if blankLiteral.MatchString(condition.Text) {
		return
	}
	for _, name := range namesIn(condition) {
		u.deciders[name] = append(u.deciders[name], n)
	}
}

func namesIn(x *graph.Expr) []string {
	if x == nil || x.Script == nil {
		return nil
	}
	return x.Script.Free()
}

func (u usage) noteAction(n *graph.Node, a *graph.Action) {
	switch body := a.Body.(type) {
	case *graph.Assign:
		u.noteArguments(n, []graph.Argument{{In: body.Value, Out: body.Target}})
	case *graph.Application:
		u.noteArguments(n, body.Arguments)
	case *graph.Subflow:
		u.noteArguments(n, body.Arguments)
	case *graph.Send:
		u.noteArguments(n, body.Arguments)
	case *graph.Form:
		u.noteForm(n, body)
	}
}

func (u usage) noteArguments(n *graph.Node, arguments []graph.Argument) {
	for _, a := range arguments {
		read := namesIn(a.In)
		for _, name := range read {
			u.readers[name] = append(u.readers[name], n)
		}
		if a.Out != "" && !slices.Contains(read, a.Out) {
			u.producers[a.Out] = append(u.producers[a.Out], n)
		}
	}
}

func (u usage) noteForm(n *graph.Node, form *graph.Form) {
	for _, f := range form.Visible {
		isEditable := slices.Contains(form.Editable, f)
		if isEditable {
			u.editors[f.Name] = append(u.editors[f.Name], n)
		}
		switch {
		case !form.ListsFields: // It shows all fields, which says nothing about any of them.
		case isEditable:
			u.producers[f.Name] = append(u.producers[f.Name], n)
		default:
			u.readers[f.Name] = append(u.readers[f.Name], n)
		}
	}
}

func (u usage) isNeeded(name string) bool { return u.readers[name] != nil || u.deciders[name] != nil }

func (u usage) isSet(name string) bool { return u.producers[name] != nil || u.editors[name] != nil }

// isResult tells whether the process itself gives a field its value, before anything needs it.
func (u usage) isResult(name string) bool {
	if u.producers[name] == nil {
		return false
	}
	informed := map[*graph.Node]bool{}
	pending := slices.Clone(u.producers[name])
	for len(pending) > 0 {
		n := pending[0]
		pending = pending[1:]
		if n == nil || informed[n] {
			continue
		}
		informed[n] = true
		pending = append(pending, n.Children...)
		pending = append(pending, n.Container, n.Activity().Link)
		for _, t := range n.Out {
			pending = append(pending, t.To)
		}
	}
	needers := slices.Concat(u.readers[name], u.deciders[name])
	return !slices.ContainsFunc(needers, func(n *graph.Node) bool { return !informed[n] })
}

// decisions returns for each field the nodes after which a condition reads it before anything else can set it.
func (u usage) decisions() map[string]map[*graph.Node]bool {
	all := map[string]map[*graph.Node]bool{}
	for name, deciders := range u.deciders {
		setters := map[*graph.Node]bool{}
		for _, n := range slices.Concat(u.producers[name], u.editors[name]) {
			setters[n] = true
		}
		before := map[*graph.Node]bool{}
		pending := slices.Clone(deciders)
		for len(pending) > 0 {
			n := pending[0]
			pending = pending[1:]
			if n == nil || before[n] {
				continue
			}
			before[n] = true
			if setters[n] {
				continue
			}
			for _, t := range n.In {
				pending = append(pending, t.From)
			}
		}
		all[name] = before
	}
	return all
}
