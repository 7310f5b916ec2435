// Package postgres is a store in PostgreSQL 14 or later, which any number of nodes may share.
//
// Records are rows of one table, and wake-ups are River jobs. A node needs sessions of its own, so Open refuses a
// connection pooler that is in transaction mode. Nothing else may use River in the same schema.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/bpelrun/bpelrun/store"
)

var errClosed = errors.New("the store is closed")

type database struct {
	config config
	node   int32
	pool   *pgxpool.Pool

	reads   *queue[*read]
	commits *queue[*commit]

	confirmed *confirmedCommits
	// expectsMarks tells whether a standby was required when this node last looked. It only chooses the query that a
	// read tries first.
	expectsMarks atomic.Bool

	lifetime    context.Context // ends with Close
	endLifetime context.CancelFunc
	background  sync.WaitGroup
	attending   sync.Mutex // held from Attend until its work has stopped
}

// Open connects to a database, and creates or upgrades the store's schema. Nodes may do so at the same time.
//
// The URL is libpq's, with two more parameters. "schema" names the schema; without it that is the first in the
// parameter "search_path", or else "bpelrun". "pool_max_conns" is the most connections that this node opens: 10 unless
// given, and at least 4.
func Open(ctx context.Context, url string) (store.Shared, error) {
	c, err := parseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	d := &database{config: c, confirmed: newConfirmedCommits()}
	if err := requireOwnSessions(ctx, c); err != nil {
		return nil, d.describe(err)
	}
	d.node, err = migrate(ctx, c)
	if err != nil {
		return nil, d.describe(err)
	}
	d.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), c.pool(c.recordConnections(), recordSettings))
	if err != nil {
		return nil, d.describe(err)
	}
	d.lifetime, d.endLifetime = context.WithCancel(context.Background())
	// At least two of each, so that one slow statement does not hold up all others.
	workers := max(2, int(c.recordConnections())/4)
	d.reads = startQueue(d.lifetime, &d.background, workers, d.readGroup, nil)
	d.commits = startQueue(d.lifetime, &d.background, workers, d.commitGroup, d.reads.progress)
	d.background.Go(d.keepRemovingMarks)
	return d, nil
}

func (d *database) Node() store.Node { return store.Node(d.node) }

func (d *database) Close() error {
	d.endLifetime()
	d.attending.Lock()
	defer d.attending.Unlock()
	d.background.Wait()
	d.pool.Close()
	return nil
}

// withConnection lends a connection for a limited time.
func (d *database) withConnection(ctx context.Context, work func(context.Context, *pgxpool.Conn) error) error {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	err := d.pool.AcquireFunc(limited, func(conn *pgxpool.Conn) error {
		err := work(limited, conn)
		if err != nil && ctx.Err() == nil && conn.Conn().IsClosed() {
			d.pool.Reset() // The other connections are most likely broken too, and each would fail one more call.
		}
		return err
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil || pgconn.Timeout(err):
		return d.describe(errNoAnswer) // The deadline that has passed is not the caller's.
	}
	return d.describe(err)
}

var errNoAnswer = fmt.Errorf("no answer within %v", callTimeout)

func (d *database) describe(err error) error {
	return fmt.Errorf("PostgreSQL, schema %s: %w", d.config.schema, err)
}
