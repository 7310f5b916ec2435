package engine_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
)

// appendDigit writes a digit after those of count, which so shows the order in which handlers ran.
func appendDigit(digit string) string { return proctest.Add("9 * $count + " + digit) }

func undoneBy(digit string) string { return inScope(compensatedBy(appendDigit(digit)), "<empty/>") }

func (r *rig) stateOf(id string) string { return r.instance(id).State }

func (r *rig) valueOf(id, name string) string {
	for _, v := range r.instance(id).Variables {
		if v.Name == name {
			return string(v.Value)
		}
	}
	return ""
}

func TestCancelTerminatesAndCompensatesPastEveryCatch(t *testing.T) {
	running := inScope(catchAll(appendDigit("9")), "<terminationHandler>"+sequence(inAnHour, appendDigit("1"))+"</terminationHandler>", proctest.Stop)
	r := newRig(t, engine.Config{}, catchAll(appendDigit("8"))+sequence(proctest.Start, undoneBy("3"), undoneBy("2"), running, proctest.Reply("start")))
	r.ask("start", "a", "k")
	id := r.find(queries.InstanceFilter{})
	r.must(r.Suspend(r.ctx, id, ""))
	r.must(r.Cancel(r.ctx, id, "ops"))
	r.must(r.Cancel(r.ctx, id, "ops"))
	equal(r, "while the handlers work", r.stateOf(id), "running")
	r.restart()
	r.advance(time.Hour)
	equal(r, "at the end", r.stateOf(id), "cancelled")
	equal(r, "the handlers", r.valueOf(id, "count"), "123")
	equal(r, "the caller", *r.ask("start", "a", "k"), "instanceCancelled")
	r.must(r.Cancel(r.ctx, id, "ops"))
	equal(r, "history", r.operatorEvents(id), "suspend; cancel, by ops")
	equal(r, "cancelled instances", r.find(queries.InstanceFilter{State: "cancelled"}), id)
}

func TestCancelCompensatesWhereverTheInstanceIs(t *testing.T) {
	for name, c := range map[string]struct{ activity, want string }{
		"stopped":                 {addV, "1"},
		"stopped in a handler":    {inScope(catchAll(addV), throwOff), "1"},
		"stopped after a scope":   {linked(inScope("%s", compensatedBy(appendDigit("2")), "<empty/>"), `<transitionCondition>$v</transitionCondition>`, ""), "21"},
		"in a handler that waits": {inScope(catchAll(sequence(inAnHour, appendDigit("2"))), throwOff), "21"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newStopRig(t, sequence(undoneBy("1"), c.activity))
			r.must(r.Cancel(r.ctx, r.id, ""))
			r.advance(time.Hour)
			equal(r.rig, "the result", r.result(), "instanceCancelled")
			equal(r.rig, "the handlers", r.valueOf(r.id, "count"), c.want)
		})
	}
}

func TestCancelLetsTheProcessFinishItsFaultHandler(t *testing.T) {
	for _, last := range []string{"<empty/>", "<rethrow/>"} {
		r := newRig(t, engine.Config{}, catchAll(sequence(inAnHour, appendDigit("1"), last))+sequence(proctest.Begin, undoneBy("2"), throwOff))
		id := r.post("begin", "a").Instance
		r.must(r.Cancel(r.ctx, id, ""))
		r.advance(time.Hour)
		equal(r, "the state", r.stateOf(id), "cancelled")
		equal(r, "the handlers", r.valueOf(id, "count"), "12")
	}
}

// The handler may be undoing something at the partner, so only an operator may give its call up.
func TestAFailedCallOfAFaultHandlerStaysAnIncidentOfACancelledInstance(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, undoneBy("2"), inScope(catchAll(sequence(work, appendDigit("1"))), throwOff)))
	r.failure = permanent
	id := r.post("begin", "a").Instance
	r.must(r.Cancel(r.ctx, id, ""))
	equal(r, "while the incident is open", r.stateOf(id), "running")
	r.failure = nil
	r.must(r.Resolve(r.ctx, r.incidents()[0].ID, commands.Retry, ""))
	r.advance(0)
	equal(r, "at the end", r.stateOf(id)+" "+r.valueOf(id, "count"), "cancelled 12")
}

