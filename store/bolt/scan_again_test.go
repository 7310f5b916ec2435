package bolt

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/bpelrun/bpelrun/store"
)

func TestScanAgainReusesOnlyUnchangedRecords(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	db, err := Open(filepath.Join(t.TempDir(), "test.db"))
	check(err)
	defer db.Close()
	wantScan := func(b *store.Batch, earlier []store.Record, want string) []store.Record {
		_, err := db.Commit(t.Context(), b)
		check(err)
		if earlier == nil { // This moves the first records from the journal into the table.
			_, _, err = db.Compact(t.Context())
			check(err)
		}
		found, err := db.(*file).ScanAgain(t.Context(), "parts", "a", earlier)
		check(err)
		got := ""
		for i, record := range found {
			got += fmt.Sprintf("%s=%s ", record.Key, record.Value)
			found[i].Value = []byte("reused")
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		return found
	}
	var first, second, third store.Batch
	for _, key := range []string{"a1", "a2", "a3", "a5", "b1"} {
		first.Put("parts", key, []byte("old"))
	}
	earlier := wantScan(&first, nil, "a1=old a2=old a3=old a5=old ")
	second.Delete("parts", "a1")
	second.Put("parts", "a3", []byte("new"))
	second.Put("parts", "a4", []byte("new"))
	earlier = wantScan(&second, earlier, "a2=reused a3=new a4=new a5=reused ")
	third.Put("parts", "a2", []byte("new"))
	wantScan(&third, earlier, "a2=new a3=reused a4=reused a5=reused ")
}
