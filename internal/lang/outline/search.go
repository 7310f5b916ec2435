package outline

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"
)

// maxSearches is how many searchable expressions a process may have.
const maxSearches = 16

// longestSearchName is in characters.
const longestSearchName = 64

var searchName = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)

// IsSearchName tells whether a text can name a searchable expression.
func IsSearchName(text string) bool {
	return utf8.RuneCountInString(text) <= longestSearchName && searchName.MatchString(text)
}

// CheckSearchName says why a process that has some searches cannot have a further one of a name.
func CheckSearchName[S any](name string, others []S, nameOf func(S) string) error {
	switch {
	case !IsSearchName(name):
		return fmt.Errorf("%q cannot name a search; begin with a letter, and use at most 64 letters, digits, dots, hyphens and underscores", name)
	case slices.ContainsFunc(others, func(other S) bool { return nameOf(other) == name }):
		return fmt.Errorf("there is a search named %q already; rename one", name)
	case len(others) >= maxSearches:
		return fmt.Errorf("a process may have at most %d searches", maxSearches)
	}
	return nil
}
