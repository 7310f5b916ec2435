package graph

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// Field is a data field or a formal parameter.
type Field struct {
	Name, Title, Description string
	// Type is a BasicType such as INTEGER, or empty for any value.
	Type                         string
	Array, ReadOnly, Correlation bool
	In, Out                      bool // These are the mode of a formal parameter.
	Initial                      script.Value
}

// FieldNamed returns the field that has a name, or nil.
func FieldNamed(fields []*Field, name string) *Field {
	if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return fields[i]
	}
	return nil
}

var fieldKinds = map[string]struct {
	kind script.Kind
	noun string
}{
	"STRING": {script.KindString, "a string"}, "PERFORMER": {script.KindString, "a string"},
	"INTEGER": {script.KindInt, "a whole number"}, "FLOAT": {script.KindDecimal, "a number"},
	"BOOLEAN": {script.KindBool, "true or false"}, "DATE": {script.KindDate, `a date such as "2026-12-24"`},
	"DATETIME": {script.KindDate, `a time such as "2026-12-24T09:00:00Z"`},
}

// ValueKind returns the kind of the field's values, or of its items. KindNull stands for any.
func (f *Field) ValueKind() script.Kind { return fieldKinds[f.Type].kind }

// Convert returns a value as the field holds it. Null suits every field. A date without a zone is in the given one.
func (f *Field) Convert(v script.Value, zone *time.Location) (script.Value, error) {
	if !f.Array || v.IsNull() {
		return f.convertItem(v, zone)
	}
	if v.Kind() != script.KindList {
		return v, fmt.Errorf("%s must be a list, not %.60s", f.Name, v.JSON())
	}
	items := slices.Clone(v.Items())
	for i, item := range items {
		converted, err := f.convertItem(item, zone)
		if err != nil {
			return v, err
		}
		items[i] = converted
	}
	return script.List(items...), nil
}

func (f *Field) convertItem(v script.Value, zone *time.Location) (script.Value, error) {
	whole, isWhole := v.Int()
	number, isNumber := v.Number()
	switch kind := f.ValueKind(); {
	case v.IsNull() || kind == script.KindNull || kind == v.Kind():
		return v, nil
	case kind == script.KindInt && isWhole:
		return script.Int(whole), nil
	case kind == script.KindDecimal && isNumber:
		return script.Decimal(number), nil
	case kind == script.KindString && (isNumber || v.Kind() == script.KindBool):
		return script.String(v.String()), nil
	case kind == script.KindDate && v.Kind() == script.KindString:
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, strings.Replace(v.String(), " ", "T", 1), zone); err == nil {
				return script.Date(t), nil
			}
		}
	}
	return v, fmt.Errorf("%s must be %s, not %.60s", f.Name, fieldKinds[f.Type].noun, v.JSON())
}
