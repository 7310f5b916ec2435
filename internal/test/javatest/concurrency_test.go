package javatest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

const pause = `<wait><for>return "PT1S";</for></wait>`

func inParallel(scopeAttributes, activities string) string {
	return `<forEach counterName="i" parallel="yes"><startCounterValue>return 1;</startCounterValue><finalCounterValue>return 3;</finalCounterValue>
		<scope ` + scopeAttributes + `><variables><variable name="seen" type="xsd:int"/></variables><sequence>` + activities + `</sequence></scope></forEach>`
}

func TestAnIsolatedScopeLocksWhatItsJavaNames(t *testing.T) {
	count := snippet("Read", `seen = n;`) + pause + snippet("Write", `n = seen + 1; order.getList("tag").add("t" + i);`)
	e, request := buy(t, ibmHead, snippet("Init", `n = 0;`)+inParallel(`isolated="yes"`, count)+snippet("Show", `System.out.println(n);`), bpelrun.Options{})
	for range 3 {
		e.Restart(time.Second)
		e.Advance(0)
	}
	contains(t, outcome(e, request), "<3>", `"t1"`, `"t2"`, `"t3"`)
}

func TestEachEventHasItsOwnMessage(t *testing.T) {
	const correlated = `<scope><eventHandlers><onEvent partnerLink="client" operation="drop" variable="event" messageType="s:Order"><scope><sequence>%s
		</sequence></scope></onEvent></eventHandlers><wait><for>return "PT1M";</for></wait></scope>`
	handler := snippet("Mark", `event.setString("id", event.getString("id") + "!");`) + pause + snippet("Add", `order.getList("tag").add(event.getString("id"));`)
	e, request := buy(t, ibmHead, fmt.Sprintf(correlated, handler), bpelrun.Options{})
	for _, id := range []string{"x", "y"} {
		_, err := e.Send(t.Context(), bpelrun.Message{Process: "P", Operation: "drop", Body: bpelrun.JSON(`{"id":"` + id + `"}`)})
		must(t, err)
	}
	e.Restart(time.Second)
	e.Advance(time.Minute)
	contains(t, outcome(e, request), `"x!"`, `"y!"`)
}

func TestJavaDoesNotChangeASnapshotForCompensation(t *testing.T) {
	work := `<scope><variables><variable name="own" type="s:Item"/></variables><compensationHandler>` +
		snippet("Undo", `System.out.println(own.getString("name")); own.setString("name", "undone");`) + `</compensationHandler><sequence>` +
		`<assign><copy><from variable="item"/><to variable="own"/></copy></assign></sequence></scope>` +
		snippet("Change", `item.setString("name", item.getString("name") + "+"); n++;`)
	activities := snippet("Init", `n = 0; item = order.getDataObject("item[1]");`) +
		`<scope><faultHandlers><catchAll><compensate/></catchAll></faultHandlers><sequence><while><condition>return n != 2;</condition><sequence>` +
		work + `</sequence></while><throw faultName="s:no"/></sequence></scope>` + snippet("Show", `System.out.println(item.get("name"));`)
	contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{})), `<pen+> <pen> <pen++> {"id":"a","item":[{"name":"pen",`)
}

func TestJavaDoesNotChangeAMessageThatWaitsInTheOutbox(t *testing.T) {
	activities := snippet("Own", `order.setString("id", "sent");`) + `<flow>` + foreign +
		`<sequence>` + pause + snippet("Change", `order.setString("id", "later");`) + `</sequence></flow>`
	e, _ := buy(t, ibmHead, activities, bpelrun.Options{Addresses: map[string]string{"P/Work": "http://mock.invalid/"}})
	e.Calls("Work", "execute")[0].Fail("down")
	e.Advance(time.Minute)
	contains(t, e.Calls("Work", "execute")[0].Body.String(), `"id":"sent"`)
}

func TestJavaInAFrom(t *testing.T) {
	const copying = `<assign><copy><from><expression><wpc:javaCode>%s</wpc:javaCode></expression></from><to variable="%s"/></copy></assign>`
	show := snippet("Show", `System.out.println(text + " " + n);`)
	activities := fmt.Sprintf(copying, `return order.getString("id") + 1.5;`, "text") + fmt.Sprintf(copying, `return order.getList("item").size();`, "n")
	contains(t, outcome(buy(t, ibmHead, activities+show, bpelrun.Options{})), "<a1.5 2>")
	whole := catchingAll(fmt.Sprintf(copying, `return order.getDataObject("item[1]");`, "item"))
	contains(t, outcome(buy(t, ibmHead, whole, bpelrun.Options{})), "runtimeFailure", "no simple value")
}

func TestBranchesCallAnEndpointAtOnce(t *testing.T) {
	activities := inParallel("", foreign+snippet("Add", `order.getList("tag").add(i + "=" + seen);`))
	e, request := buy(t, ibmHead, activities, bpelrun.Options{Addresses: map[string]string{"P/Work": "http://mock.invalid/"}})
	for _, call := range e.Calls("Work", "execute") {
		var sent struct{ Variables struct{ I int } }
		must(t, call.Body.Decode(&sent))
		call.Reply(fmt.Sprintf(`{"variables":{"seen":%d}}`, 10*sent.Variables.I))
	}
	contains(t, outcome(e, request), `"1=10"`, `"2=20"`, `"3=30"`)
}

// The step has the work for a few passes over the order.
func TestALoopOverALargeListIsLinear(t *testing.T) {
	const items = 10_000
	loop := snippet("Up", `for (int i = 1; i <= order.getList("item").size(); i++) order.setInt("item[" + i + "]/count", i);`)
	e := bpeltest.New(t, process(ibmHead, receive+loop+reply), bpelrun.Options{Limits: bpelrun.Limits{StepWork: 100_000_000}})
	request := e.Request("P", "buy", `{"item":[`+strings.Repeat(`{"count":0},`, items-1)+`{}]}`)
	contains(t, request.Reply().String(), `{"count":10000}]`)
}
