package javatest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/bpeltest"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

const services = `
	com.ibm.websphere.bo.BOFactory factory = (com.ibm.websphere.bo.BOFactory) new com.ibm.websphere.sca.ServiceManager().locateService("com/ibm/websphere/bo/BOFactory");
	BOCopy copier = (BOCopy) ServiceManager.INSTANCE.locateService("com/ibm/websphere/bo/BOCopy");
`

func TestSnippets(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(`
System.out.println(order.getString("item[2]/name") + order.getInt("item.0/count") + order.get("item[name='ink']/count")); ==> <ink12>
System.out.println(order.getString("best/name") + order.getInt("best/count") + order.isSet("best") + item + n); ==> <null0falsenullnull>
order.setBoolean("paid", true); order.setString("best/name", "x"); order.set("id", null); ==> {"best":{"name":"x"},"item":[{"name":"pen","count":1},{"name":"ink","count":2}],"tag":[],"paid":true}
order.unset("item"); order.set("paid", null); order.setDate("due", new Date()); ==> "due":"2030-01-01T00:00:00Z","paid":null}
DataObject first = (DataObject) order.getList("item").get(0); order.setString("id", "b"); first.setInt("count", 5); ==> "id":"b","item":[{"name":"pen","count":5}
List l = order.getList("item"); DataObject c = copier.copy((DataObject) l.get(1)); l.set(0, c); c.setInt("count", 7); ==> [{"name":"ink","count":7},{"name":"ink","count":2}]
order.createDataObject("item").setString("name", "cap"); order.getList("item").remove(0); ==> [{"name":"ink","count":2},{"name":"cap"}]
order.set("best", order.get("item[1]")); ==> "best":{"name":"pen","count":1},"item":[{"name":"ink","count":2}]
List l = order.getList("item"); l.add(l.get(0)); ==> [{"name":"ink","count":2},{"name":"pen","count":1}]
int sum = 0; for (Object o : order.getList("item")) sum += ((DataObject) o).getInt("count"); System.out.println(sum); ==> <3>
List tags = new ArrayList(); tags.add("x"); order.setList("tag", tags); order.getList("tag").add(0, "w"); ==> "tag":["w","x"]
item = factory.createByType(getVariableType("item")); item.setString("code", "k"); order.set("best", item); System.out.println(order.get("best/@code")); ==> <k>
order = factory.createByElement("urn:shop", "order"); order.setString("id", "new"); ==> {"id":"new"
DataObject g = factory.create("urn:shop", "Gift"); g.set("note", "hi"); order.set("best", g); ==> "note":"hi"
copier.copyInto(order.getDataObject("item[1]"), order, "item"); System.out.println(order.getList("item").size()); ==> <3>
order.setBigDecimal("price", new java.math.BigDecimal("1.10").multiply(BigDecimal.valueOf(3))); System.out.println(order.get("price")); ==> <3.30>
n = new Integer(3); n = Integer.valueOf(n.intValue() - 1); System.out.println(new StringBuffer("n=").append(n).toString()); ==> <n=2>
System.out.println(processInstance().getProcessTemplateName() + activityInstance().getName()); ==> <PWork>
try { order.getString("colour"); } catch (Exception e) { e.printStackTrace(); } ==> has no property "colour"
order.setString("item[1]/count", "many"); ==> IllegalArgumentException: "many" is not a value of the type int
order.setString("id", "\u0000"); ==> XML cannot hold the character U+0000
item.getString("name"); ==> runtimeFailure
DataObject o = factory.create("urn:shop", "Order"); o.set("best", o); ==> cannot contain itself
factory.create("urn:shop", "Nothing"); ==> has the type {urn:shop}Nothing
raiseFault(new QName("urn:shop", "soldOut")); ==> soldOut`)) {
		java, want, _ := strings.Cut(strings.TrimSpace(line), " ==> ")
		t.Run(java, func(t *testing.T) {
			contains(t, outcome(buy(t, ibmHead, catchingAll(snippet("Work", services+java)), bpelrun.Options{})), want)
		})
	}
}

