package people

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var (
	overrides       = []string{"priority", "peopleAssignments"}
	deadlineContent = []string{"for", "until", "escalation"}
)

// contents has the children that the standards allow in the elements which decide who does a task, and when.
var contents = map[string][]string{
	"task": {
		"interface", "priority", "peopleAssignments", "completionBehavior", "delegation", "presentationElements",
		"outcome", "searchBy", "renderings", "deadlines", "composition",
	},
	"notification":       {"interface", "priority", "peopleAssignments", "presentationElements", "renderings"},
	"localTask":          overrides,
	"remoteTask":         overrides,
	"localNotification":  overrides,
	"remoteNotification": overrides,
	"peopleAssignments":  {"potentialOwners", "excludedOwners", "taskInitiator", "taskStakeholders", "businessAdministrators", "recipients"},
	"deadlines":          {"startDeadline", "completionDeadline"},
	"startDeadline":      deadlineContent,
	"completionDeadline": deadlineContent,
	"escalation":         {"condition", "toParts", "notification", "localNotification", "reassignment"},
	"reassignment":       {"potentialOwners"},
	"scheduledActions":   {"deferActivation", "expiration"},
}

// checkContent refuses what is misspelt or misplaced in an element, which may be nil. Otherwise an exclusion or a deadline
// would be left out in silence. Elements of other namespaces are extensions.
func (r *reader) checkContent(e *xmltree.Node) {
	if e == nil || contents[e.Data] == nil {
		return
	}
	allowed := contents[e.Data]
	for inner := range xmltree.Elements(e) {
		switch name := inner.Data; {
		case !isOurs(inner.NamespaceURI) || name == "documentation":
		case !slices.Contains(allowed, name):
			r.Refuse(inner, malformed, "<%s> cannot hold <%s>; %s", xmltree.Tag(e), xmltree.Tag(inner), finding.Hint(name, allowed, "remove it"))
		case name != "notification" && name != "localNotification": // Those are checked as they are read.
			r.checkContent(inner)
		}
	}
}
