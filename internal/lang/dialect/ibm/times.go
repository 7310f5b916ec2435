package ibm

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// validFrom returns the time from which the process starts instances, or zero. One without a zone is in UTC.
func (r *reader) validFrom() time.Time {
	text := takeAttribute(r.File.Root, "validFrom")
	if text == "" {
		return time.Time{}
	}
	from, err := xsdtime.ParseDeadline(text)
	if err != nil {
		r.Refuse(r.File.Root, timeCode, `validFrom=%q is no time; write one such as "2030-01-31T12:00:00"`, text)
	}
	return from.UTC()
}

// readTimes reads the expirations of invokes, and the timeouts in those, in waits and in alarms.
func (r *reader) readTimes() {
	r.Understood = append(r.Understood, xml.Name{Space: namespace, Local: "expiration"})
	r.Libraries[namespace] = function.Library{Find: findFunction}
	r.each(func(e *xmltree.Node) {
		switch {
		case isExtension(e, "timeout"):
			r.readTimeout(e)
		case !isExtension(e, "expiration"):
		case syntax.Is(e.Parent, "invoke"):
			r.Annotate(e.Parent).Expiry = &dialect.Expiry{Holder: e, Fault: timeoutFault}
		default:
			r.Refuse(e, timeCode, "%s cannot expire; put a scope with an <onAlarm> around it", syntax.Describe(e.Parent))
		}
	})
}

// readTimeout rewrites a duration of one of IBM's calendars to an until, since only some are durations of XML Schema.
func (r *reader) readTimeout(e *xmltree.Node) {
	call := r.timeoutCall(e, calendarOf(e, "calendar"), syntax.Attr(e, "duration"))
	if syntax.Is(e.Parent, "for") || syntax.Is(e.Parent, "until") {
		e = e.Parent
	}
	for _, attribute := range []string{"calendar", "calendarJNDIName", "duration"} {
		syntax.TakeAttr(e, attribute)
	}
	dialect.Become(e, "until")
	xmltree.Declare(e, "wpc", namespace)
	setXPath(e, call)
}

// calendarOf returns the name of the calendar of a timeout or a task, which have it in different attributes.
func calendarOf(e *xmltree.Node, attribute string) string {
	return cmp.Or(syntax.Attr(e, attribute), syntax.Attr(e, "calendarJNDIName"), "SIMPLE")
}

// timeoutCall returns the expression for the end of a duration. It reports a mistake at an element.
func (r *reader) timeoutCall(e *xmltree.Node, calendarName, duration string) string {
	duration = strings.Join(strings.Fields(duration), " ")
	if _, err := parseInterval(calendarName, duration); err != nil {
		r.Refuse(e, timeCode, "the timeout %q of the calendar %s cannot be computed: %v", duration, calendarName, err)
		calendarName, duration = "SIMPLE", "0seconds"
	}
	return fmt.Sprintf("wpc:timeout('%s', '%s')", strings.ToUpper(calendarName), duration)
}

var errCustomCalendar = errors.New("only SIMPLE and CRON are built in; use one of those, or compute the time in an <until>")

var calendars = map[string]func(string) (calendar.Interval, error){"SIMPLE": calendar.ParseSum, "CRON": calendar.ParseCron}

func parseInterval(calendarName, duration string) (calendar.Interval, error) {
	parse := calendars[strings.ToUpper(calendarName)]
	if parse == nil {
		return nil, errCustomCalendar
	}
	return parse(duration)
}

func findFunction(name string, arguments int) (function.Function, error) {
	if name != "timeout" || arguments != 2 {
		return nil, fmt.Errorf("IBM's function %s() is not supported; write what it does in XPath 1.0", name)
	}
	return timeout, nil
}

// timeout returns when a duration of a calendar ends, from now.
func timeout(c function.Context, args []xpath.Value) (xpath.Value, error) {
	const workOfSearch = 2000
	duration := c.Text(args[1])
	c.Account.Work(workOfSearch * (1 + strings.Count(duration, "|")))
	interval, err := parseInterval(c.Text(args[0]), duration)
	if err != nil {
		return nil, err
	}
	due := interval(c.Now)
	if due.IsZero() {
		return nil, fmt.Errorf("the time %q does not come within five years", duration)
	}
	return xpath.String(due.Format(time.RFC3339Nano)), nil
}