func TestAFailedSnippetWritesNothing(t *testing.T) {
	const changes = `order.setString("id", "b"); List l = order.getList("item"); l.remove(0); l.add(0, l.get(0));
		order.createDataObject("item"); order.setString("item[1]/code", "k"); order.set("best", l.get(0)); n = 5;`
	owning := snippet("Own", `order.setString("id", "a");`) // After this the changes are made in place.
	for _, before := range []string{"", owning} {
		for _, failure := range []string{`throw new IllegalStateException("no");`, `raiseFault(new QName("urn:shop", "no"));`, `while (true);`} {
			activities := before + catchingAll(snippet("Work", changes+failure)) + snippet("Show", `System.out.println("n=" + n);`)
			_, untouched := buy(t, ibmHead, "", bpelrun.Options{})
			e, request := buy(t, ibmHead, activities, bpelrun.Options{Limits: bpelrun.Limits{StepWork: 1_000_000}})
			contains(t, outcome(e, request), "<n=null> "+untouched.Reply().String())
		}
	}
}

func TestVariablesThatShareATreeAreChangedApart(t *testing.T) {
	activities := `<assign><copy><from variable="order"/><to variable="other"/></copy></assign>` +
		snippet("Work", `other.setString("id", "b"); item = order.getDataObject("item[1]");`) +
		snippet("More", `item.setString("name", "x"); System.out.println(order.getString("id") + other.getString("id") + order.get("item[1]/name"));`)
	contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{})), "<abpen>")
}

func TestARaisedFaultCarriesAVariable(t *testing.T) {
	work := strings.Replace(snippet("Work", `other = order; other.setString("id", "bad"); raiseFault(new QName("urn:shop", "no"), "other");`), "</invoke>",
		`<catch faultName="s:no" faultVariable="data" faultMessageType="s:Order">`+
			snippet("Show", `System.out.println(data.get("id") + getCurrentFaultAsException().getFaultName());`)+`</catch></invoke>`, 1)
	contains(t, outcome(buy(t, ibmHead, work, bpelrun.Options{})), `<badno> {"id":"a"`)
}

func TestAnExceptionIsARuntimeFailure(t *testing.T) {
	activities := `<scope><faultHandlers><catch faultName="wpc:runtimeFailure">` + snippet("Show", `System.out.println("caught");`) +
		`</catch></faultHandlers>` + snippet("Work", `Integer.parseInt("x");`) + `</scope>`
	contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{})), "NumberFormatException", "<caught>")
}

func TestConditionsAndExpressions(t *testing.T) {
	show := func(text string) string { return snippet("Show", `System.out.println(`+text+`);`) }
	for want, activities := range map[string]string{
		`<2> <1> {"id":"a"`: snippet("Init", `n = 2;`) + `<while><condition>order.setString("id", "lost"); text = "lost"; return n > 0;</condition>` +
			snippet("Down", `System.out.println(text == null ? n : -1); n--;`) + `</while>`,
		"<1> <0> {": snippet("Init", `n = 2;`) + "<while><condition>// @bpe.readWriteVariables names=\"n\"\n return n-- > 0;</condition>" + show("n") + `</while>`,
		"<yes>": `<switch><case><condition><wpc:javaCode>try { return item.isSet("name"); } catch (Exception e) { return false; }</wpc:javaCode></condition>` +
			show(`"no"`) + `</case><otherwise>` + show(`"yes"`) + `</otherwise></switch>`,
		"<joined>": `<flow><links><link name="l"/></links><empty><sources><source linkName="l"><transitionCondition>return false;</transitionCondition></source></sources></empty>
			<sequence><targets><joinCondition>return !getLinkStatus("l");</joinCondition><target linkName="l"/></targets>` + show(`"joined"`) + `</sequence></flow>`,
		"<1> <2> {": `<forEach counterName="i" parallel="no"><startCounterValue>return 1;</startCounterValue>
			<finalCounterValue>return order.getList("item").size();</finalCounterValue><scope>` + show("i") + `</scope></forEach>`,
		"not a boolean": catchingAll(`<while><condition>return 1;</condition><empty/></while>`),
	} {
		contains(t, outcome(buy(t, ibmHead, activities, bpelrun.Options{})), want)
	}
}

func TestADeadlineInJava(t *testing.T) {
	e, request := buy(t, ibmHead, `<wait><until>Calendar c = Calendar.getInstance(); c.add(Calendar.HOUR, 2); return c;</until></wait>`, bpelrun.Options{})
	e.Advance(119 * time.Minute)
	contains(t, outcome(e, request), "open")
	e.Advance(time.Minute)
	contains(t, outcome(e, request), `"id":"a"`)
}

