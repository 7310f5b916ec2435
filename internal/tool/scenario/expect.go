package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func (e *expectation) start(p *player) (func(), error) {
	err := p.checkExpectation(e, p.instances)
	p.reportWrongNames()
	return nil, err
}

// checkExpectation takes the ids of all instances, oldest first.
func (p *player) checkExpectation(e *expectation, ids []string) error {
	p.met.expectations = append(p.met.expectations, e)
	for _, want := range e.requests {
		for _, sent := range p.posts {
			if sent.post == want.post {
				p.checkEnding(sent.label(), want.outcome, sent.ending)
			}
		}
	}
	err := errors.Join(p.checkCounts(e), p.checkInstances(e, ids))
	for _, c := range e.conditions {
		err = errors.Join(err, p.checkCondition(c, ids))
	}
	checkOneOf(p, e.at, e.oneOf, func(want *expectation) { err = errors.Join(err, p.checkExpectation(want, ids)) })
	return err
}

func (p *player) checkCounts(e *expectation) error {
	for _, f := range e.calls {
		p.checkCalls(f)
	}
	if e.tasks != nil {
		tasks, err := p.openTasks()
		if err != nil {
			return err
		}
		p.checkCount("open tasks", e.tasks, len(tasks))
	}
	if e.notifications != nil {
		notifications, err := p.notifications()
		if err != nil {
			return err
		}
		p.checkCount("notifications", e.notifications, len(notifications))
	}
	if e.deadLetters != nil {
		messages, err := all(func(paging queries.Paging) (api.Page[api.Message], error) {
			return queries.Of(p.engine).Messages(p.ctx, queries.MessageFilter{}, paging)
		})
		if err != nil {
			return err
		}
		p.checkCount("dead letters", e.deadLetters, len(slices.DeleteFunc(messages, func(m api.Message) bool { return !m.DeadLetter })))
	}
	if e.incidents != nil {
		incidents, err := p.openIncidents()
		if err != nil {
			return err
		}
		p.checkCount("open incidents", e.incidents, len(incidents))
	}
	return nil
}

func (p *player) checkInstances(e *expectation, ids []string) error {
	if !p.checkCount("instances", e.instanceCount, len(ids)) {
		return nil
	}
	for i, want := range e.instances {
		got, err := queries.Of(p.engine).Instance(p.ctx, ids[i])
		if err != nil {
			return err
		}
		p.checkInstance("instance "+strconv.Itoa(i+1), want, got)
	}
	return nil
}

func (p *player) checkValue(what string, want, got *value) {
	if want == nil {
		return
	}
	if m := match(want, got); m != nil {
		p.fail(m.want.at, "%s", m.describe(what))
	}
}

func (p *player) checkEnding(what string, want *outcome, got ending) {
	differs := func(expected string) { p.fail(want.at, "%s: expected %s; got %s", what, expected, got) }
	switch {
	case want == nil:
	case want.oneOf != nil:
		checkOneOf(p, want.at, want.oneOf, func(want *outcome) { p.checkEnding(what, want, got) })
	case want.status != nil && want.status.text != got.status:
		differs(want.status.text)
	case want.open != nil && !got.open():
		differs("the request to be open")
	case want.refused != nil && (got.refusal == nil || !strings.Contains(got.refusal.Error(), want.refused.text)):
		differs(fmt.Sprintf("a refusal that says %q", want.refused.text))
	case want.reply != nil && got.reply == nil:
		differs("a reply")
	case want.reply != nil:
		p.checkValue(what+": reply", want.reply, got.reply)
	case want.fault != nil:
		if p.checkFault(what, want.fault, want.reason, got.fault, got.String()) {
			p.checkValue(what+": data", want.data, fromJSON(got.fault.Data))
		}
	}
}

// checkFault takes a name and a reason, of which either may be nil, and a description of what there is.
func (p *player) checkFault(what string, name, reason *value, got *api.Fault, description string) bool {
	switch {
	case name != nil && (got == nil || !namesFault(name.text, got.Name)):
		p.fail(name.at, "%s: expected fault %s; got %s", what, name.text, description)
	case reason != nil && (got == nil || !strings.Contains(got.Reason, reason.text)):
		p.fail(reason.at, "%s: expected a fault whose reason says %q; got %s", what, reason.text, description)
	default:
		return true
	}
	return false
}

func (p *player) checkCalls(want callExpectation) {
	got, mocked := p.mocks.calls[want.name]
	switch {
	case !mocked:
		p.failForName(want.at, "%q does not go to a mock; these do: %s", want.name, listKeys(p.mocks.calls))
	case want.count == nil:
		p.checkValue("calls of "+want.name, want.value, &value{kind: list, items: got})
	default:
		p.checkCount("calls of "+want.name, want.count, len(got))
	}
}

func (p *player) checkInstance(what string, want instanceExpectation, got api.Instance) {
	if want.process != nil && !p.means(want.process.text, got.Process) {
		report := p.fail
		if _, err := p.engine.Catalog.Default(want.process.text); err != nil {
			report = p.failForName
		}
		report(want.process.at, "%s is of process %s, expected %s", what, got.Process, want.process.text)
		return
	}
	if want.version != nil && want.version.n != got.Version {
		p.fail(want.version.at, "%s is on version %d, expected %d", what, got.Version, want.version.n)
	}
	if want.state != nil && want.state.text != got.State {
		p.fail(want.state.at, "%s: expected %s; got %s", what, want.state.text, describeState(got))
		return
	}
	p.checkFault(what, want.fault, want.reason, got.Fault, describeState(got))
	p.checkCount("live handler instances of "+what, want.handlers, len(got.Handlers))
	p.checkCount("messages held for "+what, want.held, len(got.Held))
	if want.tokens != nil {
		p.checkTokens(what, want.tokens, got)
	}
	variables := map[string]*value{}
	for _, v := range got.Variables { // Outer scopes come first, and inner ones hide them.
		variables[v.Name] = fromJSON(v.Value)
	}
	for _, f := range want.variables {
		if v := variables[f.name]; v != nil {
			p.checkValue(what+": "+f.name, f.value, v)
		} else {
			p.fail(f.at, "%s has no variable %q in a live scope of its main line; it has: %s", what, f.name, listKeys(variables))
		}
	}
}

// means tells whether a name in the scenario is that of a process, which may have a short and a qualified one.
func (p *player) means(name, process string) bool {
	v, err := p.engine.Catalog.Default(name)
	return err == nil && v.DisplayName() == process
}
