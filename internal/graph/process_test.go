package graph_test

import (
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Stored frames and history hold these numbers.
func TestIDsNeverChange(t *testing.T) {
	third := graph.ElementID(3)
	got := []graph.ID{graph.ElementID(1), third + graph.Itself, third + graph.FirstImplied, third + graph.SecondImplied, third.Auxiliary()}
	if want := []graph.ID{4, 12, 13, 14, 15}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPartAndNodeOf(t *testing.T) {
	p := &graph.Process{Parts: map[graph.ID]graph.Part{}}
	add := func(part graph.Part, id graph.ID, name string, parent *graph.Element) *graph.Element {
		*part.Common() = graph.Element{ID: id, Name: name, Parent: parent}
		p.Parts[id] = part
		return part.Common()
	}
	process := add(p, 4, "process", nil)
	outer := add(&graph.Node{}, 8, "outer", process)
	inner := add(&graph.Node{}, 12, "inner", outer)
	task := add(&graph.Task{}, 16, "task", inner)
	add(&graph.Action{}, 16+graph.FirstImplied, "mail", task)
	transition := add(&graph.Transition{}, 20, "transition", outer)
	add(&graph.Action{}, 24, "action", transition)

	for _, c := range []struct {
		name       string
		id         graph.ID
		part, node string
	}{
		{"the process is in no node", 4, "process", none},
		{"a node is its own", 12, "inner", "inner"},
		{"an auxiliary ID finds its node", inner.ID.Auxiliary(), "inner", "inner"},
		{"a task is in the nearest node", 16, "task", "inner"},
		{"an implied part is found itself", 17, "mail", "inner"},
		{"an implied ID without a part finds its element", 18, "task", "inner"},
		{"a transition is not in the container around it", 20, "transition", none},
		{"nor is a transition's action", 24, "action", none},
		{"an unknown ID", 28, none, none},
		{"the ID zero", 0, none, none},
	} {
		part := none
		if found := p.Part(c.id); found != nil {
			part = found.Common().Name
		}
		if node := pathOf(p.NodeOf(c.id)); part != c.part || node != c.node {
			t.Errorf("%s: %d is %s in %s, want %s in %s", c.name, c.id, part, node, c.part, c.node)
		}
	}
}

func TestListNeedsHasEachBindingAtItsFirstUse(t *testing.T) {
	p := &graph.Process{Parts: map[graph.ID]graph.Part{}}
	for i, a := range []*graph.Action{
		{Role: graph.ForDecision, Body: &graph.Class{Name: "com.acme.Route"}},
		{Role: graph.ForAction, Body: &graph.Expr{Text: "#{x}"}},
		{Role: graph.ForMail, Body: &graph.Mail{}},
		{Role: graph.ForAction, Body: &graph.Class{Name: "com.acme.Route"}},
		{Role: graph.ForApplication, Body: &graph.Application{Name: "scripted", Script: &script.Script{}}},
		{Role: graph.ForApplication, Body: &graph.Application{Name: "manual", Form: &graph.Form{}}},
		{Role: graph.ForApplication, Body: &graph.Application{Name: "archive"}},
		{Role: graph.ForAction}, // Its ref-name leads to nothing.
	} {
		a.Pos.Line = i + 1
		p.Parts[graph.ElementID(i+1)] = a
	}
	p.Parts[graph.ElementID(100)] = &graph.Node{}

	p.ListNeeds()
	want := []graph.Need{
		{Name: "com.acme.Route", Pos: xmltree.Pos{Line: 1}, Role: graph.ForDecision},
		{Name: graph.MailBinding, Pos: xmltree.Pos{Line: 3}, Role: graph.ForMail},
		{Name: "archive", Pos: xmltree.Pos{Line: 7}, Role: graph.ForApplication},
	}
	if !slices.Equal(p.Needs, want) {
		t.Errorf("got %+v, want %+v", p.Needs, want)
	}
}

func TestSplitList(t *testing.T) {
	for text, want := range map[string][]string{
		"":                  nil,
		" , ,":              nil,
		"clerks":            {"clerks"},
		" a,,front desk , ": {"a", "front desk"},
	} {
		if got := graph.SplitList(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFiresAgain(t *testing.T) {
	for _, c := range []struct {
		repetitions, fired int
		want               bool
	}{{1, 1, false}, {3, 2, true}, {3, 3, false}, {0, 1, false}, {graph.Endless, 1_000_000, true}} {
		cycle := graph.Time{Repetitions: c.repetitions}
		if got := cycle.FiresAgain(c.fired); got != c.want {
			t.Errorf("after %d of %d firings: got %v, want %v", c.fired, c.repetitions, got, c.want)
		}
	}
}
