package bolt

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/bpelrun/bpelrun/store"
)

func (f *file) Scan(_ context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	return f.scan(table, scan{Range: r})
}

// ScanAgain is the engine's shortcut for a prefix that it has scanned before. Where a record has not changed, it hands back
// the earlier one and copies nothing.
func (f *file) ScanAgain(_ context.Context, table store.Table, prefix string, earlier []store.Record) ([]store.Record, error) {
	const roomForNew = 64
	records := make([]store.Record, 0, len(earlier)+roomForNew)
	return f.scan(table, scan{Range: store.Range{Prefix: prefix}, earlier: earlier, records: records})
}

func (f *file) scan(table store.Table, s scan) ([]store.Record, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	err := f.view(table, func(bucket *bbolt.Bucket) error {
		s.open(bucket)
		if changes := f.recent.tables[table]; changes != nil {
			changes.walk(s.start(), s.Reverse, s.merge)
		}
		for s.key != nil && s.wantsMore() {
			s.takeStored()
		}
		if bucket != nil {
			for _, record := range s.records {
				f.noteTouched(bucket.Tx(), len(record.Value))
			}
		}
		return s.damage
	})
	return s.records, err
}

// scan merges the recent changes of a range into its stored records.
type scan struct {
	store.Range
	cursor      *bbolt.Cursor
	key, stored []byte // the next stored record; nil at the end of the range
	records     []store.Record
	damage      error          // that of any record
	earlier     []store.Record // the rest of an earlier forward scan
}

// start is the first key of a forward scan. Of a reverse one it is the least key beyond it, or "" if there is none.
func (s *scan) start() string {
	if !s.Reverse {
		if s.After == "" {
			return s.Prefix
		}
		return max(s.Prefix, s.After+"\x00")
	}
	end := []byte(s.Prefix)
	for len(end) > 0 && end[len(end)-1] == 0xFF {
		end = end[:len(end)-1]
	}
	if len(end) > 0 {
		end[len(end)-1]++
	}
	if s.After != "" && (len(end) == 0 || s.After < string(end)) {
		return s.After
	}
	return string(end)
}

func (s *scan) open(bucket *bbolt.Bucket) {
	if bucket == nil {
		return
	}
	s.cursor = bucket.Cursor()
	start := s.start()
	key, stored := s.cursor.Seek([]byte(start))
	if s.Reverse && key != nil && start != "" {
		key, stored = s.cursor.Prev()
	} else if s.Reverse {
		key, stored = s.cursor.Last()
	}
	s.setNext(key, stored)
}

func (s *scan) setNext(key, stored []byte) {
	s.key = key
	s.stored = stored
	if len(key) < len(s.Prefix) || string(key[:len(s.Prefix)]) != s.Prefix {
		s.key = nil
	}
}

func (s *scan) advance() {
	if s.Reverse {
		s.setNext(s.cursor.Prev())
	} else {
		s.setNext(s.cursor.Next())
	}
}

func (s *scan) wantsMore() bool { return s.Limit == 0 || len(s.records) < s.Limit }

func (s *scan) takeStored() {
	revision, value, err := splitRecord(s.stored)
	record, isUnchanged := takeEarlier(s, s.key, revision)
	if !isUnchanged {
		record = store.Record{Key: string(s.key), Value: bytes.Clone(value), Revision: revision}
	}
	s.records = append(s.records, record)
	s.damage = cmp.Or(s.damage, err)
	s.advance()
}

// takeEarlier goes on in the earlier scan up to a key, and returns that key's record if it has the same revision.
func takeEarlier[Key string | []byte](s *scan, key Key, revision store.Revision) (record store.Record, isUnchanged bool) {
	for len(s.earlier) > 0 && s.earlier[0].Key <= string(key) {
		record = s.earlier[0]
		s.earlier = s.earlier[1:]
		isUnchanged = record.Key == string(key) && record.Revision == revision
	}
	return record, isUnchanged
}

// storedComesBefore tells whether there is a next stored record, and it comes before a key in the direction of the scan.
func (s *scan) storedComesBefore(key string) bool {
	if s.key == nil {
		return false
	}
	if s.Reverse {
		return string(s.key) > key
	}
	return string(s.key) < key
}

// merge takes the stored records that come before a change, and then the change. It tells whether to go on.
func (s *scan) merge(c change) bool {
	if !strings.HasPrefix(c.key, s.Prefix) {
		return false
	}
	for s.wantsMore() && s.storedComesBefore(c.key) {
		s.takeStored()
	}
	if !s.wantsMore() {
		return false
	}
	if string(s.key) == c.key {
		s.advance()
	}
	if c.revision != deleted {
		record, isUnchanged := takeEarlier(s, c.key, c.revision)
		if !isUnchanged {
			record = c.record()
		}
		s.records = append(s.records, record)
	}
	return s.wantsMore()
}
