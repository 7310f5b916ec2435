package peopletest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/bpeltest"
)

var reminder = `<htd:notification name="Reminder"><htd:interface portType="t:Desk" operation="tell"/>` + roles("recipients", literal("ann bob")) +
	`<htd:presentationElements><htd:presentationParameters><htd:presentationParameter name="id">htd:getInput('id')</htd:presentationParameter></htd:presentationParameters>
<htd:subject xml:lang="de">Auftrag</htd:subject><htd:subject xml:lang="en-GB"> Order {$id}
  {{$5}} </htd:subject></htd:presentationElements></htd:notification>`

var local = `<htd:tasks><htd:task name="Decide"><htd:interface portType="t:Desk" operation="decide"/><htd:priority>1</htd:priority>` +
	roles("potentialOwners", literal("@clerks")) + `</htd:task></htd:tasks><htd:notifications>` + reminder + `</htd:notifications>`

func activity(attributes, content string) string {
	return `<extensionActivity><b4p:peopleActivity name="A" ` + attributes + `>` + content + `</b4p:peopleActivity></extensionActivity>`
}

func TestWaysToNamePeople(t *testing.T) {
	for from, want := range map[string]string{
		">" + literal("ann bob @clerks"):                                                                   "ann bob|clerks",
		">htd:getInput('who')":                                                                             "ann|",
		">htd:union($in.who, htd:union('bob', 'ann'))":                                                     "ann bob|",
		">htd:except(htd:union('ann', 'bob'), $in.who)":                                                    "bob|",
		">htd:intersect(htd:union('ann', 'bob'), htd:union('cy', 'bob'))":                                  "bob|",
		` variable="in" part="who">`:                                                                       "ann|",
		` logicalPeopleGroup="t:clerks">`:                                                                  "|clerks",
		` logicalPeopleGroup="x"><htd:argument name="role"> cn=a,ou=b </htd:argument>`:                     "|cn=a,ou=b",
		` logicalPeopleGroup="x"><htd:argument name="role">concat('g', htd:getInput('id'))</htd:argument>`: "|g1",
	} {
		r := start(t, process("", inline("T", `<htd:peopleAssignments><htd:potentialOwners><htd:from`+from+`</htd:from></htd:potentialOwners></htd:peopleAssignments>`)))
		equal(t, offeredTo(r.task()), want)
		equal(t, r.task().Priority, 5)
	}
}

func TestATaskForNobodyWaitsForAnAdministrator(t *testing.T) {
	r := start(t, process("", inline("T", roles("potentialOwners", "$in.who", "excludedOwners", literal("ann")))))
	refused(t, r.complete("bob"), "for nobody")
	must(t, r.ReassignTask(t.Context(), r.task().ID, "bob"))
	must(t, r.complete("bob"))
}

func TestALocalTaskWithOverridesAndParts(t *testing.T) {
	files := process(local, activity("", `<b4p:localTask reference="t:Decide"><htd:priority>2</htd:priority>`+roles("potentialOwners", "'cy'")+`</b4p:localTask>
<b4p:toParts><b4p:toPart part="id" fromVariable="text"/><b4p:toPart part="who" fromVariable="text"/></b4p:toParts>
<fromParts><fromPart part="ok" toVariable="text"/></fromParts>`)+note("concat($text, b4p:getActualOwner('A'), b4p:getTaskPriority('A'), b4p:getState('A'))"))
	earlier := maps.Clone(files)
	earlier["p.bpel"] = &fstest.MapFile{Data: []byte(strings.NewReplacer(
		"http://docs.oasis-open.org/ns/bpel4people/bpel4people/200803", "http://www.example.org/BPEL4People",
		"http://docs.oasis-open.org/ns/bpel4people/ws-humantask/200803", "http://www.example.org/WS-HT",
		"http://docs.oasis-open.org/ns/bpel4people/ws-humantask/types/200803", "http://www.example.org/WS-HT").Replace(string(files["p.bpel"].Data)))}
	for _, version := range []fstest.MapFS{files, earlier} {
		r := start(t, version)
		input, err := r.task().Input.JSON()
		must(t, err)
		equal(t, string(input), `{"id":"none","who":"none"}`)
		equal(t, r.task().Name, "Decide")
		refused(t, r.SkipTask(t.Context(), r.task().ID, "cy"), "cannot be skipped")
		must(t, r.complete("cy"))
		equal(t, r.variable("text"), `"yescy2FINISHED"`)
	}
}

