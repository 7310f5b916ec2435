package settings

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

// The errors of this file continue a sentence that begins with the name of a flag, variable or key.

var errNotBool = errors.New("must be true or false")

// value is a flag that a function parses.
type value[T comparable] struct {
	to    *T
	parse func(string) (T, error)
}

func parsed[T comparable](to *T, parse func(string) (T, error)) value[T] { return value[T]{to, parse} }

func (v value[T]) Type() string { return "value" }

func (v value[T]) Set(text string) (err error) {
	*v.to, err = v.parse(text)
	return err
}

// String is the default in the help, where the engine's own defaults, for which zero stands, are part of the usage.
func (v value[T]) String() string {
	if *v.to == *new(T) {
		return ""
	}
	return fmt.Sprint(*v.to)
}

// path is a flag that names a file or folder. In the settings file it is relative to that file.
type path struct{ to *string }

func (p path) Type() string   { return "path" }
func (p path) String() string { return *p.to }

func (p path) Set(text string) error {
	*p.to = text
	if text == "" {
		return errors.New("must be a path")
	}
	return nil
}

// list is a flag that may be repeated.
type list struct {
	given []string
	add   func(string) error // It may be nil.
}

func (l *list) Type() string   { return "list" }
func (l *list) String() string { return "" }

func (l *list) Set(text string) error {
	l.given = append(l.given, text)
	if l.add == nil {
		return nil
	}
	return l.add(text)
}

func hosts(to *[]string) *list {
	return &list{add: func(text string) error {
		if strings.ContainsAny(text, "/@") {
			return errors.New("must be a host's name, without a scheme or path")
		}
		*to = append(*to, strings.Fields(strings.ReplaceAll(text, ",", " "))...)
		return nil
	}}
}

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if slices.Contains(choices, T(text)) {
			return T(text), nil
		}
		wanted := string(choices[0])
		for _, choice := range choices[1 : len(choices)-1] {
			wanted += ", " + string(choice)
		}
		return "", fmt.Errorf("must be %s or %s", wanted, choices[len(choices)-1])
	}
}

// asWritten takes any text.
func asWritten(text string) (string, error) { return text, nil }

func parseListen(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return "", errors.New("must be HOST:PORT, such as " + DefaultListen)
	}
	return text, nil
}

func parseURL(text string) (string, error) {
	if httpurl.Parse(text) == nil {
		return "", errors.New("must be an http or https URL")
	}
	return text, nil
}

func parseLevel(text string) (level slog.Level, err error) {
	if level.UnmarshalText([]byte(text)) != nil {
		err = errors.New("must be debug, info, warn or error")
	}
	return level, err
}

func parseCount[T int | int64](text string) (T, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 {
		return 0, errors.New("must be a whole number above 0")
	}
	return T(n), nil
}

var (
	sizeForm  = regexp.MustCompile(`^(\d+) *([a-z]*)$`)
	sizeUnits = map[string]int64{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
	daysForm  = regexp.MustCompile(`^(\d+)d(\d.*)?$`)
)

func parseSize(text string) (int64, error) {
	if found := sizeForm.FindStringSubmatch(strings.ToLower(text)); found != nil {
		n, err := strconv.ParseInt(found[1], 10, 64)
		unit, isUnit := sizeUnits[found[2]]
		if err == nil && isUnit && 0 < n && n < math.MaxInt64/unit {
			return n * unit, nil
		}
	}
	return 0, errors.New("must be a size above 0, such as 500kB or 16MiB")
}

// ParseDuration is time.ParseDuration for lengths above zero, with days of 24 hours in front: 30d, 1d12h.
func ParseDuration(text string) (time.Duration, error) {
	if found := daysForm.FindStringSubmatch(text); found != nil {
		text = strings.Repeat(found[1]+"h", 24) + found[2] // The library adds these up, and detects an overflow.
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("must be a length of time above 0, such as 90s, 15m, 12h or 30d")
	}
	return d, nil
}

func orForever[T int | time.Duration](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		if text == "forever" {
			return -1, nil
		}
		n, err := parse(text)
		if err != nil {
			return 0, fmt.Errorf("%w, or forever", err)
		}
		return n, nil
	}
}
