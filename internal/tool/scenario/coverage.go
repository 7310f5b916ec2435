package scenario

import (
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/tool/coverage"
)

// coveredVersions says which process file each deployed version has come from.
type coveredVersions map[deployedVersion]*coverage.Process

type deployedVersion struct {
	process string
	number  int
}

// trackCoverage has the engine tell Options.Coverage what instances reach.
func (p *player) trackCoverage() {
	if p.options.Coverage == nil {
		return
	}
	p.covered = coveredVersions{}
	p.config.Reached = func(process string, reached kernel.Reached) {
		if covered := p.covered[deployedVersion{process, reached.Version}]; covered != nil {
			covered.Reach(reached.Point)
		}
	}
}

// deploy deploys sources, and adds their processes to Options.Coverage.
func (p *player) deploy(sources ...source.Source) (catalog.Deployed, error) {
	deployed, err := p.engine.Catalog.Deploy(p.ctx, sources...)
	if err != nil || p.options.Coverage == nil {
		return deployed, err
	}
	for _, from := range sources {
		units, err := from.Compile()
		if err != nil {
			return deployed, err
		}
		for _, unit := range units {
			for _, v := range deployed.Versions {
				if unit.Process != nil && unit.Process.Name == v.Process.Name {
					p.covered[deployedVersion{v.Name, v.Number}] = p.options.Coverage.Add(from, unit)
				}
			}
		}
	}
	return deployed, nil
}
