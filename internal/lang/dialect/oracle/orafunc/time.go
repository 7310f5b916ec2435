package orafunc

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javapattern"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// The engine's zone is UTC, so that an expression means the same on every server.

func current(layout string) function.Function {
	return func(c function.Context, _ []xpath.Value) (xpath.Value, error) {
		return xpath.String(c.Now.UTC().Format(layout)), nil
	}
}

// parseMoment reads a dateTime, a date or a time.
func parseMoment(text string) (xsdtime.Moment, error) {
	for _, layout := range []xsdtime.Layout{xsdtime.DateTime, xsdtime.Date, xsdtime.Time} {
		if moment, ok := layout.Parse(xmltree.TrimSpace(text)); ok {
			return moment, nil
		}
	}
	return xsdtime.Moment{}, fmt.Errorf("%.60q is not a dateTime such as 2030-01-31T12:00:00Z or a date such as 2030-01-31", text)
}

// shift adds a duration to a dateTime or date if the sign is 1, and subtracts it if that is -1.
func shift(sign int64) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		moment, err := parseMoment(c.Text(args[0]))
		if err != nil {
			return nil, err
		}
		duration, err := xsdtime.ParseDuration(c.Text(args[1]))
		if err != nil {
			return nil, err
		}
		months, seconds := duration.Halves()
		duration, err = xsdtime.DurationOf(months.Mul(months, big.NewRat(sign, 1)), seconds.Mul(seconds, big.NewRat(sign, 1)))
		if err != nil {
			return nil, err
		}
		start, startExists := xsdtime.DateTime.At(moment.Time(), moment.Zoned())
		sum, sumExists := start.Add(duration)
		if !startExists || !sumExists {
			return nil, errors.New("the year cannot be written")
		}
		return xpath.String(sum.Local()), nil
	}
}

// field gives the number that a letter stands for in a picture.
func field(letter byte) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		moment, err := parseMoment(c.Text(args[0]))
		if err != nil {
			return nil, err
		}
		number := numberIn(moment.Time(), letter)
		return xpath.Number(number), nil
	}
}

func zoneOf(c function.Context, args []xpath.Value) (xpath.Value, error) {
	moment, err := parseMoment(c.Text(args[0]))
	if err != nil || !moment.Zoned() {
		return xpath.String(""), err
	}
	return xpath.String(moment.Time().Format("-07:00")), nil
}

// numberIn returns the field that a letter stands for in a picture of XSLT 2.0.
func numberIn(t time.Time, letter byte) int {
	switch letter {
	case 'Y':
		return t.Year()
	case 'M':
		return int(t.Month())
	case 'D':
		return t.Day()
	case 'd':
		return t.YearDay()
	case 'F':
		return (int(t.Weekday())+6)%7 + 1
	case 'W':
		_, week := t.ISOWeek()
		return week
	case 'w':
		return (t.Day() + 6) / 7
	case 'H':
		return t.Hour()
	case 'h':
		return (t.Hour()+11)%12 + 1
	case 'm':
		return t.Minute()
	case 's':
		return t.Second()
	}
	return 0
}

// formatter writes a time, and calls add for each piece.
type formatter func(t time.Time, format string, add func(piece string)) error

func formatTime(c function.Context, t time.Time, format string, write formatter) (xpath.Value, error) {
	var pieces []string
	err := write(t, format, func(piece string) {
		c.Account.Hold(cost.StringSize + len(piece))
		pieces = append(pieces, piece)
	})
	return xpath.String(c.Account.Join(pieces, "")), err
}

// formatting gives "" for an empty value, since mappings format optional elements without a test.
func formatting(write formatter) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		text := c.Text(args[0])
		if xmltree.IsSpace(text) {
			return xpath.String(""), nil
		}
		moment, err := parseMoment(text)
		if err != nil {
			return nil, err
		}
		return formatTime(c, moment.Time(), c.Text(args[1]), write)
	}
}

func currentByPattern(usual string) function.Function {
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		pattern := usual
		if len(args) > 0 {
			pattern = c.Text(args[0])
		}
		return formatTime(c, c.Now.UTC(), pattern, javapattern.WriteDate)
	}
}
