// Package message holds the data that travels between callers, instances and partners.
package message

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Body is the parts of a message in their declared order, each a parentless element or nil. Once a body is handed
// over, nobody changes its trees: a process copies a part before it first writes to it.
type Body []*xmltree.Node

// MarshalCBOR stores each part as XML text, and a missing one as no bytes.
func (b Body) MarshalCBOR() ([]byte, error) { return b.AppendCBOR(nil), nil }

// AppendCBOR is MarshalCBOR into a buffer.
func (b Body) AppendCBOR(out []byte) []byte {
	const array, bytes = 0x80, 0x40 // These are major types of CBOR.
	buffer := scratches.Get().(*scratch)
	defer scratches.Put(buffer)
	out = appendItemHeader(out, array, len(b))
	for _, part := range b {
		text := buffer[:0]
		if part != nil {
			text = xmltree.AppendXML(text, part)
		}
		out = slices.Grow(out, maxItemHeader+len(text))
		out = appendItemHeader(out, bytes, len(text))
		out = append(out, text...)
	}
	return out
}

// scratch is room to print a usual part without allocating.
type scratch [2048]byte

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// maxItemHeader is the most that appendItemHeader appends, in bytes.
const maxItemHeader = 5

// appendItemHeader appends the bytes that come before the content of a CBOR item; see section 3 of RFC 8949.
func appendItemHeader(out []byte, major byte, length int) []byte {
	const oneByteFollows, twoBytesFollow, fourBytesFollow = 24, 25, 26
	switch {
	case length < oneByteFollows: // The first byte has room for such a length.
		return append(out, major|byte(length))
	case length <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(out, major|twoBytesFollow), uint16(length))
	}
	return binary.BigEndian.AppendUint32(append(out, major|fourBytesFollow), uint32(length))
}

// UnmarshalCBOR is the inverse of MarshalCBOR.
func (b *Body) UnmarshalCBOR(data []byte) error {
	var texts [][]byte
	if err := codec.Decode(data, &texts); err != nil {
		return err
	}
	*b = make(Body, len(texts))
	for i, text := range texts {
		if len(text) == 0 {
			continue
		}
		part, err := xmltree.ReadPrinted(string(text))
		if err != nil {
			return err
		}
		(*b)[i] = part
	}
	return nil
}

// Size returns about how many bytes of memory the parts take.
func (b Body) Size() (size int) {
	for _, part := range b {
		size += xmltree.Size(part)
	}
	return size
}

// Detach takes a freshly parsed root element out of its document.
func Detach(root *xmltree.Node) *xmltree.Node {
	root.Parent = nil
	root.PrevSibling = nil
	root.NextSibling = nil
	return root
}

// Answer is the outcome of a request: a Fault, or else a Body. That of a one-way call is empty.
type Answer struct {
	Body  Body   `cbor:"1,keyasint,omitzero"`
	Fault *Fault `cbor:"2,keyasint,omitempty"`
	// Skipped means that an operator let the process go on without an answer.
	Skipped bool `cbor:"3,keyasint,omitempty"`
	// Version is that of the process which gave the answer, if that runs on this engine.
	Version int `cbor:"4,keyasint,omitempty"`
	// GivenUp means that the Fault is the decision of an operator or a policy, and no partner's answer.
	GivenUp bool `cbor:"5,keyasint,omitempty"`
	// Exits means that the Fault is not thrown, but ends the instance.
	Exits bool `cbor:"6,keyasint,omitempty"`
}
