package kernel

import (
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/store"
)

// What a record takes in memory besides its XML nodes, in bytes.
const (
	recordOverhead = 400 // its struct, and its places in the instance's maps and lists
	itemOverhead   = 40  // each number, text, list or map in it
	copiesOfText   = 3   // as it was read, in its decoded form, and when it is stored again
)

// Footprint returns about how many bytes of memory a record takes once it is decoded. It decodes nothing: it counts the
// record's CBOR items, and the XML nodes in its byte strings.
func Footprint(record []byte) int {
	const byteString, textString = 2, 3 // These are major types of CBOR.
	size := recordOverhead
	for len(record) > 0 {
		major, argument, rest := cutItemHeader(record)
		size += itemOverhead
		if major == byteString || major == textString {
			content := rest[:min(argument, uint64(len(rest)))]
			rest = rest[len(content):]
			size += copiesOfText * len(content)
			if major == byteString {
				size += xmltree.NodeSize * xmltree.CountPrintedNodes(content)
			}
		}
		record = rest
	}
	return size
}

// Footprint is about what the message would add to an instance that held it. That of a small one is only guessed.
func (m *Message) Footprint() int {
	const small = 16 << 10
	if size := m.Body.Size(); size < small {
		return 2 * (recordOverhead + size)
	}
	return Footprint(codec.Encode(m))
}

// cutItemHeader reads the bytes before the content of a CBOR item, as section 3 of RFC 8949 lays them out.
func cutItemHeader(data []byte) (major byte, argument uint64, rest []byte) {
	const oneByteFollows, eightBytesFollow = 24, 27
	major = data[0] >> 5
	info := data[0] & 0x1F
	rest = data[1:]
	if info < oneByteFollows || info > eightBytesFollow {
		return major, uint64(info), rest
	}
	length := min(1<<(info-oneByteFollows), len(rest))
	for _, b := range rest[:length] {
		argument = argument<<8 | uint64(b)
	}
	return major, argument, rest[length:]
}

// updateMemory keeps Head.Memory right when a part's record is read or written, or is deleted if record is nil. The
// footprint is the part's own field, which says how much it has counted for so far.
func (in *Instance) updateMemory(footprint *int, record []byte) {
	in.Memory -= *footprint
	*footprint = 0
	if record != nil {
		*footprint = Footprint(record)
	}
	in.Memory += *footprint
}

// putPart adds a part's record to a batch.
func (in *Instance) putPart(b *store.Batch, key string, footprint *int, record []byte) {
	in.updateMemory(footprint, record)
	b.Put(Parts, key, record)
}

// deletePart adds the deletion of a part's record to a batch.
func (in *Instance) deletePart(b *store.Batch, key string, footprint *int) {
	in.updateMemory(footprint, nil)
	b.Delete(Parts, key)
}
