package rest

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
)

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

func placeholdersOf(template string) (names []string) {
	for _, found := range placeholder.FindAllString(template, -1) {
		names = append(names, strings.Trim(found, "{}"))
	}
	return names
}

// escape leaves only the characters that have no meaning anywhere in a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// extendAddress adds a path, which may have a query, to the address's own.
func extendAddress(to *url.URL, template string, input fields) error {
	pathTemplate, queryTemplate, _ := strings.Cut(template, "?")
	path, err := fill(pathTemplate, input, isSafeInPath)
	if err != nil {
		return err
	}
	query, err := fill(queryTemplate, input, func(string) bool { return true })
	if err != nil {
		return err
	}
	if path != "" {
		to.RawPath = strings.TrimSuffix(to.EscapedPath(), "/") + "/" + strings.TrimPrefix(path, "/")
		to.Path, err = url.PathUnescape(to.RawPath)
	}
	to.RawQuery = joinQueries(to.RawQuery, query)
	return err
}

// unfitForURL matches what net/url would not keep in a path as it is written. It would then escape the whole path anew, and
// turn each %2F of a value into a slash.
var unfitForURL = regexp.MustCompile(`[^A-Za-z0-9._~!$&'()*+,;=:@/%\[\]-]+`)

func fill(template string, input fields, isSafe func(string) bool) (filled string, err error) {
	filled = placeholder.ReplaceAllStringFunc(template, func(found string) string {
		name := strings.Trim(found, "{}")
		switch values := input.take(name); {
		case len(values) != 1 || !values[0].IsScalar():
			err = fmt.Errorf("the path needs one value for {%s}, but that field is absent, null, an array or an object", name)
		case !isSafe(values[0].Text()):
			err = fmt.Errorf("the field %s cannot fill the path: it is empty, or has . or .. as a segment, which would lead to another resource", name)
		default:
			return escape(values[0].Text())
		}
		return ""
	})
	return unfitForURL.ReplaceAllStringFunc(filled, escape), err
}

// isSafeInPath also looks between slashes, because some servers unescape a path before they resolve its dots.
func isSafeInPath(text string) bool {
	segments := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	return len(segments) > 0 && !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

// addQuery does not let a field contradict a parameter that the settings fix.
func addQuery(to *url.URL, values []jsonxml.Value) error {
	fixed := to.Query()
	for _, v := range values {
		if fixed.Has(v.Name()) {
			return fmt.Errorf("the field %s would repeat a parameter that the address or the path already has; remove one of them", v.Name())
		}
	}
	to.RawQuery = joinQueries(to.RawQuery, encodeForm(values))
	return nil
}

func joinQueries(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "&" + second
}

// encodeForm repeats a name for each scalar of an array, puts the names of nested fields in brackets, and leaves out null.
func encodeForm(values []jsonxml.Value) string {
	var pairs []string
	for _, v := range values {
		pairs = appendPairs(pairs, v.Name(), v)
	}
	return strings.Join(pairs, "&")
}

func appendPairs(pairs []string, name string, v jsonxml.Value) []string {
	if v.IsScalar() {
		return append(pairs, escape(name)+"="+escape(v.Text()))
	}
	for i, member := range v.Members() {
		switch {
		case v.IsObject():
			pairs = appendPairs(pairs, name+"["+member.Name()+"]", member)
		case member.IsScalar():
			pairs = appendPairs(pairs, name, member)
		default:
			pairs = appendPairs(pairs, name+"["+strconv.Itoa(i)+"]", member)
		}
	}
	return pairs
}
