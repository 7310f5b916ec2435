package catalog

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// A process is deployed with particular versions of its sub-processes, and goes on starting those after newer ones have
// come. Such a version is pinned.

// pin fixes the sub-processes of a new version at their default versions.
func (v *Version) pin(defaults []*Version) {
	v.record.Pins = map[string]int{}
	for _, child := range defaults {
		if slices.Contains(v.Process.SubProcesses, outline.SubProcess{Name: child.Name}) {
			v.record.Pins[child.Name] = child.Number
		}
	}
}

// Pinned returns the version of a sub-process with which this one was deployed, or zero.
func (v *Version) Pinned(process string) int { return v.record.Pins[process] }

// pins tells whether the version starts another, because it was deployed with it or names its number.
func (e *entry) pins(child *entry) bool {
	return e.Pins[child.name] == child.number ||
		slices.Contains(e.SubProcesses, outline.SubProcess{Name: child.name, Version: child.number})
}

// parentPinning returns a version that pins a child, or nil.
//
// Versions that pin each other in a ring could never be removed. So a parent that is in such a ring with the child does
// not count if nothing can run it any more.
func (s *Snapshot) parentPinning(child *entry, canRun func(*entry) (bool, error)) (*entry, error) {
	all := s.entries()
	below := reachable(all, child, (*entry).pins)
	above := reachable(all, child, func(v, parent *entry) bool { return parent.pins(v) })
	for _, parent := range above[1:] {
		if !slices.Contains(below, parent) {
			return parent, nil
		}
		if runs, err := canRun(parent); runs || err != nil {
			return parent, err
		}
	}
	return nil, nil
}

// reachable returns a version, and then all to which a chain of links leads from it, the nearest first.
func reachable(all []*entry, from *entry, linked func(from, to *entry) bool) []*entry {
	found := []*entry{from}
	for i := 0; i < len(found); i++ {
		for _, v := range all {
			if linked(found[i], v) && !slices.Contains(found, v) {
				found = append(found, v)
			}
		}
	}
	return found
}
