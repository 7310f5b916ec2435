package xpath

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTokens bounds the depth of a chain such as 1 + 1 + …, which nests without parentheses.
const maxTokens = 10_000

type tokenKind uint8

const (
	endToken  tokenKind = iota
	nameToken           // a QName or prefix:*; the parser tells operators such as div by their place
	variableToken
	numberToken
	literalToken
	symbolToken
)

type token struct {
	kind       tokenKind
	text       string // as written
	start, end int
}

// A symbol comes before any other that is a prefix of it.
var symbols = []string{"::", "//", "..", "!=", "<=", ">=", "(", ")", "[", "]", ".", "@", ",", "/", "|", "+", "-", "=", "<", ">", "*"}

// borrowed gives the XPath for operators of other languages.
var borrowed = []struct{ wrong, right string }{{"==", "="}, {"&&", "and"}, {"||", "or"}, {"<>", "!="}, {"%", "mod"}}

// lex returns the tokens of text, of which the last is always the end.
func lex(text string, s Static) ([]token, error) {
	var tokens []token
	next := scan
	if s.Version2 {
		next = scan2
	}
	for at := 0; ; {
		at = skipSpace(text, at)
		if s.Version2 {
			var err error
			at, err = skipComments(text, at)
			if err != nil {
				return []token{{endToken, "", at, at}}, err
			}
		}
		if at == len(text) {
			return append(tokens, token{endToken, "", at, at}), nil
		}
		kind, length, err := next(text, at)
		if kind == numberToken && s.Exponents && !s.Version2 {
			length += exponentLength(text[at+length:])
		}
		if len(tokens) == maxTokens {
			err = errorAt(text, at, "the expression has more than %d tokens", maxTokens)
		}
		if err != nil {
			return []token{{endToken, "", at, at}}, err
		}
		tokens = append(tokens, token{kind, text[at : at+length], at, at + length})
		at += length
	}
}

func skipSpace(text string, at int) int {
	return len(text) - len(strings.TrimLeft(text[at:], " \t\r\n"))
}

func scan(text string, at int) (kind tokenKind, length int, err error) {
	rest := text[at:]
	length = numberLength(rest)
	if length > 0 {
		return numberToken, length, nil
	}
	length = qnameLength(rest)
	if length > 0 {
		if strings.HasPrefix(rest[length:], ":*") && length == ncnameLength(rest) {
			length += 2
		}
		return nameToken, length, nil
	}
	switch rest[0] {
	case '$':
		length = qnameLength(rest[1:])
		if length == 0 {
			return 0, 0, errorAt(text, at, "the name of a variable must follow $")
		}
		return variableToken, length + 1, nil
	case '\'', '"':
		length = strings.IndexByte(rest[1:], rest[0])
		if length < 0 {
			return 0, 0, errorAt(text, at, "the string has no closing %c", rest[0])
		}
		return literalToken, length + 2, nil
	}
	for _, b := range borrowed {
		if strings.HasPrefix(rest, b.wrong) {
			return 0, 0, errorAt(text, at, "%q is not an XPath operator; write %q", b.wrong, b.right)
		}
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(rest, symbol) {
			return symbolToken, len(symbol), nil
		}
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return 0, 0, errorAt(text, at, "unexpected character %q", r)
}

func numberLength(text string) int {
	length, digits, point := 0, false, false
	for ; length < len(text); length++ {
		if c := text[length]; '0' <= c && c <= '9' {
			digits = true
		} else if c == '.' && !point {
			point = true
		} else {
			break
		}
	}
	if !digits {
		return 0
	}
	return length
}

// IsQName tells whether text is a name, with or without a prefix.
func IsQName(text string) bool { return text != "" && qnameLength(text) == len(text) }

func qnameLength(text string) int {
	length := ncnameLength(text)
	if length > 0 && strings.HasPrefix(text[length:], ":") {
		if local := ncnameLength(text[length+1:]); local > 0 {
			return length + 1 + local
		}
	}
	return length
}

func ncnameLength(text string) int {
	for i, r := range text {
		starts := r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)
		continues := r == '-' || r == '.' || r == '·' || unicode.IsDigit(r) || unicode.IsMark(r)
		if !starts && (i == 0 || !continues) {
			return i
		}
	}
	return len(text)
}
