package script

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
)

// MarshalJSON writes a date as a string in the form of RFC 3339, and a decimal always with a point.
// JSON has no NaN or infinity, so those are strings.
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

// JSON is MarshalJSON, which cannot fail.
func (v Value) JSON() []byte { return v.appendJSON(nil) }

func (v Value) appendJSON(out []byte) []byte {
	switch f, _ := v.Number(); {
	case v.kind == KindList:
		out = append(out, '[')
		for i, item := range v.ref.items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case v.kind == KindMap:
		out = append(out, '{')
		for i, key := range v.keys() {
			if i > 0 {
				out = append(out, ',')
			}
			out = v.ref.entries[key].appendJSON(append(String(key).appendJSON(out), ':'))
		}
		return append(out, '}')
	case v.kind == KindDate:
		return String(v.ref.at.UTC().Format(time.RFC3339Nano)).appendJSON(out)
	case v.kind == KindString, v.kind == KindObject, math.IsNaN(f), math.IsInf(f, 0):
		quoted, _ := json.Marshal(v.String())
		return append(out, quoted...)
	}
	return append(out, v.String()...)
}

// UnmarshalJSON reads a number as an integer if it has no point or exponent and fits in 64 bits.
func (v *Value) UnmarshalJSON(data []byte) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	read, err := readJSON(d, MaxDepth)
	if err == nil {
		*v = read
	}
	return err
}

// FromTrustedJSON reads JSON that the engine has written, or has accepted before. The limits of input do not apply to it.
func FromTrustedJSON(data []byte) (Value, error) {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return readJSON(d, math.MaxInt)
}

// FromJSON reads one JSON value that comes from outside.
func FromJSON(data []byte) (Value, error) {
	var v Value
	err := json.Unmarshal(data, &v)
	return v, err
}

func readJSON(d *json.Decoder, levelsLeft int) (Value, error) {
	token, err := d.Token()
	if err != nil {
		return Value{}, err
	}
	switch token := token.(type) {
	case bool:
		return Bool(token), nil
	case string:
		return String(token), nil
	case json.Number:
		if n, err := token.Int64(); err == nil {
			return Int(n), nil
		}
		f, err := strconv.ParseFloat(token.String(), 64)
		if err != nil {
			return Value{}, fmt.Errorf("the number %.40s is out of range", token)
		}
		return Decimal(f), nil
	case json.Delim:
		if levelsLeft == 0 {
			return Value{}, ErrTooDeep
		}
		var items []Value // an object's keys and values alternate
		for d.More() {
			item, err := readJSON(d, levelsLeft-1)
			if err != nil {
				return Value{}, err
			}
			items = append(items, item)
		}
		if _, err := d.Token(); err != nil || token == '[' {
			return List(items...), err
		}
		entries := make(map[string]Value, len(items)/2)
		for i := 0; i < len(items); i += 2 {
			entries[items[i].text] = items[i+1]
		}
		return Map(entries), nil
	}
	return Value{}, nil
}

// storedPart is one value of a tree that is stored flat, parents first, so that a value's depth adds nothing to its record's.
type storedPart struct {
	Kind Kind `cbor:"1,keyasint,omitempty"`
	// Number is a boolean, an integer, the bits of a decimal, a date's milliseconds, or how many children follow.
	Number int64  `cbor:"2,keyasint,omitempty"`
	Text   string `cbor:"3,keyasint,omitempty"`
	Key    string `cbor:"4,keyasint,omitempty"`
}

// MarshalCBOR keeps kinds and dates. Equal values give equal bytes.
func (v Value) MarshalCBOR() ([]byte, error) { return codec.Encode(v.flatten(nil, "")), nil }

func (v Value) flatten(parts []storedPart, key string) []storedPart {
	part := storedPart{Kind: v.kind, Number: v.n, Text: v.text, Key: key}
	switch v.kind {
	case KindDate:
		part.Number = v.ref.at.UnixMilli()
	case KindList, KindMap:
		part.Number = int64(len(v.ref.items) + len(v.ref.entries))
	case KindObject:
		part.Kind, part.Text = KindString, v.String()
	}
	parts = append(parts, part)
	for _, item := range v.Items() {
		parts = item.flatten(parts, "")
	}
	for _, key := range v.keys() {
		parts = v.ref.entries[key].flatten(parts, key)
	}
	return parts
}

// UnmarshalCBOR reads what MarshalCBOR wrote.
func (v *Value) UnmarshalCBOR(data []byte) error {
	var parts []storedPart
	if err := codec.Decode(data, &parts); err != nil {
		return err
	}
	// From the end, so that a container's children are on the stack when it is reached.
	var values []Value
	var keys []string
	for i := len(parts) - 1; i >= 0; i-- {
		part := parts[i]
		made := Value{kind: part.Kind, n: part.Number, text: part.Text}
		switch {
		case part.Kind >= KindObject, part.Kind >= KindList && uint64(part.Number) > uint64(len(values)):
			return fmt.Errorf("part %d of a stored value is damaged", i)
		case part.Kind == KindDate:
			made = Date(time.UnixMilli(part.Number).UTC())
		case part.Kind >= KindList:
			made = List()
			if part.Kind == KindMap {
				made = Map(nil)
			}
			for range part.Number {
				top := len(values) - 1
				if part.Kind == KindMap {
					made.ref.entries[keys[top]] = values[top]
				} else {
					made.ref.items = append(made.ref.items, values[top])
				}
				values, keys = values[:top], keys[:top]
			}
		}
		values = append(values, made)
		keys = append(keys, part.Key)
	}
	if len(values) != 1 {
		return fmt.Errorf("a stored value has %d roots", len(values))
	}
	*v = values[0]
	return nil
}
