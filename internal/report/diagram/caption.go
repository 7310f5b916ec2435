package diagram

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// caption is what is said of an activity or handler.
type caption struct {
	id                 model.ID // zero for a compensation or termination handler
	kind, name, detail string
	pos                xmltree.Pos
	sign               glyph // if it is not that of the kind
}

// lines returns the two lines to show. The second may be empty.
func (c caption) lines() (first, second string) {
	if c.name == "" {
		return c.kind, c.detail
	}
	return c.name, words(c.kind, c.detail)
}

// width is that of a card on which neither line is wrapped.
func (c caption) width() int {
	first, second := c.lines()
	return textInset + padding + max(nameFont.Width(first), detailFont.Width(second))
}

// wrap returns the text for a card of a width.
func (c caption) wrap(width int) lines {
	const rightMargin = 6
	first, second := c.lines()
	room := width - textInset - rightMargin
	return append(wrapped(nameFont, first, room), wrapped(detailFont, second, room)...)
}

// height is that of a card of a width.
func (c caption) height(width int) int { return max(cardHeight, c.wrap(width).size().Y+padding) }

func (c caption) title() string {
	title := words(c.kind, c.name)
	if c.detail != "" {
		title += "\n" + words(c.detail)
	}
	if c.pos.Line > 0 {
		title += fmt.Sprintf("\n%s:%d", path.Base(c.pos.File), c.pos.Line)
	}
	return title
}

// words joins texts on one line.
func words(texts ...string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

func captionOf(activity model.Activity) caption {
	base := activity.Common()
	c := caption{id: base.ID, kind: base.Kind, name: base.Name, pos: base.Pos}
	switch a := activity.(type) {
	case *model.Scope:
		if a.Isolated {
			c.detail = "(isolated)"
		}
	case *model.Receive:
		c.detail = a.In.Operation.Name
	case *model.Reply:
		c.detail = a.Operation.Name
		if a.Fault.Local != "" {
			c.detail += " with " + a.Fault.Local
		}
	case *model.Invoke:
		c.detail = a.PartnerLink.Name + "." + a.Operation.Name
	case *model.Wait:
		c.detail = timing(a.Timeout)
	case *model.Throw:
		c.detail = a.Fault.Local
	case *model.Compensate:
		if a.Target != nil {
			c.detail = a.Target.Name
		}
	case *model.While:
		c.detail = a.Condition.Text
	case *model.RepeatUntil:
		c.detail = a.Condition.Text
	case *model.ForEach:
		c.detail = words(a.Counter.Name, clause("from", a.Start), clause("to", a.Final), clause("needing", a.Branches))
		if a.Parallel {
			c.kind = "parallel forEach"
		}
	case *model.Snippet:
		c.kind = "snippet"
		if a.Code.IsGo {
			c.detail = a.Code.Name
		}
	case *model.Task:
		c.kind = "task"
		if a.IsNotification {
			c.detail = "notification"
		}
	}
	return c
}

func clause(word string, e *model.Expr) string {
	if e == nil {
		return ""
	}
	return word + " " + e.Text
}

func timing(t model.Timeout) string { return clause("for", t.For) + clause("until", t.Until) }

func inboundCaption(kind string, in *model.Inbound) caption {
	return caption{id: in.ID, kind: kind, name: in.Operation.Name, detail: "from " + in.PartnerLink.Name, pos: in.Pos}
}

func alarmCaption(a *model.OnAlarm) caption {
	return caption{id: a.ID, kind: "onAlarm", detail: words(timing(a.Timeout), clause("every", a.RepeatEvery)), pos: a.Pos}
}

func pickAlarmCaption(a *model.PickAlarm) caption {
	return caption{id: a.ID, kind: "onAlarm", detail: timing(a.Timeout), pos: cmp.Or(a.For, a.Until).Pos}
}

func catchCaption(catch *model.Catch) caption {
	c := captionOf(catch.Body)
	c.name = catch.Fault.Local
	if catch.Variable != nil {
		c.detail = "into $" + catch.Variable.Name
	}
	return c
}
