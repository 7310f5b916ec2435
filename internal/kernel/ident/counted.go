package ident

import (
	"encoding/binary"
	"time"
)

// The marks stand between the time and the count in a counted ID. No UTF-8 text has their first byte.
const (
	InstanceMark = "\xfe\x9c\x51\xd3\x01"
	MessageMark  = "\xfe\x9c\x51\xd3\x02"
)

// Counted returns an ID without chance in it, for a run that must be repeatable.
func Counted(now time.Time, mark string, count uint32) ID {
	id := Earliest(now)
	copy(id[saltAt:], mark)
	binary.BigEndian.PutUint32(id[saltAt+len(mark):], count)
	return id
}
