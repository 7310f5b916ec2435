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

// A scan shares a statement with other reads only if it is as small as this, so that it does not hold them up.
const (
	sharedScanRecords = 256
	sharedScanValue   = 16 << 10
)

// read asks for the record with a key, or for all whose keys begin with it.
type read struct {
	key      string
	isPrefix bool
	records  []store.Record
}

func (r *read) size() (locks, bytes int) { return 0, len(r.key) }

// isComplete tells whether a group's statement has returned all that has the prefix.
func (r *read) isComplete() bool {
	isLeftOut := func(record store.Record) bool { return record.Value == nil }
	return len(r.records) < sharedScanRecords && !slices.ContainsFunc(r.records, isLeftOut)
}

func (d *database) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	r := &read{key: recordKey(table, key)}
	if err := d.reads.do(ctx, r); err != nil {
		return store.Record{}, err
	}
	record := r.records[0]
	record.Key = key
	return record, nil
}

func (d *database) readGroup(ctx context.Context, group []*read) error {
	var (
		keys          [][]byte
		ranges, stems keyRanges
	)
	for _, r := range group {
		key := []byte(r.key)
		if r.isPrefix {
			past := []byte(pastPrefix(r.key))
			ranges.add(key, past)
			stems.add(stem(key), past)
		} else {
			keys = append(keys, key)
			stems.add(stem(key), append(slices.Clip(stem(key)), 0))
		}
	}
	found, err := d.readRecords(ctx, selectGroup, stems, keys, ranges.first, ranges.past, sharedScanRecords, sharedScanValue)
	byKey := make(map[string]store.Record, len(keys))
	for _, record := range found[0] {
		byKey[record.Key] = record
	}
	var rangeNumber int32
	for _, r := range group {
		if r.isPrefix {
			rangeNumber++
			r.records = found[rangeNumber]
		} else {
			r.records = []store.Record{byKey[r.key]}
		}
	}
	return err
}

func (d *database) Scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	records, err := d.scan(ctx, table, r)
	// A union promises no order.
	slices.SortFunc(records, func(a, b store.Record) int {
		if r.Reverse {
			return strings.Compare(b.Key, a.Key)
		}
		return strings.Compare(a.Key, b.Key)
	})
	tableLength := len(recordKey(table, ""))
	for i := range records {
		records[i].Key = records[i].Key[tableLength:]
	}
	return records, err
}

// scan returns the records of a range in any order, with the table's name in their keys. A scan of a whole prefix is how an
// instance is loaded, which is frequent and usually small, so it first tries to share a statement.
func (d *database) scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	if r.Prefix != "" && r.After == "" && r.Limit == 0 {
		shared := &read{key: recordKey(table, r.Prefix), isPrefix: true}
		if err := d.reads.do(ctx, shared); err != nil {
			return nil, err
		}
		if shared.isComplete() {
			return shared.records, nil
		}
	}
	return d.scanAlone(ctx, table, r)
}

func (d *database) scanAlone(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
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
	stems.add(stem([]byte(from)), []byte(to))
	found, err := d.readRecords(ctx, query, stems, []byte(from), []byte(to), r.Limit)
	return found[0], err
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