// The step has the work for a few passes over the order, and not for one at each update.
func TestUpdatingOneItemDoesNotCopyTheOthers(t *testing.T) {
	const items = 5000
	activities := snippet("Init", `n = 0; List l = order.getList("item"); for (int i = 0; i < l.size(); i++) ((DataObject) l.get(i)).setInt("count", i);`) +
		`<while><condition>return n != 100;</condition>` + snippet("Up", `order.setInt("item." + n + "/count", -1); n++;`) + `</while>`
	e := bpeltest.New(t, process(ibmHead, receive+activities+reply), bpelrun.Options{Limits: bpelrun.Limits{StepWork: 40_000_000, StepMemory: 32 << 20}})
	request := e.Request("P", "buy", `{"item":[`+strings.Repeat(`{"name":"pen"},`, items-1)+`{}]}`)
	contains(t, request.Reply().String(), `-1},{"name":"pen","count":100}`, fmt.Sprintf(`{"count":%d}]`, items-1))
}

func findingsOf(head, activities string) string {
	_, diagnostics := bpel.Compile(process(head, receive+activities+reply), "P.bpel")
	return fmt.Sprint(diagnostics)
}

func TestTheReasonForABindingIsNamed(t *testing.T) {
	for java, want := range map[string]string{
		"n = 1;\ncom.acme.Log.info(n);": "at line 2 of its Java, scripts cannot use the Java class com.acme.Log;",
		`Logger.info("x");`:             "the Java class Logger;",
		`order.getChangeSummary();`:     "a method getChangeSummary with 0 arguments",
		`forceRollback();`:              "no function forceRollback",
		`missing = 1;`:                  "missing is no variable here",
		`n = ;`:                         `found ";"`,
		`ServiceManager.INSTANCE.locateService("com/ibm/websphere/bo/BOXMLSerializer");`: "uses the service com/ibm/websphere/bo/BOXMLSerializer",
	} {
		contains(t, findingsOf(ibmHead, snippet("Work", java)), `warning BR130: the snippet "Work" needs a binding`, want, `bind "P/Work"`)
	}
}

func TestTheCompilerKnowsWhatASnippetReadsAndWrites(t *testing.T) {
	names := func(variables []*model.Variable) (found []string) {
		for _, v := range variables {
			found = append(found, v.Name)
		}
		return found
	}
	for java, want := range map[string]string{
		`DataObject d = (DataObject) order.getList("item").get(n); d.setInt("count", 1);`: "[n order] [order]",
		`for (Object o : order.getList("item")) ((DataObject) o).unset("name");`:          "[order] [order]",
		`order = other; n--;`:                       "[n other] [n order]",
		`other.set("id", order.get("id")); // text`: "[order other] [other]",
		`com.acme.Log.info(text);`:                  "[text] [text]",
	} {
		compiled, _ := bpel.Compile(process(ibmHead, receive+snippet("Work", java)+reply), "P.bpel")
		code := compiled.Tree().Code[0]
		contains(t, fmt.Sprint(names(code.Reads), names(code.Writes)), want)
	}
}

func TestARaceBetweenSnippetsIsReported(t *testing.T) {
	findings := findingsOf(ibmHead, `<forEach counterName="i" parallel="yes"><startCounterValue>return 1;</startCounterValue>
		<finalCounterValue>return 2;</finalCounterValue><scope><sequence>`+snippet("Read", `System.out.println(n);`)+
		`<wait><for>return "PT1S";</for></wait>`+snippet("Write", `n = i.intValue();`)+`</sequence></scope></forEach>`)
	contains(t, findings, `BR002: variable "n"`)
}

// Running instances rely on these numbers.
func TestTheNumbersOfRewrittenElements(t *testing.T) {
	work := strings.Replace(snippet("Work", ""), "</invoke>", `<catchAll><empty name="Handler"/></catchAll></invoke>`, 1)
	compiled, diagnostics := bpel.Compile(process(ibmHead, receive+work+reply), "P.bpel")
	if compiled == nil {
		t.Fatal(diagnostics)
	}
	numbers := map[string]int{}
	for id, activity := range compiled.Tree().Activities {
		numbers[activity.Common().Kind+" "+activity.Common().Name] = int(id)
	}
	contains(t, fmt.Sprint(numbers), "snippet Work:26", "scope Work:110", "empty Handler:34")
}
