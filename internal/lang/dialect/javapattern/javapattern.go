// Package javapattern reads the patterns by which Java formats values.
package javapattern

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// WriteDate follows a pattern of SimpleDateFormat, such as yyyy-MM-dd, and calls add for each piece. Names are in English.
func WriteDate(t time.Time, pattern string, add func(string)) error {
	for pattern != "" {
		letter := pattern[0]
		rest := strings.TrimLeft(pattern, pattern[:1])
		var piece string
		switch {
		case letter == '\'':
			piece, rest = CutQuoted(pattern)
		case ('a' <= letter && letter <= 'z') || ('A' <= letter && letter <= 'Z'):
			piece = patternField(t, letter, len(pattern)-len(rest))
			if piece == "" {
				return fmt.Errorf("the letter %c has no meaning in a pattern such as yyyy-MM-dd; put text between apostrophes", letter)
			}
		default:
			piece, rest = pattern[:1], pattern[1:]
		}
		add(piece)
		pattern = rest
	}
	return nil
}

// goLayouts has the fields that are no plain number. The first layout is for one letter, and the last for all longer runs.
var goLayouts = map[byte][]string{
	'M': {"1", "01", "Jan", "January"},
	'E': {"Mon", "Mon", "Mon", "Monday"},
	'a': {"PM"},
	'z': {"MST"},
	'Z': {"-0700"},
	'X': {"Z07", "Z0700", "Z07:00"},
}

// patternField writes a run of one letter, or returns "" if that has no meaning.
func patternField(t time.Time, letter byte, count int) string {
	if layouts := goLayouts[letter]; layouts != nil {
		return t.Format(layouts[min(count, len(layouts))-1])
	}
	_, week := t.ISOWeek()
	number, isNumber := map[byte]int{
		'y': t.Year(), 'Y': t.Year(), 'd': t.Day(), 'D': t.YearDay(), 'u': (int(t.Weekday())+6)%7 + 1, 'w': week, 'F': (t.Day() + 6) / 7,
		'H': t.Hour(), 'k': (t.Hour()+23)%24 + 1, 'K': t.Hour() % 12, 'h': (t.Hour()+11)%12 + 1,
		'm': t.Minute(), 's': t.Second(), 'S': t.Nanosecond() / int(time.Millisecond),
	}[letter]
	if !isNumber {
		return ""
	}
	if (letter == 'y' || letter == 'Y') && count == 2 {
		number %= 100
	}
	digits := strconv.Itoa(number)
	return strings.Repeat("0", max(count-len(digits), 0)) + digits
}

// CutQuoted reads what an apostrophe begins in a pattern of Java.
func CutQuoted(pattern string) (text, rest string) {
	if after, isDoubled := strings.CutPrefix(pattern, "''"); isDoubled {
		return "'", after
	}
	var pieces []string
	for rest = pattern; strings.HasPrefix(rest, "'"); {
		text, rest, _ = strings.Cut(rest[1:], "'")
		pieces = append(pieces, text)
	}
	return strings.Join(pieces, "'"), rest
}
