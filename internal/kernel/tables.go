package kernel

import (
	"encoding/binary"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/store"
)

// The tables of instances. Every key begins with the instance's id.
const (
	Heads     store.Table = "instances"
	Parts     store.Table = "state" // then a tag, and the numbers of the part
	History   store.Table = "history"
	Tasks     store.Table = "tasks"
	Incidents store.Table = "incidents"
	Claims    store.Table = "claims" // then as in History, and a serial number: the keys that one commit claimed

	Notifications store.Table = "notifications" // then a serial number, as in TaskKey
)

// The tables that find instances by something else.
const (
	HeldEnvelopes store.Table = "held"   // message id: a Letter without its body
	Endings       store.Table = "ended"  // EndingKey
	SearchIndex   store.Table = "search" // SearchKey
	TaskIndex     store.Table = "inbox"  // TaskList, TaskKey
)

// EndingKey orders instances by the time of their end.
func EndingKey(ended Instant, id ident.ID) string {
	return string(binary.BigEndian.AppendUint64(nil, uint64(ended))) + id.Key()
}

// SplitEndingKey is the inverse of EndingKey.
func SplitEndingKey(key string) (Instant, ident.ID) {
	const instantSize = 8
	return Instant(binary.BigEndian.Uint64([]byte(key))), ident.FromKey(key[instantSize:])
}
