package bpelrun_test

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

// lookalikes have the names of the files by which engines are recognised, but none of them is about the process P.
var lookalikes = map[string]string{
	"deploy.xml": `<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:o="urn:other"><process name="o:Other"/></deploy>`,
	"nbproject/project.xml": `<project xmlns="http://www.netbeans.org/ns/project/1"><type>org.netbeans.modules.java.j2seproject</type>` +
		`<configuration><name>bpel</name></configuration></project>`,
	"META-INF/jbi.xml": `<jbi xmlns="http://java.sun.com/xml/ns/jbi" xmlns:t="urn:t"><services><provides service-name="t:client" endpoint-name="port"/></services></jbi>`,
	"connections.xml":  `<jbi xmlns="http://java.sun.com/xml/ns/jbi"><service-assembly><connections/></service-assembly></jbi>`,
	"catalog.xml":      `<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><system systemId="t.wsdl" uri="bpel.xml"/></catalog>`,
	"bpel.xml":         `<BPELSuitcase><BPELProcess id="Other" src="Other.bpel"/></BPELSuitcase>`,
}

func amongLookalikes(files fstest.MapFS) fstest.MapFS {
	for name, text := range lookalikes {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// standardCase is a process whose outcome a habit would change.
type standardCase struct {
	files fstest.MapFS
	// want is the outcome by the standard, and request takes the place of richRequest.
	want, request string
	// engine names a dialect that has the habit. It is empty for a habit of BPEL4WS 1.1, which no process of 2.0 can be given.
	engine string
}

// standardCases is keyed by the fields of model.Habits.
func standardCases() map[string]standardCase {
	withTwo := func(activities string) fstest.MapFS {
		return proctest.EditWSDL(resultProcess(`<scope><variables><variable name="two" messageType="t:Two"/></variables><sequence>`+activities+`</sequence></scope>`),
			`<portType name="Client">`, `<message name="Two"><part name="word" type="xsd:string"/><part name="body" element="t:m"/></message><portType name="Client">`)
	}
	withAlias := func(alias string) fstest.MapFS {
		return proctest.EditWSDL(resultProcess(setResult("'ran'")), idAlias, alias)
	}
	catching := func(attributes, activity string) fstest.MapFS {
		return resultProcess(scopeWithCatch(attributes, setResult("'caught'"), activity))
	}
	ifElse := func(condition string) fstest.MapFS {
		return resultProcess(`<if><condition>` + condition + `</condition>` + setResult("'yes'") + `<else>` + setResult("'no'") + `</else></if>`)
	}
	const throwOwn, throwMessage = `<throw faultName="t:own"/>`, `<throw faultName="t:own" faultVariable="two"/>`
	fillTwo := copying("'w'", "$two.word", "$in", "$two.body")
	copyLink := copying(`<from partnerLink="client" endpointReference="myRole"/>`, "$new")
	withHeaderAlias := proctest.EditWSDL(resultProcess(`<scope><variables><variable name="m" messageType="t:M"/></variables>`+
		setResult("false() and bpel:getVariableProperty('m', 't:n')")+`</scope>`), `part="body"><vprop:query>t:n<`, `header="Ticket"><vprop:query>t:n<`)
	callWithType := proctest.EditWSDL(withTwo(fillTwo+`<invoke partnerLink="partner" operation="mirror" inputVariable="two"/>`+setResult("'sent'")),
		`<portType name="Partner">`, `<portType name="Partner"><operation name="mirror"><input message="t:Two"/></operation>`)
	return map[string]standardCase{
		"LeadingSlash": {files: withAlias(`part="body"><vprop:query>/t:id</vprop:query>`), want: "refused", engine: "ode"},
		"SimplePartsKeepElements": {
			files: withTwo(copying("$in", "$two.word", `<from variable="two" part="word"><query>count(*)</query></from>`, "$result")),
			want:  "0", engine: "ode",
		},
		"TargetsKeepAttributes": {
			files: resultProcess(copying("$out", "$in") + setResult("count($in/@on)") + copying(emptyText, "$in")),
			want:  "0", engine: "ode",
		},
		"FirstCopySetsAllParts":       {files: withTwo(copying("'w'", "$two.word") + setResult("name($two.body)")), want: "uninitializedVariable", engine: "ode"},
		"MessagesAreElements":         {files: withTwo(fillTwo + setResult("string($two/word)")), want: "refused", engine: "ode"},
		"AliasesNameHeaders":          {files: withHeaderAlias, want: "refused", engine: "ode"},
		"BareCatchTakesAll":           {files: catching("", throwOwn), want: "refused", engine: "ode"},
		"UndeclaredFaultsAreFailures": {files: catching(`faultName="t:odd"`, invokeOrFail), want: "caught", engine: "ode"},
		"CreatesMissingTargets":       {files: resultProcess(copying("1", "$new/t:n", "1", "$result")), want: "selectionFailure", engine: "openesb"},
		"CreatesEarlierRepetitions": {
			files: resultProcess(`<assign><copy insertMissingToData="yes"><from>1</from><to>$new/t:i[3]</to></copy></assign>`),
			want:  "selectionFailure", engine: "openesb",
		},
		"CopiesEveryNode":          {files: resultProcess(setResult("$in/t:i")), want: "selectionFailure", engine: "openesb"},
		"StepsMatchAnyNamespace":   {files: resultProcess(setResult("count($in/i)")), want: "0", engine: "openesb"},
		"ReadsTypedValues":         {files: resultProcess(setResult("not($in/t:flag)")), want: "false", engine: "openesb"},
		"MissingIsZero":            {files: resultProcess(setResult("1 + $in/t:absent")), want: "NaN", engine: "openesb"},
		"WritesNumbersByType":      {files: resultProcess(copying("1 + 2", "$in/t:price", "$in/t:price", "$result")), want: "3", engine: "openesb"},
		"VariablesTakeTrimmedText": {files: resultProcess(copying("' a '", "$in/t:id", "$in/t:id", "$result")), want: " a ", engine: "openesb"},
		"DeclaresCopiedPrefixes": {
			files:   resultProcess(copyName(`xmlns:a="urn:a"`, "a:b", "$in/@kind") + setResult("count($in/namespace::a)")),
			request: strings.Replace(richRequest, ` on=`, ` kind="k" on=`, 1),
			want:    "0", engine: "openesb",
		},
		"TypedVariablesStandForMessages": {files: withTypedPart("xsd:string"), want: "refused", engine: "openesb"},
		"AlarmsBelongToInitialization":   {files: resultProcess(alarmWithoutTime), want: "uninitializedVariable", engine: "openesb"},
		"EmptyAliasQueryIsValue":         {files: withAlias(`part="body"><vprop:query></vprop:query>`), want: "refused", engine: "openesb"},
		"PartsMatchAnyNamespace": {
			files:   resultProcess(setResult("'ran'")),
			request: `<m xmlns="urn:other" xmlns:t="urn:t"><t:id>a</t:id><t:text/></m>`,
			want:    "refused", engine: "openesb",
		},
		"DefaultExchangesNest": {files: resultProcess(replyInABranch), want: "missingRequest", engine: "openesb"},
		"AddressingNamespace":  {files: resultProcess(copyLink + setResult("namespace-uri($new/*)")), want: "http://www.w3.org/2005/08/addressing", engine: "openesb"},
		"UndeclaredFault":      {files: catching(`faultName="t:odd"`, invokeWork), want: "caught", engine: "openesb"},
		"ReasonMessage":        {files: catching(withReason, setResult("$unset")), want: "refused", engine: "openesb"},

		"FaultNames": {
			files: resultProcess(`<reply partnerLink="client" operation="ask" variable="in"/>`),
			want:  "missingRequest",
		},
		"CatchByNameTakesNoMessage": {
			files: withTwo(fillTwo + scopeWithCatch(`faultName="t:own"`, setResult("'caught'"), throwMessage)),
			want:  "caught",
		},
		"TerminationIsAFault":        {files: resultProcess(setResult("'terminated'") + terminatedScope), want: "terminated"},
		"RepeatedCompensationFaults": {files: resultProcess(compensatedTwice + setResult("$count")), want: "1"},
		"HandlersUseOuterVariables":  {files: catching(`faultName="t:own" faultVariable="in"`, throwOwn), want: "refused"},
		"VariableDataIsANode": {
			files: resultProcess(copying("'007'", "$count") + setResult("bpel:getVariableData('count')")),
			want:  "7",
		},
		"QueriesMayBeComputed": {
			files: resultProcess(setResult("bpel:getVariableData('in', '', concat('t:', 'id'))")),
			want:  "refused",
		},
		"ConditionsReadText":  {files: ifElse("$in/t:flag"), want: "yes"},
		"UsesEarlyAddressing": {files: resultProcess(copyLink + setResult("local-name($new/*)")), want: "EndpointReference"},
		"UnboundCallsUseRPC":  {files: callWithType, want: "sent"},
	}
}

const (
	emptyText    = `<from><literal><t:m><t:text/></t:m></literal></from>`
	invokeOrFail = `<invoke partnerLink="partner" operation="work" inputVariable="in" outputVariable="out">` +
		`<failureHandling xmlns="http://ode.apache.org/activityRecovery"><faultOnFailure>true</faultOnFailure></failureHandling></invoke>`
	replyInABranch = `<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue><finalCounterValue>1</finalCounterValue>` +
		`<scope><reply partnerLink="client" operation="start" variable="in"/></scope></forEach>`
)

var (
	terminatedScope = scopeWithCatch(`faultName="t:own"`, `<empty/>`, `<flow><links><link name="begun"/></links>`+
		`<scope><faultHandlers><catchAll>`+setResult("'caught'")+`</catchAll></faultHandlers>`+
		`<sequence><empty><sources><source linkName="begun"/></sources></empty><wait><for>'PT1H'</for></wait></sequence></scope>`+
		`<throw faultName="t:own"><targets><target linkName="begun"/></targets></throw></flow>`)
	compensatedTwice = scopeWithCatch(`faultName="t:own"`, `<sequence><compensate/><compensate/></sequence>`,
		`<sequence><scope><compensationHandler>`+proctest.Add("1")+`</compensationHandler><empty/></scope><throw faultName="t:own"/></sequence>`)
)

// oddPartner accepts a document that has the part word at its top. It answers any other with a fault that nobody declares.
func oddPartner(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.Contains(string(body), "Body><word") {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(http.StatusInternalServerError)
	_, _ = io.WriteString(w, `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:t="urn:t"><s:Body><s:Fault>`+
		`<faultcode>t:odd</faultcode><faultstring>odd</faultstring></s:Fault></s:Body></s:Envelope>`)
}

func TestAStandardProcessGetsNoHabit(t *testing.T) {
	process, _ := bpel.Compile(amongLookalikes(resultProcess(`<!-- xmlns:sx="`+sunExtension+`" -->`)), "P.bpel")
	equal(t, "the habits", process.Tree().Habits, model.Habits{})
	equal(t, "the dialects", len(process.Tree().Dialects), 0)

	partner := httptest.NewServer(http.HandlerFunc(oddPartner))
	defer partner.Close()
	cases := standardCases()
	maps.Copy(cases, standardCasesOfCalls())
	maps.Copy(cases, parameterCases())
	maps.Copy(cases, oracleLanguageCases())
	for habit := range reflect.TypeFor[model.Habits]().Fields() {
		t.Run(habit.Name, func(t *testing.T) {
			c, exists := cases[habit.Name]
			if !exists {
				t.Fatal("no case shows that a standard process lacks this habit")
			}
			outcome := func(dialect string) string {
				o := bpelrun.Options{Dialect: dialect}
				if c.files["Q.bpel"] == nil {
					o.Addresses = map[string]string{"partner": partner.URL}
				}
				return deployedOutcome(t, c.files, cmp.Or(c.request, richRequest), o)
			}
			if c.engine != "" && outcome(c.engine) == c.want {
				t.Errorf("the case shows nothing, since its outcome is the same in the dialect %s", c.engine)
			}
			amongLookalikes(c.files)
			equal(t, "the outcome", outcome(""), c.want)
		})
	}
}
