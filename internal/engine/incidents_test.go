package engine_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

var (
	errDown   = errors.New("down")
	permanent = &partner.Error{Err: errors.New("404"), Permanent: true}
)

func TestAnIncidentIsResolved(t *testing.T) {
	for remedy, want := range map[commands.Remedy]struct {
		end   string
		calls int
	}{commands.Retry: {"reply", 6}, commands.Skip: {"reply", 5}, commands.Throw: {"partnerFailure", 5}} {
		r := newRig(t, engine.Config{}, sequence(proctest.Start, work, proctest.Reply("start")))
		r.failure = errDown
		end := r.ask("start", "a", "k")
		r.advance(15*time.Second - 1)
		equal(r, "before the last attempt", *end, "open")
		r.advance(1)
		incident := r.incidents()[0]
		equal(r, "attempts", incident.Attempts, 5)
		equal(r, "the caller is told", *end, "partner partner of P failed on work: "+errDown.Error()+"; the instance waits for an operator to resolve incident "+incident.ID)
		equal(r, "an incident costs no wake-up", strings.Contains(r.stored(), "agenda"), false)

		r.restart()
		r.advance(time.Hour)
		equal(r, "a repeat is told too", *r.ask("start", "a", "k"), *end)
		equal(r, "stuck instances", r.find(queries.InstanceFilter{State: "incident"}), incident.Instance)
		equal(r, "it waits for", r.instance(incident.Instance).Waits[0].For, "operator")
		r.failure = nil
		r.must(r.Resolve(r.ctx, incident.ID, remedy, "ops"))
		equal(r, "the answer", *r.ask("start", "a", "k"), want.end)
		equal(r, "calls", len(r.calls), want.calls)
		equal(r, "the last call's key", r.calls[len(r.calls)-1].IdempotencyKey, r.calls[0].IdempotencyKey)
		equal(r, "history", r.operatorEvents(incident.Instance), string(remedy)+", by ops")
		equal(r, "incidents", len(r.incidents())+r.instance(incident.Instance).OpenIncidents, 0)
		r.refused(r.Resolve(r.ctx, incident.ID, remedy, ""), errkind.NotFound, "no open incident")
	}
}

func TestPausesFollowTheSettingsAndRetryAfter(t *testing.T) {
	calls := map[string]partner.Calls{"": {Attempts: 9, Pause: time.Minute}, "P/partner": {Attempts: 3}}
	r := newRig(t, engine.Config{Calling: addresses.Config{Calls: calls}}, sequence(proctest.Begin, work))
	r.failure = &partner.Error{Err: errDown, RetryAfter: 90 * time.Second}
	r.post("begin", "a")
	for i, pause := range []time.Duration{90 * time.Second, 2 * time.Minute} {
		r.advance(pause - time.Millisecond)
		equal(r, "calls before the pause is over", len(r.calls), i+1)
		r.advance(time.Millisecond)
	}
	equal(r, "attempts", r.incidents()[0].Attempts, 3)
}

func TestAnIncidentGoesWithItsScope(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, "<flow>", work, sequence(proctest.Stop, `<throw faultName="t:off"/>`), "</flow>"))
	r.failure = permanent
	r.post("begin", "a")
	equal(r, "attempts", r.incidents()[0].Attempts, 1)
	r.restart()
	r.post("stop", "a")
	equal(r, "incidents", len(r.incidents()), 0)
}

