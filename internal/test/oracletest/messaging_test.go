package oracletest

import (
	"testing"

	"github.com/bpelrun/bpelrun"
)

func TestACallbackIsInTheVersionOfItsCaller(t *testing.T) {
	run(t, func(r *rig) {
		r.deploy(project("Shop", begin+finish).fs())
		for i, version := range []string{addressing2003, addressing2005} {
			r.post(services+"Shop/entry", r.replyTo(version, "urn:7"), note("hi"))
			callback := r.callsOf("caller", i+1)[i]
			r.want(callback.document, "RelatesTo", "urn:7")
			r.equal("the version", callback.namespace("RelatesTo"), version)
		}
	})
}

func TestCallbacksFindTheirInstances(t *testing.T) {
	const work = `<invoke partnerLink="worker" operation="work" inputVariable="in"/>`
	for name, activities := range map[string]string{
		"receive":   delegate + finish,
		"onMessage": work + `<pick><onMessage partnerLink="worker" operation="done" variable="in">` + finish + `</onMessage></pick>`,
		"onEvent": `<scope><eventHandlers><onEvent partnerLink="worker" operation="done" variable="in" messageType="t:Note"><scope>` + finish +
			`</scope></onEvent></eventHandlers><sequence>` + work + `<wait><for>'P1D'</for></wait></sequence></scope>`,
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.deploy(project("Shop", begin+activities).calling("worker", r.url+"/worker").fs())
				r.order("first")
				r.callsOf("worker", 1)
				r.order("second")
				r.callBack(r.callsOf("worker", 2)[1], note("2"))
				r.want(r.callsOf("caller", 1)[0].document, "RelatesTo", "urn:second", "note", "2")
			})
		})
	}
}

func TestCallbacksFindTheirBranches(t *testing.T) {
	run(t, func(r *rig) {
		branches := `<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>2</finalCounterValue><scope>` +
			`<partnerLinks>` + workerLink + `</partnerLinks><variables><variable name="in" messageType="t:Note"/></variables><sequence>` +
			set("$i") + delegate + set("concat($i, $in.payload)") + finish + `</sequence></scope></forEach>`
		r.deploy(project("Shop", begin+branches).calling("worker", r.url+"/worker").fs())
		r.order("oats")
		for i, work := range r.callsOf("worker", 2) {
			r.callBack(work, note(work.text("note")))
			r.want(r.callsOf("caller", i+1)[i].document, "note", work.text("note")+work.text("note"))
		}
	})
}

func TestAClientWithoutHeadersUsesBoundLinks(t *testing.T) {
	run(t, func(r *rig) {
		r.bind("client")
		r.bind("worker")
		r.deploy(project("Shop", begin+delegate+finish).fs())
		for _, operation := range []string{"work", "done"} {
			_, err := r.engine.Send(r.Context(), bpelrun.Message{Process: "Main", Operation: operation, Body: bpelrun.XML(note(operation))})
			r.must(err)
			r.callsOf("worker", 1)
		}
		r.want(r.callsOf("client", 1)[0].document, "note", "done")
	})
}

func TestEachFormOfReferenceRedirectsALink(t *testing.T) {
	const service = `<binding name="B" type="t:Desk"><binding xmlns="http://schemas.xmlsoap.org/wsdl/soap/"/><operation name="ask"><input/><output/></operation></binding>` +
		`<service name="Other"><port name="P" binding="t:B"><address xmlns="http://schemas.xmlsoap.org/wsdl/soap/" location="URL"/></port></service></definitions>`
	for name, literal := range map[string]string{
		"2003":        reference(addressing2003, "EndpointReference", "URL"),
		"service-ref": `<service-ref xmlns="http://docs.oasis-open.org/wsbpel/2.0/serviceref">` + reference(addressing2005, "EndpointReference", "URL") + `</service-ref>`,
		"ServiceName": `<EndpointReference xmlns="` + addressing2003 + `"><Address/><ServiceName PortName="P">t:Other</ServiceName></EndpointReference>`,
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.answer("other", note("redirected"))
				redirect := `<assign><copy><from><literal>` + literal + `</literal></from><to partnerLink="desk"/></copy></assign>`
				r.deploy(project("Shop", begin+redirect+askDesk+finish).calling("desk", r.url+"/desk").edited(processFile, "URL", r.url+"/other").
					edited("WSDLs/notes.wsdl", "</definitions>", service).edited("WSDLs/notes.wsdl", "URL", r.url+"/other").fs())
				r.order("oats")
				r.equal("the result", r.result(), "redirected")
			})
		})
	}
}

func TestPropertiesAndHeaderVariables(t *testing.T) {
	run(t, func(r *rig) {
		activities := `<receive partnerLink="client" operation="work" variable="in" createInstance="yes" bpelx:headerVariable="ticket">` +
			`<bpelx:fromProperties><bpelx:fromProperty name="faultToAddress" variable="text"/></bpelx:fromProperties></receive>` +
			`<invoke partnerLink="worker" operation="work" inputVariable="in" bpelx:inputHeaderVariable="ticket"><bpelx:toProperties>` +
			`<bpelx:toProperty name="endpointURI" variable="text"/><bpelx:toProperty name="replyToAddress">concat($text, '/reply')</bpelx:toProperty>` +
			`<bpelx:toProperty name="jca.file.FileName" variable="in" part="payload"/></bpelx:toProperties></invoke>` + finish
		shop := project("Shop", activities)
		r.contains(findings(shop, processFile), "BR163 BPEL/Main.bpel:7 the property jca.file.FileName travels as the SOAP header")
		r.deploy(shop.fs())
		headers := r.replyTo(addressing2005, "urn:1") + reference(addressing2005, "FaultTo", r.url+"/faults") + `<ticket xmlns="urn:notes">T1</ticket>`
		r.post(services+"Shop/entry", headers, note("oats"))
		r.want(r.callsOf("faults", 1)[0].document, "Header/ticket", "T1", "Header/jca.file.FileName", "oats", "ReplyTo", r.url+"/faults/reply")
		r.want(r.callsOf("caller", 1)[0].document, "Header/ticket", "", "note", "oats")
	})
}

func TestACallbackWithoutAnAddressGoesToNoStranger(t *testing.T) {
	run(t, func(r *rig) {
		r.bind("worker")
		r.deploy(r.twoComposites().fs())
		r.order("oats")
		r.post(services+"Mill/entry", "", note("a stranger's"))
		r.contains(r.onlyIncident().Cause, "a caller who has given no ReplyTo")
		r.callsOf("caller", 0)
	})
}

func TestAConversationSurvivesAMove(t *testing.T) {
	run(t, func(r *rig) {
		r.bind("worker")
		r.deploy(project("Shop", begin+delegate+finish).fs())
		r.post(services+"Shop/entry", r.replyTo(addressing2003, "urn:7"), note("oats"))
		work := r.callsOf("worker", 1)[0]
		r.deploy(project("Shop", begin+delegate+set(`concat($in.payload, ' anew')`)+finish).fs())
		for instance, err := range r.engine.Instances(r.Context(), bpelrun.InstanceFilter{}) {
			r.must(err)
			_, err = r.engine.Move(r.Context(), instance.ID, 2, bpelrun.MovePlan{})
			r.must(err)
		}
		r.callBack(work, note("worked"))
		r.equal("the result", r.result(), "worked anew")
		r.equal("the version", r.callsOf("caller", 1)[0].namespace("RelatesTo"), addressing2003)
	})
}
