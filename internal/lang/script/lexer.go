package script

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	literalToken
	signToken
)

// maxNesting bounds the recursion of the parsers, and of what they make.
const maxNesting = 200

// lexer reads the expression language or Java, one token ahead. A copy of it is a place to come back to.
type lexer struct {
	source  string
	java    bool
	nesting int

	kind       tokenKind
	start, end int
	text       string
	value      Value
}

var (
	wordForm   = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*`)
	numberForm = regexp.MustCompile(`^(?:0[xX][0-9a-fA-F]+[lL]?|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[lLfFdD]?)`)
	signForm   = regexp.MustCompile(`^(?s:[-+*/%&|^=!<>]=|&&|\|\||\+\+|--|.)`)
)

func (l *lexer) failAt(offset int, format string, args ...any) {
	Fail(ErrorAt(l.source, offset, fmt.Errorf(format, args...)))
}

func (l *lexer) unexpected(want string) {
	if l.kind == endToken {
		l.failAt(l.start, "the text ends where %s should be", want)
	}
	l.failAt(l.start, "found %.40q where %s should be", l.text, want)
}

func (l *lexer) deeper() {
	l.nesting++
	if l.nesting > maxNesting {
		l.failAt(l.start, "this is nested or chained more than %d deep", maxNesting)
	}
}

func (l *lexer) unwind(nesting int) { l.nesting = nesting }

func (l *lexer) skipSpace() (rest string) {
	for rest = l.source[l.end:]; ; {
		rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' })
		switch {
		case l.java && strings.HasPrefix(rest, "//"):
			_, rest, _ = strings.Cut(rest, "\n")
		case l.java && strings.HasPrefix(rest, "/*"):
			_, after, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				l.failAt(len(l.source)-len(rest), "this comment is not closed")
			}
			rest = after
		default:
			return rest
		}
	}
}

func (l *lexer) next() {
	rest := l.skipSpace()
	l.start = len(l.source) - len(rest)
	if rest == "" {
		l.kind, l.text = endToken, ""
	} else if rest[0] == '"' || rest[0] == '\'' {
		l.quoted(rest)
	} else if number := numberForm.FindString(rest); number != "" {
		l.text = number
		l.number()
	} else if word := wordForm.FindString(rest); word != "" {
		l.setWord(word)
	} else {
		l.setSign(signForm.FindString(rest))
	}
	l.end = l.start + len(l.text)
}

func (l *lexer) setWord(text string) {
	l.text = text
	switch text {
	case "true", "false":
		l.kind = literalToken
		l.value = Bool(text == "true")
	case "null":
		l.kind = literalToken
		l.value = Value{}
	default:
		l.kind = wordToken
	}
}

func (l *lexer) setSign(text string) {
	l.kind = signToken
	l.text = text
	if text == "--" && !l.java { // The expression language has no decrement, so these are two minus signs.
		l.text = "-"
	}
}

func (l *lexer) number() {
	base := 10
	if l.java {
		base = 0
	}
	n, err := strconv.ParseInt(strings.TrimRight(l.text, "lL"), base, 64)
	l.kind, l.value = literalToken, Int(n)
	if err != nil && strings.ContainsAny(l.text, ".eEfFdD") {
		var f float64
		f, err = strconv.ParseFloat(strings.TrimRight(l.text, "fFdD"), 64)
		l.value = Decimal(f)
	}
	if err != nil {
		l.failAt(l.start, "%.40s is not a number of 64 bits", l.text)
	}
}

func (l *lexer) quoted(rest string) {
	var text strings.Builder
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == rest[0]:
			l.kind, l.text, l.value = literalToken, rest[:i+1], String(text.String())
			return
		case c != '\\' || i+1 == len(rest):
			text.WriteByte(c)
		case strings.IndexByte(`\'"`, rest[i+1]) >= 0:
			i++
			text.WriteByte(rest[i])
		case strings.HasPrefix(rest[i:], `\u`):
			var units []uint16
			for ; strings.HasPrefix(rest[i:], `\u`); i += 6 {
				unit, err := strconv.ParseUint(rest[i+2:min(i+6, len(rest))], 16, 16)
				if err != nil || i+6 > len(rest) {
					l.failAt(l.start+i, `\u needs four hexadecimal digits`)
				}
				units = append(units, uint16(unit))
			}
			i--
			text.WriteString(string(utf16.Decode(units)))
		default:
			known := strings.IndexByte("ntrbf", rest[i+1])
			if known < 0 {
				l.failAt(l.start+i, `this escape is unknown: write \\ for a backslash`)
			}
			i++
			text.WriteByte("\n\t\r\b\f"[known])
		}
	}
	l.failAt(l.start, "this string is not closed")
}

// take passes over a word or a sign, if it is next.
func (l *lexer) take(text string) bool {
	found := l.text == text
	if found {
		l.next()
	}
	return found
}

func (l *lexer) expect(text string) {
	if !l.take(text) {
		l.unexpected(strconv.Quote(text))
	}
}

func (l *lexer) word() string {
	if l.kind != wordToken {
		l.unexpected("a name")
	}
	text := l.text
	l.next()
	return text
}

// list reads items between commas, and the sign that closes them.
func (l *lexer) list(closing string, item func()) {
	for first := true; !l.take(closing); first = false {
		if !first && !l.take(",") {
			l.unexpected(fmt.Sprintf(`"," or %q`, closing))
		}
		item()
	}
}

// CheckSource fails if a source is too long.
func CheckSource(source string) {
	if len(source) > MaxSource {
		Fail(ErrorAt(source, 0, fmt.Errorf("the source is longer than %d KiB", MaxSource>>10)))
	}
}
