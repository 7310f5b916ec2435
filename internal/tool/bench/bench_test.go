package main

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
)

func embeddedConfig(t testing.TB, n int) config {
	t.Chdir("../../..")
	c := config{dir: t.TempDir(), embedded: true, clients: 64, n: n}
	if err := prepare(t.Context(), &c); err != nil {
		t.Fatal(err)
	}
	return c
}

// The workloads verify their own results, and fail if one is wrong.
func TestWorkloadsVerify(t *testing.T) {
	for _, name := range []string{"review", "echo", "fanout", "pauses"} {
		t.Run(name, func(t *testing.T) {
			if _, err := workloads[name](t.Context(), embeddedConfig(t, 20)); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestInboxAndVersionsVerify(t *testing.T) {
	for name, n := range map[string]int{"inbox": 2 * tasksOfInstance, "versions": 3} {
		if _, err := workloads[name](t.Context(), config{dir: t.TempDir(), n: n}); err != nil {
			t.Error(name, err)
		}
	}
}

func TestReviewOnPostgreSQLIsCounted(t *testing.T) {
	c := embeddedConfig(t, 20)
	server := pgtest.New(t, pgtest.Options{Statements: true})
	var err error
	c.database, err = openDatabase(t.Context(), server.Database())
	if err != nil {
		t.Fatal(err)
	}
	result, err := throughput(t.Context(), c, review)
	if commits := result["commits_each"]; err != nil || commits <= 0 || commits > 7 || result["statements_each"] <= commits || result["wal_bytes_each"] <= 0 {
		t.Errorf("seven messages cost %v: %v", result, err)
	}
	if err := c.database.drop(t.Context()); err != nil {
		t.Error(err)
	}
}

func BenchmarkReview(b *testing.B) {
	b.ReportAllocs()
	if _, err := throughput(b.Context(), embeddedConfig(b, b.N), review); err != nil {
		b.Fatal(err)
	}
}