func TestACallerIsToldThroughOtherProcessesAndWhileHeld(t *testing.T) {
	r := newRig(t, engine.Config{Calling: addresses.Config{Addresses: map[string]string{"Q/partner": "http://partner.test/"}}}, sequence(proctest.Start, work, proctest.Reply("start"), proctest.Ask, proctest.Reply("ask")))
	r.deploy("Q", sequence(`<receive partnerLink="served" operation="work" variable="in" createInstance="yes"/>`, work, `<reply partnerLink="served" operation="work" variable="in"/>`))
	r.failure = permanent
	equal(r, "the caller of P", strings.HasPrefix(*r.ask("start", "a", "k"), "partner partner of Q failed"), true)
	equal(r, "incidents", len(r.incidents()), 1)
	r.failure = nil
	r.must(r.Resolve(r.ctx, r.incidents()[0].ID, commands.Retry, ""))
	equal(r, "the answer", *r.ask("start", "a", "k"), "reply")

	r = newRig(t, engine.Config{}, sequence(proctest.Begin, work, proctest.Ask, proctest.Reply("ask")))
	r.failure = permanent
	r.post("begin", "a")
	equal(r, "a request that is held", strings.HasPrefix(*r.ask("ask", "a", ""), "partner partner of P failed"), true)
	equal(r, "it is withdrawn", len(r.messages("")), 0)
}

func TestAnAssignedAddressMustBeOnAKnownHost(t *testing.T) {
	header := func() (http.Header, error) { return nil, nil }
	process := sequence(proctest.Begin, `<assign><copy><from>'http://literal.test:81/x'</from><to partnerLink="partner"/></copy>
<copy><from>string($in/t:text)</from><to partnerLink="partner"/></copy></assign>`, work)
	for address, want := range map[string]string{
		"https://bound.test/other": "credentials", "https://BOUND.test:443/": "credentials", "http://bound.test:443/": "call",
		"http://literal.test:81/y": "call", "http://a.b.listed.test:9/": "call", "http://port.test:8/": "call",
		"http://bound.test/": "refusal", "http://literal.test/": "refusal", "http://notlisted.test/": "refusal", "http://port.test:9/": "refusal",
		"https://bound.test@other.test/": "refusal", "bpelrun:go()Q/partner": "refusal",
	} {
		config := engine.Config{Calling: addresses.Config{
			Addresses: map[string]string{"partner": "https://bound.test/"}, Hosts: []string{"*.listed.test", "port.test:8"},
			Calls: map[string]partner.Calls{"partner": {Header: header}},
		}}
		r := newRig(t, config, process)
		r.post("begin", `{"id":"a","text":"`+address+`"}`)
		got := "call"
		if len(r.calls) == 0 && strings.Contains(r.incidents()[0].Cause, "the assigned address") {
			got = "refusal"
		} else if r.calls[0].Settings.Header != nil {
			got = "credentials"
		}
		equal(r, address, got, want)
	}
}

func TestABranchThatWorksAnswersDespiteAnIncident(t *testing.T) {
	serve := `<while><condition>true()</condition>` + sequence(proctest.Ask, hour, proctest.Reply("ask")) + `</while>`
	r := newRig(t, engine.Config{}, sequence(proctest.Start, "<flow>", work, serve, "</flow>", proctest.Reply("start")))
	r.failure = permanent
	told := *r.ask("start", "a", "k")
	received, held := r.ask("ask", "a", ""), r.ask("ask", "a", "")
	equal(r, "a repeat of the request that waits for the call", *r.ask("start", "a", "k"), told)
	r.advance(time.Hour)
	r.advance(time.Hour)
	equal(r, "the others", *received+" "+*held, "reply reply")
}

func TestFailureHandlingRetriesAndThenThrows(t *testing.T) {
	handling := `><f:failureHandling xmlns:f="http://ode.apache.org/activityRecovery"><f:faultOnFailure>true</f:faultOnFailure>
<f:retryFor>2</f:retryFor><f:retryDelay>30</f:retryDelay></f:failureHandling></invoke>`
	r := newRig(t, engine.Config{}, sequence(proctest.Start, strings.Replace(work, "/>", handling, 1), proctest.Reply("start")))
	r.failure = errDown
	end := r.ask("start", "a", "")
	r.advance(time.Minute - 1)
	equal(r, "before the second retry", *end, "open")
	r.advance(1)
	equal(r, "the answer", *end, "activityFailure")
	equal(r, "calls", len(r.calls), 3)
}
