package scenario

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// layoutAdvice is for a scenario whose first deployment has taken in the new version too.
const layoutAdvice = "keep each version in a folder of its own, and name only the old one at the top of the scenario, as in `deploy: [v1]`"

// sameNameRule is the rule that two processes of one deployment break if they have the same name.
const sameNameRule = "BR103"

// deployAtStart deploys what the scenario begins with.
func (p *player) deployAtStart() error {
	sources, err := p.scenario.sources()
	if err != nil {
		return err
	}
	if _, err := p.deploy(sources...); err != nil {
		if hasTwoOfOneName(err) {
			err = fmt.Errorf("%w\nfor two versions, %s", err, layoutAdvice)
		}
		return p.scenario.deploy[0].at.errorf("cannot deploy: %w", err)
	}
	if err := p.prepareMocks(); err != nil {
		return err
	}
	return p.clock.Settle()
}

func hasTwoOfOneName(err error) bool {
	refusal, isRefusal := errors.AsType[*catalog.DeployError](err)
	return isRefusal && slices.ContainsFunc(refusal.Diagnostics, func(d bpel.Diagnostic) bool { return d.Code == sameNameRule })
}

// deployStep deploys new versions while the scenario runs.
type deployStep struct {
	at   place
	path string // It is as the scenario has it.
	// source opens and compiles the files once for all plays.
	source func() (source.Source, error)
}

func (r *reader) deployStep(v *value) *deployStep {
	r.keys(v, "a deploy step", "deploy")
	path := r.text(v, "deploy")
	file := beside(r.folder, path)
	open := func() (source.Source, error) {
		opened, err := source.Open(file)
		opened.Dialect = r.dialect
		return opened.Once(), err
	}
	return &deployStep{at: v.at, path: path, source: sync.OnceValues(open)}
}

func (s *Scenario) deploySteps() (steps []*deployStep) {
	for _, step := range s.steps {
		if d, deploys := step.(*deployStep); deploys {
			steps = append(steps, d)
		}
	}
	return steps
}

// processes returns those that the step will deploy. It fails if one of them does not compile.
func (d *deployStep) processes() (processes []*source.Process, err error) {
	opened, err := d.source()
	var units []source.Unit
	if err == nil {
		units, err = opened.Compile()
	}
	if err != nil {
		return nil, d.at.errorf("cannot deploy: %w", err)
	}
	for _, unit := range units {
		if unit.Process == nil {
			return nil, d.at.errorf("cannot deploy: %w", &catalog.DeployError{Diagnostics: source.Diagnostics(units)})
		}
		processes = append(processes, unit.Process)
	}
	return processes, nil
}

func (d *deployStep) start(p *player) (func(), error) {
	p.announce(d.at, "deploy "+d.path)
	opened, err := d.source()
	if err != nil {
		return nil, d.at.errorf("cannot deploy: %w", err)
	}
	before := p.engine.Catalog.CatchUp()
	var deployed catalog.Deployed
	submit := func(_ bool, done func(error)) {
		var err error
		deployed, err = p.deploy(opened)
		done(err)
	}
	p.submitUntilAnswered(func(err error) {
		if err == nil {
			err = p.adoptVersions(before, deployed.Versions)
		}
		if err != nil {
			p.abort(d.at.errorf("cannot deploy: %w", err))
		}
	}, submit)
	return nil, nil
}

// adoptVersions shows and binds those of a deployment's versions that are new. It fails if none is.
func (p *player) adoptVersions(before *catalog.Snapshot, deployed []*catalog.Version) error {
	anyIsNew := false
	for _, v := range deployed {
		if before.Version(v.Name, v.Number) == nil {
			anyIsNew = true
			p.trace.remark(p.clock.Now(), fmt.Sprintf("%s has version %d", v.DisplayName(), v.Number))
		}
	}
	if !anyIsNew {
		return fmt.Errorf("these files are deployed already, as version %d of %s; %s", deployed[0].Number, deployed[0].DisplayName(), layoutAdvice)
	}
	p.bindMocks()
	return nil
}
