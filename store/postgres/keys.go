package postgres

import (
	"encoding/binary"
	"hash/fnv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/store"
)

func recordKey(table store.Table, key string) string { return string(table) + "/" + key }

// instanceID is the length of an instance's id, with which the keys of its records begin.
const instanceID = 15

// stem is the name under which a deleted record is marked, and is a prefix of its key. One step deletes many records
// of the table "state", whose keys begin with the instance's id, so those share a mark. Any other
// record has its own. commit_group_2 follows the same rule.
func stem(key string) string {
	const stateTable = "state/"
	if strings.HasPrefix(key, stateTable) {
		return key[:min(len(key), len(stateTable)+instanceID)]
	}
	return key
}

// The key of a wake-up begins with its time in microseconds.
const (
	timeSize = 8
	signBit  = 1 << 63
)

// wakeupKey is a job's unique_key. The sign bit of the time is flipped, so that bytes compare as times do.
func wakeupKey(w store.Wakeup) []byte {
	return append(binary.BigEndian.AppendUint64(nil, uint64(w.At.UnixMicro())^signBit), w.Key...)
}

func wakeupOf(key []byte) store.Wakeup {
	micros := int64(binary.BigEndian.Uint64(key) ^ signBit)
	return store.Wakeup{At: time.UnixMicro(micros).UTC(), Key: string(key[timeSize:])}
}

// recordLock names the advisory lock that covers a record. A commit writes many records of an instance together with its
// head, so they all have the head's lock. Any other record has its own.
//
// Nodes of earlier schema versions lock each record. They still exclude this one, because they expect only the head among
// these records, and store the others only in a commit that locks the head too. Without that lock they only delete the history
// and the claims of an instance that has ended.
func recordLock(schema string, table store.Table, key string) int64 {
	if (table == "state" || table == "history" || table == "claims") && len(key) >= instanceID {
		table, key = "instances", key[:instanceID]
	}
	return lockID(schema, recordKey(table, key))
}

// lockID names an advisory lock. All nodes must agree on it; two keys that share one only wait for each other.
func lockID(schema, key string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(schema + "." + key))
	return int64(hash.Sum64())
}
