package scenario

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// epoch is the time at which every scenario begins.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

const (
	running    = "running"
	deadLetter = "dead-letter"
	statusDone = "done"
	// maxTraceLines ends a scenario that waits through more alarms than anyone could read.
	maxTraceLines = 500_000
)

// player is one playing of a scenario in one mode. The Stepper keeps all its callbacks from running at once.
type player struct {
	ctx      context.Context
	scenario *Scenario
	options  Options
	config   engine.Config
	clock    *engine.Stepper
	store    store.Store
	engine   *engine.Engine

	trace      trace
	mocks      mocks
	instances  []string // ids, oldest first
	posts      []*posted
	failures   []string
	hazards    []Hazard
	faults     []string // the local names of those that have been thrown
	alarms     int      // how many have fired
	commits    int
	upgrade    UpgradeReport
	survey     []SurveyedStep
	covered    coveredVersions
	unfinished []*func() // task actions, signals and commands that have no outcome yet

	met              met
	wrongNames       []string // failures that no alternative can make up for
	brokenInvariants []*invariant

	conditionsWithResult []*condition // those that have been true or false in some state

	// broken is why the scenario cannot go on, if that was found inside the engine's work.
	broken error

	guidance guidance
}

func newPlayer(ctx context.Context, s *Scenario, mode Conflicts, o Options) *player {
	p := &player{ctx: ctx, scenario: s, options: o, clock: engine.NewStepper(epoch)}
	p.clock.Choose = Chooser(o.Seed)
	p.clock.Repeatable = true
	p.config = engine.Config{
		Conflicts: catalog.Conflicts(mode), CreateTargets: s.createTargets, Stepper: p.clock, Observe: queries.Observer(p.observe), Bundles: &s.compiled.bundles,
		StopOnFault: s.stopOnFault, ManualSeries: !s.timerStarts,
		Graph: s.graph, Calling: addresses.Config{Remote: p.answerCall, Hosts: []string{"*"}, Partners: map[string]partner.Func{}},
	}
	p.trackCoverage()
	return p
}

func (p *player) play() (result *Result, err error) {
	steps, err := p.scenario.stepsWithUpgradeAt(p.options.UpgradeAt)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	if err := p.open(); err != nil {
		return nil, err
	}
	if err := p.deployAtStart(); err != nil {
		return nil, err
	}
	if err := p.scenario.checkConditionNames(); err != nil {
		return nil, err
	}
	p.beginGuidance()
	playStep := p.playStep
	if p.options.Survey {
		playStep = p.surveyStep
	}
	restless := false
	for _, s := range steps {
		err := playStep(s)
		if err == nil && len(p.failures) == 0 && p.options.RestartEverywhere {
			err = p.playStep(&restart{})
		}
		restless = errors.Is(err, engine.ErrRestless)
		if restless {
			p.fail(p.trace.step, "%v", err)
			break
		}
		if err != nil {
			return nil, err
		}
		if len(p.failures) > 0 && !p.options.Survey {
			break
		}
	}
	if len(p.failures) == 0 {
		p.checkUncoveredFailures()
		p.checkConditionsHadResults()
	}
	if err := p.summarize(); err != nil {
		return nil, err
	}
	result = &Result{Trace: p.trace.String(), Failures: p.failures, Restless: restless, Faults: p.faults, Upgrade: p.upgrade, Survey: p.survey}
	for i, failure := range result.Failures {
		result.Failures[i] = Escape(p.trace.hideIDs(failure))
	}
	if err := p.addOutcome(result); err != nil {
		return nil, err
	}
	if p.options.Hazards {
		if len(p.failures) == 0 || p.options.Survey {
			err = p.findStranded()
		}
		result.Hazards = p.unexcusedHazards()
	}
	if err == nil {
		result.Aftermath, err = p.aftermath()
	}
	if err == nil {
		err = p.checkOrderIsUsedUp()
	}
	return result, err
}

func (p *player) playStep(s step) error {
	check, err := p.startStep(s)
	if err == nil {
		err = p.clock.Settle()
	}
	err = errors.Join(err, p.broken)
	if err != nil {
		return err
	}
	if err := p.relistInstances(); err != nil {
		return err
	}
	if check != nil {
		check()
	}
	p.checkUnexpectedFailures()
	return errors.Join(p.checkInvariants("after"), p.ctx.Err())
}

func (p *player) open() (err error) {
	p.store, err = p.options.Store()
	if err != nil {
		p.store = nil
		return err
	}
	p.config.Store = p.withInvariants(p.withOutage(p.store))
	p.engine, err = engine.Open(p.ctx, p.config)
	return err
}

func (p *player) close() (err error) {
	if p.engine != nil {
		p.engine.Close()
	}
	if p.store != nil {
		err = p.store.Close()
	}
	p.engine, p.store = nil, nil
	return err
}

func (p *player) observe(instance api.Summary, events []api.Event) {
	if p.trace.number(instance.ID) == 0 {
		p.instances = append(p.instances, instance.ID)
	}
	for _, event := range events {
		p.trace.event(instance, event)
		p.noteFault(event)
		if event.Kind == "alarm" {
			p.alarms++
		}
	}
	if err := p.ctx.Err(); err != nil {
		p.abort(err)
	} else if len(p.trace.lines) > maxTraceLines {
		p.abort(p.trace.step.errorf("more than %d things happened; wait for a shorter time, or look for an endless loop", maxTraceLines))
	}
}

// abort ends the scenario from inside the engine's work.
func (p *player) abort(cause error) {
	if p.broken == nil {
		p.broken = cause
		p.clock.At(p.clock.Now(), p.engine.Close)
	}
}

func (p *player) fail(at place, format string, args ...any) {
	if failure := at.String() + ": " + fmt.Sprintf(format, args...); !slices.Contains(p.failures, failure) {
		p.failures = append(p.failures, failure)
	}
}

// all reads every page of a list.
func all[T any](list func(queries.Paging) (api.Page[T], error)) (items []T, err error) {
	for item, err := range queries.All(list) {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