func TestACompensationThatFailsStopsACancelledInstance(t *testing.T) {
	r := newRig(t, engine.Config{StopOnFault: true}, sequence(proctest.Begin, inScope(unsetVariables, compensatedBy(addV), "<empty/>"), inAnHour))
	id := r.post("begin", "a").Instance
	r.must(r.Cancel(r.ctx, id, ""))
	equal(r, "while it is stopped", r.stateOf(id), "running")
	r.must(r.Resolve(r.ctx, r.incidents()[0].ID, commands.Throw, ""))
	equal(r, "at the end", r.stateOf(id), "cancelled")
	equal(r, "the fault is kept", r.instance(id).Fault != nil, true)
}

func TestTerminateEndsACancelledInstanceAtOnce(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, inScope(compensatedBy(inAnHour), "<empty/>"), proctest.Stop))
	id := r.post("begin", "a").Instance
	r.must(r.Cancel(r.ctx, id, ""))
	r.must(r.Terminate(r.ctx, id, ""))
	equal(r, "the state", r.stateOf(id), "terminated")
	r.refused(r.Cancel(r.ctx, id, ""), errkind.State, "has ended")
}

func TestCancelLeavesNoWaitInAnyLanguage(t *testing.T) {
	for language, start := range waiters {
		r, id := start(t)
		r.must(r.Cancel(r.ctx, id, ""))
		equal(r, language, r.stateOf(id), "cancelled")
		for _, table := range []string{"tasks", "incidents", "agenda"} {
			equal(r, language+" has left "+table, strings.Contains(r.stored(), table), false)
		}
	}
}

func TestCancelFiresProcessEndAlsoInASubProcess(t *testing.T) {
	const atEnd = `<event type="process-end"><script><expression>n = n + 1;</expression><variable name="n" access="read,write"/></script></event>`
	r := newRig(t, engine.Config{}, proctest.Begin)
	r.deployFiles(jpdl("C", atEnd+`<state name="m"><transition to="end"/></state>`))
	r.deployFiles(jpdl("G", atEnd+`<process-state name="m"><sub-process name="C"/><variable name="n"/><transition to="end"/></process-state>`))
	parent := r.begin("G", "start", `{"n":1}`)
	r.must(r.Suspend(r.ctx, parent, ""))
	r.must(r.Cancel(r.ctx, parent, ""))
	r.advance(0)
	for _, id := range []string{parent, r.find(queries.InstanceFilter{Process: "C"})} {
		equal(r, "the state", r.stateOf(id), "cancelled")
		equal(r, "n", r.valueOf(id, "n"), "2")
	}
}

func TestCancelIsRefusedInQuarantine(t *testing.T) {
	r, id := waiters["BPEL"](t)
	r.overwrite(kernel.Parts, r.records(kernel.Parts)[len(r.records(kernel.Parts))-1].Key, garbage)
	r.advance(time.Hour)
	r.refused(r.Cancel(r.ctx, id, ""), errkind.State, "is in quarantine")
}

// The step would outlast the test's time-out, so the test passes only if the step is given up.
func TestCancelGetsThroughToABusyInstance(t *testing.T) {
	busy := make(chan struct{}, 1)
	config := engine.Config{Store: memstore.New(), Snippets: map[string]host.Snippet{"f": func(host.Variables) error {
		busy <- struct{}{}
		return nil
	}}}
	config.Limits.Step.Work = math.MaxInt64
	r := &rig{t: t, ctx: t.Context()}
	var err error
	r.Engine, err = enginetest.Open(r.ctx, config)
	r.must(err)
	defer r.Close()
	r.deployFiles(proctest.WithItems(proctest.Files(sequence(proctest.Begin,
		`<receive partnerLink="client" operation="event" variable="out">{match}</receive>`,
		`<extensionActivity><run:go function="f"/></extensionActivity>`,
		proctest.Add(`count($in/t:i[count(../t:i[count(../node()) = 0]) = 0])`)))))
	id := r.post("begin", `{"id":"a","i":[`+strings.Repeat(`"",`, 5000)+`""]}`).Instance
	r.Submit(r.submission("event", "a", ""), func(enginetest.Outcome, error) {})
	<-busy
	r.must(r.Cancel(r.ctx, id, "ops"))
	equal(r, "history", r.operatorEvents(id), "cancel, by ops")
}
