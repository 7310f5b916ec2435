package people

import (
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// people reads the <from> of a role, which may be nil.
func (r *reader) people(role *xmltree.Node) (people []dialect.People) {
	for _, e := range syntax.ChildrenWhere(role, func(e *xmltree.Node) bool { return e.Data != "documentation" }) {
		switch literal := child(e, "literal"); {
		case e.Data != "from":
			r.Refuse(e, unsupported, "<%s> is not supported as a way to name people; write <from>, and for several people in turn a <forEach>", xmltree.Tag(e))
		case syntax.Attr(e, "logicalPeopleGroup") != "":
			people = append(people, r.logicalGroup(e)...)
		case literal != nil:
			people = append(people, literalPeople(literal)...)
		case syntax.Attr(e, "property") != "" || syntax.Attr(e, "partnerLink") != "" || child(e, "query") != nil:
			r.Refuse(e, unsupported, "this form of <%s> is not supported as a way to name people; write an expression in it", xmltree.Tag(e))
		case syntax.Attr(e, "variable") != "":
			people = append(people, dialect.People{Entity: r.expressionAt(e, variableReference(e))})
		case textOf(e) != "":
			people = append(people, dialect.People{Entity: r.expression(e)})
		}
	}
	return people
}

// variableReference writes the attributes of a <from> as XPath.
func variableReference(from *xmltree.Node) string {
	reference := "$" + syntax.Attr(from, "variable")
	if part := syntax.Attr(from, "part"); part != "" {
		reference += "." + part
	}
	return reference
}

func literalPeople(literal *xmltree.Node) (people []dialect.People) {
	named := function.PeopleOf(xpath.NodeSet{{Tree: literal}}, cost.NewAccount(nil))
	for _, user := range named.Users {
		people = append(people, dialect.People{Users: dialect.Literal(user)})
	}
	for _, group := range named.Groups {
		people = append(people, dialect.People{Groups: dialect.Literal(group)})
	}
	return people
}

// logicalGroup reads the arguments that name groups or users. Without one, the logical group's own name is that of a group.
func (r *reader) logicalGroup(from *xmltree.Node) (people []dialect.People) {
	for _, argument := range syntax.Named(from, "argument") {
		switch name := syntax.Attr(argument, "name"); name {
		case "role", "group":
			people = append(people, dialect.People{Groups: r.argument(argument)})
		case "user":
			people = append(people, dialect.People{Users: r.argument(argument)})
		default:
			r.Warn(argument, noEffect, `the argument %q has no effect, since there is no directory to ask; compute the group's name in an argument "role"`, name)
		}
	}
	if people == nil {
		name := syntax.Attr(from, "logicalPeopleGroup")
		people = append(people, dialect.People{Groups: dialect.Literal(name[strings.Index(name, ":")+1:])})
	}
	return people
}

// looksComputed finds a variable or a string at the beginning of a text, or a call of a function anywhere.
var looksComputed = regexp.MustCompile(`^[$'"]|\w:[\w-]+\s*\(|^[a-z-]+\(`)

// argument reads an expression, or a name as WSO2 writes it, without quotes.
func (r *reader) argument(e *xmltree.Node) dialect.Text {
	if looksComputed.MatchString(textOf(e)) {
		return dialect.Text{Template: r.expression(e)}
	}
	return dialect.Literal(textOf(e))
}