func TestSkipFailAndExpire(t *testing.T) {
	r := start(t, process("", inline("T", roles("potentialOwners", "'ann'"))+note("b4p:getState('T')")))
	refused(t, r.SkipTask(t.Context(), r.task().ID, "bob"), "belongs to")
	must(t, r.SkipTask(t.Context(), r.task().ID, "ann"))
	equal(t, r.variable("text"), `"OBSOLETE"`)
	_, isSet := r.Inspect(r.id).Variables["out"]
	equal(t, isSet, false)

	caught := func(fault, activity string) string {
		return `<scope><faultHandlers><catch faultName="b4p:` + fault + `">` + note("'caught'") + `</catch></faultHandlers>` + activity + `</scope>`
	}
	r = start(t, process("", caught("nonRecoverableError", inline("T", roles("potentialOwners", "'ann'")))))
	must(t, r.FailTask(t.Context(), r.task().ID, "ann", "no"))
	equal(t, r.variable("text"), `"caught"`)

	r = start(t, process(local, caught("taskExpired", activity(`inputVariable="in" outputVariable="out"`,
		`<b4p:localTask reference="t:Decide"/><b4p:scheduledActions><b4p:expiration><b4p:for>'P1D'</b4p:for></b4p:expiration></b4p:scheduledActions>`))))
	r.Advance(24 * time.Hour)
	equal(t, r.variable("text"), `"caught"`)
	equal(t, len(r.tasks()), 0)
}

var withDeadlines = inline("T", roles("potentialOwners", literal("ann @clerks"), "excludedOwners", literal("eve"))+`<htd:deadlines>
<htd:startDeadline><htd:for>PT1H</htd:for>
  <htd:escalation name="broken"><htd:condition>$out.ok</htd:condition><htd:localNotification reference="t:Reminder"/></htd:escalation>
  <htd:escalation name="remind"><htd:localNotification reference="t:Reminder">`+roles("recipients", "htd:getPotentialOwners('T')")+`</htd:localNotification></htd:escalation>
</htd:startDeadline>
<htd:completionDeadline><htd:for>'PT2H'</htd:for><htd:escalation><htd:reassignment><htd:potentialOwners><htd:from>`+literal("eve boss")+
	`</htd:from></htd:potentialOwners></htd:reassignment></htd:escalation></htd:completionDeadline></htd:deadlines>`)

func TestDeadlinesOutlastARestartAndAMove(t *testing.T) {
	r := start(t, process(local, withDeadlines))
	equal(t, r.task().Due.Sub(r.Now()), 2*time.Hour)
	must(t, r.ClaimTask(t.Context(), r.task().ID, "ann"))
	_, err := r.Deploy(t.Context(), process(local, "<empty/>"+withDeadlines))
	must(t, err)
	_, err = r.Move(t.Context(), r.id, 2, bpelrun.MovePlan{})
	must(t, err)
	equal(t, r.Inspect(r.id).Version, 2)
	r.Restart(time.Hour)
	equal(t, len(r.notifications()), 1)
	equal(t, r.notifications()[0].Title, "Order 1 {$5}")
	equal(t, offeredTo(r.notifications()[0]), "ann|clerks")
	equal(t, r.Count("warning"), 1)
	equal(t, r.task().Owner, "ann")
	r.Advance(time.Hour)
	equal(t, r.task().Owner, "boss")
	must(t, r.complete("boss"))
}

func TestAnExpiredTaskReplacesAnEarlierEnding(t *testing.T) {
	task := activity(`inputVariable="in" outputVariable="out"`,
		`<b4p:localTask reference="t:Decide"/><b4p:scheduledActions><b4p:expiration><b4p:for>P1D</b4p:for></b4p:expiration></b4p:scheduledActions>`)
	r := start(t, process(local, `<scope><faultHandlers><catchAll>`+note("concat(b4p:getState('A'), run:completedBy('A'))")+
		`</catchAll></faultHandlers><while><condition>true()</condition>`+task+`</while></scope>`))
	must(t, r.complete("ann"))
	r.Advance(24 * time.Hour)
	equal(t, r.variable("text"), `"TERMINATED"`)
}

func TestAStartMeetsOnlyTheStartDeadline(t *testing.T) {
	r := start(t, process(local, withDeadlines))
	must(t, r.StartTask(t.Context(), r.task().ID, "ann"))
	r.Advance(3 * time.Hour)
	equal(t, len(r.notifications()), 0)
	equal(t, r.task().Owner, "boss")
}

