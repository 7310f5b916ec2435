package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
)

func (w *wait) start(p *player) (func(), error) {
	until := w.length.AddTo(p.clock.Now())
	p.announce(w.at, "wait "+span(p.clock.Now(), until))
	return nil, p.clock.Approach(until)
}

func (r *restart) start(p *player) (func(), error) {
	until, heading := r.downtime.AddTo(p.clock.Now()), "restart"
	if r.downtime.Positive() {
		heading += " after " + span(p.clock.Now(), until)
	}
	p.announce(p.trace.step, heading)
	return nil, p.restartAt(until)
}

// restartAt replaces the engine by one that starts at a time, and sends the posts again that have had no answer.
func (p *player) restartAt(until time.Time) error {
	if err := p.close(); err != nil {
		return err
	}
	p.clock.Jump(until)
	if err := p.open(); err != nil {
		return err
	}
	for _, sent := range p.posts {
		if sent.open() && sent.submitted {
			sent.submit(p)
		}
	}
	return nil
}

func (t *together) start(p *player) (func(), error) {
	if t.wait != nil {
		if _, err := t.wait.start(p); err != nil || p.broken != nil {
			return nil, err
		}
	}
	var checks []func()
	for i, a := range t.others {
		p.trace.joined = i > 0 || t.wait != nil
		submit, check, err := a.prepare(p)
		if err != nil {
			return nil, err
		}
		// Each is scheduled on its own, so that a seed can change their order.
		p.clock.Schedule(p.clock.Now(), engine.Work{Do: submit, Subject: engine.Label(fmt.Sprint("action ", i))})
		checks = append(checks, check)
	}
	p.trace.joined = false
	return func() {
		for _, check := range checks {
			check()
		}
	}, nil
}

func (p *player) announce(at place, heading string) { p.trace.heading(p.clock.Now(), at, heading) }

// startAlone takes an action as a step of its own.
func (p *player) startAlone(a action) (func(), error) {
	submit, check, err := a.prepare(p)
	if err == nil {
		submit()
	}
	return check, err
}

// chooseInstance returns the id of the instance with a number, or without a number that of the only one that is running.
func (p *player) chooseInstance(number *count) (string, error) {
	if number != nil {
		if number.n > len(p.instances) {
			return "", fmt.Errorf("there is no instance %d", number.n)
		}
		return p.instances[number.n-1], nil
	}
	var found string
	for _, id := range p.instances {
		instance, err := queries.Of(p.engine).Instance(p.ctx, id)
		switch {
		case err != nil:
			return "", err
		case instance.State != running:
		case found != "":
			return "", errors.New("several instances are running; add `instance:` with the number of one")
		default:
			found = id
		}
	}
	if found == "" && len(p.instances) != 1 {
		return "", errors.New("no instance is running")
	}
	return cmp.Or(found, p.instances[0]), nil
}

// attempt returns how to note the outcome of a step that can only be done or refused, and how to check it.
func (p *player) attempt(at place, label string, expect *outcome) (done func(error), check func()) {
	var got ending
	p.guidance.attempts = append(p.guidance.attempts, &got)
	done = func(err error) {
		got = ending{status: statusDone}
		if err != nil {
			got = ending{refusal: err}
			p.trace.remark(p.clock.Now(), label+": "+got.String())
		}
	}
	return done, func() { p.checkAttempt(at, label, expect, got) }
}

// checkAttempt fails a step that was refused and did not expect that, or the other way round.
func (p *player) checkAttempt(at place, label string, expect *outcome, got ending) {
	if expect == nil && got.refusal != nil {
		p.fail(at, "%s: %s", label, got)
	}
	p.checkEnding(label, expect, got)
}
