package postgres

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/bpelrun/bpelrun/store"
)

// The records with a prefix share a statement with other reads only up to these sizes, so that they do not hold those up.
const (
	sharedScanRecords = 128
	sharedScanValue   = 8 << 10
)

// read asks for the records that have some keys, and for all that have a prefix unless that is empty.
type read struct {
	keys   []string
	prefix string
	// known is a revision of the first key's record at which the prefix need not be read.
	known store.Revision

	records, withPrefix []store.Record
}

func (*read) size() (locks, bytes int) { return 0, 0 }

// isComplete tells whether a group's statement has returned all that has the prefix.
func (r *read) isComplete() bool {
	isLeftOut := func(record store.Record) bool { return record.Value == nil }
	return len(r.withPrefix) < sharedScanRecords && !slices.ContainsFunc(r.withPrefix, isLeftOut)
}

func (d *database) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	records, err := d.GetAll(ctx, table, []string{key})
	if err != nil {
		return store.Record{}, err
	}
	return records[0], nil
}

// GetAll is the engine's shortcut for a Get of each of several keys. They share one round trip.
func (d *database) GetAll(ctx context.Context, table store.Table, keys []string) ([]store.Record, error) {
	r := &read{keys: make([]string, len(keys))}
	for i, key := range keys {
		r.keys[i] = recordKey(table, key)
	}
	if err := d.reads.do(ctx, r); err != nil {
		return nil, err
	}
	for i, key := range keys {
		r.records[i].Key = key
	}
	return r.records, nil
}

// GetWithParts is the engine's shortcut for a Get, and a Scan of another table with the same key as its prefix. They share
// one round trip. The parts are nil if the record still has the known revision, or if they are too many or too large.
func (d *database) GetWithParts(ctx context.Context, table, partsTable store.Table, key string, known store.Revision) (store.Record, []store.Record, error) {
	r := &read{keys: []string{recordKey(table, key)}, prefix: recordKey(partsTable, key), known: known}
	if err := d.reads.do(ctx, r); err != nil {
		return store.Record{}, nil, err
	}
	record := r.records[0]
	record.Key = key
	if !r.isComplete() {
		return record, nil, nil
	}
	return record, asScanned(partsTable, r.withPrefix), nil
}

func (d *database) readGroup(ctx context.Context, group []*read) error {
	var (
		keys, heads   byteStrings
		known         []int64
		ranges, stems keyRanges
	)
	for _, r := range group {
		for _, key := range r.keys {
			keys = append(keys, []byte(key))
			stems.add(stem(key), stem(key)+"\x00")
		}
		if r.prefix != "" {
			heads = append(heads, []byte(r.keys[0]))
			known = append(known, int64(r.known))
			ranges.add(r.prefix, pastPrefix(r.prefix))
			stems.add(stem(r.prefix), pastPrefix(r.prefix))
		}
	}
	query, arguments := selectByKey, []any{keys} // The simpler query costs the server less.
	if len(heads) > 0 {
		query, arguments = selectGroup, []any{keys, ranges.first, ranges.past, heads, known}
	}
	found, err := d.readRecords(ctx, query, stems, arguments...)
	byKey := make(map[string]store.Record, len(keys))
	for _, record := range found[0] {
		byKey[record.Key] = record
	}
	var rangeNumber int32
	for _, r := range group {
		for _, key := range r.keys {
			r.records = append(r.records, byKey[key])
		}
		if r.prefix != "" {
			rangeNumber++
			r.withPrefix = found[rangeNumber]
		}
	}
	return err
}

// asScanned sorts records, since a union promises no order, and takes the table's name off their keys.
func asScanned(table store.Table, records []store.Record) []store.Record {
	slices.SortFunc(records, func(a, b store.Record) int { return strings.Compare(a.Key, b.Key) })
	tableLength := len(recordKey(table, ""))
	for i := range records {
		records[i].Key = records[i].Key[tableLength:]
	}
	return records
}

func (d *database) Scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	from := recordKey(table, r.Prefix)
	to := pastPrefix(from)
	query := selectForward
	if r.Reverse {
		query = selectBackward
	}
	switch after := recordKey(table, r.After); {
	case r.After == "":
	case r.Reverse:
		to = min(to, after)
	default:
		from = max(from, after+"\x00")
	}
	if r.Limit == 0 {
		r.Limit = math.MaxInt
	}
	var stems keyRanges
	stems.add(stem(from), to)
	found, err := d.readRecords(ctx, query, stems, []byte(from), []byte(to), r.Limit)
	records := asScanned(table, found[0])
	if r.Reverse {
		slices.Reverse(records)
	}
	return records, err
}

// pastPrefix is the least key after all that have a prefix. The slash after the table's name ends the loop.
func pastPrefix(prefix string) string {
	key := []byte(prefix)
	for key[len(key)-1] == 0xff {
		key = key[:len(key)-1]
	}
	key[len(key)-1]++
	return string(key)
}

func (d *database) Agenda(ctx context.Context, after store.Wakeup, limit int) ([]store.Wakeup, error) {
	const query = "SELECT unique_key FROM river_job WHERE unique_key > $1 AND unique_states IS NULL ORDER BY unique_key LIMIT $2"
	var wakeups []store.Wakeup
	err := d.withConnection(ctx, func(ctx context.Context, conn *pgxpool.Conn) error {
		rows, _ := conn.Query(ctx, query, wakeupKey(after), limit) // The rows report the query's error.
		keys, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
		if err != nil {
			return err
		}
		for _, key := range keys {
			wakeups = append(wakeups, wakeupOf(key))
		}
		return d.confirmAll(ctx, conn) // A job does not name its commit.
	})
	if err != nil {
		return nil, err
	}
	return wakeups, nil
}
