package postgres

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/store"
)

func TestAnOlderSchemaIsUpgradedUnderARunningNode(t *testing.T) {
	t.Parallel()
	const arguments = `NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{0}', $1, '{value}', '{0}', $2, '{epoch}', NULL, NULL, NULL, NULL`
	t.Run("version 1", func(t *testing.T) { upgradeUnderRunningNode(t, 1, "CALL commit_group("+arguments+")") })
	t.Run("version 2", func(t *testing.T) { upgradeUnderRunningNode(t, 2, "CALL commit_group_2("+arguments+", NULL)") })
}

// upgradeUnderRunningNode has a node of an older schema version commit by a call, before and after the upgrade.
func upgradeUnderRunningNode(t *testing.T, version int, call string) {
	url := pgtest.URL(t)
	c, err := parseConfig(url)
	must(t, err)
	oldNode, err := pgxpool.NewWithConfig(t.Context(), c.pool(1, nil))
	must(t, err)
	defer oldNode.Close()
	must(t, upgrade(t.Context(), oldNode, c.schema, migrations[:version]))
	_, err = oldNode.Exec(t.Context(), "SELECT pg_advisory_unlock_all()")
	must(t, err)

	wakeup := store.Wakeup{Key: "w"}
	writeAsOldNode := func(key string) store.Revision {
		keys := [][]byte{[]byte(recordKey("t", key))}
		wakeups := [][]byte{wakeupKey(wakeup)}
		rows, _ := oldNode.Query(t.Context(), call, keys, wakeups) // The rows report the query's error.
		results, err := pgx.CollectOneRow(rows, pgx.RowToMap)
		must(t, err)
		return store.Revision(results["base"].(int64))
	}
	revisions := map[string]store.Revision{"before": writeAsOldNode("before")}
	d := open(t, url)
	revisions["after"] = writeAsOldNode("after")

	for key, revision := range revisions {
		record, err := d.Get(t.Context(), "t", key)
		must(t, err)
		if record.Revision != revision || string(record.Value) != "value" {
			t.Errorf("%s has become %+v", key, record)
		}
		apply(t, d, func(b *store.Batch) {
			b.Expect("t", key, revision)
			b.Delete("t", key)
		})
	}
	agenda, err := d.Agenda(t.Context(), store.Wakeup{At: wakeup.At}, 9)
	must(t, err)
	if len(agenda) != 1 || agenda[0].Key != wakeup.Key {
		t.Errorf("the agenda is %v", agenda)
	}
}
