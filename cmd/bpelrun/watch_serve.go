package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/preflight"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/tool/watch"
)

// servedPaths deploys the paths that serve was given, at its start and with --watch after each edit.
type servedPaths struct {
	cmd    *cobra.Command
	engine *bpelrun.Engine
	paths  []string
}

// start deploys the paths, and returns the edits to follow. Without --watch there are none.
func (p servedPaths) start(ctx context.Context, s settings.Settings) (<-chan watch.Change, error) {
	if !s.Watch {
		return nil, p.deploy(ctx, s)
	}
	if err := requireExisting(p.paths); err != nil {
		return nil, err
	}
	// The watch begins first, so that no edit falls between it and the deployment.
	edits, err := watch.Start(ctx, func(inputs *watch.Inputs) {
		if file := p.settingsFile(); file != "" {
			inputs.Add(file)
		}
		for _, path := range p.paths {
			inputs.AddProcesses(path, s.Options.Dialect)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := p.deploy(ctx, s); err != nil {
		p.printRefusal(err)
	}
	return edits, nil
}

func (p servedPaths) deploy(ctx context.Context, s settings.Settings) error {
	if err := preflight.CheckPartners(ctx, s, p.engine, p.paths); err != nil {
		return usageError{err}
	}
	return deployPaths(ctx, p.cmd, p.engine, p.paths)
}

// follow takes up an edit. It deploys after a change of the settings too, since the old ones may have stood in the way.
func (p servedPaths) follow(ctx context.Context, change watch.Change, reloads *reloader) {
	printChange(p.cmd.ErrOrStderr(), change)
	if file := p.settingsFile(); file != "" && change.Has(file) {
		reloads.reload()
	}
	before := p.engine.Processes()
	if err := p.deploy(ctx, reloads.inForce); err != nil {
		p.printRefusal(err)
		return
	}
	newVersions := slices.DeleteFunc(p.engine.Processes(), func(now bpelrun.Process) bool {
		return slices.ContainsFunc(before, func(old bpelrun.Process) bool { return old.Name == now.Name && old.Version == now.Version })
	})
	for _, process := range newVersions {
		fmt.Fprintf(p.cmd.OutOrStdout(), "serving %s, version %d\n", escapeLine(process.Name), process.Version)
	}
	if len(newVersions) == 0 {
		fmt.Fprintln(p.cmd.ErrOrStderr(), "no process has a new version")
	}
}

func (p servedPaths) settingsFile() string { return p.cmd.Flag("config").Value.String() }

func (p servedPaths) printRefusal(err error) {
	fmt.Fprintf(p.cmd.ErrOrStderr(), "bpelrun: %s\nthe server goes on with the versions that it has, and waits for an edit\n", escapeText(err.Error()))
}
