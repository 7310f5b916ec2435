package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/bpelrun/bpelrun/store"
)

// recordQuery selects records, in two forms. Each row has the number of the read that it answers, a key, a revision, a value
// and a mark. A row with revision zero is no record, and is there for its mark.
type recordQuery struct {
	// plain costs next to nothing more than the records. If a standby is required, it adds a row with some mark.
	plain string
	// withMarks gives the marks of the unconfirmed commits that wrote the records, or may have deleted others. It has
	// two more parameters than plain: where the ranges of stems begin, and where they end.
	withMarks string
}

var (
	selectByKey    = newRecordQuery(1, "SELECT 0, key, revision, value FROM records WHERE key = ANY ($1)")
	selectForward  = newRecordQuery(3, "SELECT 0, key, revision, value FROM records WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3")
	selectBackward = newRecordQuery(3, "SELECT 0, key, revision, value FROM records WHERE key >= $1 AND key < $2 ORDER BY key DESC LIMIT $3")
	// selectGroup gives the records that have one of some keys the number zero, and numbers the ranges from 1. It skips a
	// range whose head is absent or has the known revision. It cuts a range short, and leaves out its large values.
	selectGroup = newRecordQuery(5, fmt.Sprintf(`SELECT 0, key, revision, value FROM records WHERE key = ANY ($1)
		UNION ALL SELECT s.number::integer, r.*
		FROM unnest($2::bytea[], $3::bytea[], $4::bytea[], $5::bigint[]) WITH ORDINALITY s (first, past, head, known, number), LATERAL (
			SELECT key, revision, CASE WHEN octet_length(value) <= %d THEN value END FROM records
			WHERE key >= s.first AND key < s.past AND (SELECT revision FROM records WHERE key = s.head) <> s.known
			ORDER BY key LIMIT %d) r`, sharedScanValue, sharedScanRecords))
)

// newRecordQuery completes a query that has some number of parameters.
func newRecordQuery(parameters int, records string) recordQuery {
	const (
		plain = `SELECT *, NULL::bigint FROM (%s) found
			UNION ALL SELECT 0, NULL, 0, NULL, 0 WHERE standby_required()`
		// OFFSET makes the server look up each range in the index, whatever it believes of the table's size.
		withMarks = `SELECT *, (SELECT base FROM unconfirmed_commits WHERE base = revision / 128 * 128) FROM (%s) found
			UNION ALL SELECT 0, NULL, 0, NULL, d.base FROM unnest($%d::bytea[], $%d::bytea[]) s (first, past), LATERAL (
				SELECT base FROM unconfirmed_deletions WHERE stem >= s.first AND stem < s.past OFFSET 0) d`
	)
	return recordQuery{fmt.Sprintf(plain, records), fmt.Sprintf(withMarks, records, parameters+1, parameters+2)}
}

// byteStrings is a bytea[], which pgx encodes without the reflection that it would use for a [][]byte.
type byteStrings = pgtype.FlatArray[[]byte]

// keyRanges are ranges of keys, as the columns of a list. Each begins with its first key, and ends before the one past it.
type keyRanges struct{ first, past byteStrings }

func (r *keyRanges) add(first, past string) {
	r.first = append(r.first, []byte(first))
	r.past = append(r.past, []byte(past))
}

// readRecords runs a query, and returns its records once all that it saw is confirmed. They are listed by the number of
// their read, and otherwise in any order. Stems are those under which the deletion of such a record would be marked.
func (d *database) readRecords(ctx context.Context, query recordQuery, stems keyRanges, args ...any) (map[int32][]store.Record, error) {
	var found selection
	err := d.withConnection(ctx, func(ctx context.Context, conn *pgxpool.Conn) (err error) {
		if !d.expectsMarks.Load() {
			found, err = runQuery(ctx, conn, query.plain, args)
			if err != nil || len(found.marks) == 0 {
				return err
			}
			d.expectsMarks.Store(true)
		}
		found, err = runQuery(ctx, conn, query.withMarks, append(args, stems.first, stems.past))
		if err != nil {
			return err
		}
		return d.confirm(ctx, conn, found.marks)
	})
	if err != nil {
		return nil, err
	}
	return found.records, nil
}

// selection is the result of a recordQuery.
type selection struct {
	records map[int32][]store.Record
	marks   []int64
}

func runQuery(ctx context.Context, conn *pgxpool.Conn, query string, args []any) (selection, error) {
	var (
		found    = selection{records: map[int32][]store.Record{}}
		number   int32
		key      pgtype.DriverBytes
		value    []byte
		revision int64
		mark     pgtype.Int8
	)
	rows, _ := conn.Query(ctx, query, args...) // The rows report the query's error.
	_, err := pgx.ForEachRow(rows, []any{&number, &key, &revision, &value, &mark}, func() error {
		if revision != 0 {
			record := store.Record{Key: string(key), Value: value, Revision: store.Revision(revision)}
			found.records[number] = append(found.records[number], record)
		}
		if mark.Valid {
			found.marks = append(found.marks, mark.Int64)
		}
		return nil
	})
	return found, err
}
