// Package message holds the data that travels between callers, instances and partners.
package message

import (
	"sync"

	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Body is the parts of a message in their declared order, each a parentless element or nil. Once a body is handed
// over, nobody changes its trees: a process copies a part before it first writes to it.
type Body []*xmltree.Node

// MarshalCBOR stores each part as XML text, and a missing one as no bytes.
func (b Body) MarshalCBOR() ([]byte, error) {
	return b.EncodeWith(codec.Encode[[][]byte]), nil
}

// EncodeWith prints the parts as they are stored, and returns what encode makes of them. Encode must not keep the texts.
func (b Body) EncodeWith(encode func(texts [][]byte) []byte) []byte {
	buffer := scratches.Get().(*scratch)
	defer scratches.Put(buffer)
	printed := buffer[:0]
	texts := make([][]byte, len(b))
	for i, part := range b {
		start := len(printed)
		if part != nil {
			printed = xmltree.AppendXML(printed, part)
		}
		texts[i] = printed[start:]
	}
	return encode(texts)
}

// scratch is room to print a usual body without allocating.
type scratch [2048]byte

var scratches = sync.Pool{New: func() any { return new(scratch) }}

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
