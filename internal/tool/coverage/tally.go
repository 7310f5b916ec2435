// Package coverage counts which parts of processes a set of scenarios has reached.
//
// The runtimes report kernel.Points. This package lists the parts that an author has written, each with the point that
// stands for it, and so learns which parts are left.
package coverage

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Tally sums what is reached by process file. The zero value is empty. It is for one goroutine at a time.
type Tally struct {
	processes map[identity]*Process
}

// identity is the same for a process by whatever path scenarios name it. A file of XPDL may have several processes.
type identity struct {
	file     string
	position string
	// dialects can give the same file other parts.
	dialects string
}

// Process is what has been reached of one process.
type Process struct {
	file     string
	from     source.Source
	compiled *source.Process
	inventory
	reached map[kernel.Point]bool
}

// inventory is what there is to reach in a process.
type inventory struct {
	parts []part
	// implies gives for a point another that is reached with it, such as the activity around it. An instance that is
	// moved into the middle of a version reports only the inner one.
	implies map[kernel.Point]kernel.Point
	// copies gives for the point of a part in a subprocess the points that the same part has in further calls.
	copies map[kernel.Point][]kernel.Point
}

// part is something that the author has written and that a scenario can reach.
type part struct {
	point    kernel.Point
	category Category
	label    string
	pos      xmltree.Pos
}

// Add returns the tally of a process that has been deployed from a source. It is the same each time.
func (t *Tally) Add(from source.Source, unit source.Unit) *Process {
	file, compiled := from.Show(unit.Path), unit.Process
	id := identity{
		file:     canonicalPath(file),
		position: xmltree.Pos{Line: compiled.Pos.Line, Column: compiled.Pos.Column}.String(),
		dialects: strings.Join(compiled.Dialects, ","),
	}
	if known := t.processes[id]; known != nil {
		return known
	}
	p := &Process{file: file, from: from, compiled: compiled, reached: map[kernel.Point]bool{}}
	if compiled.Graph != nil {
		p.inventory = graphInventory(compiled.Graph)
	} else {
		p.inventory = treeInventory(compiled.Tree)
	}
	slices.SortStableFunc(p.parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.pos.File, b.pos.File), comparePositions(a.pos, b.pos))
	})
	if t.processes == nil {
		t.processes = map[identity]*Process{}
	}
	t.processes[id] = p
	return p
}

// canonicalPath resolves as much of a path as exists. The rest may lie in an archive.
func canonicalPath(file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		file = absolute
	}
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	if folder := filepath.Dir(file); folder != file {
		return filepath.Join(canonicalPath(folder), filepath.Base(file))
	}
	return file
}

func comparePositions(a, b xmltree.Pos) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

// Reach notes that an instance has reached a point.
func (p *Process) Reach(point kernel.Point) {
	for more := true; more && !p.reached[point]; point, more = p.implies[point] {
		p.reached[point] = true
	}
}

// Report returns the sums so far, in the order of the files.
func (t *Tally) Report() Report {
	report := Report{Processes: []ProcessReport{}}
	inOrder := func(a, b *Process) int {
		return cmp.Or(
			cmp.Compare(a.file, b.file),
			comparePositions(a.compiled.Pos, b.compiled.Pos),
			slices.Compare(a.compiled.Dialects, b.compiled.Dialects),
		)
	}
	for _, p := range slices.SortedFunc(maps.Values(t.processes), inOrder) {
		one := p.report()
		report.Processes = append(report.Processes, one)
		report.Count = newCount(report.Reached+one.Reached, report.Total+one.Total)
	}
	return report
}

func (p *Process) report() ProcessReport {
	report := ProcessReport{File: p.file, Process: p.compiled.Name.Local, Unreached: []Unreached{}, compiled: p.compiled}
	for _, part := range p.parts {
		points := append([]kernel.Point{part.point}, p.copies[part.point]...)
		if !slices.ContainsFunc(points, func(point kernel.Point) bool { return p.reached[point] }) {
			report.Unreached = append(report.Unreached, Unreached{
				File:     p.from.Show(part.pos.File),
				Line:     part.pos.Line,
				Column:   part.pos.Column,
				Category: part.category,
				Label:    part.label,
				points:   points,
			})
		}
	}
	report.Count = newCount(len(p.parts)-len(report.Unreached), len(p.parts))
	return report
}

// words joins texts on one line.
func words(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}
