package javascript

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// maxJSONDepth bounds the nesting of JSON, which goja reads and writes by recursion.
const maxJSONDepth = 10_000

var errJSONTooDeep = fmt.Errorf("%w: JSON is nested more than %d deep", script.ErrLimit, maxJSONDepth)

// jsonValueWork is the cost of reading or writing one value.
const jsonValueWork = 100

// parsing is the price of JSON.parse, which it finds from the brackets and commas of the text.
func parsing(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	source := r.textFor(c.Argument(0))
	r.Allocate(textLength(source))
	r.WorkAtOnce(script.Times(textLength(source), 2))
	var containers, values, depth int64
	text := source.String()
	inString := false
	for i := 0; i < len(text); i++ {
		switch character := text[i]; {
		case character == '\\':
			i++
		case character == '"':
			inString = !inString
		case inString:
		case character == '[' || character == '{':
			containers++
			depth++
		case character == ']' || character == '}':
			depth--
		case character == ',' || character == ':':
			values++
		}
		if depth > maxJSONDepth {
			r.Abort(errJSONTooDeep)
		}
	}
	r.Allocate(script.Times(containers, objectBytes) + script.Times(values, 2*itemBytes))
	r.WorkAtOnce(script.Times(containers+values, jsonValueWork))
	return original(withArgument(c, 0, source))
}

// stringifying is the price of JSON.stringify. It gives goja a replacer, which sees each value before it is written.
func stringifying(r *realm, original nativeFunc, c goja.FunctionCall) goja.Value {
	w := &jsonWriter{realm: r, indents: !isAbsent(c.Argument(2))}
	switch replacer := c.Argument(1); {
	case isFunction(replacer):
		w.replacer = caller(replacer)
	case isArray(replacer):
		w.choose(replacer.ToObject(r.vm))
	}
	return original(withArgument(c, 1, r.vm.ToValue(w.visit)))
}

// jsonWriter pays for one call of JSON.stringify.
type jsonWriter struct {
	*realm
	indents bool
	// replacer is the script's own, or nil.
	replacer nativeFunc
	// chosen are the keys to write, if the script has listed them, and views the objects that show only those.
	chosen []string
	views  map[*goja.Object]*goja.Object
	// around has the objects that are being written, the outermost first.
	around []goja.Value
}

func (w *jsonWriter) visit(c goja.FunctionCall) goja.Value {
	const widestIndent, punctuation = 10, 8
	for len(w.around) > 0 && w.around[len(w.around)-1] != c.This {
		w.around = w.around[:len(w.around)-1]
	}
	v := c.Argument(1)
	if w.replacer != nil {
		v = w.replacer(c)
	}
	w.quote(c.Argument(0))
	w.quote(v)
	w.Allocate(punctuation)
	if w.indents {
		w.Allocate(script.Times(len(w.around), widestIndent))
	}
	w.WorkAtOnce(jsonValueWork + int64(len(w.around)) + textLength(v))
	o, isObject := v.(*goja.Object)
	if !isObject {
		return v
	}
	if len(w.around) >= maxJSONDepth {
		w.Abort(errJSONTooDeep)
	}
	o = w.view(o)
	w.around = append(w.around, o)
	return o
}

// choose takes a list of keys, which goja cannot be given together with a replacer.
func (w *jsonWriter) choose(list *goja.Object) {
	w.views = map[*goja.Object]*goja.Object{}
	for i := range w.lengthOf(list) {
		w.Work(indexWork + int64(len(w.chosen)))
		if key := list.GetIdx(i); goja.IsString(key) || goja.IsNumber(key) {
			if name := w.textFor(key).String(); !slices.Contains(w.chosen, name) {
				w.chosen = append(w.chosen, name)
			}
		}
	}
}

// view returns what is written for an object. An object has one view, so that goja still finds a cycle.
func (w *jsonWriter) view(o *goja.Object) *goja.Object {
	if w.views == nil || slices.Contains([]string{"Array", "Function", "Number", "String", "Boolean", "RawJSON"}, o.ClassName()) {
		return o
	}
	if w.views[o] == nil {
		w.Allocate(objectBytes)
		w.views[o] = w.vm.NewDynamicObject(&chosenKeys{of: o, keys: w.chosen})
	}
	return w.views[o]
}

// chosenKeys shows some properties of an object, in their order.
type chosenKeys struct {
	noKeys
	of   *goja.Object
	keys []string
}

func (k *chosenKeys) Get(key string) goja.Value { return k.of.Get(key) }
func (k *chosenKeys) Has(string) bool           { return true }
func (k *chosenKeys) Keys() []string            { return k.keys }
func (*chosenKeys) Set(string, goja.Value) bool { return false }
