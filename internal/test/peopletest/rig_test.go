package peopletest

import (
	"errors"
	"iter"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

const definitions = `<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" targetNamespace="urn:t" xmlns:t="urn:t" xmlns:xsd="http://www.w3.org/2001/XMLSchema"
  xmlns:plnk="http://docs.oasis-open.org/wsbpel/2.0/plnktype" xmlns:vprop="http://docs.oasis-open.org/wsbpel/2.0/varprop">
<message name="Order"><part name="id" type="xsd:string"/><part name="who" type="xsd:string"/></message>
<message name="Verdict"><part name="ok" type="xsd:string"/></message>
<portType name="Orders"><operation name="start"><input message="t:Order"/></operation><operation name="more"><input message="t:Order"/></operation></portType>
<portType name="Desk"><operation name="decide"><input message="t:Order"/><output message="t:Verdict"/></operation><operation name="tell"><input message="t:Order"/></operation></portType>
<plnk:partnerLinkType name="Orders"><plnk:role name="me" portType="t:Orders"/></plnk:partnerLinkType>
<plnk:partnerLinkType name="Desk"><plnk:role name="desk" portType="t:Desk"/></plnk:partnerLinkType>
<vprop:property name="id" type="xsd:string"/><vprop:propertyAlias propertyName="t:id" messageType="t:Order" part="id"/>
</definitions>`

const prefixes = `xmlns:t="urn:t" xmlns:htd="http://docs.oasis-open.org/ns/bpel4people/ws-humantask/200803"`

// process has some activities after its start, and may have definitions of tasks.
func process(interactions, activities string) fstest.MapFS {
	return fstest.MapFS{"p.wsdl": {Data: []byte(definitions)}, "p.bpel": {Data: []byte(`<process name="P" targetNamespace="urn:t" ` + prefixes + `
  xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:run="urn:bpelrun"
  xmlns:b4p="http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803" xmlns:htt="http://docs.oasis-open.org/ns/bpel4people/ws-humantask/types/200803">
<import namespace="urn:t" location="p.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
<b4p:humanInteractions>` + interactions + `</b4p:humanInteractions>
<partnerLinks><partnerLink name="client" partnerLinkType="t:Orders" myRole="me"/><partnerLink name="desk" partnerLinkType="t:Desk" partnerRole="desk"/></partnerLinks>
<variables><variable name="in" messageType="t:Order"/><variable name="out" messageType="t:Verdict"/>
  <variable name="text" type="xsd:string"><from>'none'</from></variable><variable name="team" element="htt:organizationalEntity"/></variables>
<correlationSets><correlationSet name="c" properties="t:id"/></correlationSets>
<sequence><receive partnerLink="client" operation="start" variable="in" createInstance="yes"><correlations><correlation set="c" initiate="yes"/></correlations></receive>
` + activities + `</sequence></process>`)}}
}

// inline is a people activity with a task of the same name.
func inline(name, content string) string {
	return `<extensionActivity><b4p:peopleActivity name="` + name + `" inputVariable="in" outputVariable="out" isSkipable="yes"><htd:task name="` + name +
		`"><htd:interface portType="t:Desk" operation="decide"/>` + content + `</htd:task></b4p:peopleActivity></extensionActivity>`
}

// roles takes the names of roles and the contents of their <from> in turn.
func roles(pairs ...string) string {
	text := "<htd:peopleAssignments>"
	for i := 0; i < len(pairs); i += 2 {
		text += "<htd:" + pairs[i] + "><htd:from>" + pairs[i+1] + "</htd:from></htd:" + pairs[i] + ">"
	}
	return text + "</htd:peopleAssignments>"
}

// literal names users, and with @ groups.
func literal(names string) string {
	text := "<htd:literal><htt:organizationalEntity>"
	for name := range strings.FieldsSeq(names) {
		if group, isGroup := strings.CutPrefix(name, "@"); isGroup {
			text += "<htt:group>" + group + "</htt:group>"
		} else {
			text += "<htt:user>" + name + "</htt:user>"
		}
	}
	return text + "</htt:organizationalEntity></htd:literal>"
}

func note(expression string) string {
	return `<assign><copy><from>` + expression + `</from><to variable="text"/></copy></assign>`
}

const order = `{"id": "1", "who": "ann"}`

var verdict = bpelrun.XML(`<message><ok>yes</ok></message>`)

// rig is an engine with one instance.
type rig struct {
	*bpeltest.Engine
	t  *testing.T
	id string
}

func start(t *testing.T, files fstest.MapFS) rig {
	t.Helper()
	e := bpeltest.New(t, files, bpelrun.Options{})
	return rig{e, t, e.Post("P", "start", order).Instance}
}

func all(t *testing.T, list iter.Seq2[bpelrun.Task, error]) (tasks []bpelrun.Task) {
	t.Helper()
	for task, err := range list {
		must(t, err)
		tasks = append(tasks, task)
	}
	return tasks
}

func (r rig) tasks() []bpelrun.Task { return all(r.t, r.Tasks(r.t.Context(), bpelrun.TaskFilter{})) }

func (r rig) notifications() []bpelrun.Task {
	return all(r.t, r.Notifications(r.t.Context(), bpelrun.TaskFilter{}))
}

func (r rig) task() bpelrun.Task {
	r.t.Helper()
	tasks := r.tasks()
	if len(tasks) != 1 {
		r.t.Fatalf("there are %d tasks, not one: %v", len(tasks), r.Trace())
	}
	return tasks[0]
}

func (r rig) complete(user string) error {
	r.t.Helper()
	return r.CompleteTask(r.t.Context(), r.task().ID, user, verdict)
}

func (r rig) variable(name string) string {
	r.t.Helper()
	value, err := r.Inspect(r.id).Variables[name].JSON()
	must(r.t, err)
	return string(value)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatal(errors.Join(errors.New("wanted a refusal with "+words), err))
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func offeredTo(task bpelrun.Task) string {
	return strings.Join(task.Users, " ") + "|" + strings.Join(task.Groups, " ")
}
