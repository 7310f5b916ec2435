package orafunc

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// writePicture is the formatter for the pictures of XSLT 2.0, such as [Y0001]-[M01]-[D01]. Names are in English.
func writePicture(t time.Time, picture string, add func(string)) error {
	for picture != "" {
		switch end := strings.IndexAny(picture, "[]"); {
		case end < 0:
			add(picture)
			return nil
		case end > 0:
			add(picture[:end])
			picture = picture[end:]
		case strings.HasPrefix(picture, "[["), strings.HasPrefix(picture, "]]"):
			add(picture[:1])
			picture = picture[2:]
		default:
			inside, rest, _ := strings.Cut(picture[1:], "]")
			m, isMarker := parseMarker(inside)
			if !isMarker || !strings.HasPrefix(picture, "["+inside+"]") {
				return fmt.Errorf("%.20q begins with no field of a picture, such as [Y0001] or [MNn]", picture)
			}
			add(m.write(t))
			picture = rest
		}
	}
	return nil
}

// marker is one field of a picture.
type marker struct {
	letter       byte
	presentation string // digits, or N, n or Nn for a name
	isOrdinal    bool
	min, max     int // widths, where 0 sets no limit
}

var markerSyntax = regexp.MustCompile(`^([YMDdFWwHhPmsfZzE])([0-9#:]{0,20}|Nn|N|n)([ot]?)(?:,(\d\d?|\*)(?:-(\d\d?|\*))?)?$`)

var usualPresentations = map[byte]string{'m': "01", 's': "01", 'F': "Nn", 'P': "n"}

func parseMarker(text string) (m marker, ok bool) {
	match := markerSyntax.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		return m, false
	}
	m.letter = match[1][0]
	m.presentation = cmp.Or(match[2], usualPresentations[m.letter], "1")
	m.isOrdinal = match[3] == "o"
	m.min, _ = strconv.Atoi(match[4]) // A star or nothing leaves 0.
	m.max, _ = strconv.Atoi(match[5])
	return m, true
}

func (m marker) write(t time.Time) string {
	isName := strings.ContainsAny(m.presentation, "Nn")
	switch {
	case m.letter == 'Z':
		return t.Format("-07:00")
	case m.letter == 'z':
		return t.Format("GMT-07:00")
	case m.letter == 'E':
		return "AD"
	case m.letter == 'f':
		return m.fraction(t)
	case m.letter == 'P':
		return m.name(t.Format("PM"))
	case m.letter == 'M' && isName:
		return m.name(t.Month().String())
	case m.letter == 'F' && isName:
		return m.name(t.Weekday().String())
	}
	return m.number(t)
}

func (m marker) name(name string) string {
	if m.max > 0 && len(name) > m.max {
		name = name[:m.max]
	}
	switch m.presentation {
	case "N":
		return strings.ToUpper(name)
	case "n":
		return strings.ToLower(name)
	}
	return name
}

func (m marker) digits() int { return max(m.min, strings.Count(m.presentation, "0")+1) }

func (m marker) number(t time.Time) string {
	number := numberIn(t, m.letter)
	if m.letter == 'Y' && (m.presentation == "01" || m.max == 2) {
		number %= 100
	}
	text := fmt.Sprintf("%0*d", m.digits(), number)
	if m.isOrdinal {
		return text + ordinalSuffix(number)
	}
	return text
}

func ordinalSuffix(number int) string {
	if last := number % 10; last >= 1 && last <= 3 && number%100/10 != 1 {
		return []string{"st", "nd", "rd"}[last-1]
	}
	return "th"
}

// fraction writes milliseconds, unless the marker has a width.
func (m marker) fraction(t time.Time) string {
	const milliseconds, nanoseconds = 3, 9
	width := max(m.digits(), m.max)
	if m.presentation == "1" && m.min == 0 && m.max == 0 {
		width = milliseconds
	}
	return fmt.Sprintf("%09d", t.Nanosecond())[:min(width, nanoseconds)]
}
