package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/bpelrun/bpelrun/internal/partner"
)

// The kinds of fault that can be brought about. docs/explore.md defines them.
const (
	RestartFault = "restart"
	RepeatFault  = "repeat"
	PartnerFault = "partner"
)

// FaultKinds lists them all.
var FaultKinds = []string{RestartFault, RepeatFault, PartnerFault}

// Faults says what may go wrong around the engine in one play, and how often.
type Faults struct {
	Kinds []string
	Most  int
}

// Check fails if a kind is unknown, or if there could be no fault of the kinds.
func (f Faults) Check() error {
	for _, kind := range f.Kinds {
		if !slices.Contains(FaultKinds, kind) {
			return fmt.Errorf("there is no fault %q; there are: restart, repeat, partner", kind)
		}
	}
	if len(f.Kinds) > 0 && f.Most < 1 {
		return fmt.Errorf("the number of faults in a run must be at least 1, not %d", f.Most)
	}
	return nil
}

// mayInject keeps faults out of an operator's commands, and out of the time after the last step.
func (p *player) mayInject(kind string) bool {
	g, faults := &p.guidance, p.options.Faults
	return g.guide != nil && len(g.injected) < faults.Most && slices.Contains(faults.Kinds, kind) && !g.inCommand && !p.trace.ended
}

func (p *player) noteInjected(fault string) {
	p.guidance.injected = append(p.guidance.injected, Escape(fault))
	p.trace.remark(p.clock.Now(), "injected: "+fault)
}

// offerFaults lets the Guide bring about faults between two tasks of the engine.
func (p *player) offerFaults() {
	for p.broken == nil {
		var faults []func()
		if p.mayInject(RestartFault) {
			faults = append(faults, p.injectRestart)
		}
		for _, sent := range p.guidance.latestPosts {
			if sent.submitted && p.mayInject(RepeatFault) {
				faults = append(faults, func() { p.injectRepeat(sent) })
			}
		}
		if faults == nil {
			return
		}
		option := p.choose(Choice{Options: 1 + len(faults), OfFault: true})
		if option == 0 {
			return
		}
		faults[option-1]()
	}
}

// injectRestart loses all that is not committed. Callers who have had no answer try again.
func (p *player) injectRestart() {
	p.noteInjected("a restart")
	if err := p.restartAt(p.clock.Now()); err != nil {
		p.broken = err
		p.clock.Halt()
		return
	}
	unfinished := p.unfinished
	p.unfinished = nil
	for _, try := range unfinished {
		(*try)()
	}
}

func (p *player) injectRepeat(sent *posted) {
	how := "without an idempotency key"
	if sent.key != "" || sent.request {
		how = "with its idempotency key"
	}
	p.noteInjected(fmt.Sprintf("a repeat of %s (line %d) %s", sent.label(), sent.at.line, how))
	repeat := &posted{post: sent.post, number: sent.number, isRepeat: true}
	repeat.submit(p)
}

// failsCall lets the Guide keep a call from reaching its mock.
func (p *player) failsCall(ctx context.Context, r *partner.Request) bool {
	if ctx.Err() != nil || !p.mayInject(PartnerFault) || p.choose(Choice{Options: 2, OfFault: true, inTask: true}) == 0 {
		return false
	}
	p.noteInjected("a failure of " + r.String())
	return true
}
