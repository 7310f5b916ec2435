package xpdl_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/xpdl"
)

func pack(id, content string) string {
	return `<Package xmlns="http://www.wfmc.org/2008/XPDL2.1" Id="` + id + `">` + content + `</Package>`
}

func process(id, activities, rest string) string {
	return `<WorkflowProcesses><WorkflowProcess Id="` + id + `"><Activities>` + activities + `</Activities>` + rest + `</WorkflowProcess></WorkflowProcesses>`
}

func files(namesAndTexts ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		fsys[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return fsys
}

func TestFindings(t *testing.T) {
	const a, toB = `<Activity Id="a"/>`, `<Transitions><Transition Id="t" From="a" To="b"/></Transitions>`
	const block = `<Activity Id="%s"><BlockActivity ActivitySetId="s"/></Activity>`
	set := func(content string) string {
		return `<ActivitySets><ActivitySet Id="s"><Activities>` + content + `</Activities></ActivitySet></ActivitySets>`
	}
	only := func(content string) string { return process("P", `<Activity Id="a">`+content+`</Activity>`, "") }
	for _, c := range [][3]string{
		{"XP001", "not well-formed", "<"},
		{"XP002", `"lib" is missing`, `<ExternalPackages><ExternalPackage Id="lib" href="http://example.invalid/lib.xpdl"/></ExternalPackages>`},
		{"XP003", "Id of its own", process("P", a+a, "")},
		{"XP003", `To names "b"`, process("P", a, toB)},
		{"XP003", "contains itself", process("P", fmt.Sprintf(block, "a"), set(fmt.Sprintf(block, "b")))},
		{"XP004", "one pool to another", process("P", a, toB) + process("Q", `<Activity Id="b"/>`, "")},
		{"XP004", "edge of a block", process("P", fmt.Sprintf(block, "a"), toB+set(`<Activity Id="b"/>`))},
		{"XP005", "Complex", only(`<Route GatewayType="Complex"/>`)},
		{"XP005", "Compensation", only(`<Event><EndEvent Result="Compensation"/></Event>`)},
		{"XP005", "no TimeDate", only(`<Event><IntermediateEvent Trigger="Timer"/></Event>`)},
		{"XP005", "not a time", only(`<Deadline><DeadlineDuration>next week</DeadlineDuration></Deadline>`)},
		{"XP005", "has no unit", only(`<Deadline><DeadlineDuration>3</DeadlineDuration></Deadline>`)},
		{"XP005", "uses missing", only(`<Implementation><Task><TaskScript><Script>var d = Math.abs(missing)</Script></TaskScript></Task></Implementation>`)},
		{"XP005", `application "x"`, only(`<Implementation><Tool Id="x"/></Implementation>`)},
		{"XP005", "calls Q, which is diagram only", only(`<Implementation><SubFlow Id="Q"/></Implementation>`) + process("Q", `<Activity Id="b" StartQuantity="2"/>`, "")},
		{"XP005", "no condition to choose by", process("P", `<Activity Id="a"><Route/></Activity><Activity Id="b"/>`, toB+toB)},
		{"XP005", "only a message or a signal can start", only(`<Implementation><SubFlow Id="Q"/></Implementation>`) + process("Q", `<Activity Id="b"><Event><StartEvent Trigger="Message"/></Event></Activity>`, "")},
		{"XP005", `refers to "g"`, process("P", `<Activity Id="g"><Route/></Activity><Activity Id="a"><Implementation><Task><TaskReference TaskRef="g"/></Task></Implementation></Activity>`, "")},
		{"XP005", "starts in an activity set", strings.Replace(only(""), `Id="P"`, `Id="P" DefaultStartActivitySetId="s"`, 1)},
		{"XP005", "can start only an event sub-process", only(`<Event><StartEvent Trigger="Escalation"/></Event>`)},
		{"XP005", "has no Expression", only(`<Event><IntermediateEvent Trigger="Conditional"><TriggerConditional><Expression/></TriggerConditional></IntermediateEvent></Event>`)},
		{"XP005", `not a time such as`, only(`<Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="every Monday"/></StartEvent></Event>`)},
		{"XP005", `begins at "2030-13-01"`, only(`<Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="R/2030-13-01/P1D"/></StartEvent></Event>`)},
		{"XP006", "the condition creates no instances", only(`<Event><StartEvent Trigger="Conditional"><TriggerConditional Expression="true"/></StartEvent></Event>`)},
		{"XP005", "exactly one start event", process("P", a, `<ActivitySets><ActivitySet Id="s" TriggeredByEvent="true"/></ActivitySets>`)},
		{"XP005", "GlobalActivityReference", only(`<Implementation><GlobalActivityReference GlobalActivityId="g"/></Implementation>`)},
		{"XP005", "is attached to", only(`<Event><IntermediateEvent Trigger="Message" IsAttached="true"/></Event>`)},
		{"XP006", "ValidFrom is not checked", process("P", a, `<ProcessHeader><ValidFrom>3 days</ValidFrom></ProcessHeader>`)},
		{"XP006", "creates no instances", only(`<Event><StartEvent Trigger="Timer"><TriggerTimer TimeDate="new Date()"/></StartEvent></Event>`)},
		{"XP006", "start one instance", only(`<Event><StartEvent Trigger="Timer"><TriggerTimer TimeCycle="'1 ' + 'day'"/></StartEvent></Event>`)},
		{"XP006", "hides all that follows", only("<Loop LoopType='Standard'><LoopStandard LoopCondition='true // so far\n&amp;&amp; false'/></Loop>")},
		{"XP006", "hides all that follows", only(`<Implementation><Tool Id="x"/></Implementation>`) + `<Applications><Application Id="x"><ExtendedAttributes>
			<ExtendedAttribute Name="ToolAgentClass" Value="JavaScriptToolAgent"/><ExtendedAttribute Name="Script" Value="// first
			var a = 1"/></ExtendedAttributes></Application></Applications>`},
		{"XP006", "never run", only(`<Implementation><Tool Id="x"/></Implementation>`) + `<Applications><Application Id="x"><ExtendedAttributes>
			<ExtendedAttribute Name="ToolAgentClass" Value="RuntimeApplicationToolAgent"/></ExtendedAttributes></Application></Applications>`},
	} {
		processes, diagnostics := xpdl.Compile(files("p.xpdl", pack("p", c[2])), "p.xpdl")
		found := false
		for _, d := range diagnostics {
			found = found || (d.Code == c[0] && strings.Contains(d.Message, c[1]))
		}
		if !found || (processes == nil) != (c[0] < "XP005") {
			t.Errorf("want %s with %q, got %d processes and %v", c[0], c[1], len(processes), diagnostics)
		}
	}
}

func TestExternalPackagesAreFoundByID(t *testing.T) {
	uses := func(id string) string {
		return `<ExternalPackages><ExternalPackage Id="` + id + `" href="C:\old\place.xpdl"/></ExternalPackages>`
	}
	processes, diagnostics := xpdl.Compile(files(
		"main/p.xpdl", pack("p", uses("lib")+process("P", `<Activity Id="a"><Implementation><Tool Id="far"/></Implementation></Activity>`, "")),
		"main/place.xpdl", pack("unrelated", ""),
		"other/renamed.xpdl", pack("lib", uses("p")+uses("deep")),
		"deep.xml", pack("deep", `<Applications><Application Id="far"/></Applications>`),
	), "main/p.xpdl")
	if diagnostics != nil || len(processes[0].Tree().Files) != 3 || processes[0].Tree().Needs[0].Name != "far" {
		t.Errorf("got %v", diagnostics)
	}
}

func TestVerdictsFollowSubflowsIntoExternalPackages(t *testing.T) {
	calls := func(id, callee string) string {
		return process(id, `<Activity Id="a"><Implementation><SubFlow Id="`+callee+`"/></Implementation></Activity>`, "")
	}
	processes, diagnostics := xpdl.Compile(files(
		"p.xpdl", pack("p", `<ExternalPackages><ExternalPackage Id="lib"/></ExternalPackages>`+calls("P", "Back")+calls("Q", "Served")+process("Drawn", `<Activity Id="a" StartQuantity="2"/>`, "")),
		"lib.xpdl", pack("lib", `<ExternalPackages><ExternalPackage Id="p"/></ExternalPackages>`+calls("Back", "Drawn")+
			process("Served", `<Activity Id="mail"><Implementation><Task><TaskService/></Task></Implementation></Activity>`, "")),
	), "p.xpdl")
	if len(processes) != 3 {
		t.Fatal(diagnostics)
	}
	p, q := processes[0].Tree(), processes[1].Tree()
	if !strings.Contains(fmt.Sprint(p.XPDL.Obstacles), "calls Back, which is diagram only") || q.XPDL.Obstacles != nil || len(q.Needs) != 1 || q.Needs[0].Name != "mail" {
		t.Errorf("P has the obstacles %q, and Q has %q and needs %v", p.XPDL.Obstacles, q.XPDL.Obstacles, q.Needs)
	}
}

func TestHeadersAreInheritedInAnyEncoding(t *testing.T) {
	text := pack("p", "<RedefinableHeader PublicationStatus=\"RELEASED\">\r\n<Author>Büro</Author><Version>1</Version></RedefinableHeader>"+
		process("P", `<Activity Id="a"/>`, `<RedefinableHeader><Author/><Version>2</Version></RedefinableHeader>`))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{text, "\uFEFF" + text, wide} {
		processes, diagnostics := xpdl.Compile(files("p.xpdl", saved), "p.xpdl")
		if diagnostics != nil {
			t.Fatal(diagnostics)
		}
		if p := processes[0]; p.Header("Author")+p.Header("Version")+p.Header("PublicationStatus") != "Büro2RELEASED" {
			t.Errorf("got the author %q and the version %q", p.Header("Author"), p.Header("Version"))
		}
	}
}

// In each list, a process is followed by ! if it is diagram only, and by ? and the names that it needs bound.
func TestVerdictsOnRealFiles(t *testing.T) {
	folder := sharedtest.Path(t, "graph/files/xpdl")
	for name, want := range map[string]string{
		"Application_Repository":     "",
		"Participant_Repository":     "",
		"Process_Repository":         "Process_Repository_Wor1 Process_Repository_Wor2",
		"Business_Example":           "Business_Example_Wor1 Business_Example_Wor2 Business_Example_Wor3",
		"bizagi-message-flow-2.1":    "Process-1 Process-2",
		"bpmengine-branching-2.1":    "wcp6! wcp8! wcp37! wcp38! wcp41! WfPIMI_Subflow",
		"bpmengine-tasks-2.1":        "tasks! tasks1",
		"joget-claim-1.0":            "process1?default_application",
		"shoobx-deadline-2.1":        "deadline",
		"shoobx-publication-1.0":     "Publication!",
		"shoobx-subflow-2.1":         "mainflow subflow innerflow",
		"tibco-inclusive-2.1":        "TestgatewayinclusiveProcess!",
		"tibco-order-2.1":            "OrderProjectProcess?CreateOrder UpdateOrder! OrderProjectProcessStartEvent?CreateOrder",
		"together-leave-request-2.1": "leave_request?fill_user_info?fill_executor_info?send_mail",
		"together-nested-lanes-2.1":  "supplier",
		"together-new-employee-1.0":  "new_employee",
	} {
		processes, diagnostics := xpdl.Compile(os.DirFS(folder), name+".xpdl")
		var got []string
		for _, p := range processes {
			g, verdict := p.Tree(), p.Name()
			for _, need := range g.Needs {
				verdict += "?" + need.Name
			}
			if g.XPDL.Obstacles != nil {
				verdict = p.Name() + "!"
			}
			got = append(got, verdict)
		}
		if strings.Join(got, " ") != want || (want == "" && diagnostics != nil) {
			t.Errorf("%s: got %v, want %s\n%v", name, got, want, diagnostics)
		}
	}
}
