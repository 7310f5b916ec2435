package openapi

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

var word = regexp.MustCompile(`[\pL\pN_]+`)

const longestName = 100

// identifier joins the words of a text in camel case. BPEL does not allow a dot in every name, so none is kept.
func identifier(text string) string {
	var name []rune
	for i, w := range word.FindAllString(text, -1) {
		for j, r := range w {
			letter := string(r)
			if i > 0 && j == 0 {
				letter = strings.ToUpper(letter)
			}
			if xsd.IsNCName("a" + letter) {
				name = append(name, []rune(letter)...)
			}
		}
	}
	short := string(name[:min(len(name), longestName)])
	if !xsd.IsNCName(short) {
		return "_" + short
	}
	return short
}

// names hands out names that differ. It has the last number that was added to each.
type names map[string]int

func (taken names) claim(text string) string {
	base := identifier(text)
	name := base
	for taken[name] > 0 {
		taken[base]++
		name = base + strconv.Itoa(taken[base])
	}
	taken[name] = 1
	return name
}
