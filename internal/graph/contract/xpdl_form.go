package contract

import (
	"encoding/json"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// xpdlForms describes the forms of a process of XPDL.
type xpdlForms struct {
	flow *graph.XPDL
	// inputs are the fields that whoever starts an instance is asked for.
	inputs []*graph.Field
	// essentials are the inputs without which an instance cannot do its work.
	essentials []*graph.Field
	// decisions has for each field the nodes whose value for it chooses a transition.
	decisions map[string]map[*graph.Node]bool
	// answers has for each field the strings with which conditions compare it.
	answers map[string][]string
}

func newXPDLForms(g *graph.Process) xpdlForms {
	used := usageOf(g)
	forms := xpdlForms{flow: g.XPDL, decisions: used.decisions(), answers: used.answers}
	hasInParameters := slices.ContainsFunc(g.XPDL.Fields, func(f *graph.Field) bool { return f.In })
	for _, f := range g.XPDL.Fields {
		isOpenField := !hasInParameters && !f.Out && !used.isResult(f.Name)
		if !f.In && !f.Correlation && !isOpenField {
			continue
		}
		forms.inputs = append(forms.inputs, f)
		isNeeded := f.Correlation || (!canBeBlank(f) && used.isNeeded(f.Name))
		if isNeeded && f.Initial.IsNull() && !used.isSet(f.Name) {
			forms.essentials = append(forms.essentials, f)
		}
	}
	return forms
}

// canBeBlank tells whether a process may well expect a field to be left blank, as it may a text or a list.
func canBeBlank(f *graph.Field) bool {
	return f.Array || !slices.Contains([]script.Kind{script.KindBool, script.KindInt, script.KindDecimal}, f.ValueKind())
}

// askedBy returns the fields that the sender of a message is asked for.
func (forms xpdlForms) askedBy(operation string) (asked []*graph.Field) {
	var listed []string
	starts := false
	for _, trigger := range slices.Concat(forms.flow.StartTriggers, forms.flow.MessageTriggers) {
		if trigger.Subject == operation {
			listed = append(listed, trigger.Fields...)
			starts = starts || slices.Contains(forms.flow.StartTriggers, trigger)
		}
	}
	if starts && listed == nil {
		return forms.inputs
	}
	for _, f := range forms.flow.Fields {
		if f.Correlation || slices.Contains(listed, f.Name) {
			asked = append(asked, f)
		}
	}
	return asked
}

// workItemSchema describes what the work items of a node show and take.
func (forms xpdlForms) workItemSchema(n *graph.Node) schema {
	object := closedObject()
	ask := func(f *graph.Field, variable string) {
		s := fieldSchema(f)
		decides := forms.decisions[variable][n]
		if decides && f.ValueKind() == script.KindString && !f.Array {
			s.Examples = forms.answers[variable]
		}
		isChoice := s.Examples != nil || !canBeBlank(f)
		object.add(f.Name, s, decides && isChoice)
	}
	var shown []*graph.Field
	for _, a := range n.Activity().Work {
		switch body := a.Body.(type) {
		case *graph.Form:
			for _, f := range body.Editable {
				ask(f, f.Name)
			}
			shown = append(shown, body.Visible...)
		case *graph.Application:
			if body.Form == nil {
				continue
			}
			for _, argument := range body.Arguments {
				if argument.Formal.Out {
					ask(argument.Formal, argument.Out)
				}
				shown = append(shown, argument.Formal)
			}
			shown = append(shown, body.Form.Visible...)
		}
	}
	for _, f := range shown {
		s := fieldSchema(f)
		s.ReadOnly = true
		object.add(f.Name, s, false)
	}
	return object
}

var jsonTypes = map[script.Kind]schema{
	script.KindString: {Type: "string"}, script.KindInt: {Type: "integer"}, script.KindDecimal: {Type: "number"},
	script.KindBool: {Type: "boolean"}, script.KindDate: {Type: "string", Format: "date-time"},
}

func fieldSchema(f *graph.Field) schema {
	s := jsonTypes[f.ValueKind()]
	if f.Type == "DATE" {
		s.Format = "date"
	}
	if f.Array {
		s = schema{Type: "array", Items: new(s)}
	}
	s.Title = f.Title
	s.Description = f.Description
	return s
}

// blanks is an example: an object with an empty value for each field whose type has one.
func blanks(fields []*graph.Field) string {
	empty := map[string]string{"string": `""`, "integer": "0", "number": "0", "boolean": "false", "array": "[]"}
	values := map[string]json.RawMessage{}
	for _, f := range fields {
		if s := fieldSchema(f); empty[s.Type] != "" && s.Format == "" {
			values[f.Name] = json.RawMessage(empty[s.Type])
		}
	}
	text, _ := json.Marshal(values) // All values have a JSON form.
	return string(text)
}
