// Package fingerprint turns the state of a run into a hash, so that an explorer can tell where it has been before.
//
// Equal hashes must mean equal futures. Unequal hashes for equal futures only cost time. So whatever is in doubt is
// written, and a state that cannot be written has no hash.
package fingerprint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// Sum is the hash of a state.
type Sum [16]byte

// Writer collects a state. Its zero value is ready for use.
type Writer struct {
	data    []byte
	unknown bool
	// parts has the name of each live frame and call, by its instance and its serial number.
	parts map[ident.ID]map[uint64]int
	// current are the names of the instance that is being written.
	current map[uint64]int
}

// Unknown notes that the state has something that cannot be written.
func (w *Writer) Unknown() { w.unknown = true }

// Number writes a number.
func (w *Writer) Number(n int64) { w.data = binary.AppendVarint(w.data, n) }

// Flags writes truth values.
func (w *Writer) Flags(flags ...bool) {
	for _, flag := range flags {
		if flag {
			w.Number(1)
		} else {
			w.Number(0)
		}
	}
}

// Text writes strings.
func (w *Writer) Text(texts ...string) {
	for _, text := range texts {
		w.Number(int64(len(text)))
		w.data = append(append(w.data, text...), 0)
	}
}

// Bytes writes bytes.
func (w *Writer) Bytes(data []byte) {
	w.Number(int64(len(data)))
	w.data = append(append(w.data, data...), 0)
}

// Error writes an error, which may be nil.
func (w *Writer) Error(err error) {
	w.Flags(err != nil)
	if err != nil {
		w.Text(err.Error())
	}
}

// Set writes items whose order does not matter.
func Set[T any](w *Writer, items []T, write func(T)) {
	start := len(w.data)
	written := make([][]byte, len(items))
	for i, item := range items {
		write(item)
		written[i] = bytes.Clone(w.data[start:])
		w.data = w.data[:start]
	}
	slices.SortFunc(written, bytes.Compare)
	w.Number(int64(len(written)))
	for _, item := range written {
		w.Bytes(item)
	}
}

// Sum returns the hash, unless the state is unknown.
func (w *Writer) Sum() (sum Sum, known bool) {
	if w.unknown {
		return sum, false
	}
	w.rankMessages()
	whole := sha256.Sum256(w.withPartsNamed())
	return Sum(whole[:len(sum)]), true
}
