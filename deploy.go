package bpelrun

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Deployment is what was deployed.
type Deployment struct {
	Processes []Process
	// Warnings include the static rules that a process breaks and can still run with.
	Warnings []bpel.Diagnostic
}

// Process is a version of a deployed process.
type Process struct {
	// Name is the one in its file. If that does not tell it from a process in another namespace, it is qualified, as in
	// Order~3f9a1c. A qualified name is accepted wherever a process is named.
	Name string
	// Namespace is the targetNamespace of a BPEL process.
	Namespace string
	Version   int
	// Operations are those that it receives, and PartnerLinks those on which it can invoke.
	Operations, PartnerLinks []string
	// Snippets are the names of its run:go functions and embedded Java, which a key "process/name" in [Options] can bind.
	Snippets []string
}

// Deploy deploys every process of a file system, or with a [DeployError] none. The files that they import are
// stored with them. A process that has not changed keeps its version. Running instances keep theirs until they are moved.
func (e *Engine) Deploy(ctx context.Context, files fs.FS) (Deployment, error) {
	return e.deploy(ctx, source.Source{FS: files, Path: "."})
}

// DeployPath is [Engine.Deploy] for files, folders and zips. A file or folder may import from outside itself. A task package
// among the paths serves the processes of the others.
func (e *Engine) DeployPath(ctx context.Context, paths ...string) (Deployment, error) {
	sources, err := source.OpenAll(paths)
	if err != nil {
		return Deployment{}, err
	}
	return e.deploy(ctx, sources...)
}

func (e *Engine) deploy(ctx context.Context, sources ...source.Source) (Deployment, error) {
	for i := range sources {
		sources[i].Dialect = e.dialect
	}
	deployed, err := e.core.Catalog.Deploy(ctx, sources...)
	if refused, ok := errors.AsType[*catalog.DeployError](err); ok {
		err = (*DeployError)(refused)
	}
	d := Deployment{Warnings: deployed.Warnings}
	for _, v := range deployed.Versions {
		d.Processes = append(d.Processes, publicProcess(v))
	}
	return d, err
}

// Processes returns the latest version of each process, or the one that it was rolled back to, by name.
func (e *Engine) Processes() []Process {
	var processes []Process
	for _, v := range e.core.Catalog.CatchUp().Defaults() {
		processes = append(processes, publicProcess(v))
	}
	return processes
}

// Retire lets a process start no more instances. Those that run go on.
func (e *Engine) Retire(ctx context.Context, process string) error {
	return e.core.Catalog.SetRetired(ctx, process, true)
}

// Activate makes a version the one that starts instances, even if the process was retired. With version zero, that stays
// the one that it is. Instances that run stay on their versions.
func (e *Engine) Activate(ctx context.Context, process string, version int) error {
	return e.core.Catalog.Activate(ctx, process, version)
}

func publicProcess(v *catalog.Version) Process {
	p := Process{Name: v.DisplayName(), Namespace: v.Process.Name.Space, Version: v.Number}
	for _, endpoint := range v.Endpoints {
		if !slices.Contains(p.Operations, endpoint.Operation.Name) {
			p.Operations = append(p.Operations, endpoint.Operation.Name)
		}
	}
	p.PartnerLinks, p.Snippets = v.Process.Callees()
	return p
}

// Check returns all findings of static analysis on the processes in a file, folder or zip.
func Check(path string) ([]bpel.Diagnostic, error) {
	s, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	units, err := s.Compile()
	return source.Diagnostics(units), err
}
