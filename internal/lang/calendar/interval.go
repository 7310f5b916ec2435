package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// Interval returns when a wait ends that begins at some time, or zero if it never does. It counts in UTC.
type Interval func(from time.Time) time.Time

// maxTerms bounds the terms of a sum, and the alternatives of a cron expression.
const maxTerms = 16

var termForm = regexp.MustCompile(`^(\d{1,9})(ms|seconds|minutes|hours|days|months|years)$`)

// ParseSum reads terms such as "2days 3hours", which are added from left to right.
func ParseSum(text string) (Interval, error) {
	terms := strings.Fields(text)
	if len(terms) == 0 || len(terms) > maxTerms {
		return nil, fmt.Errorf(`write from 1 to %d terms, as in "2days 3hours"`, maxTerms)
	}
	forms := map[string]string{"seconds": "PT%sS", "minutes": "PT%sM", "hours": "PT%sH", "days": "P%sD", "months": "P%sM", "years": "P%sY"}
	var durations []xsdtime.Duration
	for _, term := range terms {
		match := termForm.FindStringSubmatch(term)
		if match == nil {
			return nil, fmt.Errorf("%q is not a whole number with ms, seconds, minutes, hours, days, months or years right after it", term)
		}
		amount, unit := match[1], match[2]
		if unit == "ms" {
			milliseconds, _ := strconv.Atoi(amount) // It has at most nine digits.
			amount = fmt.Sprintf("%d.%03d", milliseconds/1000, milliseconds%1000)
			unit = "seconds"
		}
		d, err := xsdtime.ParseDuration(fmt.Sprintf(forms[unit], amount))
		if err != nil {
			return nil, fmt.Errorf("%q is too long", term)
		}
		durations = append(durations, d)
	}
	return func(from time.Time) time.Time {
		due := from.UTC()
		for _, d := range durations {
			due = d.AddTo(due)
		}
		return due
	}, nil
}

// ParseCron reads six fields, from the second to the day of the week. Of several expressions with "|" between them, the one
// that comes first counts.
func ParseCron(text string) (Interval, error) {
	alternatives := strings.Split(text, "|")
	if len(alternatives) > maxTerms {
		return nil, fmt.Errorf("write at most %d expressions", maxTerms)
	}
	var schedules []cron.Schedule
	for _, alternative := range alternatives {
		schedule, err := parseSchedule(strings.Fields(alternative))
		if err != nil {
			return nil, err
		}
		schedules = append(schedules, schedule)
	}
	return func(from time.Time) (first time.Time) {
		for _, schedule := range schedules {
			if due := schedule.Next(from.UTC()); !due.IsZero() && (first.IsZero() || due.Before(first)) {
				first = due
			}
		}
		return first
	}, nil
}

func parseSchedule(fields []string) (cron.Schedule, error) {
	const dayOfMonth, dayOfWeek, count = 3, 5, 6
	switch {
	case len(fields) != count:
		return nil, errors.New("write six fields: second, minute, hour, day of the month, month and day of the week")
	case strings.Contains(fields[dayOfMonth], "L"):
		return nil, errors.New("the last day of a month, L, is not supported; name the days")
	case strings.ContainsAny(fields[dayOfWeek], "0123456789"): // Calendars differ in which day is the first.
		return nil, errors.New("write the days of the week by name, as in MON-FRI")
	}
	parser := cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow)
	return parser.Parse("TZ=UTC " + strings.Join(fields, " "))
}
