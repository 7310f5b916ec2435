package ibm

import (
	"cmp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// deadlines returns the expiration of the invoke, and the due date, the expiry and the escalations of the definition.
func (t taskReader) deadlines() (deadlines []dialect.Deadline) {
	if expiry := t.AnnotationOf(t.invoke).Expiry; expiry != nil {
		deadlines = append(deadlines, dialect.Deadline{
			Element: expiry.Holder, Name: "expiration", Fault: expiry.Fault,
			For: syntax.Child(expiry.Holder, "for"), Until: syntax.Child(expiry.Holder, "until"),
		})
	}
	if duration := durationIn(t.definition, "durationUntilDue"); duration != "" {
		deadlines = append(deadlines, t.deadline(t.definition, "due", duration))
	}
	if duration := durationIn(t.definition, "durationUntilExpires"); duration != "" {
		expiry := t.deadline(t.definition, "expiry", duration)
		expiry.Fault = timeoutFault
		deadlines = append(deadlines, expiry)
	}
	for _, chain := range syntax.Named(firstNamed(t.definition, "escalationSettings"), "escalationChain") {
		deadlines = append(deadlines, t.escalationChain(chain)...)
	}
	return deadlines
}

// durationIn returns the duration in an attribute, or "" for one that never ends.
func durationIn(e *xmltree.Node, attribute string) string {
	if duration := syntax.Attr(e, attribute); duration != "DURATION_INFINITE" {
		return duration
	}
	return ""
}

func (t taskReader) deadline(at *xmltree.Node, name, duration string) dialect.Deadline {
	duration = strings.ReplaceAll(duration, "DURATION_ZERO", "0seconds")
	call := t.timeoutCall(at, calendarOf(t.definition, "calendarName"), duration)
	return dialect.Deadline{Element: at, Name: name, Until: t.expression(at, call)}
}

// escalationChain returns a deadline for each escalation. The time of each begins when the one before it is due.
func (t taskReader) escalationChain(chain *xmltree.Node) (deadlines []dialect.Deadline) {
	if state := cmp.Or(syntax.Attr(chain, "activationState"), "ready"); state != "ready" {
		t.warn(chain, taskDifferenceCode, "the time of these escalations begins when the task opens, and not in the state %q; allow for that in their durations", state)
	}
	var sum string
	for _, e := range syntax.Named(chain, "escalation") {
		duration := durationIn(e, "durationUntilEscalation")
		if duration == "" {
			break
		}
		sum += " " + duration
		name := syntax.Attr(e, "name")
		deadline := t.deadline(e, name, sum)
		deadline.ToStart = syntax.Attr(e, "atLeastExpectedState") == "claimed"
		deadline.Escalations = []dialect.Escalation{{Name: name, Notification: t.notification(e)}}
		deadlines = append(deadlines, deadline)
	}
	return deadlines
}

// notification is what the receivers of an escalation get.
func (t taskReader) notification(escalation *xmltree.Node) *dialect.TaskDefinition {
	action := syntax.Attr(escalation, "escalationAction")
	sendsMessage := strings.EqualFold(action, "eMail") || strings.EqualFold(action, "event")
	raisesPriority := cmp.Or(syntax.Attr(escalation, "increasePriority"), "no") != "no"
	if sendsMessage || raisesPriority || durationIn(escalation, "autoRepeatDuration") != "" {
		t.warn(escalation, taskDifferenceCode, "this escalation makes one notification in the task list; it sends no e-mail or event, "+
			"does not repeat and leaves the priority, so use an <onAlarm> for any of that")
	}
	d := &dialect.TaskDefinition{Name: syntax.Attr(escalation, "name"), Title: t.title(escalation), DefaultPriority: defaultPriority}
	t.offer(d, cmp.Or(firstNamed(escalation, "escalationReceiver"), roleOf(t.definition, "administrator")))
	return d
}
