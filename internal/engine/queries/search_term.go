package queries

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// searchTerm is InstanceFilter.Search, taken apart.
type searchTerm struct {
	name     string // It is empty for any name.
	value    string
	isPrefix bool
}

// parseSearchTerm gives a meaning only to the first = and to a * at the end, and to neither if a backslash comes before it.
func parseSearchTerm(text string) (term searchTerm, err error) {
	text = strings.TrimSpace(text)
	var literal []byte
	hasName := false
	for i := 0; i < len(text); i++ {
		isLast := i == len(text)-1
		switch c := text[i]; {
		case c == '\\' && !isLast && strings.IndexByte(`*=\`, text[i+1]) >= 0:
			i++
			literal = append(literal, text[i])
		case c == '=' && !hasName:
			hasName = true
			term.name = strings.TrimSpace(string(literal))
			literal = nil
		case c == '*' && isLast:
			term.isPrefix = true
		default:
			literal = append(literal, c)
		}
	}
	if term.isPrefix {
		term.value = kernel.SearchValuePrefix(string(literal))
	} else {
		term.value = kernel.SearchValue(string(literal))
	}
	switch {
	case term.name != "" && !outline.IsSearchName(term.name):
		return term, errkind.Invalid.Errorf(`%q cannot be the name of a search; for a value with = in it, write \=`, term.name)
	case term.value == "" && !term.isPrefix:
		return term, errkind.Invalid.Errorf("the search %q has no value; write NAME=VALUE, NAME=PREFIX* or only the value", text)
	}
	return term, nil
}

// matches tells whether the term finds one of an instance's search values.
func (t searchTerm) matches(values map[string]string) bool {
	for name, value := range values {
		valueMatches := value == t.value || (t.isPrefix && strings.HasPrefix(value, t.value))
		if valueMatches && passes(t.name, name) {
			return true
		}
	}
	return false
}

// keysUnder returns the prefix of the keys in the index that the term finds under one name.
func (t searchTerm) keysUnder(name string) string {
	if t.isPrefix {
		return kernel.SearchKeysBeginning(name, t.value)
	}
	return kernel.SearchKeysOf(name, t.value)
}
