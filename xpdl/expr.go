package xpdl

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/script/javascript"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var (
	javaScript = regexp.MustCompile(`(?i)^$|javascript|ecmascript|^js$`)
	builtIn    = []string{graph.ActivatedTime, graph.CreatedTime, graph.AcceptedTime, graph.StartedTime, graph.LoopCounter}
	cycle      = regexp.MustCompile(`^R(\d{0,9})/(P.*)$`)
)

// tryExpr compiles the JavaScript of an element. An empty text gives nil.
func (p *process) tryExpr(e *element, source string) (*graph.Expr, error) {
	if source == "" {
		return nil, nil
	}
	x := &graph.Expr{Text: source, Pos: p.pos(e)}
	if language := cmp.Or(attr(e, "ScriptType", "ScriptGrammar"), attr(child(p.main.Root, "Script"), "Type")); !javaScript.MatchString(language) {
		return x, fmt.Errorf("%.60q is written in %q; only JavaScript runs", oneLine(source), language)
	}
	p.warnOfJoinedComment(e, source)
	var err error
	x.Script, err = javascript.Compile(source)
	if err != nil {
		return x, fmt.Errorf("%.60q cannot run as JavaScript: %w", oneLine(source), err)
	}
	for _, name := range x.Script.Free() {
		if graph.FieldNamed(p.XPDL.Fields, name) == nil && !slices.Contains(builtIn, name) {
			return x, fmt.Errorf("%.60q uses %s, which is no data field or parameter", oneLine(source), name)
		}
	}
	return x, nil
}

// warnOfJoinedComment is for a script in an attribute. XML joins its lines, so a comment reaches to the script's end.
func (p *process) warnOfJoinedComment(e *element, source string) {
	wasJoined := func(file *packageFile) bool { return file.WasJoined(xmltree.TrimSpace(source)) }
	if strings.Contains(source, "//") && slices.ContainsFunc(p.packages, wasJoined) {
		p.warn(e, "XML reads the line ends of an attribute as spaces, so a // comment in %.60q hides all that follows; write them as &#10;", source)
	}
}

func (p *process) expr(e *element, source string) *graph.Expr {
	x, err := p.tryExpr(e, source)
	if err != nil {
		p.obstacle(e, "%v", err)
	}
	return x
}

// childOrAttr returns what may be a child or an attribute, and the element that has it.
func childOrAttr(e *element, name string) (*element, string) {
	if c := child(e, name); text(c) != "" {
		return c, text(c)
	}
	return e, attr(e, name)
}

// tryTime reads a time value. One that never comes is nil.
func (p *process) tryTime(e *element, written string) (*graph.Time, error) {
	t := &graph.Time{Repetitions: 1}
	if m := cycle.FindStringSubmatch(written); m != nil {
		t.Repetitions = graph.Endless
		if m[1] != "" {
			t.Repetitions, _ = strconv.Atoi(m[1]) // The pattern allows only a few digits.
		}
		written = m[2]
	}
	var err error
	t.Fixed, err = calendar.ParseDeadline(written, p.XPDL.DurationUnit)
	switch {
	case errors.Is(err, calendar.ErrNotFixed):
		var notScript error
		t.Script, notScript = p.tryExpr(e, written)
		if notScript != nil {
			return t, fmt.Errorf("%w, and %w", err, notScript)
		}
		t.OnAccept = slices.Contains(t.Script.Script.Free(), graph.AcceptedTime)
	case err != nil:
		return t, err
	case t.Fixed == calendar.Deadline{}:
		return nil, nil
	}
	return t, nil
}

func (p *process) time(e *element, written string) *graph.Time {
	t, err := p.tryTime(e, written)
	if err != nil {
		p.obstacle(e, "%v", err)
	}
	return t
}

// limit reads the Limit of a header or an activity, or returns nil. Passing one changes nothing, so a wrong one is no
// obstacle. Editors write 0 for none.
func (p *process) limit(holder *element, owner *graph.Element) *graph.Trigger {
	e := child(holder, "Limit")
	if strings.Trim(text(e), "0.") == "" {
		return nil
	}
	t, err := p.tryTime(e, text(e))
	if err != nil {
		p.warn(e, "the limit is not watched: %v", err)
	}
	if err != nil || t == nil {
		return nil
	}
	limit := &graph.Trigger{On: graph.Limit, Time: t}
	p.declare(limit, e, graph.Itself, owner)
	return limit
}

// assignments reads the assignments of an element, and gives them to their owner as the actions of the events for AssignTime Start and End.
func (p *process) assignments(e *element, owner *graph.Element, start, end string) {
	owner.Events = map[string][]*graph.Action{}
	for _, when := range []struct {
		event string
		atEnd bool
	}{{start, false}, {end, true}} {
		for _, a := range children(e, "Assignments/Assignment") {
			if strings.EqualFold(attr(a, "AssignTime"), "End") == when.atEnd {
				actionBody := &graph.Assign{Target: p.variable(a, text(child(a, "Target"))), Value: p.expr(childOrAttr(a, "Expression"))}
				owner.Events[when.event] = append(owner.Events[when.event], p.action(a, graph.Itself, owner, actionBody))
			}
		}
	}
}
