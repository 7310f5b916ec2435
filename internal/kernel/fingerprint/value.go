package fingerprint

import (
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/store"
)

// Serial is implemented by the types that hold the serial number of a frame or a call.
type Serial interface{ IsSerial() }

// deepest bounds the nesting of a value, so that one with a cycle is unknown.
const deepest = 64

// Value writes plain data, so that a field which is added later is covered too. Of a struct that is stored, it writes
// the stored fields. Of a revision, it writes only whether there is one. A function makes the state unknown.
func Value[T any](w *Writer, value T) { w.value(reflect.ValueOf(&value).Elem(), 0) }

// layout is how the values of one type are written.
type layout struct {
	isSerial, isRevision, encodesItself bool
	fields                              []int
}

var layouts sync.Map // It holds a *layout for each reflect.Type.

func layoutOf(t reflect.Type) *layout {
	if known, found := layouts.Load(t); found {
		return known.(*layout)
	}
	l := &layout{isRevision: t == reflect.TypeFor[store.Revision]()}
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Interface {
		l.isSerial = t.Implements(reflect.TypeFor[Serial]())
		l.encodesItself = t.Implements(reflect.TypeFor[cbor.Marshaler]())
	}
	if t.Kind() == reflect.Struct {
		l.fields = fieldsToWrite(t)
	}
	layouts.Store(t, l)
	return l
}

func fieldsToWrite(t reflect.Type) []int {
	var all, stored []int
	for i := range t.NumField() {
		field := t.Field(i)
		all = append(all, i)
		if (field.IsExported() || field.Anonymous) && field.Tag.Get("cbor") != "-" {
			stored = append(stored, i)
		}
	}
	for i := range t.NumField() {
		if t.Field(i).Tag.Get("cbor") != "" {
			return stored
		}
	}
	return all
}

func (w *Writer) value(v reflect.Value, depth int) {
	switch l := layoutOf(v.Type()); {
	case depth > deepest || w.unknown:
		w.Unknown()
	case l.isSerial:
		w.Part(v.Uint())
	case l.isRevision:
		w.Flags(v.IsZero())
	case l.encodesItself && v.CanInterface():
		data, err := v.Interface().(cbor.Marshaler).MarshalCBOR()
		w.Bytes(data)
		w.Error(err)
	case v.Kind() == reflect.Struct:
		for _, i := range l.fields {
			w.value(v.Field(i), depth+1)
		}
	case v.CanInt():
		w.Number(v.Int())
	case v.CanUint():
		w.Number(int64(v.Uint()))
	case v.CanFloat():
		w.Number(int64(math.Float64bits(v.Float())))
	default:
		w.otherValue(v, depth+1)
	}
}

func (w *Writer) otherValue(v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.Bool:
		w.Flags(v.Bool())
	case reflect.String:
		w.Text(v.String())
	case reflect.Pointer, reflect.Interface:
		w.Flags(v.IsNil())
		if v.IsNil() {
			return
		}
		if v.Kind() == reflect.Interface {
			w.Text(v.Elem().Type().String())
		}
		w.value(v.Elem(), depth)
	case reflect.Slice, reflect.Array:
		w.Number(int64(v.Len()))
		areBytes := v.Type().Elem().Kind() == reflect.Uint8 // They stay as they are, so that ids can be found in them.
		for i := range v.Len() {
			if areBytes {
				w.data = append(w.data, byte(v.Index(i).Uint()))
			} else {
				w.value(v.Index(i), depth)
			}
		}
	case reflect.Map:
		Set(w, v.MapKeys(), func(key reflect.Value) {
			w.value(key, depth)
			w.value(v.MapIndex(key), depth)
		})
	default:
		w.Unknown()
	}
}
