package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/server"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/postgres"
)

func wantSame[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %.1500v\nwant %.1500v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// countingStore counts the records that are read of each table, and the scans of it.
type countingStore struct {
	store.Store
	mu             sync.Mutex
	records, scans map[store.Table]int
}

func (s *countingStore) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.records[table]++
	return s.Store.Get(ctx, table, key)
}

func (s *countingStore) Scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.Store.Scan(ctx, table, r)
	s.records[table] += len(found)
	s.scans[table]++
	return found, err
}

func (s *countingStore) during(work func()) (records, scans map[store.Table]int) {
	s.mu.Lock()
	clear(s.records)
	clear(s.scans)
	s.mu.Unlock()
	work()
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.records), maps.Clone(s.scans)
}

func TestPollReadsLittle(t *testing.T) {
	counted := &countingStore{Store: openBolt(t), records: map[store.Table]int{}, scans: map[store.Table]int{}}
	c := newCrowd(t, engine.Config{Store: counted}, 300)
	for reviewer := 101; reviewer <= 300; reviewer++ { // Each adds a record of history, which is for no lane of the page.
		c.verdict(reviewer)
	}
	tag := c.poll("")

	read, _ := counted.during(func() { wantSame(t, "the tag", c.poll(tag), tag) })
	wantSame(t, "the reads for an unchanged instance", fmt.Sprint(read), fmt.Sprint(map[store.Table]int{kernel.Heads: 1}))

	_, scans := counted.during(func() { c.get("/lanes?state=live&cursor=50") })
	wantSame(t, "the scans for another page", len(scans), 0)

	c.verdict(1)
	read, scans = counted.during(func() {
		c.get("?brief=true&limit=1")
		c.get("/lanes?limit=12")
		c.get("/waits?limit=4")
	})
	wantSame(t, "the scans of the parts after a verdict", scans[kernel.Parts], 1)
	if read[kernel.History] > 20 {
		t.Errorf("%d records of history were read after one verdict", read[kernel.History])
	}
}

// countingProgram counts the frames that are decoded.
type countingProgram struct {
	kernel.Program
	frames int
}

func (p *countingProgram) NewState() kernel.State {
	p.frames++
	return p.Program.NewState()
}

func TestMirrorDecodesOnlyWhatHasChanged(t *testing.T) {
	c := newCrowd(t, engine.Config{Store: openBolt(t)}, 100)
	id, err := records.ParseInstanceID(c.id)
	must(t, err)
	program := &countingProgram{Program: c.engine.Catalog.Current().Default("Review").Program}
	mirror := kernel.NewMirror(id, program)
	catchUp := func() (decoded, live int) {
		head, err := c.engine.Loader.Head(t.Context(), id)
		must(t, err)
		parts, err := c.engine.Records.Scan(t.Context(), kernel.Parts, store.Range{Prefix: id.Key()})
		must(t, err)
		program.frames = 0
		in, err := mirror.CatchUp(head.Head, head.Revision, parts)
		must(t, err)
		return program.frames, in.Branches()
	}
	if decoded, live := catchUp(); decoded < 300 || live != 100 {
		t.Errorf("at first %d frames were decoded, and %d handler instances live", decoded, live)
	}
	c.verdict(7)
	if decoded, live := catchUp(); decoded > 3 || live != 99 {
		t.Errorf("after a verdict %d frames were decoded, and %d handler instances live", decoded, live)
	}
}

// views is what is shown of an instance, each part as JSON.
func views(t *testing.T, instance api.Instance, lanes api.Page[api.Lane], waits api.Page[api.WaitGroup]) map[string]string {
	return map[string]string{
		"variables": asJSON(t, instance.Variables), "waits": asJSON(t, instance.Waits), "handlers": asJSON(t, instance.Handlers),
		"nodes": asJSON(t, instance.Nodes), "held messages": asJSON(t, instance.Held), "lanes": asJSON(t, lanes), "wait groups": asJSON(t, waits),
	}
}

