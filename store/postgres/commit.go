package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/bpelrun/bpelrun/store"
)

// commit is a batch that waits for its group. A group is one call of commit_group_2.
type commit struct {
	batch    *store.Batch
	locks    lockSet
	bytes    int
	revision store.Revision // zero if it was refused
}

func (d *database) newCommit(b *store.Batch) *commit {
	// Each row counts as this many further bytes, which keeps a group of many small records short.
	const rowCost = 1024
	c := &commit{batch: b, locks: locksOf(d.config.schema, b)}
	for _, w := range b.Writes {
		c.bytes += rowCost + len(w.Value)
	}
	return c
}

func (c *commit) size() (locks, bytes int) { return len(c.locks), c.bytes }

func (d *database) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	if err := validate(b); err != nil {
		return 0, err
	}
	c := d.newCommit(b)
	if err := d.commits.do(ctx, c); err != nil {
		return 0, err
	}
	if c.revision == 0 {
		return 0, store.ErrConflict
	}
	return c.revision, nil
}

// validate refuses here what the server would refuse together with the rest of the group.
func validate(b *store.Batch) error {
	for _, w := range b.Writes {
		if w.Key == "" || len(w.Key) > store.MaxKey {
			return fmt.Errorf("a key of table %s has %d bytes; 1 to %d are allowed", w.Table, len(w.Key), store.MaxKey)
		}
	}
	for _, w := range b.Added {
		if len(w.Key) > store.MaxKey {
			return fmt.Errorf("the key of a wake-up has %d bytes; up to %d are allowed", len(w.Key), store.MaxKey)
		}
	}
	for _, note := range b.Notes {
		if len(note) > store.MaxNote || !utf8.ValidString(note) || strings.ContainsFunc(note, unicode.IsControl) {
			return fmt.Errorf("the note %.40q is not up to %d bytes of UTF-8 without control characters", note, store.MaxNote)
		}
	}
	return nil
}

const callCommitGroup = "CALL commit_group_2($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, NULL, NULL, NULL)"

const outOfMemory = "53200" // which is also how the server says that its table of locks is full

func (d *database) commitGroup(ctx context.Context, commits []*commit) error {
	g := newGroup(commits)
	var (
		base    int64
		refused []int32
		marked  bool
	)
	err := d.withConnection(ctx, func(ctx context.Context, conn *pgxpool.Conn) error {
		call := func(ids []int64, exclusive []bool) error {
			return commitConfirmed(conn, func() error {
				return conn.QueryRow(ctx, callCommitGroup,
					ids, exclusive, g.expectBatch, g.expectKey, g.expectRevision, g.rivalBatch, g.rivalEarlier,
					g.writeBatch, g.writeKey, g.writeValue, g.wakeBatch, g.wakeKey, g.wakeAt, g.noteBatch, g.noteText,
				).Scan(&base, &refused, &marked)
			})
		}
		if len(g.locks) <= groupLocks {
			err := call(g.locks.inOrder())
			if failure, ok := errors.AsType[*pgconn.PgError](err); !ok || failure.Code != outOfMemory {
				return err
			}
		}
		return call(nil, nil) // Without a list, the server takes one lock for all records.
	})
	if err != nil {
		return err
	}
	d.expectsMarks.Store(marked)
	if marked {
		d.confirmed.add(base)
	}
	for i, c := range commits {
		c.revision = store.Revision(base + int64(i))
	}
	for _, i := range refused {
		commits[i].revision = 0
	}
	return nil
}
