package scenario

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// execute ends the name of the mock of a class or an application.
const execute = ".execute"

// mocks is what the partners remember. It outlasts restarts of the engine.
type mocks struct {
	// calls has an entry for every LINK.OPERATION that reaches a mock.
	calls map[string][]*value
	used  map[*rule]int
	// taken holds calls by idempotency key, so that one that is sent again after a restart counts once.
	taken map[string]takenCall
}

type takenCall struct {
	rule *rule
	due  time.Time
}

// prepareMocks binds the mocks of the first deployment. It checks that some process can call each mock, which may be a
// version that a step deploys later.
func (p *player) prepareMocks() error {
	p.mocks = mocks{calls: map[string][]*value{}, used: map[*rule]int{}, taken: map[string]takenCall{}}
	callable := p.bindMocks()
	for _, d := range p.scenario.deploySteps() {
		processes, err := d.processes()
		if err != nil {
			return err
		}
		for _, process := range processes {
			for _, link := range p.scenario.mockableLinks(process) {
				for _, name := range mockNames(link) {
					callable[name] = true
				}
				if p.scenario.hasMock(link) {
					p.mocks.watch(link)
				}
			}
		}
	}
	for _, mock := range p.scenario.partners {
		if !callable[mock.name] {
			return mock.at.errorf("no process can call %q; they can call: %s", mock.name, listKeys(callable))
		}
	}
	return nil
}

// bindMocks binds, in every deployed version, the links that the scenario names and those that lead nowhere. It returns
// every LINK.OPERATION that those versions can call.
func (p *player) bindMocks() (callable map[string]bool) {
	versions := p.engine.Catalog.CatchUp().All()
	offered := map[xml.Name]bool{}
	for _, v := range versions {
		for _, endpoint := range v.Endpoints {
			offered[endpoint.Link.MyRole.Interface] = true
		}
	}
	callable = map[string]bool{}
	clear(p.config.Calling.Partners) // A link that led nowhere may now lead to a process.
	for _, v := range versions {
		for _, link := range p.scenario.mockableLinks(v.Compiled) {
			outside := !offered[link.PartnerRole.Interface]
			hasAddress := slices.ContainsFunc(link.PartnerRole.Ports(), func(port *wsdl.Port) bool { return port.Address != "" })
			leadsNowhere := outside && !hasAddress && link.PartnerRole != outline.SnippetRole
			bound := p.scenario.hasMock(link) || leadsNowhere
			if bound {
				p.config.Calling.Partners[outline.QualifiedName(v.Process.Name)+"/"+link.Name] = p.answerCall
			}
			if bound || outside {
				p.mocks.watch(link)
			}
			for _, name := range mockNames(link) {
				callable[name] = true
			}
		}
	}
	return callable
}

// watch lets expectations count the calls on a link. It keeps those that have been made.
func (m *mocks) watch(link *outline.Link) {
	for _, name := range mockNames(link) {
		if _, watched := m.calls[name]; !watched {
			m.calls[name] = nil
		}
	}
}

// mockableLinks returns the links on which a process calls a partner, unless a script stands for that.
func (s *Scenario) mockableLinks(process *source.Process) (links []*outline.Link) {
	for _, link := range process.Links {
		_, hasScript := s.graph.Bindings[link.Name]
		isScripted := hasScript && process.Graph != nil
		if link.PartnerRole != nil && !isScripted {
			links = append(links, link)
		}
	}
	return links
}

// mockNames returns LINK.OPERATION for each operation of a link's partner.
func mockNames(link *outline.Link) (names []string) {
	for _, operation := range link.PartnerRole.Operations {
		names = append(names, link.Name+"."+operation.Name)
	}
	return names
}

// hasMock tells whether the scenario names any operation of a link.
func (s *Scenario) hasMock(link *outline.Link) bool {
	return slices.ContainsFunc(mockNames(link), func(name string) bool { return s.partner(name) != nil })
}

func listKeys[V any](m map[string]V) string {
	if len(m) == 0 {
		return "nothing"
	}
	return strings.Join(slices.Sorted(maps.Keys(m)), ", ")
}