func TestATaskThatEndsInASuspendedInstanceDoesNotEscalate(t *testing.T) {
	r := start(t, process(local, withDeadlines+note("b4p:getActualOwner('T')")))
	must(t, r.Suspend(t.Context(), r.id))
	must(t, r.complete("ann"))
	r.Restart(3 * time.Hour)
	must(t, r.Resume(t.Context(), r.id))
	equal(t, r.variable("text"), `"ann"`)
	equal(t, len(r.notifications()), 0)
}

func TestNotificationsOutlastTheirInstanceUntilItIsDeleted(t *testing.T) {
	ctx := t.Context()
	files := process(local, activity(`inputVariable="in"`, `<b4p:localNotification reference="t:Reminder"/>`)+activity(`inputVariable="in"`, reminder)+
		activity(`inputVariable="in"`, `<b4p:remoteNotification partnerLink="desk" operation="tell"/>`))
	files["tasks/desk.ht"] = &fstest.MapFile{Data: []byte(`<htd:humanInteractions targetNamespace="urn:h" xmlns:htt="urn:any" ` + prefixes + `>` + local + `</htd:humanInteractions>`)}
	e := bpeltest.New(t, files, bpelrun.Options{Retention: bpelrun.Retention{Instances: time.Hour}})
	r := rig{e, t, e.Post("P", "start", order).Instance}
	r.Restart(time.Minute)
	equal(t, r.Inspect(r.id).State, bpelrun.Completed)
	equal(t, len(r.tasks()), 0)
	equal(t, len(r.notifications()), 3)
	id := r.notifications()[0].ID
	refused(t, r.DismissNotification(ctx, id, "cy"), "not for")
	must(t, r.DismissNotification(ctx, id, "ann"))
	equal(t, len(r.notifications()), 3)
	must(t, r.DismissNotification(ctx, id, "bob"))
	equal(t, len(r.notifications()), 2)
	id = r.notifications()[0].ID
	r.Advance(2 * time.Hour)
	refused(t, r.DismissNotification(ctx, id, ""), "no notification")
	equal(t, len(r.notifications()), 0)
}

// A people activity has the number of its <extensionActivity>, and the dialect adds no element.
func TestTheNumbersOfActivities(t *testing.T) {
	compiled, diagnostics := bpel.Compile(process(local, withDeadlines+activity(`inputVariable="in"`, reminder)), "p.bpel")
	if compiled == nil {
		t.Fatal(diagnostics)
	}
	equal(t, fmt.Sprint(slices.Sorted(maps.Keys(compiled.Tree().Activities))), "[2 80 82 88 162]")
}

func TestRetryOpensAFailedOrExpiredTaskAnew(t *testing.T) {
	r := start(t, process(local, `<scope run:onFault="incident">`+activity(`inputVariable="in" outputVariable="out"`,
		`<b4p:localTask reference="t:Decide"/><b4p:scheduledActions><b4p:expiration><b4p:for>P1D</b4p:for></b4p:expiration></b4p:scheduledActions>`)+`</scope>`))
	retry := func() {
		equal(t, len(r.tasks()), 0)
		for incident, err := range r.Incidents(t.Context()) {
			must(t, err)
			must(t, r.Resolve(t.Context(), incident.ID, bpelrun.Retry))
		}
	}
	r.Advance(12 * time.Hour)
	must(t, r.FailTask(t.Context(), r.task().ID, "ann", "no"))
	retry()
	r.Advance(23 * time.Hour)
	r.task()
	r.Advance(time.Hour)
	retry()
	must(t, r.complete("ann"))
	equal(t, r.Inspect(r.id).State, bpelrun.Completed)
}

func TestACompensationHandlerKnowsWhoCompletedItsTask(t *testing.T) {
	r := start(t, process("", `<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence><scope><compensationHandler>`+
		note("run:completedBy('T')")+`</compensationHandler>`+inline("T", roles("potentialOwners", "'ann'"))+`</scope><throw faultName="t:no"/></sequence></scope>`))
	must(t, r.complete("ann"))
	equal(t, r.variable("text"), `"ann"`)
}

func TestAThousandTasksEscalate(t *testing.T) {
	r := start(t, process(local, `<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>1000</finalCounterValue><scope>`+
		withDeadlines+`</scope></forEach>`))
	r.Advance(time.Hour)
	equal(t, len(r.notifications()), 1000)
	must(t, r.Cancel(t.Context(), r.id))
	r.Advance(time.Hour)
	equal(t, len(r.tasks()), 0)
	equal(t, len(r.notifications()), 1000)
}
