package ibmtest

import (
	"fmt"
	"iter"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

func taskFile(attributes, content string) string {
	return `<task xmlns="http://www.ibm.com/xmlns/prod/websphere/human-task/6.0.0/" name="Approve" targetNamespace="urn:shop" kind="pTask" ` +
		attributes + `>` + content + `</task>`
}

// role takes the names and values of parameters in turn.
func role(tag, verb string, parameters ...string) string {
	text := `<` + tag + `><verb><name>` + verb + `</name>`
	for i := 0; i < len(parameters); i += 2 {
		text += `<parameter id="` + parameters[i] + `">` + parameters[i+1] + `</parameter>`
	}
	return text + `</verb></` + tag + `>`
}

func owners(verb string, parameters ...string) string {
	return `<staffSettings>` + role("potentialOwner", verb, parameters...) + `</staffSettings>`
}

func inlineTask(attributes, content string) string {
	return strings.Replace(invoke(attributes, `<wpc:task name="s:Approve"/>`+content), `partnerLink="Supplier"`, `partnerLink="null" portType="s:Shop"`, 1)
}

func withInlineTask(activities, definition string) workspace {
	return front("", activities).with("Front/flows/MainTask1.itel", definition)
}

func (w workspace) withTaskComponent(module, name string) workspace {
	w.with(module+"/people/Approve.tel", taskFile("", owners("Group", "GroupID", "buyers")))
	return w.with(module+"/"+name+".component", `<scdl:component name="`+name+`"`+namespaces+
		`><implementation xsi:type="scdl:TaskImplementation"><task tel="people/Approve.tel"/></implementation></scdl:component>`)
}

func collect(t *testing.T, tasks iter.Seq2[bpelrun.Task, error]) (all []bpelrun.Task) {
	t.Helper()
	for task, err := range tasks {
		must(t, err)
		all = append(all, task)
	}
	return all
}

func onlyTask(t *testing.T, e *bpeltest.Engine) bpelrun.Task {
	t.Helper()
	open := collect(t, e.Tasks(t.Context(), bpelrun.TaskFilter{}))
	if len(open) != 1 {
		t.Fatalf("%d tasks are open, want one; the trace is %v", len(open), e.Trace())
	}
	return open[0]
}

func complete(t *testing.T, e *bpeltest.Engine, user, output string) {
	t.Helper()
	must(t, e.CompleteTask(t.Context(), onlyTask(t, e).ID, user, bpelrun.JSON(output)))
	e.Advance(0)
}

func TestInlineTask(t *testing.T) {
	w := withInlineTask(`<wpc:adminTask name="s:Repair"/>`+inlineTask("", ""), taskFile(`priorityDefinition="%htm:input.\id%" durationUntilDue="2days" defaultLocale="en"`,
		owners("Users by user ID", "UserID", `%htm:input.\item/name%`)+`<displayName locale="de">Kaufen</displayName><displayName locale="en">Buy</displayName>`+
			`<description>100%% %wf:variable.item\\name% for %htm:input.\id%, %id\%</description>`))
	if found := w.findings(); found != nil {
		t.Errorf("check says %v", found)
	}
	e := w.start(t)
	request := e.Request("Front", "order", anOrder)
	task := onlyTask(t, e)
	contains(t, fmt.Sprint(task.Title, "|", task.Owner, "|", task.Priority, "|", task.Due.Sub(task.Created)), "Buy: 100% tea for 7, 7|tea|7|48h0m0s")
	complete(t, e, "tea", `{"result":"bought"}`)
	contains(t, outcome(request), "bought")
}

func TestVerbs(t *testing.T) {
	for _, c := range []struct{ staff, people, finding string }{
		{"", " [] []", ""},
		{owners("Group Members", "GroupName", "a", "IncludeSubgroups", "true", "AlternativeGroupName1", "b"), " [] [a b]", ""},
		{owners("Users by user ID", "UserID", "ann", "AlternativeID1", `%wf:variable.id%`), " [ann 7] []", ""},
		{owners("Users by user ID without Named Users", "UserID", "ann", "AlternativeID1", "bob", "NamedUsers", "ann"), "bob", ""},
		{owners("Manager of Employee", "EmployeeName", "ann"), " [] []", "BR156: the verb"},
		{owners("Group Members without Named Users", "GroupName", "a", "NamedUsers", "%wf:process.starter%"), " [] []", "BR156: %wf:process.starter%"},
	} {
		w := withInlineTask(inlineTask("", "")+inlineTask("", ""), taskFile("", c.staff))
		if found := w.findings(); len(found) != min(len(c.finding), 1) {
			t.Errorf("for %s check says %v", c.staff, found)
		}
		contains(t, fmt.Sprint(w.findings()), c.finding)
		e := w.start(t)
		e.Request("Front", "order", anOrder)
		task := onlyTask(t, e)
		contains(t, fmt.Sprint(task.Owner, " ", task.Users, task.Groups), c.people)
		if waits := strings.Contains(fmt.Sprint(e.Trace()), "for nobody"); waits != (c.finding != "") {
			t.Errorf("with %s, waiting for an administrator is %v", c.staff, waits)
		}
	}
}

func TestFourEyes(t *testing.T) {
	first := strings.NewReplacer("Call", "First", "s:Approve", "s:First").Replace(inlineTask("", ""))
	w := withInlineTask(first+inlineTask("", ""), taskFile("", owners("Users by user ID without Named Users",
		"UserID", "ann", "AlternativeID1", "bob", "NamedUsers", "%wf:activity(First).owner%")))
	e := w.with("Front/First.itel", strings.Replace(taskFile("", ""), "Approve", "First", 1)).start(t)
	e.Request("Front", "order", anOrder)
	complete(t, e, "ann", `{"result":"yes"}`)
	if owner := onlyTask(t, e).Owner; owner != "bob" {
		t.Errorf("the second task is for %q", owner)
	}
}

func TestTaskExpires(t *testing.T) {
	handler := `<catch faultName="wpc:timeout">` + setText("late") + `</catch>`
	for _, w := range []workspace{
		withInlineTask(inlineTask("", `<wpc:expiration><wpc:timeout duration="2hours"/></wpc:expiration>`+handler), taskFile("", "")),
		withInlineTask(inlineTask("", `<wpc:expiration><for>return "PT2H";</for></wpc:expiration>`+handler), taskFile("", "")),
		withInlineTask(inlineTask("", handler), taskFile(`durationUntilExpires="2hours" durationUntilDue="DURATION_INFINITE"`, "")),
	} {
		e := w.start(t)
		request := e.Request("Front", "order", anOrder)
		e.Advance(time.Hour)
		contains(t, outcome(request), "open")
		e.Advance(time.Hour)
		contains(t, outcome(request), "late")
	}
}

func TestEscalationChain(t *testing.T) {
	escalation := func(group string) string {
		return `<escalation name="` + group + `" atLeastExpectedState="ended" durationUntilEscalation="1hours" escalationAction="createWorkItem">` +
			role("escalationReceiver", "Group", "GroupID", group) + `</escalation>`
	}
	e := withInlineTask(inlineTask("", ""), taskFile("", `<escalationSettings><escalationChain activationState="ready">`+
		escalation("leads")+escalation("heads")+`</escalationChain></escalationSettings>`)).start(t)
	e.Request("Front", "order", anOrder)
	for i, group := range []string{"leads", "heads"} {
		e.Restart(time.Hour)
		sent := collect(t, e.Notifications(t.Context(), bpelrun.TaskFilter{}))
		if len(sent) != i+1 || sent[i].Groups[0] != group {
			t.Fatalf("after %d hours the notifications are %v", i+1, sent)
		}
	}
	onlyTask(t, e)
}

func TestStoppedTaskOpensAnew(t *testing.T) {
	exit := `<wpc:exitCondition><condition>return result.equals("good");</condition></wpc:exitCondition>`
	e := withInlineTask(inlineTask(stops, exit), taskFile("", "")).start(t)
	e.Request("Front", "order", anOrder)
	must(t, e.FailTask(t.Context(), onlyTask(t, e).ID, "ann", "no time"))
	e.Advance(0)
	contains(t, fmt.Sprint(incidents(t, e)), "runtimeFailure")
	resolve(t, e, bpelrun.Retry)
	complete(t, e, "ann", `{"result":"bad"}`)
	resolve(t, e, bpelrun.Retry)
	complete(t, e, "ann", `{"result":"good"}`)
	contains(t, fmt.Sprint(e.Trace()), "replied")
}

func TestStandAloneTask(t *testing.T) {
	elsewhere := front("", invoke("", "")).withImport("Front", `<esbBinding xsi:type="scdl:SCAImportBinding" module="Desk" export="Out"/>`)
	for _, w := range []workspace{
		front("", invoke("", "")).withTaskComponent("Front", "In"),
		elsewhere.withExport("Desk", "").withTaskComponent("Desk", "Flow"),
	} {
		if found := w.findings(); found != nil {
			t.Errorf("check says %v", found)
		}
		e := w.start(t)
		request := e.Request("Front", "order", anOrder)
		contains(t, fmt.Sprint(onlyTask(t, e).Groups), "buyers")
		complete(t, e, "ann", `{"result":"bought"}`)
		contains(t, outcome(request), "bought")

		e.Request("Front", "order", `{"id":"8"}`)
		clear(w) // The stored version must have all that it needs.
		e.Restart(0)
		complete(t, e, "ann", `{"result":"again"}`)
	}
}

func TestOneWayCallOfTaskDoesNotWait(t *testing.T) {
	const note = `<invoke partnerLink="Supplier" operation="note"><wpc:input><wpc:parameter name="id" variable="id"/><wpc:parameter name="note" variable="id"/></wpc:input></invoke>`
	e := front("", note+setText("sent")).withTaskComponent("Front", "In").start(t)
	contains(t, outcome(e.Request("Front", "order", anOrder)), "sent")
	if sent := collect(t, e.Notifications(t.Context(), bpelrun.TaskFilter{})); len(sent) != 1 {
		t.Errorf("the notifications are %v", sent)
	}
}

func TestMissingTaskIsOneFinding(t *testing.T) {
	if found := front("", inlineTask("", "")).findings(); len(found) != 1 || !strings.Contains(found[0], "BR155") {
		t.Errorf("check says %v", found)
	}
}

func TestAnOpenTaskMovesWithItsExpiry(t *testing.T) {
	task := inlineTask("", expiresSoon+`<catch faultName="wpc:timeout">`+setText("late")+`</catch>`)
	e := withInlineTask(task, taskFile("", "")).start(t)
	request := e.Request("Front", "order", anOrder)
	_, err := e.Deploy(t.Context(), fstest.MapFS(withInlineTask(task+set("concat($result, '!')"), taskFile("", ""))))
	must(t, err)
	before := onlyTask(t, e)
	_, err = e.Move(t.Context(), before.Instance, 2, bpelrun.MovePlan{})
	must(t, err)
	if after := onlyTask(t, e); after.ID != before.ID {
		t.Errorf("the task %s has become %s", before.ID, after.ID)
	}
	e.Advance(time.Minute)
	contains(t, outcome(request), "late!")
}
