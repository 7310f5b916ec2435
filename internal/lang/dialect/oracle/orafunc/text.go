package orafunc

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/javapattern"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

const space = " \t\r\n"

func trimLeft(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return xpath.String(strings.TrimLeft(c.Text(args[0]), space)), nil
}

func trimRight(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return xpath.String(strings.TrimRight(c.Text(args[0]), space)), nil
}

// indexWithin counts characters from 0, and gives -1 for a part that is not there.
func indexWithin(c function.Context, args []xpath.Value) (xpath.Value, error) {
	text := c.Text(args[0])
	return characterIndex(text, c.Account.Index(text, c.Text(args[1]))), nil
}

func lastIndexWithin(c function.Context, args []xpath.Value) (xpath.Value, error) {
	text := c.Text(args[0])
	return characterIndex(text, strings.LastIndex(text, c.Text(args[1]))), nil
}

func characterIndex(text string, byteIndex int) xpath.Number {
	if byteIndex < 0 {
		return -1
	}
	return xpath.Number(utf8.RuneCountInString(text[:byteIndex]))
}

// formatMessage fills {0}, {1} and so on. As in Java's MessageFormat, apostrophes quote text, and two stand for one.
func formatMessage(c function.Context, args []xpath.Value) (xpath.Value, error) {
	values := args[1:]
	var pieces []string
	for rest := c.Text(args[0]); rest != ""; {
		c.Account.Hold(cost.StringSize)
		var piece string
		switch end := strings.IndexAny(rest, "'{"); {
		case end < 0:
			piece, rest = rest, ""
		case end > 0:
			piece, rest = rest[:end], rest[end:]
		case rest[0] == '\'':
			piece, rest = javapattern.CutQuoted(rest)
		default:
			inside, after, isClosed := strings.Cut(rest[1:], "}")
			i, err := strconv.Atoi(inside)
			if err != nil || !isClosed || i < 0 {
				return nil, fmt.Errorf("%.20q begins with no placeholder; write a number in braces, such as {0}", rest)
			}
			piece, rest = "{"+inside+"}", after
			if i < len(values) {
				piece = xpath.StringOf(values[i], c.Account)
			}
		}
		pieces = append(pieces, piece)
	}
	return xpath.String(c.Account.Join(pieces, "")), nil
}

func encodeBase64(c function.Context, args []xpath.Value) (xpath.Value, error) {
	text := c.Text(args[0])
	c.Account.Hold(base64.StdEncoding.EncodedLen(len(text)))
	return xpath.String(base64.StdEncoding.EncodeToString([]byte(text))), nil
}

func decodeBase64(c function.Context, args []xpath.Value) (xpath.Value, error) {
	text := xmltree.TrimSpace(c.Text(args[0]))
	c.Account.Hold(len(text))
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	if _, found := xmltree.IllegalRune(string(data)); found {
		return nil, errors.New("the data is no text in UTF-8 that XML can hold")
	}
	return xpath.String(data), nil
}

func squareRoot(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return xpath.Number(math.Sqrt(xpath.NumberOf(args[0], c.Account))), nil
}
