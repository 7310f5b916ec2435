package javatest

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/check"
)

var (
	foreign   = snippet("Work", `order.setString("id", com.acme.Ids.next());`)
	foreignIf = `<switch name="Choice"><case><condition>return Rules.accept(order);</condition>` +
		snippet("Show", `System.out.println("accepted");`) + `</case></switch>`
)

func scripts(pairs ...string) bpelrun.Options {
	options := bpelrun.Options{Scripts: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		options.Scripts[pairs[i]] = pairs[i+1]
	}
	return options
}

func TestScriptBindings(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(`
order.item.pop(); order.id = "n" + n; print("hi") ==> <hi> {"id":"nnull","item":[{"name":"pen","count":1}]
$variables["order"].id = "b"; helper = 1 ==> {"id":"b"
order.id = "b"; throw {name: "{urn:shop}no", message: "sold out"} ==> sold out> {"id":"a"
order.id = "b"; $fault = {name: "{urn:shop}no", reason: "sold out", variable: "order"} ==> sold out> {"id":"a"
$fault = {name: "sold out"} ==> is not the name of a fault
n = "many" ==> the value for n is wrong
missing() ==> runtimeFailure`)) {
		script, want, _ := strings.Cut(strings.TrimSpace(line), " ==> ")
		contains(t, outcome(buy(t, ibmHead, catchingAll(foreign), scripts("P/Work", script))), want)
	}
}

func TestOnlyAKeyThatNamesTheProcessReplacesJavaThatRuns(t *testing.T) {
	runnable := snippet("Work", `order.setString("id", "own");`)
	contains(t, outcome(buy(t, ibmHead, runnable, scripts("P/Work", `order.id = "bound"`))), `"id":"bound"`)
	for _, options := range []bpelrun.Options{
		scripts("Work", `order.id = "captured"`),
		{Addresses: map[string]string{"Work": "http://mock.invalid/"}},
		{Snippets: map[string]bpelrun.Snippet{"Work": func(bpelrun.Variables) error { return nil }}},
	} {
		contains(t, outcome(buy(t, ibmHead, runnable, options)), `"id":"own"`)
	}
	contains(t, outcome(buy(t, ibmHead, foreign, scripts("Work", `order.id = "bound"`))), `"id":"bound"`)
}

func TestABindingStaysWithItsCodeWhenAnotherOfTheNameIsInserted(t *testing.T) {
	first, second := snippet("Work", `Own.first();`), snippet("Work", `Own.second();`)
	namesIn := func(activities string) []string {
		e, _ := buy(t, ibmHead, activities, bpelrun.Options{})
		if links := e.Processes()[0].PartnerLinks; links != nil {
			t.Errorf("the partner links are %v", links)
		}
		return e.Processes()[0].Snippets
	}
	before := namesIn(first + second)
	after := namesIn(snippet("Work", `Own.inserted();`) + first + strings.Replace(second, "Own", "\r\n\tOwn", 1) + first)
	if !slices.Equal(before, after[1:]) || slices.Contains(before, after[0]) {
		t.Errorf("the names were %v, and are %v", before, after)
	}
	contains(t, before[0], "Work.2d40006c") // Settings rely on this.
	options := scripts("P/"+before[0], `order.id += "1"`, "P/"+before[1], `order.id += "2"`)
	contains(t, outcome(buy(t, ibmHead, second+first+first, options)), `"id":"a211"`)
}

func TestAConditionCanBeBound(t *testing.T) {
	inGo := bpelrun.Options{Snippets: map[string]bpelrun.Snippet{"P/Choice": func(v bpelrun.Variables) error {
		return cmp.Or(v.Set("order", bpelrun.JSON(`{"id":"lost"}`)), v.Set("return", bpelrun.Value(true)))
	}}}
	for _, options := range []bpelrun.Options{scripts("P/Choice", `order.id = "lost"; order.item.length == 2`), inGo} {
		contains(t, outcome(buy(t, ibmHead, foreignIf, options)), `<accepted> {"id":"a"`)
	}
}

func TestRunGoCanBeBoundToAScript(t *testing.T) {
	const activity = `<extensionActivity><run:go function="total"/></extensionActivity>`
	contains(t, outcome(buy(t, standardHead, activity, scripts("P/total", `order.price = 3`))), `"price":3`)
}

func TestARemoteBindingIsRetriedAcrossARestart(t *testing.T) {
	e, request := buy(t, ibmHead, foreign, bpelrun.Options{Addresses: map[string]string{"P/Work": "http://mock.invalid/"}})
	call := e.Calls("Work", "execute")[0]
	contains(t, call.Body.String(), `"snippet":"Work","process":"P"`, `"n":null,"order":{"id":"a"`)
	call.Fail("down")
	e.Restart(time.Minute)
	e.Calls("Work", "execute")[0].Reply(`{"variables":{"order":{"id":"remote"}}}`)
	contains(t, outcome(e, request), `"id":"remote"`)
}

