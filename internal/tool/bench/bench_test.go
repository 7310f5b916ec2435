package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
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

func TestReviewAndEchoVerifyOverHTTP(t *testing.T) {
	engine, err := start(t.Context(), embeddedConfig(t, 20))
	if err != nil {
		t.Fatal(err)
	}
	defer engine.close()
	listening := httptest.NewServer(engine.(embedded).Handler())
	defer listening.Close()
	var remote server
	remote.client.Store(&connections{address: listening.Listener.Addr().String()})
	defer remote.client.Load().close()
	for _, c := range []config{{clients: 4}, {clients: 4, soap: true}} {
		for _, one := range []instance{review, echo} {
			if _, err := timed(t.Context(), &remote, c, 32, one); err != nil {
				t.Errorf("with soap=%t: %v", c.soap, err)
			}
		}
	}
}

func TestAServerIsProfiledUntilTheRunEnds(t *testing.T) {
	c := embeddedConfig(t, 1)
	engine, err := start(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.close()
	listening := httptest.NewServer(engine.(embedded).Handler())
	defer listening.Close()
	path := filepath.Join(c.dir, "cpu.prof")
	stop, err := profileServer(t.Context(), &connections{address: listening.Listener.Addr().String()}, path)
	if err != nil {
		t.Fatal(err)
	}
	if err := stop(); err != nil {
		t.Fatal(err)
	}
	const gzipMagic = "\x1f\x8b"
	if profile, err := os.ReadFile(path); !strings.HasPrefix(string(profile), gzipMagic) {
		t.Errorf("the profile is %q: %v", profile, err)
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
