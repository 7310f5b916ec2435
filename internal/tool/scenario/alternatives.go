package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// alternative is an entry of a oneOf.
type alternative[T any] struct {
	at   place
	want T
	// expected is the text of every scalar in it.
	expected []string
}

// met is what has held so far in one play. An alternative that did not hold leaves nothing here, so it excuses nothing.
type met struct {
	expectations []*expectation
	expected     []string // the scalars of alternatives
}

// misses runs a check, and returns its failures in place of failing the scenario.
func (p *player) misses(check func()) []string {
	failures, before := p.failures, p.met
	p.failures = nil
	check()
	missed := p.failures
	p.failures = failures
	if len(missed) > 0 {
		p.met = before
	}
	return missed
}

// checkOneOf fails unless some alternative holds. It tries them all, so that a wrong name in any of them is found.
func checkOneOf[T any](p *player, at place, alternatives []alternative[T], check func(T)) {
	var reasons []string
	for i, a := range alternatives {
		if missed := p.misses(func() { check(a.want) }); len(missed) > 0 {
			reasons = append(reasons, fmt.Sprintf("(%d) line %d: %s", i+1, a.at.line, withoutPlaces(missed)))
		} else {
			p.met.expected = append(p.met.expected, a.expected...)
		}
	}
	if len(reasons) > 0 && len(reasons) == len(alternatives) {
		p.fail(at, "no alternative holds: %s", strings.Join(reasons, "; "))
	}
}

// withoutPlaces joins failures, each without its file:line:col.
func withoutPlaces(failures []string) string {
	var messages []string
	for _, failure := range failures {
		messages = append(messages, strings.TrimPrefix(failure, PlaceOf(failure)+": "))
	}
	return strings.Join(messages, ", and ")
}

// failForName reports a name that nothing has. Inside an alternative it is more than a miss, since that could never hold.
func (p *player) failForName(at place, format string, args ...any) {
	p.fail(at, format, args...)
	p.wrongNames = append(p.wrongNames, at.errorf(format, args...).Error())
}

// reportWrongNames fails the scenario for the wrong names that an alternative has hidden.
func (p *player) reportWrongNames() {
	for _, failure := range p.wrongNames {
		if !slices.Contains(p.failures, failure) {
			p.failures = append(p.failures, failure)
		}
	}
	p.wrongNames = nil
}

// demandsRefusal tells whether an outcome, which may be nil, holds only if the step is refused.
func (o *outcome) demandsRefusal() bool {
	acceptsMore := func(a alternative[*outcome]) bool { return !a.want.demandsRefusal() }
	return o != nil && o.status == nil && !slices.ContainsFunc(o.oneOf, acceptsMore)
}

// withHeldAlternatives returns an expectation, and those of its alternatives that have held.
func (p *player) withHeldAlternatives(e *expectation) []*expectation {
	all := []*expectation{e}
	for _, a := range e.oneOf {
		if slices.Contains(p.met.expectations, a.want) {
			all = append(all, p.withHeldAlternatives(a.want)...)
		}
	}
	return all
}

// checkUncoveredFailures comes after the last step. It fails the posts that went wrong, and that are named only by
// alternatives which did not hold.
func (p *player) checkUncoveredFailures() {
	for _, sent := range p.posts {
		names := func(e *expectation) bool {
			return slices.ContainsFunc(e.requests, func(r requestExpectation) bool { return r.post == sent.post })
		}
		failed := sent.refusal != nil || sent.fault != nil
		if failed && sent.expect == nil && !slices.ContainsFunc(p.met.expectations, names) {
			p.fail(sent.at, "%s: %s; no alternative that held expects that", sent.label(), sent.ending)
		}
	}
}

// unexcusedHazards leaves out the conflicts that are named by an alternative which has held.
func (p *player) unexcusedHazards() []Hazard {
	return slices.DeleteFunc(p.hazards, func(h Hazard) bool {
		return h.Kind == Conflict && slices.ContainsFunc(conflictFaults, func(name string) bool {
			names := func(scalar string) bool { return strings.Contains(scalar, name) }
			return strings.Contains(h.Message, ": "+name+" in ") && slices.ContainsFunc(p.met.expected, names)
		})
	})
}
