package ibm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const defaultPriority = 5

// read returns all of a definition but its deadlines.
func (t taskReader) read() dialect.TaskDefinition {
	d := dialect.TaskDefinition{Title: t.title(t.definition), DefaultPriority: defaultPriority}
	if priority := cmp.Or(syntax.Attr(t.definition, "priorityDefinition"), syntax.Attr(t.definition, "priority")); priority != "" {
		text, unknown := t.text(t.definition, priority)
		if unknown == "" {
			d.Priority = text
		} else {
			t.warn(t.definition, taskDifferenceCode, "the priority is %d, since %s has no value here; take it from the task's input", defaultPriority, unknown)
		}
	}
	t.offer(&d, roleOf(t.definition, "potentialOwner"))
	d.Administrators, _ = t.people(roleOf(t.definition, "administrator"))
	if syntax.Attr(t.definition, "supportsDelegation") == "no" {
		d.Delegation = kernel.ToDelegates
	}
	return d
}

// offer gives a task or a notification to the people of a role.
func (t taskReader) offer(d *dialect.TaskDefinition, role *xmltree.Node) {
	d.IsForEverybody = isEverybody(role)
	d.PotentialOwners, d.Excluded = t.people(role)
}

// roleOf returns the element of a role in a definition, or nil.
func roleOf(definition *xmltree.Node, name string) *xmltree.Node {
	return firstNamed(firstNamed(definition, "staffSettings"), name)
}

// verbOf returns the name of the query by which a role finds its people. A role that has none, or is nil, is everybody's.
func verbOf(role *xmltree.Node) string {
	return cmp.Or(textOf(firstNamed(firstNamed(role, "verb"), "name")), "Everybody")
}

func isEverybody(role *xmltree.Node) bool { return strings.EqualFold(verbOf(role), "Everybody") }

// textOf returns "" for nil.
func textOf(e *xmltree.Node) string {
	if e == nil {
		return ""
	}
	return xmltree.TrimSpace(syntax.OwnText(e))
}

// verbs are those that need no directory, in lower case.
var verbs = []string{
	"everybody", "nobody", "group", "groups", "group members", "group members without named users", "role members",
	"users", "users by user id", "users by user id and groups", "users by user id without named users",
	"user records by user id", "user records by user id without named users",
}

// people reads the verb of a role. It returns nobody if any part of that cannot work, so that no task reaches the wrong people.
func (t taskReader) people(role *xmltree.Node) (included, excluded []dialect.People) {
	const advice = "name users or groups, or else have an administrator reassign each task"
	if verb := verbOf(role); !slices.Contains(verbs, strings.ToLower(verb)) {
		t.warn(role, peopleCode, "the verb %q finds nobody, since there is no directory to ask; %s", verb, advice)
		return nil, nil
	}
	for _, parameter := range syntax.Named(firstNamed(role, "verb"), "parameter") {
		id, value := strings.ToLower(syntax.Attr(parameter, "id")), textOf(parameter)
		if value == "" || id == "includesubgroups" || id == "includenestedroles" || id == "domain" {
			continue
		}
		names, unknown := t.text(parameter, value)
		switch {
		case unknown != "":
			t.warn(parameter, peopleCode, "%s has no value here, so <%s> finds nobody; %s", unknown, xmltree.Tag(role), advice)
			return nil, nil
		case id == "namedusers":
			excluded = append(excluded, dialect.People{Users: names})
		case strings.Contains(id, "group") || strings.Contains(id, "role"):
			included = append(included, dialect.People{Groups: names})
		default:
			included = append(included, dialect.People{Users: names})
		}
	}
	return included, excluded
}
