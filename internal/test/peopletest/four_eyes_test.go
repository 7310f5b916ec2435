package peopletest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
)

// inBothForms runs a test with a function that writes a task for the clerks, which excludes whoever completed another.
func inBothForms(t *testing.T, test func(t *testing.T, task func(name, after string) string)) {
	t.Run("run:task", func(t *testing.T) {
		test(t, func(name, after string) string {
			return `<extensionActivity><run:task name="` + name + `" outputVariable="out"><run:groups>'clerks'</run:groups>` +
				`<run:excluded>run:completedBy('` + after + `')</run:excluded></run:task></extensionActivity>`
		})
	})
	t.Run("b4p", func(t *testing.T) {
		test(t, func(name, after string) string {
			return inline(name, roles("potentialOwners", literal("@clerks"), "excludedOwners", "b4p:getActualOwner('"+after+"')"))
		})
	})
}

func TestFourEyesAcrossARestartAndAMove(t *testing.T) {
	inBothForms(t, func(t *testing.T, task func(name, after string) string) {
		rest := `<wait name="Pause"><for>'PT1H'</for></wait>` + task("Second", "First")
		r := start(t, process("", task("First", "Second")+rest))
		refused(t, r.complete(""), "name the user")
		must(t, r.complete("ann"))
		r.Restart(time.Minute)
		_, err := r.Deploy(t.Context(), process(" <htd:tasks/>", task("First", "Second")+rest+"<empty/>"))
		must(t, err)
		_, err = r.Move(t.Context(), r.id, 2, bpelrun.MovePlan{})
		must(t, err)
		equal(t, r.Inspect(r.id).Version, 2)
		r.Advance(time.Hour)
		ctx, id := t.Context(), r.task().ID
		for _, err := range []error{
			r.complete("ann"), r.ClaimTask(ctx, id, "ann"), r.StartTask(ctx, id, "ann"), r.ReassignTask(ctx, id, "ann"), r.FailTask(ctx, id, "ann", ""),
		} {
			refused(t, err, `"ann" is excluded`)
		}
		refused(t, r.complete(""), "name the user")
		must(t, r.complete("bob"))
		equal(t, r.Inspect(r.id).State, bpelrun.Completed)
	})
}

func TestAMoveWarnsIfItForgetsWhoCompletedATask(t *testing.T) {
	inBothForms(t, func(t *testing.T, task func(name, after string) string) {
		const pause = `<wait name="Pause"><for>'PT1H'</for></wait>`
		r := start(t, process("", task("First", "Second")+pause+task("Second", "First")))
		must(t, r.complete("ann"))
		_, err := r.Deploy(t.Context(), process("", pause+task("Second", "Second")))
		must(t, err)
		preview, err := r.PreviewMove(t.Context(), r.id, 2, bpelrun.MovePlan{})
		must(t, err)
		equal(t, strings.Count(fmt.Sprint(preview.Warnings), "forgets who ended it"), 1)
	})
}

func TestFourEyesInALoop(t *testing.T) {
	inBothForms(t, func(t *testing.T, task func(name, after string) string) {
		r := start(t, process("", `<while><condition>true()</condition><scope>`+`<sequence>`+task("Check", "Sign")+task("Sign", "Check")+`</sequence></scope></while>`))
		for _, user := range []string{"ann", "bob", "ann"} {
			must(t, r.complete(user))
			refused(t, r.complete(user), "excluded")
			must(t, r.complete("cy")) // The scope of the next round has not seen this.
		}
		r = start(t, process("", `<while><condition>true()</condition>`+task("Check", "Check")+`</while>`))
		for _, user := range []string{"ann", "bob", "ann"} {
			must(t, r.complete(user))
			refused(t, r.complete(user), "excluded")
		}
	})
}

func TestEachHandlerInstanceSeesItsOwnOwner(t *testing.T) {
	inBothForms(t, func(t *testing.T, task func(name, after string) string) {
		r := start(t, process("", `<scope><eventHandlers><onEvent partnerLink="client" operation="more" messageType="t:Order" variable="event">
<correlations><correlation set="c"/></correlations><scope><sequence>`+task("First", "Second")+`<wait><for>'PT1H'</for></wait>`+task("Second", "First")+
			`</sequence></scope></onEvent></eventHandlers><wait><for>'P1D'</for></wait></scope>`))
		users := []string{"ann", "bob"}
		for _, user := range users {
			r.Post("P", "more", order)
			must(t, r.complete(user))
		}
		r.Restart(time.Hour)
		tasks := r.tasks()
		equal(t, len(tasks), 2)
		for i, second := range tasks {
			refused(t, r.CompleteTask(t.Context(), second.ID, users[i], verdict), "excluded")
			must(t, r.CompleteTask(t.Context(), second.ID, users[1-i], verdict))
		}
	})
}

func TestOfTwoUsersAtOnceTheWinnerIsExcluded(t *testing.T) {
	inBothForms(t, func(t *testing.T, task func(name, after string) string) {
		ctx := t.Context()
		e := open(t, t.TempDir(), bpelrun.Options{})
		_, err := e.Deploy(ctx, process("", task("First", "Second")+task("Second", "First")))
		must(t, err)
		send(t, e, "P", "start", bpelrun.JSON(order))
		first := awaitTask(t, e)
		winners := make(chan string)
		for _, user := range []string{"ann", "bob"} {
			go func() {
				if e.CompleteTask(ctx, first.ID, user, verdict) != nil {
					user = ""
				}
				winners <- user
			}()
		}
		winner := <-winners + <-winners
		second := awaitTask(t, e)
		refused(t, e.ClaimTask(ctx, second.ID, winner), "excluded")
		must(t, e.ClaimTask(ctx, second.ID, map[string]string{"ann": "bob", "bob": "ann"}[winner]))
	})
}

func TestATaskForSeveralUsers(t *testing.T) {
	const users = `<run:users>$team/*</run:users>`
	r := start(t, process("", `<assign><copy><from>htd:union('ann', 'bob')</from><to variable="team"/></copy></assign>
<extensionActivity><run:task name="First" outputVariable="out">`+users+`</run:task></extensionActivity>
<extensionActivity><run:task name="Second" outputVariable="out">`+users+`<run:excluded>run:completedBy('First')</run:excluded></run:task></extensionActivity>
<extensionActivity><run:task>`+users+`<run:excluded>run:completedBy('First')</run:excluded><run:excluded>run:completedBy('Second')</run:excluded></run:task></extensionActivity>`))
	equal(t, offeredTo(r.task()), "ann bob|")
	refused(t, r.complete("cy"), "not among them")
	must(t, r.complete("bob"))
	equal(t, r.task().Owner, "ann")
	must(t, r.complete("ann"))
	equal(t, r.Inspect(r.id).State, bpelrun.Faulted)
}
