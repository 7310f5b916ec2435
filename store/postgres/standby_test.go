package postgres

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/store"
)

const (
	waitingForStandby = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
	frameKey          = "a key that is longer than its stem"
)

// cancellingWaits runs work, and meanwhile cancels every wait for the standby. That is quicker than the time-out.
func cancellingWaits(t *testing.T, server *pgtest.Server, work func() error) error {
	t.Helper()
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(10 * time.Millisecond):
			server.Query(t, "SELECT pg_cancel_backend(pid)"+waitingForStandby)
		}
	}
}

// ordinaryURL names a schema, and a user who has no more rights than the owner of a database has. The user's settings
// hide the server's warnings, and ask for commits that wait for nothing.
func ordinaryURL(t *testing.T, server *pgtest.Server) string {
	t.Helper()
	server.Query(t, `CREATE USER ordinary PASSWORD 'secret'; GRANT CREATE ON DATABASE postgres TO ordinary;
		ALTER USER ordinary SET client_min_messages = error; ALTER USER ordinary SET synchronous_commit = off`)
	return "postgres://ordinary:secret@" + server.Address() + "/postgres?sslmode=disable&schema=ordinary"
}

// observations are the ways to learn of the commit of writeAndDelete.
func observations(t *testing.T, d *database) map[string]func() error {
	get := func(table store.Table, key string) func() error {
		return func() error {
			_, err := d.Get(t.Context(), table, key)
			return err
		}
	}
	scan := func(table store.Table, r store.Range) func() error {
		return func() error {
			_, err := d.Scan(t.Context(), table, r)
			return err
		}
	}
	expectAbsent := func(key string) func() error {
		return func() error {
			_, err := d.Commit(t.Context(), &store.Batch{Expected: []store.Expectation{{Table: "t", Key: key}}})
			return err
		}
	}
	return map[string]func() error{
		"reading the new record":      get("t", "new"),
		"reading the deleted record":  get("t", "old"),
		"scanning the new record":     scan("t", store.Range{Prefix: "n", Limit: 1}),
		"scanning the deleted record": scan("t", store.Range{Prefix: "old", Reverse: true}),
		"reading the deleted frame":   get("state", frameKey),
		"scanning the deleted frame":  scan("state", store.Range{Prefix: frameKey}),
		"a conflict with the new one": expectAbsent("new"),
		"relying on the deleted one":  expectAbsent("old"),
		"reading several records": func() error {
			_, err := d.GetAll(t.Context(), "t", []string{"untouched", "old"})
			return err
		},
		"loading the deleted frame": func() error {
			_, _, err := d.GetWithParts(t.Context(), "t", "state", frameKey, 0)
			return err
		},
		"reading the agenda": func() error {
			_, err := d.Agenda(t.Context(), store.Wakeup{}, 1)
			return err
		},
	}
}

func writeAndDelete() *store.Batch {
	b := &store.Batch{Added: []store.Wakeup{{At: time.Now().Add(time.Hour), Key: "w"}}, Notes: []string{"written"}}
	b.Put("t", "new", nil)
	b.Delete("t", "old")
	b.Delete("state", frameKey)
	return b
}

