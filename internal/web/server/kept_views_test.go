package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store"
)

func TestOneCallersRolesDoNotShapeTheViewOfAnother(t *testing.T) {
	c := newCrowd(t, engine.Config{Store: openBolt(t)}, 300)
	c.handler = server.New(c.engine, server.Options{Accounts: accounts(t, token("ann", "read"), token("bob", "admin"))})
	for _, rest := range []string{"?limit=3", "/lanes?limit=3"} {
		for _, name := range []string{"bob", "ann", "bob"} {
			view := c.get(rest, "Authorization", "Bearer "+secretOf(name)).Body.String()
			wantSame(t, rest+" has actions for "+name, strings.Contains(view, `"actions"`), name == "bob")
		}
	}
}

func TestAKeptPageOfLanesGetsItsNewEvents(t *testing.T) {
	counted := &countingStore{Store: openBolt(t), records: map[store.Table]int{}, scans: map[store.Table]int{}}
	c := newCrowd(t, engine.Config{Store: counted}, 300)
	for _, reviewer := range []int{3, 200, 1} {
		c.get("/lanes?limit=12")
		c.verdict(reviewer)
		for isSettled := false; !isSettled; { // Commits may follow the one that has taken the verdict.
			shown := c.get("/lanes?limit=12")
			anew, err := queries.Of(c.engine).Lanes(t.Context(), c.id, queries.Paging{Limit: 12})
			must(t, err)
			var again string
			reads, _ := counted.during(func() { again = c.get("/lanes?limit=12").Header().Get("ETag") })
			isSettled = again == shown.Header().Get("ETag")
			if isSettled {
				wantSame(t, "the lanes", asJSON(t, read[api.Page[api.Lane]](c, shown)), asJSON(t, anew))
				wantSame(t, "the records of history read for the same page", reads[kernel.History], 0)
			}
		}
	}
}

func TestWaitsOfAnUnreadableInstance(t *testing.T) {
	db := openBolt(t)
	c := newCrowd(t, engine.Config{Store: db}, 2)
	id, err := records.ParseInstanceID(c.id)
	must(t, err)
	var damage store.Batch
	damage.Put(kernel.Parts, kernel.CallKey(id, 1_000_000), []byte{0xff})
	_, err = db.Commit(t.Context(), &damage)
	must(t, err)
	groups := read[api.Page[api.WaitGroup]](c, c.get("/waits")).Items
	wantSame(t, "the groups", fmt.Sprint(len(groups), " ", groups[0].For), "1 operator")
}
