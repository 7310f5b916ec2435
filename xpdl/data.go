package xpdl

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// visible returns the declarations at a path: those of the process, of its package, and of the external ones.
func (p *process) visible(path string) []*element {
	found := children(p.element, path)
	for _, file := range p.packages {
		found = append(found, children(file.Root, path)...)
	}
	return found
}

// lookUp follows the Id and the PackageRef of an element.
func (p *process) lookUp(path string, ref *element) *element {
	for _, file := range p.packages {
		if found := withID(children(file.Root, path), attr(ref, "Id")); found != nil && file.id() == attr(ref, "PackageRef") {
			return found
		}
	}
	return withID(p.visible(path), attr(ref, "Id"))
}

func (p *process) declareData() {
	for _, e := range slices.Concat(
		children(p.element, "FormalParameters/FormalParameter"), children(p.element, "DataFields/DataField"),
		children(p.element, "Activities/Activity/DataFields/DataField"), children(p.element, "ActivitySets/ActivitySet/DataFields/DataField"),
		children(p.main.Root, "DataFields/DataField"),
	) {
		f := p.field(e)
		if first := graph.FieldNamed(p.XPDL.Fields, f.Name); first == nil {
			f.Initial = p.initial(f, e)
			p.XPDL.Fields = append(p.XPDL.Fields, f)
		} else if (first.In || first.Out) && first.Initial.IsNull() { // It is a parameter that is declared as a field too.
			first.Initial = p.initial(first, e)
		}
	}
	for _, e := range slices.Backward(p.visible("Participants/Participant")) {
		kind := attr(child(e, "ParticipantType"), "Type")
		p.XPDL.Participants[attr(e, "Id")] = &graph.Participant{
			Name:   displayID(e),
			Person: kind == "HUMAN",
			System: kind == "SYSTEM",
		}
	}
}

func (p *process) field(e *element) *graph.Field {
	f := &graph.Field{
		Name:        displayID(e),
		Title:       attr(e, "Name"),
		Description: oneLine(text(child(e, "Description"))),
		Array:       flag(e, "IsArray"),
		ReadOnly:    flag(e, "ReadOnly"),
		Correlation: flag(e, "Correlation"),
	}
	if e.Data == "FormalParameter" {
		mode := strings.ToUpper(cmp.Or(attr(e, "Mode"), "IN"))
		f.In, f.Out = mode != "OUT", mode != "IN"
	}
	types := p.visible("TypeDeclarations/TypeDeclaration")
	dataType := child(e, "DataType")
	for range types { // The steps are bounded, because the declarations may form a ring.
		if declared := child(dataType, "DeclaredType"); declared != nil {
			dataType = withID(types, attr(declared, "Id"))
		}
	}
	f.Type = strings.ToUpper(attr(child(dataType, "BasicType"), "Type"))
	return f
}

func (p *process) parameters(e *element) (fields []*graph.Field) {
	for _, formal := range children(e, "FormalParameters/FormalParameter") {
		fields = append(fields, p.field(formal))
	}
	return fields
}

var quoted = regexp.MustCompile(`(?s)^(?:'([^']*)'|"([^"]*)")$`)

// initial reads a literal. Some editors put a string in quotes, and some do not.
func (p *process) initial(f *graph.Field, e *element) script.Value {
	written := text(child(e, "InitialValue"))
	if written == "" || written == "null" {
		return script.Value{}
	}
	v, err := script.FromJSON([]byte(written))
	switch m := quoted.FindStringSubmatch(written); {
	case m != nil:
		v = script.String(m[1] + m[2])
	case f.ValueKind() == script.KindBool && !f.Array && slices.Contains([]string{"true", "false", "1", "0"}, strings.ToLower(written)):
		v = script.Bool(written == "1" || strings.EqualFold(written, "true"))
	case err != nil || (f.ValueKind() == script.KindString && !f.Array):
		v = script.String(written)
	}
	if _, err := f.Convert(v, time.UTC); err != nil {
		p.obstacle(e, "the initial value is wrong: %v", err)
	}
	return v
}

// variable returns the field that a text names, to take a result.
func (p *process) variable(e *element, name string) string {
	switch f := graph.FieldNamed(p.XPDL.Fields, name); {
	case f == nil:
		p.obstacle(e, "%.80q is to take a value, but is no data field or parameter", name)
	case f.ReadOnly:
		p.obstacle(e, "%s is to take a value, but is read-only", name)
	}
	return name
}

// arguments matches the ActualParameters of a call by position, and its DataMappings by name.
func (p *process) arguments(call *element, formals []*graph.Field) (arguments []graph.Argument) {
	add := func(formal *graph.Field, actual *element) {
		a := graph.Argument{Formal: formal}
		if formal.In {
			a.In = p.expr(actual, text(actual))
		}
		if formal.Out && text(actual) != "" {
			a.Out = p.variable(actual, text(actual))
		}
		arguments = append(arguments, a)
	}
	mappings := children(call, "DataMappings/DataMapping")
	for _, m := range mappings {
		if formal := graph.FieldNamed(formals, attr(m, "Formal")); formal == nil {
			p.obstacle(m, "%s has no parameter %q", attr(call, "Id"), attr(m, "Formal"))
		} else {
			directed := *formal
			way := attr(m, "Direction")
			directed.In = formal.In && way != "OUT"
			directed.Out = formal.Out && way != "IN"
			add(&directed, cmp.Or(child(m, "Actual"), m))
		}
	}
	if actuals := children(call, "ActualParameters/ActualParameter"); len(actuals) == len(formals) {
		for i, actual := range actuals {
			add(formals[i], actual)
		}
	} else if mappings == nil {
		p.obstacle(call, "%s has %d parameters, and is given %d", attr(call, "Id"), len(formals), len(actuals))
	}
	return arguments
}
