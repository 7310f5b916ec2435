package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// Deadline is a time value of XPDL in one of its fixed forms. The zero Deadline never comes.
type Deadline struct {
	form   deadlineForm
	offset Duration
	iso    xsdtime.Duration
	at     time.Time
}

type deadlineForm uint8

const (
	never deadlineForm = iota
	afterOffset
	afterISO
	atInstant
	atLocalTime
)

// ErrNotFixed says that a time value has none of the fixed forms, and so may be a script.
var ErrNotFixed = errors.New(`not a time such as "3 days", "PT2H", "timedelta(hours=2)" or "2026-12-24T09:00:00Z"`)

var (
	numberForm    = regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)$`)
	timedeltaForm = regexp.MustCompile(`(?s)^(?:datetime\.)?timedelta\s*\((.*)\)$`)
	durationUnits = map[string]string{"Y": "years", "M": "months", "D": "days", "h": "hours", "m": "minutes", "s": "seconds"}
)

// ParseDeadline reads a time value. A bare number is in the process's DurationUnit: Y, M, D, h, m or s.
func ParseDeadline(text, durationUnit string) (Deadline, error) {
	text = strings.TrimSpace(text)
	if text == "" || text == "None" {
		return Deadline{}, nil
	}
	if numberForm.MatchString(text) {
		name, ok := durationUnits[durationUnit]
		if !ok {
			return Deadline{}, fmt.Errorf("the time %s has no unit: set the process's DurationUnit to Y, M, D, h, m or s", text)
		}
		text += " " + name
	}
	if durationForm.MatchString(strings.ToLower(text)) {
		d, err := ParseDuration(text)
		return Deadline{form: afterOffset, offset: d}, err
	}
	if m := timedeltaForm.FindStringSubmatch(text); m != nil {
		d, err := parseTimedelta(m[1])
		if err == nil {
			err = d.check(text)
		}
		return Deadline{form: afterOffset, offset: d}, err
	}
	if d, err := xsdtime.ParseDuration(text); err == nil {
		return Deadline{form: afterISO, iso: d}, nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for zone, form := range map[string]deadlineForm{"Z07:00": atInstant, "": atLocalTime} {
			if t, err := time.Parse(layout+zone, strings.Replace(text, " ", "T", 1)); err == nil {
				return Deadline{form: form, at: t}, nil
			}
		}
	}
	return Deadline{}, ErrNotFixed
}

// timedeltaParameters are in Python's order.
var timedeltaParameters = []struct {
	name   string
	length time.Duration
}{
	{"days", lengths[day]}, {"seconds", time.Second}, {"microseconds", time.Microsecond}, {"milliseconds", time.Millisecond},
	{"minutes", time.Minute}, {"hours", time.Hour}, {"weeks", lengths[week]},
}

func parseTimedelta(arguments string) (Duration, error) {
	sum := Duration{unit: second}
	for i, argument := range strings.FieldsFunc(strings.TrimSpace(arguments), func(r rune) bool { return r == ',' }) {
		name, number, named := strings.Cut(argument, "=")
		if !named {
			number = name
		}
		var length time.Duration
		for j, p := range timedeltaParameters {
			if named && p.name == strings.TrimSpace(name) || !named && i == j {
				length = p.length
			}
		}
		number = strings.TrimSpace(number)
		if length == 0 || !numberForm.MatchString(number) {
			return Duration{}, ErrNotFixed
		}
		amount, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return Duration{}, ErrNotFixed
		}
		sum.amount += amount * length.Seconds()
	}
	return sum, nil
}

// Times multiplies a deadline that is a duration. A date stays as it is.
func (d Deadline) Times(n int) Deadline {
	d.offset.amount *= float64(n)
	d.iso = d.iso.Times(n)
	return d
}

var isoDaysOrMonths = regexp.MustCompile(`^P(\d+)([DMY])$`)

// AsIntervalFrom returns the interval of a cycle that begins at a date. If that is in local time, then whole days, months or
// years of ISO 8601 keep its time of day when the clocks change.
func (d Deadline) AsIntervalFrom(first Deadline) Deadline {
	parts := isoDaysOrMonths.FindStringSubmatch(d.iso.String())
	if parts == nil || first.form != atLocalTime {
		return d
	}
	onCalendar, err := ParseDeadline(parts[1], parts[2])
	if err != nil { // It is too long for that form.
		return d
	}
	return onCalendar
}

// When returns the time of a deadline that is set at the given time, or false if it never comes.
// A date and time without a zone is in the calendar's.
func (c *Calendar) When(meter *budget.Meter, d Deadline, from time.Time) (due time.Time, comes bool, err error) {
	switch t := d.at; d.form {
	case afterOffset:
		due, err = c.Add(meter, from, d.offset)
		return due, err == nil, err
	case afterISO:
		return d.iso.AddTo(from), true, nil
	case atLocalTime:
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.zone), true, nil
	}
	return d.at, d.form == atInstant, nil
}
