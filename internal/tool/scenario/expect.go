package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func (e *expectation) start(p *player) (func(), error) {
	for _, sent := range p.posts {
		if sent.post == e.request {
			p.checkEnding(sent.label(), e.outcome, sent.ending)
		}
	}
	for _, f := range e.calls {
		p.checkCalls(f)
	}
	if e.tasks != nil {
		tasks, err := p.openTasks()
		if err != nil {
			return nil, err
		}
		p.checkCount("open tasks", e.tasks, len(tasks))
	}
	if e.notifications != nil {
		notifications, err := p.notifications()
		if err != nil {
			return nil, err
		}
		p.checkCount("notifications", e.notifications, len(notifications))
	}
	if e.deadLetters != nil {
		messages, err := all(func(paging queries.Paging) (api.Page[api.Message], error) {
			return queries.Of(p.engine).Messages(p.ctx, queries.MessageFilter{}, paging)
		})
		if err != nil {
			return nil, err
		}
		p.checkCount("dead letters", e.deadLetters, len(slices.DeleteFunc(messages, func(m api.Message) bool { return !m.DeadLetter })))
	}
	if e.incidents != nil {
		incidents, err := p.openIncidents()
		if err != nil {
			return nil, err
		}
		p.checkCount("open incidents", e.incidents, len(incidents))
	}
	if e.instanceList == nil || !p.checkCount("instances", &count{e.instanceList.at, len(e.instances)}, len(p.instances)) {
		return nil, nil
	}
	for i, want := range e.instances {
		got, err := queries.Of(p.engine).Instance(p.ctx, p.instances[i])
		if err != nil {
			return nil, err
		}
		p.checkInstance("instance "+strconv.Itoa(i+1), want, got)
	}
	return nil, nil
}

func (p *player) checkCount(what string, want *count, got int) bool {
	if want != nil && want.n != got {
		p.fail(want.at, "the number of %s is %d, expected %d", what, got, want.n)
		return false
	}
	return true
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

func (p *player) checkCalls(want field) {
	got, mocked := p.mocks.calls[want.name]
	switch {
	case !mocked:
		p.fail(want.at, "%q does not go to a mock; these do: %s", want.name, listKeys(p.mocks.calls))
	case want.value.kind == list:
		p.checkValue("calls of "+want.name, want.value, &value{kind: list, items: got})
	default:
		p.checkValue("the number of calls of "+want.name, want.value, &value{kind: literal, text: strconv.Itoa(len(got))})
	}
}

func (p *player) checkInstance(what string, want instanceExpectation, got api.Instance) {
	if want.process != nil && !p.means(want.process.text, got.Process) {
		p.fail(want.process.at, "%s is of process %s, expected %s", what, got.Process, want.process.text)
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
