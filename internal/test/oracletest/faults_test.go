package oracletest

import (
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
)

const (
	undeclaredFault = `<s:Fault><faultcode>s:Server</faultcode><faultstring>out of ink</faultstring></s:Fault>`
	businessFault   = `<s:Fault><faultcode>s:Server</faultcode><faultstring>no</faultstring><detail><problem xmlns="urn:notes">busy</problem></detail></s:Fault>`
)

// pass lets some seconds go by.
func (r *rig) pass(seconds int) { time.Sleep(time.Duration(seconds) * time.Second) }

func on(fault, test, action string) string {
	return `<faultName name="` + fault + `"><condition><test>` + test + `</test><action ref="` + action + `"/></condition></faultName>`
}

func withPolicy(f files, conditions string) files {
	return f.with(files{
		"fault-bindings.xml": `<faultPolicyBindings xmlns="http://schemas.oracle.com/bpel/faultpolicy"><composite faultPolicy="Ask"/>` +
			`<reference faultPolicy="Own"><name>Desk</name></reference></faultPolicyBindings>`,
		"fault-policies.xml": `<faultPolicies xmlns="http://schemas.oracle.com/bpel/faultpolicy" xmlns:bpelx="http://schemas.oracle.com/bpel/extension" xmlns:t="urn:notes">
<faultPolicy id="Own"><Conditions>` + conditions + `</Conditions><Actions>
<Action id="retry"><retry><retryCount>2</retryCount><retryInterval>2</retryInterval><exponentialBackoff/><retryFailureAction ref="rethrow"/></retry></Action>
<Action id="rethrow"><rethrowFault/></Action><Action id="abort"><abort/></Action><Action id="replay"><replayScope/></Action>
<Action id="java"><javaAction className="Handler" defaultAction="abort"/></Action></Actions></faultPolicy>
<faultPolicy id="Ask"><Conditions><faultName><condition><action ref="ask"/></condition></faultName></Conditions>
<Actions><Action id="ask"><humanIntervention/></Action></Actions></faultPolicy></faultPolicies>`,
	})
}

// catching asks the desk, and calls back with the answer or with a word on the fault.
func (r *rig) catching() files {
	const caught = `faultVariable="f" faultMessageType="bpelx:RuntimeFaultMessage">`
	return project("Shop", begin+`<scope><faultHandlers><catch faultName="bpelx:remoteFault" `+caught+set(`concat($f.code, ': ', $f.summary)`)+`</catch>`+
		`<catch faultName="bpelx:bindingFault" `+caught+set(`$f.code`)+`</catch><catch faultName="t:refused">`+set(`'refused'`)+`</catch></faultHandlers>`+
		`<sequence>`+set(`concat($in.payload, '!')`)+askDesk+`</sequence></scope>`+finish).calling("desk", r.url+"/desk")
}

func TestSystemFaults(t *testing.T) {
	for answer, want := range map[string]string{down: "remoteFault: calling ask", undeclaredFault: "remoteFault: Server: out of ink", businessFault: "refused"} {
		run(t, func(r *rig) {
			r.answer("desk", answer)
			r.deploy(r.catching().fs())
			r.order("oats")
			r.contains(r.result(), want)
			r.callsOf("desk", 1)
		})
	}
	run(t, func(r *rig) {
		r.deploy(r.catching().edited("composite.xml", `/desk?WSDL"/>`, `"><property name="endpointURI">t3:desk</property></binding.ws>`).fs())
		r.order("oats")
		r.equal("the result", r.result(), "bindingFault")
	})
}

func TestAPolicyRetriesWithLongerPausesAndThenRethrows(t *testing.T) {
	run(t, func(r *rig) {
		r.answer("desk", down)
		r.deploy(withPolicy(r.catching(), on("bpelx:remoteFault", "contains($fault.summary/summary, '503')", "retry")).fs())
		r.order("oats")
		for _, count := range []int{1, 1, 2, 2, 2, 2, 3} {
			r.callsOf("desk", count)
			r.pass(1)
		}
		r.contains(r.result(), "remoteFault")
		calls := r.callsOf("desk", 3)
		r.equal("the key of a repeat", calls[2].key, calls[0].key)
	})
}

func TestAPolicySeesABusinessFault(t *testing.T) {
	run(t, func(r *rig) {
		r.answer("desk", businessFault, note("answered"))
		r.deploy(withPolicy(r.catching(), on("t:refused", "$fault.payload = 'closed'", "abort")+on("t:refused", "$fault.payload = 'busy'", "retry")).fs())
		r.order("oats")
		r.pass(2)
		r.equal("the result", r.result(), "answered")
		if calls := r.callsOf("desk", 2); calls[0].key == calls[1].key {
			r.Error("a request that was answered is repeated with its key")
		}
	})
}

func TestARetryInsideTheEngineIsANewRequest(t *testing.T) {
	run(t, func(r *rig) {
		failing := project("Office", `<receive partnerLink="client" operation="ask" variable="in" createInstance="yes"/><exit/>`).
			edited(processFile, `"t:WorkLink" myRole="worker" partnerRole="caller"`, `"t:DeskLink" myRole="desk"`)
		shop := withPolicy(r.catching(), on("bpelx:remoteFault", "", "retry")).edited("composite.xml", "/desk?", services+"Office/entry?")
		r.deploy(shop.below("Shop").with(failing.below("Office")).fs())
		r.order("oats")
		r.pass(6)
		r.contains(r.result(), "remoteFault")
		if states := r.states(); strings.Count(states, "exited") != 3 {
			r.Errorf("the instances are %q", states)
		}
	})
}

func TestTheOtherActionsOfAPolicy(t *testing.T) {
	begun := func(name, conditions string, test func(*rig)) {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.answer("desk", down, note("answered"))
				r.deploy(withPolicy(r.catching(), conditions).fs())
				r.order("oats")
				test(r)
			})
		})
	}
	begun("abort", on("bpelx:remoteFault", "", "abort"), func(r *rig) { r.equal("the instance", r.states(), "exited") })
	begun("replay", on("bpelx:remoteFault", "", "replay"), func(r *rig) {
		r.want(r.callsOf("desk", 2)[1].document, "note", "oats!!")
		r.equal("the result", r.result(), "answered")
	})
	begun("java", on("bpelx:remoteFault", "", "java"), func(r *rig) {
		r.must(r.engine.Resolve(r.Context(), r.onlyIncident().ID, bpelrun.Retry))
		r.equal("the result", r.result(), "answered")
	})
	begun("that of the composite", on("bpelx:remoteFault", "false()", "abort"), func(r *rig) {
		r.must(r.engine.Resolve(r.Context(), r.onlyIncident().ID, bpelrun.Throw))
		r.contains(r.result(), "remoteFault")
	})
}

func TestAProcessCanAskForTheEnginesRetries(t *testing.T) {
	run(t, func(r *rig) {
		r.answer("desk", down, note("answered"))
		r.deploy(r.catching().edited(processFile, `<process `, `<process xmlns:run="urn:bpelrun" run:onFailure="incident" `).fs())
		r.order("oats")
		r.pass(1)
		r.equal("the result", r.result(), "answered")
	})
}