func TestAPartnerInGoCanThrowAFault(t *testing.T) {
	options := bpelrun.Options{Partners: map[string]bpelrun.Partner{"P/Work": func(context.Context, bpelrun.Request) (bpelrun.Data, error) {
		return bpelrun.Data{}, &bpelrun.Fault{Name: xml.Name{Space: "urn:shop", Local: "no"}}
	}}}
	activity := `<scope><faultHandlers><catch faultName="s:no">` + snippet("Show", `System.out.println("caught");`) + `</catch></faultHandlers>` + foreign + `</scope>`
	contains(t, outcome(buy(t, ibmHead, activity, options)), "<caught>")
}

func TestUnboundCodeStopsAndCanBeSkipped(t *testing.T) {
	for _, activity := range []string{foreign, foreignIf} {
		e, request := buy(t, ibmHead, catchingAll(activity), bpelrun.Options{})
		for _, remedy := range []bpelrun.Remedy{bpelrun.Retry, bpelrun.Skip} {
			incidents := incidentsOf(t, e.Engine)
			if len(incidents) != 1 || e.Count("caught") > 0 {
				t.Fatalf("got the incidents %v and the trace %v", incidents, e.Trace())
			}
			contains(t, incidents[0].Cause, "is not bound", `bind "P/`)
			must(t, e.Resolve(t.Context(), incidents[0].ID, remedy))
			e.Advance(0)
		}
		contains(t, outcome(e, request), `{"id":"a"`)
	}
}

func TestAnIncidentIsRetriedOnceAnEndpointIsBound(t *testing.T) {
	store := t.TempDir()
	files := process(ibmHead, `<receive partnerLink="client" operation="drop" variable="order" createInstance="yes"/>`+foreign)
	e, err := bpelrun.Open(t.Context(), store, bpelrun.Options{})
	must(t, err)
	deployment, err := e.Deploy(t.Context(), files)
	must(t, err)
	contains(t, fmt.Sprint(deployment.Warnings), "BR130")
	_, err = e.Send(t.Context(), bpelrun.Message{Process: "P", Operation: "drop", Body: bpelrun.JSON(twoItems)})
	must(t, err)
	must(t, e.Close())

	called := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprint(w, `{}`)
		called <- string(body)
	}))
	defer server.Close()
	e, err = bpelrun.Open(t.Context(), store, bpelrun.Options{Addresses: map[string]string{"P/Work": server.URL}})
	must(t, err)
	defer e.Close()
	incidents := incidentsOf(t, e)
	if len(incidents) != 1 {
		t.Fatalf("got the incidents %v", incidents)
	}
	must(t, e.Resolve(t.Context(), incidents[0].ID, bpelrun.Retry))
	contains(t, <-called, `"order":{"id":"a"`)
	deployment, err = e.Deploy(t.Context(), files)
	must(t, err)
	if strings.Contains(fmt.Sprint(deployment.Warnings), "BR130") {
		t.Errorf("a bound snippet is reported: %v", deployment.Warnings)
	}
}

func TestAStoppedInstanceMovesToAVersionWhoseJavaRuns(t *testing.T) {
	e, request := buy(t, ibmHead, foreign, bpelrun.Options{})
	_, err := e.Deploy(t.Context(), process(ibmHead, receive+snippet("Work", `order.setString("id", "mended");`)+reply))
	must(t, err)
	_, err = e.Move(t.Context(), incidentsOf(t, e.Engine)[0].Instance, 2, bpelrun.MovePlan{})
	must(t, err)
	must(t, e.Resolve(t.Context(), incidentsOf(t, e.Engine)[0].ID, bpelrun.Retry))
	e.Advance(0)
	contains(t, outcome(e, request), `"id":"mended"`)
}

func TestCheckListsWhatIsNotBound(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, process(ibmHead, receive+foreign+foreignIf+reply)))
	report, err := check.Paths([]string{dir}, "", func(string) bool { return false })
	must(t, err)
	contains(t, report.Verdicts[0].Message, "needs bindings: Choice, Work")
	var template strings.Builder
	report.WriteBindingsTemplate(&template, func(text string) string { return text })
	contains(t, template.String(), "P.bpel:9: snippet, because", "# variables: order\n  \"P/Work\":", "type boolean\n  \"P/Choice\":")

	report, err = check.Paths([]string{dir}, "", func(name string) bool { return name == "P/Work" || name == "P/Choice" })
	must(t, err)
	if got := fmt.Sprint(report.Findings()); strings.Contains(got, "binding") {
		t.Errorf("got %s", got)
	}
}
