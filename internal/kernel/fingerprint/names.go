package fingerprint

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
)

// Serial numbers and the ids of messages depend on the order in which things were made. This file replaces them by
// names that do not.

// NameParts begins an instance. The serial numbers of its live frames and calls are named by their places in a list.
func (w *Writer) NameParts(instance ident.ID, serials []uint64) {
	w.current = make(map[uint64]int, len(serials))
	for i, serial := range serials {
		w.current[serial] = i + 1
	}
	if w.parts == nil {
		w.parts = map[ident.ID]map[uint64]int{}
	}
	w.parts[instance] = w.current
}

// Part writes the name of a frame or call of the current instance. All that are gone have one name, since their numbers
// never come again.
func (w *Writer) Part(serial uint64) {
	w.Flags(serial == 0)
	w.Number(int64(w.current[serial]))
}

// IsLive tells whether a text begins with the id of a frame or call that has a name.
func (w *Writer) IsLive(partID string) bool {
	for instance, names := range w.parts {
		if rest, found := strings.CutPrefix(partID, instance.String()+partSeparator); found {
			serial, _ := leadingNumber([]byte(rest))
			return names[serial] != 0
		}
	}
	return false
}

// partSeparator is between the instance and the serial number in the id of a task or a call.
const partSeparator = "-"

func leadingNumber(text []byte) (number uint64, digits int) {
	for ; digits < len(text) && text[digits] >= '0' && text[digits] <= '9'; digits++ {
		number = 10*number + uint64(text[digits]-'0')
	}
	return number, digits
}

// withPartsNamed returns the data with a name for each id of a live task or call that it has as text.
func (w *Writer) withPartsNamed() []byte {
	data := w.data
	for instance, names := range w.parts {
		prefix := []byte(instance.String() + partSeparator)
		pieces := bytes.Split(data, prefix)
		if len(pieces) == 1 {
			continue
		}
		for i, piece := range pieces[1:] {
			if serial, digits := leadingNumber(piece); names[serial] != 0 {
				pieces[i+1] = append([]byte("#"+strconv.Itoa(names[serial])), piece[digits:]...)
			}
		}
		data = bytes.Join(pieces, prefix)
	}
	return data
}

// rankMessages replaces the count in each message's id by its rank. That keeps their order, which is the order in which
// parked messages are taken.
func (w *Writer) rankMessages() {
	const countSize = 4
	var places [][]byte
	var counts []uint32
	for rest := w.data; ; {
		_, after, found := bytes.Cut(rest, []byte(ident.MessageMark))
		if !found || len(after) < countSize {
			break
		}
		places = append(places, after)
		counts = append(counts, binary.BigEndian.Uint32(after))
		rest = after[countSize:]
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	for _, place := range places {
		rank, _ := slices.BinarySearch(counts, binary.BigEndian.Uint32(place))
		binary.BigEndian.PutUint32(place, uint32(rank))
	}
}
