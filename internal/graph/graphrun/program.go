// Package graphrun holds what the runtimes of jPDL and XPDL, packages jpdlrun and xpdlrun, have in common. It knows
// neither language, and moves no token.
//
//   - A [Program] is a graph with its settings.
//   - An [Execution] is one call of the kernel into a runtime. It writes variables, pays for work, and gives scripts
//     their environment.
//   - [Local] and [Locals] read the variables of a frame, and [DecodeValues] and [ValuesOf] read them from JSON.
//   - [CallFunc], [MarshalCall] and [BindingGlobals] serve the three kinds of binding: Go, remote and script.
//   - [AsException] and [ExceptionOf] make the errors that a process may catch.
//   - A [Move] takes an instance to another version, whose parts a [Matching] pairs with those of the old one.
package graphrun

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
)

// Program is a process with its settings. It has those methods of kernel.Program that are the same in both languages.
type Program struct {
	Graph    *graph.Process
	Settings host.Settings
	// Calendar is that of the settings, or else the default one.
	Calendar *calendar.Calendar

	outline *outline.Process
	scripts map[string]*script.Script // by the name of the binding
	objects Values

	matchings matchingCache
}

// NewProgram compiles the script bindings that a process needs, and reads the objects of the settings. It fails if one
// of them is malformed.
func NewProgram(g *graph.Process, described *outline.Process, settings host.Settings) (*Program, error) {
	p := &Program{
		Graph:    g,
		Settings: settings,
		Calendar: cmp.Or(settings.Graph.Calendar, calendar.Default()),
		outline:  described,
		scripts:  map[string]*script.Script{},
	}
	for _, link := range described.Links {
		binding, bound := settings.Graph.Bindings[link.Name]
		if !bound || binding.Func != nil {
			continue
		}
		compiled, err := javascript.Compile(binding.Script)
		if err != nil {
			return nil, fmt.Errorf("the script that is bound to %s: %w", link.Name, err)
		}
		p.scripts[link.Name] = compiled
	}
	objects, err := DecodeValues(settings.Graph.Objects)
	if err != nil {
		return nil, err
	}
	p.objects = objects
	return p, nil
}

// Root implements kernel.Program.
func (p *Program) Root() kernel.Node { return kernel.Node(p.Graph.ID) }

// Describe implements kernel.Program.
func (p *Program) Describe(n kernel.Node) kernel.Description {
	e := p.Element(graph.ID(n))
	return kernel.Description{Kind: e.Kind, Name: e.Name, Pos: e.Pos}
}

// Variables implements kernel.Program.
func (p *Program) Variables(f *kernel.Frame) (listed []kernel.Variable) {
	all := Locals(f)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		listed = append(listed, kernel.Variable{Name: name, JSON: string(all[name].JSON())})
	}
	return listed
}

// Element returns the element that an ID names, or else the one that implies the ID.
func (p *Program) Element(id graph.ID) *graph.Element { return p.Graph.Part(id).Common() }

// CallAt describes the call that an action or a node makes to a remote binding or to another process.
func (p *Program) CallAt(id graph.ID) *outline.Call { return p.outline.Calls[kernel.Node(id)] }

// BindingScript returns the script that is bound to a class or an application, or nil.
func (p *Program) BindingScript(name string) *script.Script { return p.scripts[name] }

// Object returns one of the values that the settings give to expressions by name.
func (p *Program) Object(name string) (script.Value, bool) {
	v, found := p.objects[name]
	return v, found
}