func (s *Scenario) partner(name string) *mockedOperation {
	if i := slices.IndexFunc(s.partners, func(mock mockedOperation) bool { return mock.name == name }); i >= 0 {
		return &s.partners[i]
	}
	return nil
}

// answerCall stands for every partner outside the engine.
func (p *player) answerCall(ctx context.Context, r *partner.Request, done func(message.Answer, error)) {
	call, again := p.mocks.taken[r.IdempotencyKey]
	if !again && p.failsCall(ctx, r) {
		p.clock.Because(engine.Label("no answer to "+r.IdempotencyKey), func() { done(message.Answer{}, engine.ErrPassing) })
		return
	}
	if !again {
		call.rule = p.ruleFor(r)
		if call.rule == nil {
			return
		}
		call.due = call.rule.after.AddTo(p.clock.Now())
		p.mocks.taken[r.IdempotencyKey] = call
		p.checkInvariantsAtCall()
	}
	if call.rule.silent {
		return
	}
	subject := engine.Label("the answer to " + r.IdempotencyKey + " by " + call.rule.at.String())
	answer := func() {
		if call.rule.fail != "" {
			delete(p.mocks.taken, r.IdempotencyKey)
			done(message.Answer{}, errors.New(call.rule.fail))
		} else if answer, err := call.rule.answer(r); err != nil {
			p.fail(call.rule.at, "the rule cannot answer %s.%s: %v", r.Link.Name, r.Operation.Name, err)
		} else {
			done(answer, nil)
		}
	}
	p.clock.Schedule(call.due, engine.Work{Do: func() { p.clock.Because(subject, answer) }, Subject: subject, While: ctx})
}

// checkInvariantsAtCall is needed because a call changes what an invariant can count, and no commit goes with it.
func (p *player) checkInvariantsAtCall() {
	if p.trace.ended {
		return
	}
	if err := p.checkInvariants("during"); err != nil {
		p.abort(err)
	}
}

// ruleFor records a call and uses its rule. If there is none it fails the scenario.
func (p *player) ruleFor(r *partner.Request) *rule {
	name := r.String()
	body := fromJSON(r.Operation.Input.JSON(r.Body))
	p.mocks.calls[name] = append(p.mocks.calls[name], body)
	at := p.trace.step
	if mock := p.scenario.partner(name); mock != nil {
		for _, candidate := range mock.rules {
			usedUp := candidate.times > 0 && p.mocks.used[candidate] >= candidate.times
			if !usedUp && (candidate.when == nil || match(candidate.when, body) == nil) {
				p.mocks.used[candidate]++
				return candidate
			}
		}
		at = mock.at
	}
	suggestion := "when: " + body.String()
	if !r.Operation.OneWay {
		suggestion += ", reply: " + fromJSON(r.Operation.Output.Example()).String()
	}
	p.fail(at, "no rule answers the call; add under `partners:` %s: [{%s}]", name, suggestion)
	return nil
}

func (u *rule) answer(r *partner.Request) (answer message.Answer, err error) {
	switch {
	case u.fault != "":
		answer.Fault, err = u.faultFor(r)
	case !r.Operation.OneWay:
		answer.Body, err = u.reply.body(r.Operation.Output)
	case u.reply != content{}:
		err = errors.New("the operation is one-way, and has no reply")
	}
	return answer, err
}

// faultFor makes a fault that the operation declares, or one without data under any name.
func (u *rule) faultFor(r *partner.Request) (*message.Fault, error) {
	for _, declared := range r.Operation.Faults {
		if name := xmltree.Clark(declared.Name); namesFault(u.fault, name) {
			if u.data.json == nil {
				return &message.Fault{Name: name}, nil
			}
			data, err := u.data.body(declared.Data)
			return declared.With(data, ""), err
		}
	}
	if u.data.json != nil {
		return nil, fmt.Errorf("the operation declares no fault %s, so its data has no type", u.fault)
	}
	name := xmltree.ParseClark(u.fault)
	if !strings.HasPrefix(u.fault, "{") {
		name.Space = r.Link.PartnerRole.Interface.Space
	}
	return &message.Fault{Name: xmltree.Clark(name)}, nil
}
