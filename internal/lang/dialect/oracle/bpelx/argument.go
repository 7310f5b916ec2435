package bpelx

import (
	"cmp"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// bindArguments lets variables of the copy of a subprocess stand for the arguments of its call.
func (x *expander) bindArguments(call, body *xmltree.Node, arguments []*xmltree.Node) {
	declared := syntax.Children(syntax.Child(body, "variables"), "variable")
	var names []string
	for _, variable := range declared {
		names = append(names, syntax.Attr(variable, "name"))
	}
	var values *valueArguments
	for _, argument := range arguments {
		name := syntax.TakeAttr(argument, "name")
		isByValue := yesOrNo(syntax.TakeAttr(argument, "copyByValue")) == "yes"
		i := slices.Index(names, name)
		switch {
		case i < 0:
			x.Refuse(argument, callCode, "subprocess %q has no variable %q; %s", syntax.Attr(body, "name"), name, finding.Hint(name, names, "declare it there"))
		case x.AnnotationOf(declared[i]).RefersTo != "":
			x.Refuse(argument, callCode, "the call has two arguments for %q; remove one", name)
		case len(argument.Attr) == 0 && xmltree.FirstElement(argument) == nil && xmltree.IsSpace(syntax.OwnText(argument)): // It was left blank.
		case isByValue:
			if values == nil {
				values = x.makeRoomForValues(call, body)
			}
			x.passByValue(values, argument, declared[i])
		default:
			x.passByReference(argument, declared[i])
		}
	}
	for _, variable := range declared {
		isRequired := yesOrNo(takeAttr(variable, "argumentRequired")) == "yes"
		if isRequired && x.AnnotationOf(variable).RefersTo == "" {
			x.Warn(call, callCode, "the call has no argument for %q, which the subprocess requires; add a <bpelx:param>", syntax.Attr(variable, "name"))
		}
	}
}

func (x *expander) passByReference(argument, variable *xmltree.Node) {
	outer := cmp.Or(syntax.Attr(argument, "variable"), wholeVariable(argument))
	if outer == "" || syntax.Attr(argument, "part") != "" || child(argument, "query") != nil {
		x.Refuse(argument, callCode, `only a whole variable can be passed by reference; name one, or write copyByValue="yes"`)
		return
	}
	x.File.PlaceAt(variable, argument)
	x.Annotate(variable).RefersTo = outer
}

// valueArguments is the elements of a call that declare and assign the arguments which are passed by value.
type valueArguments struct{ variables, assign *xmltree.Node }

func (x *expander) makeRoomForValues(call, body *xmltree.Node) *valueArguments {
	variables := x.Add(call, "variables")
	sequence := x.Add(call, "sequence")
	assign := x.Add(sequence, "assign", "name", "arguments")
	move(body, sequence, nil)
	return &valueArguments{variables, assign}
}

func (x *expander) passByValue(values *valueArguments, argument, variable *xmltree.Node) {
	name := syntax.Attr(variable, "name") + "-argument"
	holder := x.Add(values.variables, "variable", "name", name)
	x.File.PlaceAt(holder, variable)
	keepPrefixes(holder, variable)
	for _, attribute := range []string{"messageType", "element", "type"} {
		setAttr(holder, attribute, syntax.Attr(variable, attribute))
	}
	x.Annotate(variable).RefersTo = name

	step := x.Add(values.assign, "copy")
	x.File.PlaceAt(step, argument)
	xmltree.Append(step, argument)
	x.rewriteSide(argument, "from")
	x.Add(step, "to", "variable", name)
}