// wantAsIfReadAnew compares the server's views with those of a reader that keeps nothing. It begins again if a commit comes
// between the two, as one that prunes may.
func (c *crowd) wantAsIfReadAnew(t *testing.T, when string) {
	t.Helper()
	tag := c.poll("")
	reader, all := queries.Of(c.engine), queries.Paging{Limit: 1000}
	instance, err := reader.InstancePage(t.Context(), c.id, all)
	must(t, err)
	lanes, err := reader.Lanes(t.Context(), c.id, all)
	must(t, err)
	waits, err := reader.WaitGroups(t.Context(), c.id, "", all)
	must(t, err)
	shown := views(t, read[api.Instance](c, c.get("?limit=1000")),
		read[api.Page[api.Lane]](c, c.get("/lanes?limit=1000")), read[api.Page[api.WaitGroup]](c, c.get("/waits?limit=1000")))
	if c.poll(tag) != tag {
		c.wantAsIfReadAnew(t, when)
		return
	}
	for part, want := range views(t, instance, lanes, waits) {
		wantSame(t, "the "+part+" "+when, shown[part], want)
	}
}

func asJSON[T any](t *testing.T, value T) string {
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}

// deploySecondVersion adds an activity, so that a move gives the later ones other numbers.
func (c *crowd) deploySecondVersion(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("../../../samples/review")))
	file := filepath.Join(folder, "review.bpel")
	text, err := os.ReadFile(file)
	must(t, err)
	changed := strings.Replace(string(text), `<if name="IfCommented">`, `<empty name="Added"/><if name="IfCommented">`, 1)
	must(t, os.WriteFile(file, []byte(changed), 0o644))
	files, err := source.Open(folder)
	must(t, err)
	_, err = c.engine.Catalog.Deploy(t.Context(), files)
	must(t, err)
}

// followLife changes an instance through one engine, and looks at it through another, which may be the same.
func followLife(t *testing.T, actor, watcher *crowd) {
	tag := watcher.poll("")
	after := func(what string) {
		t.Helper()
		next := watcher.poll(tag)
		if next == tag {
			t.Fatalf("the tag is the same after %s", what)
		}
		tag = next
		watcher.wantAsIfReadAnew(t, "after "+what)
	}
	actor.verdict(3)
	after("a verdict")
	actor.do(http.MethodPut, actor.path+"/variables/document?handler=5", `"changed"`)
	after("a variable is set")
	actor.do(http.MethodPost, actor.path+"/suspend", "")
	actor.verdict(999)
	after("a message is held")
	actor.do(http.MethodPost, actor.path+"/resume", "")
	after("resuming")
	actor.deploySecondVersion(t)
	actor.do(http.MethodPost, actor.path+"/move?to=2", "")
	after("a move")
	before := read[api.Instance](watcher, watcher.get("?limit=1")).FirstEvent
	for reviewer := 10; reviewer < 50; reviewer++ {
		actor.verdict(reviewer)
		watcher.poll("")
	}
	after("pruning")
	if first := read[api.Instance](watcher, watcher.get("?limit=1")).FirstEvent; first <= before {
		t.Errorf("nothing was pruned: the first event is %d", first)
	}
	live := read[api.Page[api.Lane]](watcher, watcher.get("/lanes?state=live&key=r2)")).Items
	wantSame(t, "the live lanes of r2, whose events are pruned", len(live), 1)
	actor.do(http.MethodPost, actor.path+"/terminate", "")
	after("the end")
	actor.do(http.MethodDelete, actor.path, "")
	for _, rest := range []string{"?brief=true&limit=1", "/lanes", "/waits"} {
		wantSame(t, "the status after deleting", watcher.request(http.MethodGet, watcher.path+rest, "", "If-None-Match", tag).Code, http.StatusNotFound)
	}
}

func TestViewsFollowAnInstanceThroughItsLife(t *testing.T) {
	shortHistory := retention.Policy{History: 100}
	t.Run("bbolt", func(t *testing.T) {
		c := newCrowd(t, engine.Config{Store: openBolt(t), Retention: shortHistory}, 60)
		followLife(t, c, c)
	})
	t.Run("two cluster nodes", func(t *testing.T) {
		url := pgtest.URL(t)
		config := func() engine.Config {
			shared, err := postgres.Open(t.Context(), url)
			must(t, err)
			return engine.Config{Store: shared, Retention: shortHistory}
		}
		actor := newCrowd(t, config(), 60)
		watcher := openCrowdEngine(t, config())
		watcher.id, watcher.path = actor.id, actor.path
		followLife(t, actor, watcher)
	})
}