func TestNoNodeSeesACommitThatTheStandbyHasNotConfirmed(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{})
	url := ordinaryURL(t, server)
	for _, c := range []struct {
		name      string
		interrupt func(t *testing.T)
	}{
		{"the wait is cancelled", func(t *testing.T) { server.Query(t, "SELECT pg_cancel_backend(pid)"+waitingForStandby) }},
		{"the session is terminated", func(t *testing.T) { server.Query(t, "SELECT pg_terminate_backend(pid, 60000)"+waitingForStandby) }},
		{"the primary crashes", func(t *testing.T) {
			server.Crash(t)
			server.Start(t)
		}},
		{"the wait times out", func(*testing.T) {}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.name == "the wait times out" && testing.Short() {
				t.Skip("waits for a real time-out")
			}
			writer, other := open(t, url), open(t, url)
			apply(t, writer, func(b *store.Batch) {
				b.Put("t", "old", nil)
				b.Put("state", frameKey, nil)
				b.Put("t", "untouched", nil)
				b.Delete("t", "new")
			})
			server.RequireStandby(t, "absent")
			outcome := make(chan error, 1)
			go func() {
				_, err := writer.Commit(t.Context(), writeAndDelete())
				outcome <- err
			}()
			server.Await(t, "SELECT count(*) = 1"+waitingForStandby)
			c.interrupt(t)
			if err := next(t, outcome); err == nil || errors.Is(err, store.ErrConflict) {
				t.Fatalf("the commit gives %v", err)
			}
			server.Await(t, "SELECT count(*) = 1 FROM ordinary.records WHERE key = 't/new'")

			for _, node := range []*database{writer, other} {
				eventually(t, "a record that the commit did not touch can be read", func() bool {
					record, err := node.Get(t.Context(), "t", "untouched")
					return err == nil && record.Revision != 0
				})
				for name, observe := range observations(t, node) {
					if err := cancellingWaits(t, server, observe); !errors.Is(err, errUnconfirmed) {
						t.Errorf("%s at node %d gives %v", name, node.Node(), err)
					}
				}
			}

			server.RequireStandby(t, "")
			records, err := other.Scan(t.Context(), "t", store.Range{})
			must(t, err)
			if len(records) != 2 || records[0].Key != "new" || records[1].Key != "untouched" {
				t.Errorf("once no standby is required, the records are %+v", records)
			}
		})
	}
}

func TestANodeDoesNotStartWithoutTheRequiredStandby(t *testing.T) {
	t.Parallel()
	server := pgtest.New(t, pgtest.Options{})
	url := ordinaryURL(t, server)
	server.RequireStandby(t, "absent")
	err := cancellingWaits(t, server, func() error {
		_, err := Open(t.Context(), url)
		return err
	})
	if !errors.Is(err, errUnconfirmed) {
		t.Fatalf("opening gives %v", err)
	}

	// With this setting the operator says that the user's commits need no standby.
	server.Query(t, "SET synchronous_commit = local; ALTER USER ordinary SET synchronous_commit = local")
	apply(t, open(t, url), func(b *store.Batch) { b.Put("t", "k", nil) })
}

func TestNotesWaitForTheStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.New(t, pgtest.Options{})
	standby := primary.Standby(t)
	url := primary.Database()
	writer, hearer := open(t, url), open(t, url)
	c := attend(t, hearer, store.Attendant{})
	notes := []string{"same", "same", "", `it's "é" \ {1}`, strings.Repeat("n", store.MaxNote)}
	apply(t, writer, func(b *store.Batch) { b.Notes = notes })
	for _, want := range notes {
		if got := next(t, c.notes); got != want {
			t.Fatalf("heard %q, want %q", got, want)
		}
	}

	standby.Stop(t)
	err := cancellingWaits(t, primary, func() error {
		_, err := writer.Commit(t.Context(), writeAndDelete())
		return err
	})
	if !errors.Is(err, errUnconfirmed) {
		t.Fatalf("the commit gives %v", err)
	}
	// Notifications arrive in order, so the commit's note would come before this one.
	primary.Query(t, `SET synchronous_commit = local; NOTIFY "bpelrun.notes", '1 later'`)
	if got := next(t, c.notes); got != "later" {
		t.Fatalf("heard %q without a standby", got)
	}

	must(t, writer.Close())
	standby.Start(t)
	if got := next(t, c.notes); got != "written" {
		t.Fatalf("heard %q once the standby is back", got)
	}
	primary.Await(t, "SELECT NOT EXISTS (SELECT FROM bpelrun.unconfirmed_commits UNION ALL SELECT FROM bpelrun.unconfirmed_deletions)")
}
