package contract_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/jpdl"
	"github.com/bpelrun/bpelrun/xpdl"
)

// summary names the fields for which a schema asks, in order. A required one has a star, and a choice has its options.
func summary(t *testing.T, text []byte) string {
	t.Helper()
	var object struct {
		Properties json.RawMessage
		Required   []string
	}
	if err := json.Unmarshal(text, &object); err != nil {
		t.Fatal(err)
	}
	decoder := json.NewDecoder(strings.NewReader(string(object.Properties)))
	_, _ = decoder.Token() // It is the opening brace, if there are any properties.
	var words []string
	for decoder.More() {
		token, _ := decoder.Token()
		name := token.(string)
		var member json.RawMessage
		var field struct {
			ReadOnly bool
			Enum     []string
		}
		if decoder.Decode(&member) != nil || json.Unmarshal(member, &field) != nil {
			t.Fatalf("%s is malformed in %s", name, text)
		}
		switch {
		case field.ReadOnly:
		case name == "variables":
			words = append(words, summary(t, member))
		case field.Enum != nil:
			words = append(words, "["+strings.Join(field.Enum, "|")+"]")
		case slices.Contains(object.Required, name):
			words = append(words, name+"*")
		default:
			words = append(words, name)
		}
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

// shapesOf returns the shapes of the operations and the tasks of a process, by their names.
func shapesOf(g *graph.Process) map[string]payload.Shape {
	described := contract.Outline(g)
	shapes := map[string]payload.Shape{}
	for _, operation := range described.Links[0].MyRole.Operations {
		shapes[operation.Name] = operation.Input
	}
	for id, part := range g.Parts {
		if task := described.Tasks[kernel.Node(id)]; task != nil {
			shapes[part.Common().Name] = task.Output
		}
	}
	return shapes
}

func graphsIn(path string) (graphs []*graph.Process) {
	folder := os.DirFS(filepath.Dir(path))
	if filepath.Ext(path) == ".xpdl" {
		processes, _ := xpdl.Compile(folder, filepath.Base(path))
		for _, p := range processes {
			graphs = append(graphs, p.Tree())
		}
	} else if p, _ := jpdl.Compile(folder, filepath.Base(path)); p != nil {
		graphs = append(graphs, p.Tree())
	}
	return graphs
}

func wantForms(t *testing.T, g *graph.Process, want map[string]string) {
	t.Helper()
	shapes := shapesOf(g)
	for name, fields := range want {
		if got := summary(t, shapes[name].Schema()); got != fields {
			t.Errorf("the form of %s asks for %q, want %q", name, got, fields)
		}
	}
}

func TestFormsOfTheSamples(t *testing.T) {
	wantForms(t, graphsIn("../../../samples/expense-claim/processdefinition.xml")[0], map[string]string{
		"start":   "claimant* amount* purpose",
		"approve": "approved* comment [decided]",
	})
	loan := graphsIn("../../../samples/loan-application/loans.xpdl")[0]
	wantForms(t, loan, map[string]string{
		"start":            "number* applicant amount* income* key",
		"sign":             "number key instance",
		"Verify documents": "verified*",
		"Assess risk":      "approved*",
	})
	shapes := shapesOf(loan)
	if example := string(shapes["sign"].Example()); example != `{"number":""}` {
		t.Errorf("the example of sign is %s", example)
	}
	// A program may still send what no form asks for, and leave out what a form requires.
	for name, body := range map[string]string{"start": `{"score":1}`, "sign": `{"amount":1}`, "Assess risk": `{}`} {
		if _, err := shapes[name].FromJSON([]byte(body)); err != nil {
			t.Errorf("%s refuses %s: %v", name, body, err)
		}
	}
}

func TestNoDecisionIsATimers(t *testing.T) {
	const definition = `<process-definition name="P" initial="a">
		<task-node name="a"><task><timer duedate="1 day" transition="late"/></task>
			<transition name="late" to="b"/><transition name="yes" to="b"/><transition name="no" to="b"/></task-node>
		<task-node name="b"><task/><timer duedate="1 day" transition="on"/><transition name="on" to="c"/></task-node>
		<task-node name="c" signal="never"><task/><transition name="x" to="a"/><transition name="y" to="a"/></task-node>
	</process-definition>`
	p, findings := jpdl.Compile(fstest.MapFS{"p.xml": {Data: []byte(definition)}}, "p.xml")
	if p == nil {
		t.Fatal(findings)
	}
	wantForms(t, p.Tree(), map[string]string{"a": "[yes|no]", "b": "[on]", "c": ""})
	output := shapesOf(p.Tree())["a"]
	if example := string(output.Example()); !strings.Contains(example, `"yes"`) {
		t.Errorf("the example is %s", example)
	}
	if _, err := output.FromJSON([]byte(`{"transition":"late"}`)); err != nil {
		t.Errorf("a program cannot take the timer's transition: %v", err)
	}
}

func TestATextThatDecidesIsRequiredAndHasExamples(t *testing.T) {
	claim := graphsIn(sharedtest.Path(t, "graph/files/xpdl/joget-claim-1.0.xpdl"))[0]
	wantForms(t, claim, map[string]string{"Approve Claim": "status*", "Edit Claim": "status"})
	if form := string(shapesOf(claim)["Approve Claim"].Schema()); !strings.Contains(form, `"examples":["`) {
		t.Errorf("the form suggests no answers: %s", form)
	}
}

func TestExamplesOfRealTasksAreTaken(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "graph/files"), "*", "*"))
	checked := 0
	for _, file := range files {
		for _, g := range graphsIn(file) {
			for name, shape := range shapesOf(g) {
				t.Logf("%s, %s, %s: %s", filepath.Base(file), g.Name, name, summary(t, shape.Schema()))
			}
			for _, task := range contract.Outline(g).Tasks {
				checked++
				if _, err := task.Output.FromJSON(task.Output.Example()); err != nil {
					t.Errorf("%s: %v", file, err)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("the files have no tasks")
	}
}

func TestPeopleMayDecideAsATimerWould(t *testing.T) {
	for name, want := range map[string]string{
		"reject": "[approve|reject]", "translate": "[approve|translate]", "later": "[approve|later]",
		"time-out": "[approve]", "Timed out": "[approve]", "tooLate": "[approve]", "offer expired": "[approve]",
	} {
		definition := strings.ReplaceAll(`<process-definition name="P" initial="a">
			<task-node name="a"><task/><timer duedate="1 day" transition="NAME"/>
				<transition name="approve" to="end"/><transition name="NAME" to="end"/></task-node>
			<end-state name="end"/>
		</process-definition>`, "NAME", name)
		p, findings := jpdl.Compile(fstest.MapFS{"p.xml": {Data: []byte(definition)}}, "p.xml")
		if p == nil {
			t.Fatal(findings)
		}
		wantForms(t, p.Tree(), map[string]string{"a": want})
	}
}
