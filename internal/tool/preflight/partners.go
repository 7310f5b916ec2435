// Package preflight checks the settings of a server against its processes, before the server deploys or runs anything.
package preflight

import (
	"context"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

// CheckPartners refuses settings for a partner link that no process will have once the paths are deployed, and operations that
// do not fit their process. It deploys nothing.
// Paths that cannot be deployed are left for deploying to report.
func CheckPartners(ctx context.Context, s settings.Settings, engine *bpelrun.Engine, paths []string) error {
	processes, outlines, compiled := processesIn(paths, s.Options.Dialect)
	if !compiled {
		return nil
	}
	if err := checkOperations(s, outlines); err != nil {
		return err
	}
	incoming := slices.Clone(processes)
	var replaced []bpelrun.Process
	for _, stored := range engine.Processes() {
		if slices.ContainsFunc(incoming, func(p bpelrun.Process) bool { return replaces(p, stored) }) {
			replaced = append(replaced, stored)
		} else {
			processes = append(processes, stored)
		}
	}
	err := s.CheckPartners(processes)
	if err == nil || len(processes) == 0 {
		return nil
	}
	// An instance of an earlier version may still call a link that the latest has dropped.
	for _, stored := range replaced {
		if hasLiveInstance(ctx, engine, stored.Name, func(int) bool { return true }) {
			processes = append(processes, stored)
		}
	}
	if s.CheckPartners(processes) == nil {
		return nil
	}
	// The engine lists one version of each process, so any link may be one of another version that still runs.
	runsOtherVersion := func(p bpelrun.Process) bool {
		return hasLiveInstance(ctx, engine, p.Name, func(version int) bool { return version != p.Version })
	}
	if slices.ContainsFunc(engine.Processes(), runsOtherVersion) {
		return nil
	}
	return err
}

func checkOperations(s settings.Settings, processes []*outline.Process) error {
	var located []error
	for _, process := range processes {
		for _, mistake := range s.Operations.Check(process) {
			located = append(located, s.Operations.Locate(mistake))
		}
	}
	return errors.Join(located...)
}

// replaces tells whether a process in a file becomes a version of a stored one.
func replaces(incoming, stored bpelrun.Process) bool {
	return incoming.Name == outline.ShortName(stored.Name) && incoming.Namespace == stored.Namespace
}

// processesIn returns the names and the partner links of the processes at some paths, if all of them compile.
func processesIn(paths []string, dialect string) (processes []bpelrun.Process, outlines []*outline.Process, compiled bool) {
	sources, err := source.OpenAll(paths)
	if err != nil {
		return nil, nil, false
	}
	for _, files := range sources {
		files.Dialect = dialect
		units, err := files.Compile()
		isFatal := func(d bpel.Diagnostic) bool { return d.Fatal }
		if err != nil || slices.ContainsFunc(source.Diagnostics(units), isFatal) {
			return nil, nil, false
		}
		for _, unit := range units {
			if unit.Process == nil {
				continue
			}
			p := bpelrun.Process{Name: unit.Process.Name.Local, Namespace: unit.Process.Name.Space}
			p.PartnerLinks, p.Snippets = unit.Process.Callees()
			processes = append(processes, p)
			outlines = append(outlines, unit.Process.Process)
		}
	}
	return processes, outlines, true
}

// hasLiveInstance tells whether an instance of a process has not ended, in a version that counts.
func hasLiveInstance(ctx context.Context, engine *bpelrun.Engine, process string, counts func(version int) bool) bool {
	for in, err := range engine.Instances(ctx, bpelrun.InstanceFilter{Process: process}) {
		if err == nil && counts(in.Version) && in.Ended.IsZero() {
			return true
		}
	}
	return false
}
