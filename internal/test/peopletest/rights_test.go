package peopletest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

func TestNoRightLetsAnExcludedUserEndATask(t *testing.T) {
	options := bpelrun.Options{Tokens: []bpelrun.Token{
		{Name: "root", Secret: "root-0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleAdmin}},
		{Name: "tim", Secret: "tim-0123456789abcdef", Roles: []bpelrun.Role{bpelrun.RoleTasks}, Groups: []string{"temps"}},
	}}
	e := open(t, t.TempDir(), options)
	_, err := e.Deploy(t.Context(), process("", inline("T", roles("potentialOwners", "'tim'", "excludedOwners", literal("root @temps")))))
	must(t, err)
	send(t, e, "P", "start", bpelrun.JSON(order))
	task := awaitTask(t, e).ID
	status := func(user, action string) int {
		request, answer := httptest.NewRequest(http.MethodPost, "/v1/tasks/"+task+"/"+action, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+user+"-0123456789abcdef")
		e.Handler().ServeHTTP(answer, request)
		return answer.Code
	}
	for _, user := range []string{"root", "tim"} {
		for _, action := range []string{"skip", "fail", "complete", "start", "reassign?to=" + user} {
			equal(t, user+" "+action+": "+http.StatusText(status(user, action)), user+" "+action+": Forbidden")
		}
	}
	equal(t, status("root", "reassign?to=cy"), http.StatusNoContent)
}

func TestRightsWithTokens(t *testing.T) {
	secret := func(user string) string { return user + "-0123456789abcdef" }
	var options bpelrun.Options
	for user, groups := range map[string]string{"ann": "", "bob": "clerks", "eve": "clerks", "tim": "clerks temps", "cy": "", "boss": "managers"} {
		options.Tokens = append(options.Tokens, bpelrun.Token{Name: user, Secret: secret(user), Roles: []bpelrun.Role{bpelrun.RoleTasks}, Groups: strings.Fields(groups)})
	}
	e := open(t, t.TempDir(), options)
	_, err := e.Deploy(t.Context(), process("", activity(`inputVariable="in"`, strings.Replace(reminder, literal("ann bob"), literal("@clerks"), 1))+
		inline("T", roles("potentialOwners", literal("ann @clerks"), "excludedOwners", literal("eve @temps"), "businessAdministrators", literal("@managers"))+
			`<htd:delegation potentialDelegatees="potentialOwners"/>`)))
	must(t, err)
	send(t, e, "P", "start", bpelrun.JSON(order))
	call := func(user, method, path string) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequest(method, "/v1/tasks"+path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+secret(user))
		e.Handler().ServeHTTP(answer, request)
		return answer
	}
	seenBy := func(path, id string) (users string) {
		for _, user := range []string{"ann", "bob", "eve", "tim", "cy", "boss"} {
			if strings.Contains(call(user, "GET", path).Body.String(), `"`+id+`"`) {
				users += user + " "
			}
		}
		return strings.TrimSpace(users)
	}
	task := awaitTask(t, e).ID
	equal(t, seenBy("", task), "ann bob boss")
	const done, forbidden = http.StatusNoContent, http.StatusForbidden
	for _, step := range []struct {
		user, action string
		status       int
	}{
		{"eve", "claim", forbidden}, {"tim", "claim", forbidden}, {"tim", "complete", forbidden}, {"tim", "skip", forbidden}, {"cy", "claim", forbidden},
		{"boss", "claim", forbidden}, {"ann", "claim", done}, {"bob", "skip", forbidden},
		{"ann", "reassign?to=cy", forbidden}, {"ann", "reassign?to=tim", forbidden}, {"ann", "reassign?to=bob", done},
		{"boss", "reassign?to=eve", forbidden}, {"boss", "reassign?to=tim", forbidden}, {"boss", "reassign?to=cy", done}, {"boss", "skip", done},
	} {
		if answer := call(step.user, "POST", "/"+task+"/"+step.action); answer.Code != step.status {
			t.Fatalf("%v: %d %s", step, answer.Code, answer.Body)
		}
	}
	notification := all(t, e.Notifications(t.Context(), bpelrun.TaskFilter{}))[0].ID
	equal(t, seenBy("/"+notification, notification), "bob eve tim")
	equal(t, call("ann", "POST", "/"+notification+"/dismiss").Code, forbidden)
	equal(t, call("bob", "POST", "/"+notification+"/dismiss").Code, done)
	equal(t, seenBy("?notifications=true", notification), "eve tim")
}
