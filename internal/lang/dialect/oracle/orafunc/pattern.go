package orafunc

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// writePattern is the formatter for the patterns of Java's SimpleDateFormat, such as yyyy-MM-dd. Names are in English.
func writePattern(t time.Time, pattern string, add func(string)) error {
	for pattern != "" {
		letter := pattern[0]
		rest := strings.TrimLeft(pattern, pattern[:1])
		var piece string
		switch {
		case letter == '\'':
			piece, rest = cutQuoted(pattern)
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

// pictureLetters gives, for a number in a pattern, its letter in a picture.
var pictureLetters = map[byte]byte{'y': 'Y', 'Y': 'Y', 'M': 'M', 'd': 'D', 'D': 'd', 'u': 'F', 'w': 'W', 'F': 'w', 'H': 'H', 'h': 'h', 'm': 'm', 's': 's'}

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
	number, isNumber := numberIn(t, pictureLetters[letter])
	switch {
	case letter == 'S':
		number = t.Nanosecond() / int(time.Millisecond)
	case letter == 'k':
		number = (t.Hour()+23)%24 + 1
	case letter == 'K':
		number = t.Hour() % 12
	case !isNumber:
		return ""
	case pictureLetters[letter] == 'Y' && count == 2:
		number %= 100
	}
	digits := strconv.Itoa(number)
	return strings.Repeat("0", max(count-len(digits), 0)) + digits
}
