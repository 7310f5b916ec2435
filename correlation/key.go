// Package correlation decides which instance, and which activity in it, gets a message.
//
// It works on opaque keys. An Index finds the instances that hold a key, in the store. Inside one instance, Routes
// finds the enabled activities that match a message and rejects conflicting ones, Requests rejects conflicting open
// requests, and Held keeps the messages that came early.
package correlation

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Key stands for the values of one correlation set of one process.
type Key string

// Keys are readable, and those that share their first value are neighbours in the store, so that an instance's keys
// dirty few pages. XML cannot carry the separators, so no value can imitate another key.
const (
	valueSeparator = "\x01"
	setSeparator   = "\x02"
	openKeySuffix  = "\x03"
	longestKey     = 400
)

// NewKey makes the key of a set's values, which must be in canonical form and free of characters that XML forbids.
func NewKey(process, set string, values []string) Key {
	return shorten(process + valueSeparator + strings.Join(values, valueSeparator) + setSeparator + set)
}

// OpenKey makes the key of activities that take any message on a port, because they have no initiated set.
func OpenKey(process, port string) Key { return shorten(process+valueSeparator+port) + openKeySuffix }

// shorten makes a key of any text. Of a long one it keeps the beginning, and a hash of the whole.
func shorten(text string) Key {
	if len(text) <= longestKey {
		return Key(text)
	}
	sum := sha256.Sum256([]byte(text))
	return Key(strings.ToValidUTF8(text[:longestKey/2], "") + "…" + hex.EncodeToString(sum[:]))
}

// Open tells whether OpenKey made the key.
func (k Key) Open() bool { return strings.HasSuffix(string(k), openKeySuffix) }

// String shows the key to a person, as set(value, value).
func (k Key) String() string {
	if k.Open() {
		return "any"
	}
	set, values := k.cut()
	return set + "(" + strings.ReplaceAll(values, valueSeparator, ", ") + ")"
}

// Parts returns the set and the values that NewKey was given. A very long key has only the beginning of its values.
func (k Key) Parts() (set string, values []string) {
	set, joined := k.cut()
	return set, strings.Split(joined, valueSeparator)
}

// cut is Parts with the values still joined.
func (k Key) cut() (set, values string) {
	_, rest, _ := strings.Cut(string(k), valueSeparator)
	values, set, _ = strings.Cut(rest, setSeparator)
	return set, values
}

// Has tells whether a text is one of the key's values, or is the key as String shows it.
func (k Key) Has(value string) bool {
	if !strings.Contains(string(k), value) {
		return strings.HasSuffix(value, ")") && k.String() == value
	}
	return strings.Contains(string(k), valueSeparator+value+valueSeparator) || strings.Contains(string(k), valueSeparator+value+setSeparator)
}
