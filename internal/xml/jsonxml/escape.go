package jsonxml

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// These names stand for what a partner's JSON has and XML lacks. A type whose only child is Item is an array. Each Entry,
// which has the children "key" and "value", is a field whose name the schema does not know.
const (
	Item  = "_item"
	Entry = "_entry"
)

const emptyName = "_x_"

var (
	escapeSequence        = regexp.MustCompile(`_x[0-9A-F]{4,6}_`)
	beginningOfAnEscaping = regexp.MustCompile(`^_x[0-9A-F]{4}`)
)

// XMLName returns the element name for a field of a partner's JSON. A character that cannot stand there becomes _xHHHH_,
// as in SQL/XML. No two fields get the same name.
func XMLName(field string) string {
	switch field {
	case "":
		return emptyName
	case Item, Entry, emptyName:
		return "_x005F_" + field[1:]
	}
	var name strings.Builder
	for i, r := range field {
		probe := string(r)
		if i > 0 {
			probe = "a" + probe
		}
		if xsd.IsNCName(probe) && (r != '_' || !beginningOfAnEscaping.MatchString(field[i:])) {
			name.WriteRune(r)
		} else {
			fmt.Fprintf(&name, "_x%04X_", r)
		}
	}
	return name.String()
}

// fieldName is the inverse of XMLName.
func fieldName(name string) string {
	if name == emptyName {
		return ""
	}
	return escapeSequence.ReplaceAllStringFunc(name, func(sequence string) string {
		code, _ := strconv.ParseInt(sequence[2:len(sequence)-1], 16, 32)
		return string(rune(code))
	})
}
