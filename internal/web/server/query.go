package server

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
)

// parameter is one of a query, or a header.
type parameter struct {
	name, description string
	kind              kind
	header            bool
}

// kind is the values that a parameter can have.
type kind struct {
	schema schema
	wanted string
	valid  func(string) bool
}

var (
	text     = kind{schema{Type: "string"}, "", func(string) bool { return true }}
	boolean  = kind{schema{Type: "boolean"}, "true or false", func(s string) bool { return s == "true" || s == "false" }}
	dateTime = kind{schema{Type: "string", Format: "date-time"}, "a time such as 2030-01-31T08:00:00Z, with any + written as %2B", func(s string) bool {
		_, err := time.Parse(time.RFC3339, s)
		return err == nil
	}}
)

// integers has no upper bound if most is zero.
func integers(least, most int) kind {
	k := kind{schema: schema{Type: "integer", Minimum: &least, Maximum: most}, wanted: fmt.Sprintf("a whole number from %d", least)}
	if most != 0 {
		k.wanted += fmt.Sprintf(" to %d", most)
	}
	k.valid = func(s string) bool {
		n, err := strconv.Atoi(s)
		return err == nil && n >= least && (most == 0 || n <= most)
	}
	return k
}

func (k kind) parameter(name, description string) parameter {
	return parameter{name: name, description: description, kind: k}
}

// query holds values that are valid for their parameters. An empty one counts as absent, and reads as zero.
type query struct{ url.Values }

// readQuery refuses what the route does not know, since a misspelt filter would silently match everything. Outside
// /v1 it does not: probes, scrapers and SOAP clients add parameters of their own.
func (r *route) readQuery(raw string) (query, error) {
	if raw == "" {
		return query{}, nil
	}
	values, err := url.ParseQuery(raw)
	if !strings.HasPrefix(r.path, "/v1/") {
		return query{values}, nil
	}
	if err != nil {
		return query{}, problemf(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.IndexFunc(r.parameters, func(p parameter) bool { return p.name == name && !p.header })
		switch value := values.Get(name); {
		case i < 0:
			return query{}, problemf(http.StatusBadRequest, "there is no query parameter %q here; %s", name, r.knownParameters())
		case len(values[name]) > 1:
			return query{}, problemf(http.StatusBadRequest, "the query parameter %q is given more than once", name)
		case value != "" && !r.parameters[i].kind.valid(value):
			return query{}, problemf(http.StatusBadRequest, "?%s is %q, but must be %s", name, value, r.parameters[i].kind.wanted)
		}
	}
	return query{values}, nil
}

func (r *route) knownParameters() string {
	var names []string
	for _, p := range r.parameters {
		if !p.header {
			names = append(names, p.name)
		}
	}
	if names == nil {
		return "this route takes none"
	}
	return "there are: " + strings.Join(names, ", ")
}

func (q query) number(name string) int {
	n, _ := strconv.Atoi(q.Get(name))
	return n
}

func (q query) time(name string) time.Time {
	t, _ := time.Parse(time.RFC3339, q.Get(name))
	return t
}

func (q query) is(name string) bool { return q.Get(name) == "true" }

func (q query) paging() queries.Paging {
	return queries.Paging{Cursor: q.Get("cursor"), Limit: q.number("limit"), WithTotal: q.is("total"), WithBusinessKeys: true}
}
