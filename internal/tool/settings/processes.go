package settings

import (
	"encoding/xml"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

func (l *Loader) readProcess(name, n node) error {
	process := bpelrun.ProcessSettings{Search: map[string]string{}}
	readSearch := func(name, expression node) (err error) {
		process.Search[name.key], err = expression.text()
		return err
	}
	err := n.fields(readers{
		"search":             func(n node) error { return n.eachKey(readSearch) },
		"refuse-unknown-key": appending(&process.RefuseUnknownKey, asWritten),
	})
	l.settings.Options.Processes[name.key] = process
	return err
}

// UnknownProcesses returns the names that have settings, but are none of the processes.
func (s Settings) UnknownProcesses(processes []bpelrun.Process) []string {
	named := slices.Collect(maps.Keys(s.Options.Processes))
	for _, w := range s.Options.Webhooks {
		named = append(named, w.Processes...)
	}
	slices.Sort(named)
	return slices.DeleteFunc(slices.Compact(named), func(name string) bool {
		return slices.ContainsFunc(processes, func(p bpelrun.Process) bool { return slices.Contains(namesOf(p), name) })
	})
}

// namesOf returns the names by which settings can mean a process.
func namesOf(p bpelrun.Process) []string {
	short := outline.ShortName(p.Name)
	return []string{p.Name, short, outline.QualifiedName(xml.Name{Space: p.Namespace, Local: short})}
}
