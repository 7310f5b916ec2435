package bpelx

import (
	"errors"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// timeoutNamespace has the two functions by which the alarm of a receive ignores a value that is invalid or past.
const timeoutNamespace = Namespace + "#timeout"

// An alarm that is ignored is set to a time that does not come.
const (
	endlessDuration = "P9999Y"
	lastDeadline    = "9999-12-31T00:00:00Z"
)

// timeoutFunctions is keyed by the names of the attributes.
var timeoutFunctions = map[string]function.Function{
	"for": func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		text := c.Text(args[0])
		if duration, err := xsdtime.ParseDuration(text); err != nil || !duration.Positive() {
			text = endlessDuration
		}
		return xpath.String(text), nil
	},
	"until": func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		text := c.Text(args[0])
		if deadline, err := xsdtime.ParseDeadline(text); err != nil || !deadline.After(c.Now) {
			text = lastDeadline
		}
		return xpath.String(text), nil
	},
}

func findTimeoutFunction(name string, arguments int) (function.Function, error) {
	if timeoutFunctions[name] == nil || arguments != 1 {
		return nil, errors.New("a timeout is one value")
	}
	return timeoutFunctions[name], nil
}

// rewriteTimeout turns a receive with a timeout into a pick whose alarm throws.
func (r *rewriter) rewriteTimeout(receive *xmltree.Node) {
	if !syntax.Is(receive, "receive") {
		return
	}
	duration, deadline := expressionOf(receive, "for"), expressionOf(receive, "until")
	drop(receive, "for")
	drop(receive, "until")
	switch {
	case duration.text == "" && deadline.text == "":
	case duration.text != "" && deadline.text != "":
		r.Refuse(receive, code, "%s has both bpelx:for and bpelx:until; keep one", syntax.Describe(receive))
	case syntax.Attr(receive, "createInstance") == "yes":
		r.Warn(receive, code, "%s starts the instance, so its timeout has no effect; remove that", syntax.Describe(receive))
	case duration.text != "":
		r.addTimeout(receive, "for", duration)
	default:
		r.addTimeout(receive, "until", deadline)
	}
}

func (r *rewriter) addTimeout(receive *xmltree.Node, kind string, time expression) {
	pick := r.Enclose(receive, "pick")
	name := syntax.TakeAttr(receive, "name")
	setAttr(pick, "name", name)
	syntax.TakeAttr(receive, "createInstance")
	syntax.TakeAttr(receive, "suppressJoinFailure")
	dialect.Become(receive, "onMessage")
	r.Add(receive, "empty")

	r.Libraries[timeoutNamespace] = function.Library{Find: findTimeoutFunction}
	alarm := r.Add(pick, "onAlarm")
	time.text = "timeout:" + kind + "(" + time.text + ")"
	xmltree.Declare(r.addExpression(alarm, kind, time), "timeout", timeoutNamespace)
	setFaultName(r.Add(alarm, "throw", "name", name), "timeout")
}
