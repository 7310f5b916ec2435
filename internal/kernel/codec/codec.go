// Package codec is the encoding of all stored records: CBOR maps with numbered fields.
//
// A field's number is never reused or given another meaning, and a reader ignores numbers that it does not know.
package codec

import (
	"errors"
	"fmt"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Text that came from outside, such as a partner's error, is stored as it is and must never make a record unreadable.
var decoding, _ = cbor.DecOptions{
	MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32, MaxNestedLevels: math.MaxUint16, UTF8: cbor.UTF8DecodeInvalid,
}.DecMode()

// Encode panics if T cannot be encoded, which is a mistake in the program and not in the data.
func Encode[T any](record T) []byte {
	data, err := cbor.Marshal(record)
	if err != nil {
		panic(err)
	}
	return data
}

var sorting, _ = cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()

// EncodeMap is Encode for a map that must always give the same bytes.
func EncodeMap[K comparable, V any](record map[K]V) []byte {
	data, err := sorting.Marshal(record)
	if err != nil {
		panic(err)
	}
	return data
}

// ErrUnreadable is in the error for a record that was found and is not what it should be. Reading it again will not help.
var ErrUnreadable = errors.New("unreadable")

// Decode fills a record.
func Decode[T any](data []byte, record *T) error {
	if err := decoding.Unmarshal(data, record); err != nil {
		return fmt.Errorf("a stored %T is %w: %w", *record, ErrUnreadable, err)
	}
	return nil
}