func TestTagChangesWithoutACommit(t *testing.T) {
	c := newCrowd(t, engine.Config{Store: openBolt(t)}, 2)
	options := server.Options{Accounts: accounts(t, token("ann", "read"), token("bob", "admin"))}
	c.handler = server.New(c.engine, options)
	ask := func(rest, name, tag string) (status int, newTag string) {
		w := c.request(http.MethodGet, c.path+rest, "", "Authorization", "Bearer "+secretOf(name), "If-None-Match", `"other", `+tag)
		return w.Code, w.Header().Get("ETag")
	}
	_, tag := ask("", "ann", "")
	want := func(what, rest, name string, status int) {
		t.Helper()
		got, _ := ask(rest, name, tag)
		wantSame(t, what, got, status)
	}
	want("the same question", "", "ann", http.StatusNotModified)
	want("another page", "?limit=1", "ann", http.StatusOK)
	want("other roles", "", "bob", http.StatusOK)
	want("no token", "", "nobody", http.StatusUnauthorized)
	c.deploySecondVersion(t)
	want("after a deployment", "", "ann", http.StatusOK)
	_, tag = ask("", "ann", "")
	c.handler = server.New(c.engine, options)
	want("after a restart, which a restore needs", "", "ann", http.StatusOK)
}

func TestWaitsAreGroupedAndLanesAreFiltered(t *testing.T) {
	c := newCrowd(t, engine.Config{Store: openBolt(t)}, 200)
	c.verdict(2)
	groups := read[api.Page[api.WaitGroup]](c, c.get("/waits?limit=4")).Items
	var order []string
	for _, group := range groups {
		order = append(order, fmt.Sprint(group.Operation, " ", group.Count, " ", group.SelfSent))
	}
	wantSame(t, "the groups", strings.Join(order, ", "), "submitReview 199 false, reviewFinished 1 true, startSingleReview 1 true")
	wantSame(t, "the cursor", groups[0].Next, "5")

	last := read[api.Page[api.WaitGroup]](c, c.get("/waits?cursor=199&group="+groups[0].ID)).Items
	wantSame(t, "the last page", fmt.Sprint(len(last), len(last[0].Waits), last[0].Next == ""), "1 1 true")
	wait := last[0].Waits[0]
	wantSame(t, "the key's values", string(wait.KeyValues), `{"documentId":"D-1","reviewer":"r200"}`)
	c.do(http.MethodPost, operation("Review", "submitReview"), string(wait.Example))

	lanes := func(query string) (found string) {
		page := read[api.Page[api.Lane]](c, c.get("/lanes?"+query))
		for _, lane := range page.Items {
			found += fmt.Sprintf("%d %s %s; ", lane.Handler, lane.Key, lane.Outcome)
		}
		return found + page.Next
	}
	wantSame(t, "by key", lanes("key=+R20"), "20 singleReview(D-1, r20) ; 200 singleReview(D-1, r200) finished; ")
	wantSame(t, "live", lanes("state=live&limit=3"), "0 document(D-1) ; 1 singleReview(D-1, r1) ; 3 singleReview(D-1, r3) ; 3")
	wantSame(t, "with an incident", lanes("state=incident"), "")
	wantSame(t, "an unknown state", c.request(http.MethodGet, c.path+"/lanes?state=odd", "").Code, http.StatusBadRequest)

	brief := read[api.Instance](c, c.get("?brief=true&limit=1"))
	if request := brief.Variables[0]; !strings.HasPrefix(request.Beginning, `{"documentId":"D-1"`) || request.XML != "" {
		t.Errorf("the brief view has %+v", request)
	}
}

func TestViewsFollowIncidents(t *testing.T) {
	const checkers = 60
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer refusing.Close()
	var incidents sync.WaitGroup
	incidents.Add(checkers)
	config := engine.Config{Calling: addresses.Config{Addresses: map[string]string{"checker": refusing.URL}}}
	config.Observe = func(_ *catalog.Version, _ ident.ID, _ kernel.Head, events []kernel.Event) {
		for _, event := range events {
			if event.Kind == kernel.Raised {
				incidents.Done()
			}
		}
	}
	c := &crowd{tb: t}
	c.engine, c.handler = openEngine(t, config, server.Options{Store: openBolt(t)})
	c.start("review-services", checkers)
	c.poll("")
	incidents.Wait()
	c.wantAsIfReadAnew(t, "when all have failed")

	incident := read[api.Instance](c, c.get("?limit=1")).Incidents[0]
	c.do(http.MethodPut, fmt.Sprint(c.path, "/variables/verdict?handler=", incident.Handler), `{"accept":true}`)
	c.do(http.MethodPost, "/v1/incidents/"+incident.ID+"/skip", "")
	c.wantAsIfReadAnew(t, "when one is skipped")
	wantSame(t, "the lanes with an incident", len(read[api.Page[api.Lane]](c, c.get("/lanes?state=incident")).Items), checkers-1)
}
