package scenario

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// HazardKind is a kind of likely mistake.
type HazardKind string

// The values of HazardKind.
const (
	// Conflict is a conflict fault that no expectation names.
	Conflict HazardKind = "conflict"
	// Stranded is an instance that still runs at the end, though the scenario does not say so, and that time does not end.
	Stranded HazardKind = "stranded"
)

// Hazard is a likely mistake. Its Message is the same in every order in which it occurs.
type Hazard struct {
	Kind    HazardKind
	Message string
}

func (p *player) warn(kind HazardKind, message string) {
	if h := (Hazard{kind, Escape(message)}); !slices.Contains(p.hazards, h) {
		p.hazards = append(p.hazards, h)
	}
}

var conflictFaults = []string{"conflictingReceive", "conflictingRequest", "ambiguousReceive"}

// noteFault keeps the name of a fault that has been thrown, and warns if it is a conflict that nothing expects.
func (p *player) noteFault(event api.Event) {
	// An instance that stops at a fault has an incident in its place, whose detail begins with the same name.
	isFault := event.Kind == "fault" || event.Kind == "incident"
	if !isFault || p.trace.ended {
		return
	}
	name, _, _ := strings.Cut(event.Detail, " ")
	name = strings.TrimSuffix(localName(name), ":")
	if !slices.Contains(p.faults, name) {
		p.faults = append(p.faults, name)
	}
	isConflict := slices.Contains(conflictFaults, name)
	isExpected := slices.ContainsFunc(p.scenario.expected, func(s string) bool { return strings.Contains(s, name) })
	if isConflict && !isExpected {
		p.warn(Conflict, event.At+": "+name+" in "+event.Activity)
	}
}

// timerRounds is how often the clock is put forward to give timers the chance to end an instance.
const timerRounds = 64

// findStranded lets time pass after the last step, and reports the instances that outlast it.
func (p *player) findStranded() error {
	p.trace.ended = true
	var suspects []api.Instance
	for i, id := range p.instances {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return err
		}
		if instance.State == running && !p.leavesRunning(i, instance) {
			suspects = append(suspects, instance)
		}
	}
	for round := 0; len(suspects) > 0; round++ {
		left, err := p.stillRunning(suspects)
		if err != nil {
			return err
		}
		last, err := p.lastDue()
		if err != nil {
			return err
		}
		suspects = left
		if left == nil || round == timerRounds || !last.After(p.clock.Now()) {
			break
		}
		p.guidance.noteLingering(round, suspects)
		p.clock.Jump(last) // The repetitions of an alarm that are passed over fire once.
		if err := p.clock.Settle(); errors.Is(err, engine.ErrRestless) {
			break
		} else if p.broken != nil {
			return p.broken
		}
	}
	for _, instance := range suspects {
		p.warn(Stranded, "an instance of "+instance.Process+" is left "+describeState(instance))
	}
	return nil
}

// stillRunning returns those of some instances that have not ended since they were read.
func (p *player) stillRunning(instances []api.Instance) (left []api.Instance, err error) {
	for _, earlier := range instances {
		now, err := queries.Of(p.engine).Instance(p.ctx, earlier.ID)
		if err != nil {
			return nil, err
		}
		if now.State == running {
			left = append(left, earlier)
		}
	}
	return left, nil
}

// lastDue is the latest time for which any timer or mock waits.
func (p *player) lastDue() (last time.Time, err error) {
	times := []time.Time{last}
	for _, call := range p.mocks.taken {
		times = append(times, call.due)
	}
	for _, id := range p.instances {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return last, err
		}
		for _, w := range waits(instance) {
			times = append(times, w.Due)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare), nil
}

// leavesRunning tells whether the expect steps that end the scenario say that the i-th instance still runs.
func (p *player) leavesRunning(i int, instance api.Instance) bool {
	var final []*expectation
	for _, step := range slices.Backward(p.scenario.steps) {
		e, isExpectation := step.(*expectation)
		if !isExpectation {
			break
		}
		final = append(final, p.withHeldAlternatives(e)...)
	}
	for _, e := range final {
		if i < len(e.instances) {
			want := e.instances[i]
			wantsRunning := want.state != nil && want.state.text == running
			wantsHandlers := want.handlers != nil && want.handlers.least > 0
			if wantsRunning || wantsHandlers || want.tokens != nil {
				return true
			}
		}
		if e.tasks != nil && slices.ContainsFunc(waits(instance), func(w api.Wait) bool { return w.For == api.ForTask }) {
			return true
		}
	}
	return false
}
