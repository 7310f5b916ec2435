package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// reader checks the form of values, and keeps the first error. Its methods take nil for a key that is absent.
type reader struct {
	dialect  string // It is forced on all that the scenario deploys, unless it is empty.
	err      error
	folder   string // It is that of the file, to which paths are relative.
	named    map[string]*post
	expected []string
	// conditions are those of all invariants.
	conditions []*condition
	hasPost    bool // It tells whether any step that it has read is a post.
}

func (r *reader) fail(at place, format string, args ...any) {
	if r.err == nil {
		r.err = at.errorf(format, args...)
	}
}

func (r *reader) fields(v *value, what string) []field {
	if v == nil {
		return nil
	}
	if v.kind != object {
		r.fail(v.at, "%s must be a mapping of keys to values, not %s", what, v)
	}
	return v.fields
}

// keys checks that a value is a mapping with no keys but these.
func (r *reader) keys(v *value, what string, known ...string) {
	for _, f := range r.fields(v, what) {
		if !slices.Contains(known, f.name) {
			r.fail(f.at, "unknown key %q in %s; it can have: %s", f.name, what, strings.Join(known, ", "))
		}
	}
}

// oneOf returns the one of these keys that a mapping has, or "".
func (r *reader) oneOf(v *value, names ...string) (found string) {
	for _, f := range v.fields {
		if !slices.Contains(names, f.name) {
			continue
		}
		if found != "" {
			r.fail(f.at, "%q cannot be given with %q", f.name, found)
			break
		}
		found = f.name
	}
	return found
}

// needs checks that a key only comes with another.
func (r *reader) needs(v *value, key, other string) {
	if given := v.get(key); given != nil && v.get(other) == nil {
		r.fail(given.at, "%q needs %q beside it", key, other)
	}
}

func (r *reader) list(v *value, what string) []*value {
	if v == nil {
		return nil
	}
	if v.kind != list {
		r.fail(v.at, "%s must be a list, not %s", what, v)
	}
	return v.items
}

// scalar returns a key's value, which must be one of the choices if there are any.
func (r *reader) scalar(parent *value, key string, choices ...string) *value {
	v := parent.get(key)
	switch {
	case v == nil:
	case len(choices) > 0 && !slices.Contains(choices, v.text):
		r.fail(v.at, "%q cannot be %s; it can be: %s", key, v, strings.Join(choices, ", "))
	case !v.isScalar():
		r.fail(v.at, "%q must be text, not %s", key, v)
	}
	return v
}

func (r *reader) text(parent *value, key string, choices ...string) string {
	v := r.scalar(parent, key, choices...)
	if v == nil {
		return ""
	}
	if v.text == "" {
		r.fail(v.at, "%q cannot be empty", key)
	}
	return v.text
}

func (r *reader) count(v *value, what string, least int) *count {
	if v == nil {
		return nil
	}
	n, err := strconv.Atoi(v.text)
	if err != nil || n < least {
		r.fail(v.at, "%q must be a whole number, at least %d, not %s", what, least, v)
	}
	return &count{v.at, n}
}

func (r *reader) duration(parent *value, key string) xsdtime.Duration {
	v := parent.get(key)
	if v == nil {
		return xsdtime.Duration{}
	}
	d, err := xsdtime.ParseDuration(v.text)
	if err != nil || d.Times(-1).Positive() {
		r.fail(v.at, "%q must be an xsd:duration that is not negative, such as PT30M or P7D, not %s", key, v)
	}
	return d
}
