package graphrun

import (
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// DecodeValues reads JSON values that have come from outside.
func DecodeValues(texts host.Values) (Values, error) {
	all := Values{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		v, err := script.FromJSON(texts[name])
		if err != nil {
			return nil, fmt.Errorf("the value of %s: %w", name, err)
		}
		all[name] = v
	}
	return all, nil
}

// ValuesOf returns the members of a body that was checked when it came in, or that the engine has written.
func ValuesOf(body message.Body) Values {
	v, _ := script.FromTrustedJSON(payload.PlainText(body))
	return v.Entries()
}

// EncodeObject writes some values as one JSON object.
func (ex *Execution) EncodeObject(all Values) []byte {
	ex.OweForEncoding(all)
	return script.Map(all).JSON()
}

// EncodeEach writes each of some values as JSON.
func (ex *Execution) EncodeEach(all Values) host.Values {
	ex.OweForEncoding(all)
	texts := host.Values{}
	for name, v := range all {
		texts[name] = v.JSON()
	}
	return texts
}

// VariableShape describes what an operator may assign to a variable: any JSON that read accepts.
func VariableShape(read func(text []byte) (script.Value, error)) payload.Shape {
	check := func(text []byte) error {
		_, err := read(text)
		return err
	}
	return payload.Plain{Schema: []byte("{}"), Example: []byte("null"), Check: check}.Shape()
}

// Strings returns the items of a list, or the words of a text with commas between them.
func Strings(v script.Value) (words []string) {
	if v.Kind() != script.KindList {
		return graph.SplitList(v.Text())
	}
	for _, item := range v.Items() {
		words = append(words, item.Text())
	}
	return words
}
