package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// invariant is what must hold after every step of a scenario, and after every commit of the engine.
type invariant struct {
	description string
	want        *expectation
}

func (r *reader) invariants(root *value) (all []*invariant) {
	for _, item := range r.list(root.get("invariants"), `"invariants"`) {
		all = append(all, &invariant{want: r.invariant(item), description: r.text(item, "description")})
	}
	return all
}

// invariant reads an invariant or one of its alternatives.
func (r *reader) invariant(v *value) *expectation {
	demands := slices.Concat([]string{"always", "never"}, countKeys, []string{"oneOf"})
	r.keys(v, "an invariant", slices.Concat([]string{"description", "process"}, demands)...)
	if !slices.ContainsFunc(demands, func(key string) bool { return v.get(key) != nil }) {
		r.fail(v.at, "the invariant demands nothing; give one of: %s", strings.Join(demands, ", "))
	}
	if instances := v.get("instances"); instances != nil && instances.kind != object {
		r.fail(instances.at, `"instances" in an invariant takes atLeast or atMost; use always or never for their variables`)
	}
	read := r.counts(v)
	process := r.text(v, "process")
	for _, key := range []string{"always", "never"} {
		if expression := r.text(v, key); expression != "" {
			read.conditions = append(read.conditions, &condition{at: v.get(key).at, process: process, expression: expression, want: key == "always"})
		}
	}
	if process != "" && (read.conditions == nil || slices.ContainsFunc(countKeys, func(key string) bool { return v.get(key) != nil })) {
		r.fail(v.get("process").at, `"process" goes only with always and never; counts cover all processes`)
	}
	r.conditions = append(r.conditions, read.conditions...)
	read.oneOf = alternatives(r, v, r.invariant)
	return read
}

// watchedStore checks the invariants after each commit. It does so at once and only reads, so the Stepper gets no
// further task and no further choice, and a seed gives the same order as without invariants.
type watchedStore struct {
	store.Store
	player *player
}

func (p *player) withInvariants(s store.Store) store.Store {
	if len(p.scenario.invariants) == 0 {
		return s
	}
	return watchedStore{s, p}
}

func (w watchedStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	revision, err := w.Store.Commit(ctx, b)
	p := w.player
	stepsHaveBegun := p.trace.step != place{}
	if err == nil && p.engine != nil && stepsHaveBegun && !p.trace.ended {
		if err := p.checkInvariants("during"); err != nil {
			p.abort(err)
		}
	}
	return revision, err
}

// checkInvariants reports each invariant once, at the first state that breaks it.
func (p *player) checkInvariants(when string) error {
	if len(p.scenario.invariants) == 0 {
		return nil
	}
	ids, err := p.storedInstances()
	if err != nil {
		return err
	}
	for _, inv := range p.scenario.invariants {
		if slices.Contains(p.brokenInvariants, inv) {
			continue
		}
		before := p.met
		missed := p.misses(func() { err = p.checkExpectation(inv.want, ids) })
		p.met = before // An invariant excuses no hazard.
		if err != nil {
			return err
		}
		if len(missed) > 0 && len(p.wrongNames) == 0 {
			p.fail(inv.want.at, "%s is broken %s: %s", inv, p.describeMoment(when), withoutPlaces(missed))
		}
		if len(missed) > 0 || len(p.wrongNames) > 0 {
			p.brokenInvariants = append(p.brokenInvariants, inv)
		}
		p.reportWrongNames()
	}
	return nil
}

func (inv *invariant) String() string {
	if inv.description == "" {
		return "the invariant"
	}
	return fmt.Sprintf("the invariant %q", inv.description)
}

// describeMoment names the step that was announced last, with all that happens together in it.
func (p *player) describeMoment(when string) string {
	var headings []string
	for _, l := range slices.Backward(p.trace.lines) {
		if isHeading := l.kind == "" && !strings.HasPrefix(l.text, " "); !isHeading {
			continue
		}
		headings = slices.Insert(headings, 0, l.text)
		if !strings.HasPrefix(l.text, "and ") {
			return fmt.Sprintf("%s the step on line %d (%s)", when, p.trace.step.line, strings.Join(headings, " "))
		}
	}
	return "at the start"
}

// storedInstances returns the ids of all instances, oldest first. The player hears of a new one only after its commit.
func (p *player) storedInstances() (ids []string, err error) {
	listed, err := all(func(paging queries.Paging) (api.Page[api.Summary], error) {
		return queries.Of(p.engine).Instances(p.ctx, queries.InstanceFilter{}, paging)
	})
	for _, instance := range slices.Backward(listed) {
		ids = append(ids, instance.ID)
	}
	return ids, err
}
