package bolt

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/bpelrun/bpelrun/store"
)

func TestScanAgainReusesOnlyUnchangedRecords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Reopening moves the changes from the journal into the table.
	commitAndScan := func(b *store.Batch, earlier []store.Record) []store.Record {
		db, err := Open(path)
		check(err)
		_, err = db.Commit(t.Context(), b)
		check(err)
		check(db.Close())
		db, err = Open(path)
		check(err)
		defer db.Close()
		found, err := db.(*file).ScanAgain(t.Context(), "parts", "a", earlier)
		check(err)
		return found
	}
	var first, second store.Batch
	for _, key := range []string{"a1", "a2", "a3", "a5", "b1"} {
		first.Put("parts", key, []byte("old"))
	}
	earlier := commitAndScan(&first, nil)
	for i := range earlier {
		earlier[i].Value = []byte("reused")
	}
	second.Delete("parts", "a1")
	second.Put("parts", "a3", []byte("new"))
	second.Put("parts", "a4", []byte("new"))
	got := ""
	for _, record := range commitAndScan(&second, earlier) {
		got += fmt.Sprintf("%s=%s ", record.Key, record.Value)
	}
	if want := "a2=reused a3=new a4=new a5=reused "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
