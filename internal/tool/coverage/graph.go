package coverage

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
)

func runs(id graph.ID) kernel.Point { return kernel.Point{Node: kernel.Node(id), Kind: kernel.Runs} }

// graphInventory lists the parts of a jPDL or XPDL process.
func graphInventory(p *graph.Process) inventory {
	list := inventory{implies: map[kernel.Point]kernel.Point{}}
	// Several actions can refer to one timer, which counts once.
	timers := map[*graph.Timer]graph.ID{}
	for _, id := range slices.Sorted(maps.Keys(p.Parts)) {
		element := p.Parts[id].Common()
		add := func(category Category, label ...string) {
			list.parts = append(list.parts, part{runs(id), category, words(label...), element.Pos})
		}
		switch found := p.Parts[id].(type) {
		case *graph.Node:
			add(Node, found.Kind, nameOf(element))
			if found.Container != nil {
				list.implies[runs(id)] = runs(found.Container.ID)
			}
		case *graph.Transition:
			target := found.Target
			if found.To != nil {
				target = nameOf(&found.To.Element)
			}
			add(Transition, "transition", found.Name, "from", nameOf(&found.From.Element), "to", target)
			list.implies[runs(id)] = runs(found.From.ID)
		case *graph.Task:
			add(Task, "task", found.Name)
		case *graph.ExceptionHandler:
			add(Handler, "exception-handler", found.Class, belongsTo(element))
		case *graph.Trigger:
			if found.Time != nil {
				add(Timer, string(found.On), belongsTo(element))
			}
		case *graph.Action:
			timer, isTimer := found.Body.(*graph.Timer)
			if first, isListed := timers[timer]; isListed {
				list.implies[runs(id)] = runs(first)
			} else if isTimer {
				timers[timer] = id
				add(Timer, "timer", found.Name, belongsTo(element))
			}
		}
	}
	return list
}

func nameOf(e *graph.Element) string { return cmp.Or(e.Name, e.Key) }

func belongsTo(e *graph.Element) string {
	if e.Parent == nil {
		return ""
	}
	return words("of", e.Parent.Kind, nameOf(e.Parent))
}
