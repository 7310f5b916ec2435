package scenario

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Guide makes the choices of one play.
type Guide interface {
	// Choose picks one of a choice's options. If it returns an error, the play ends with that.
	Choose(Choice) (int, error)
	// NoteUndone is called before a choice or the end, if a transaction has been undone; see engine.Stepper.Undone.
	NoteUndone()
}

// Choice is a moment at which a play can go on in several ways. Option 0 is the usual one.
type Choice struct {
	Options int
	// OfFault means that each other option is a fault.
	OfFault bool
	// InTransaction means that the options are steps of one instance, or its commit.
	InTransaction bool

	player *player
	// inTask means that a task of the engine is half done, and is not a transaction.
	inTask bool
}

// State returns a hash of all that the rest of the play depends on, if there is one. It is valid only during Choose.
func (c Choice) State() (sum fingerprint.Sum, known bool) {
	p := c.player
	if c.inTask || p.guidance.inCommand {
		return sum, false
	}
	var w fingerprint.Writer
	w.Flags(c.OfFault)
	p.engine.DescribeState(&w)
	p.describe(&w)
	return w.Sum()
}

// guidance is what a player keeps for a Guide.
type guidance struct {
	guide   Guide
	replay  *replay
	step    int
	began   time.Time // when the step did
	waiting bool      // The step lets time pass, before anything else that it does.
	// inCommand means that the engine runs inside the start of a step, which has state that nothing describes.
	inCommand bool
	targets   []string  // the tasks and instances that the step has picked
	attempts  []*ending // how its actions have ended
	lingering string    // how far findStranded has got

	latestPosts []*posted // those of the last step that had any
	postedIn    int
	injected    []string
}

func (g *guidance) noteTarget(target string) { g.targets = append(g.targets, target) }

func (g *guidance) notePost(sent *posted) {
	if g.postedIn != g.step {
		g.latestPosts, g.postedIn = nil, g.step
	}
	g.latestPosts = append(g.latestPosts, sent)
}

func (g *guidance) noteLingering(round int, suspects []api.Instance) {
	g.lingering = fmt.Sprint(round)
	for _, instance := range suspects {
		g.lingering += "\n" + instance.ID + describeState(instance)
	}
}

// beginGuidance hands the choices to the Guide or the Order of the options, if they have one.
func (p *player) beginGuidance() {
	g := &p.guidance
	g.guide = p.options.Guide
	if p.options.Order != nil {
		g.replay = &replay{left: *p.options.Order}
		g.guide = g.replay
	}
	if g.guide == nil {
		return
	}
	p.clock.Exhaustive = true
	p.clock.IndependentFirst = !p.options.EveryTask
	p.clock.BeforeTask = p.offerFaults
	p.clock.Choose = func(n int) int { return p.choose(Choice{Options: n, InTransaction: p.clock.InTransaction()}) }
}

func (p *player) choose(c Choice) int {
	if p.broken != nil {
		return 0
	}
	if p.clock.Undone() {
		p.guidance.guide.NoteUndone()
	}
	c.player = p
	option, err := p.guidance.guide.Choose(c)
	if err != nil {
		p.broken = err
		p.clock.Halt()
		return 0
	}
	return option
}

// startStep starts a step, and notes where the scenario is.
func (p *player) startStep(s step) (check func(), err error) {
	g := &p.guidance
	g.step++
	g.began, g.targets, g.attempts = p.clock.Now(), nil, nil
	switch s.(type) {
	case *wait, *together:
		g.waiting = true
	default:
		g.inCommand = true
	}
	defer func() { g.waiting, g.inCommand = false, false }()
	return s.start(p)
}

// describe writes the player's part of the state. It follows the engine's, which names the calls.
func (p *player) describe(w *fingerprint.Writer) {
	g := &p.guidance
	w.Number(int64(g.step))
	w.Number(g.began.UnixMicro())
	w.Flags(g.waiting)
	w.Text(g.lingering)
	fingerprint.Value(w, [][]string{g.targets, g.injected, p.instances})
	for _, attempt := range g.attempts {
		w.Text(attempt.String())
	}
	for _, sent := range p.posts {
		w.Flags(sent.submitted)
		w.Text(sent.String())
	}
	fingerprint.Set(w, p.failures, func(failure string) { w.Text(failure) })
	fingerprint.Set(w, p.hazards, func(h Hazard) { w.Text(string(h.Kind), h.Message) })
	fingerprint.Set(w, p.brokenInvariants, func(broken *invariant) { w.Text(broken.want.at.String()) })
	p.met.describe(w)
	p.mocks.describe(w, p.clock.Now())
}

// describe writes which alternatives have held, since that decides which failures and conflicts are excused at the end.
func (m met) describe(w *fingerprint.Writer) {
	fingerprint.Set(w, m.expectations, func(e *expectation) { w.Text(e.at.String()) })
	fingerprint.Value(w, m.expected)
}

func (m *mocks) describe(w *fingerprint.Writer, now time.Time) {
	for _, name := range slices.Sorted(maps.Keys(m.calls)) {
		w.Text(name, (&value{kind: list, items: m.calls[name]}).String())
	}
	fingerprint.Set(w, slices.Collect(maps.Keys(m.used)), func(r *rule) {
		w.Text(r.at.String())
		w.Number(int64(m.used[r]))
	})
	// A call that has left its outbox is never sent again. Only its time still counts, for findStranded.
	isOver := func(key string) bool { return !w.IsLive(key) && !m.taken[key].due.After(now) }
	fingerprint.Set(w, slices.DeleteFunc(slices.Collect(maps.Keys(m.taken)), isOver), func(key string) {
		w.Text(m.taken[key].rule.at.String())
		w.Number(m.taken[key].due.UnixMicro())
		w.Text(key)
	})
}

// addOutcome gives the result of a guided play what has become of the instances, the posts and the mocks.
func (p *player) addOutcome(result *Result) error {
	result.Injected = p.guidance.injected
	if p.options.Guide == nil {
		return nil
	}
	facts := slices.Clone(p.trace.summary)
	for i, id := range p.instances {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return err
		}
		for _, v := range instance.Variables {
			facts = append(facts, fmt.Sprintf("instance %d: %s is %s", i+1, v.Name, fromJSON(v.Value)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.mocks.calls)) {
		facts = append(facts, fmt.Sprintf("calls of %s: %d", name, len(p.mocks.calls[name])))
	}
	untaken, err := all(func(paging queries.Paging) (api.Page[api.Message], error) {
		return queries.Of(p.engine).Messages(p.ctx, queries.MessageFilter{}, paging)
	})
	facts = append(facts, fmt.Sprintf("messages that no activity has taken: %d", len(untaken)))
	for _, fact := range facts {
		result.Outcome = append(result.Outcome, Escape(p.trace.hideIDs(fact)))
	}
	return err
}

// checkOrderIsUsedUp ends a guided play.
func (p *player) checkOrderIsUsedUp() error {
	g := &p.guidance
	if g.guide != nil && p.clock.Undone() {
		g.guide.NoteUndone()
	}
	if g.replay != nil && len(g.replay.left) > 0 {
		return errOrderMisfit
	}
	return nil
}
