package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"maps"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed 001_records.sql
var createRecords string

//go:embed 002_confirmations.sql
var createConfirmations string

//go:embed 003_cheaper_writes.sql
var cheapenWrites string

// migrations are never edited once released. A schema's version is the number that it has had.
var migrations = []string{createRecords, createConfirmations, cheapenWrites}

// migrate brings the schema up to date, and returns a new node's number.
func migrate(ctx context.Context, c config) (node int32, err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// Without a time-out, a wait for an absent standby would not end. So only the last commit waits, for all of them.
	special := settings{"statement_timeout": "0", "synchronous_commit": "local"}
	maps.Copy(special, holderSettings)
	session, err := pgxpool.NewWithConfig(ctx, c.pool(1, special))
	if err != nil {
		return 0, err
	}
	defer session.Close()
	if err := upgrade(ctx, session, c.schema, migrations); err != nil {
		return 0, err
	}
	err = session.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		// A number that the standby does not know of would be given out again after a failover.
		if err := conn.QueryRow(ctx, "SELECT nextval('nodes')").Scan(&node); err != nil {
			return err
		}
		const usualSession = "SELECT pg_advisory_unlock_all(); RESET synchronous_commit; SET statement_timeout = '" + statementTimeout + "'"
		if _, err := conn.Exec(ctx, usualSession); err != nil {
			return err
		}
		return awaitStandby(ctx, conn)
	})
	return node, err
}

// upgrade runs the scripts that a schema has not had. Nodes take turns, by a lock of the pool's one session.
func upgrade(ctx context.Context, session *pgxpool.Pool, schema string, scripts []string) error {
	if _, err := session.Exec(ctx, "SELECT pg_advisory_lock($1)", lockID(schema, "migration")); err != nil {
		return err
	}
	version, err := schemaVersion(ctx, session, schema)
	if err != nil {
		return err
	}
	if version > len(scripts) {
		return newerSchema("version", version, len(scripts))
	}
	if err := migrateRiver(ctx, session, schema); err != nil {
		return err
	}
	for ; version < len(scripts); version++ {
		// Statements that are sent together are one transaction.
		script := fmt.Sprintf("%s; INSERT INTO migrations (version) VALUES (%d)", scripts[version], version+1)
		if _, err := session.Exec(ctx, script); err != nil {
			return fmt.Errorf("migration %d: %w", version+1, err)
		}
	}
	return nil
}

// schemaVersion creates only what is missing, as even "IF NOT EXISTS" needs the right to create.
func schemaVersion(ctx context.Context, session *pgxpool.Pool, schema string) (version int, err error) {
	var hasSchema, hasTable bool
	err = session.QueryRow(ctx, "SELECT current_schema() IS NOT NULL, to_regclass('migrations') IS NOT NULL").Scan(&hasSchema, &hasTable)
	if err == nil && !hasSchema {
		_, err = session.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{schema}.Sanitize())
	}
	if err == nil && !hasTable {
		_, err = session.Exec(ctx, "CREATE TABLE migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())")
	}
	if err == nil {
		err = session.QueryRow(ctx, "SELECT coalesce(max(version), 0) FROM migrations").Scan(&version)
	}
	return version, err
}

func migrateRiver(ctx context.Context, session *pgxpool.Pool, schema string) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(session), &rivermigrate.Config{Schema: schema, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	var version int
	if err := session.QueryRow(ctx, "SELECT max(version) FROM river_migration WHERE line = 'main'").Scan(&version); err != nil {
		return err
	}
	if known := len(migrator.AllVersions()); version > known {
		return newerSchema("River version", version, known)
	}
	return nil
}

func newerSchema(what string, found, known int) error {
	return fmt.Errorf("it has %s %d, and this bpelrun knows only up to %d; run a newer bpelrun", what, found, known)
}
