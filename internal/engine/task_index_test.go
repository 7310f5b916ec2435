package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

func taskWith(name, people string) string {
	return `<extensionActivity><run:task name="` + name + `">` + people + `</run:task></extensionActivity>`
}

// manyTasks opens n tasks for the group that its message names.
var manyTasks = sequence(proctest.Begin, `<forEach counterName="i" parallel="yes"><startCounterValue>1</startCounterValue>
<finalCounterValue>$in/t:n</finalCounterValue><scope>`+taskWith("T", `<run:groups>$in/t:text</run:groups>`)+`</scope></forEach>`)

// checkTaskIndex fails unless the index has exactly the entries of the stored tasks and notifications.
func (r *rig) checkTaskIndex() {
	r.t.Helper()
	var want, got []string
	for _, table := range []store.Table{kernel.Tasks, kernel.Notifications} {
		for _, record := range r.records(table) {
			for _, w := range kernel.TaskIndexWrites(record.Key, kernel.TaskEntries{}, kernel.EntriesOfRecord(table, record)) {
				want = append(want, w.Key+string(w.Value))
			}
		}
	}
	for _, entry := range r.records(kernel.TaskIndex) {
		got = append(got, entry.Key+string(entry.Value))
	}
	slices.Sort(want)
	if !slices.Equal(got, want) {
		r.t.Fatalf("the index has %d entries, which differ from the %d that the tasks need", len(got), len(want))
	}
}

// dropTaskIndex makes the store that of a release without the index.
func (r *rig) dropTaskIndex() {
	var b store.Batch
	for _, entry := range r.records(kernel.TaskIndex) {
		b.Delete(kernel.TaskIndex, entry.Key)
	}
	b.Delete(records.Settings, records.TaskIndexKey)
	_, err := r.config.Store.Commit(r.ctx, &b)
	r.must(err)
}

// taskGame does random things to tasks.
type taskGame struct {
	*rig
	random    *rand.Rand
	instances []string
}

var gameNames = []string{"ann", "an", "clerks", "a\x00\xff", strings.Repeat("é", store.MaxKey)}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (g *taskGame) name() string { return oneOf(g.random, gameNames...) }

func (g *taskGame) names() (names []string) {
	for range g.random.IntN(3) {
		names = append(names, g.name())
	}
	return names
}

func (g *taskGame) people() kernel.People { return kernel.People{Users: g.names(), Groups: g.names()} }

func (g *taskGame) start() {
	if g.random.IntN(3) == 0 {
		g.instances = append(g.instances, g.begin("G", "start", `{}`))
		return
	}
	body := fmt.Sprintf(`{"id":"%d","text":%q}`, g.random.Int(), oneOf(g.random, "ann", "clerks", gameNames[4]))
	g.instances = append(g.instances, g.post("begin", body).Instance)
}

// storeAsEarlierRelease adds a notification with people of every kind, and has a restart build the whole index.
func (g *taskGame) storeAsEarlierRelease(instance string) {
	id, err := records.ParseInstanceID(instance)
	g.must(err)
	t := kernel.Task{Process: "P", Version: 1, Users: g.names(), Groups: g.names(), Excluded: kernel.People{Users: g.names()}, Administrators: g.people()}
	g.overwrite(kernel.Notifications, kernel.TaskKey(id, kernel.FrameID(1000+g.random.IntN(1000))), codec.Encode(&t))
	g.dropTaskIndex()
	g.restart()
}

func (g *taskGame) play() {
	instance := oneOf(g.random, g.instances...)
	// Many of these actions are refused, and must then change nothing.
	switch g.random.IntN(14) {
	case 0, 1:
		g.start()
	case 2:
		g.restart()
	case 3:
		_ = g.Terminate(g.ctx, instance, "")
		if g.Delete(g.ctx, instance) == nil {
			g.instances = slices.DeleteFunc(g.instances, func(id string) bool { return id == instance })
			g.start()
		}
	case 4:
		_, _ = g.Move(g.ctx, instance, 1+g.random.IntN(2), move.Plan{}, false, "")
	case 5:
		g.storeAsEarlierRelease(instance)
	case 6:
		if all := items(g.NotificationsFor(g.ctx, nil, queries.TaskFilter{}, queries.Paging{})); len(all) > 0 {
			_ = g.Act(g.ctx, oneOf(g.random, all...).ID, commands.TaskAction{Verb: commands.Dismiss, User: g.name()})
		}
	default:
		if all := items(g.Tasks(g.ctx, queries.TaskFilter{}, queries.Paging{})); len(all) > 0 {
			verb := oneOf(g.random, commands.Claim, commands.Claim, commands.Release, commands.Reassign, commands.Complete)
			_ = g.Act(g.ctx, oneOf(g.random, all...).ID, commands.TaskAction{Verb: verb, User: oneOf(g.random, "", g.name()), To: g.name(), Output: fromJSON(`{}`)})
		}
	}
}

// compareWithScan asks a random question, and returns the size of the answer. The tasks of one instance are found without the index.
func (g *taskGame) compareWithScan() int {
	list := oneOf(g.random, g.TasksFor, g.TasksFor, g.NotificationsFor)
	worker := oneOf(g.random, nil, &instances.Worker{Name: g.name(), Groups: g.names()})
	filter := queries.TaskFilter{
		Process: oneOf(g.random, "", "", "P", "G"), Owner: oneOf(g.random, "", "", "", g.name()), Group: oneOf(g.random, "", "", g.name()),
	}
	var want, got []string
	for _, instance := range slices.Sorted(slices.Values(g.instances)) {
		ofOne := filter
		ofOne.Instance = instance
		for _, task := range items(list(g.ctx, worker, ofOne, queries.Paging{})) {
			want = append(want, task.ID)
		}
	}
	for paging := (queries.Paging{Limit: 2, WithTotal: true}); ; {
		page, err := list(g.ctx, worker, filter, paging)
		for _, task := range items(page, err) {
			got = append(got, task.ID)
		}
		equal(g.rig, "the total", *page.Total, api.Total{Count: len(want), Exact: true})
		paging.Cursor = page.Next
		if page.Next == "" {
			break
		}
	}
	equal(g.rig, "the list", fmt.Sprint(got), fmt.Sprint(want))
	return len(want)
}

func TestTheTaskIndexAgreesWithAScan(t *testing.T) {
	process := sequence(proctest.Begin, "<flow>", taskWith("Any", ""), taskWith("Owned", `<run:owner>$in/t:text</run:owner>`),
		taskWith("Others", `<run:users>'an'</run:users><run:groups>$in/t:text</run:groups><run:excluded>'ann'</run:excluded>`),
		taskWith("Group", `<run:groups>$in/t:text</run:groups>`), "</flow>", taskWith("Last", ""))
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := &taskGame{rig: newRig(t, engine.Config{}, process), random: rand.New(rand.NewPCG(seed, 0))}
			g.deployFiles(shifted(process))
			g.deployFiles(jpdl("G", `<task-node name="m"><task name="m"><assignment pooled-actors="ann, clerks"/></task><transition to="end"/></task-node>`))
			g.start()
			found := 0
			for range 100 {
				g.play()
				g.checkTaskIndex()
				found += g.compareWithScan() + g.compareWithScan()
			}
			equal(g.rig, "enough tasks were found", found > 100, true)
		})
	}
}

func TestAnAdministratorsInboxHasTheTasksOfOthers(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":2,"text":"clerks"}`)
	for i, record := range r.records(kernel.Tasks) {
		var task kernel.Task
		r.must(codec.Decode(record.Value, &task))
		task.Owner = "bob"
		task.Administrators = []kernel.People{{Users: []string{"ann"}}, {Groups: []string{"leads"}}}[i]
		r.overwrite(kernel.Tasks, record.Key, codec.Encode(&task))
	}
	r.dropTaskIndex()
	r.restart()
	for want, worker := range []instances.Worker{{Name: "eve", Groups: []string{"clerks"}}, {Name: "ann"}, {Name: "ann", Groups: []string{"leads"}}} {
		equal(r, "tasks", len(items(r.TasksFor(r.ctx, &worker, queries.TaskFilter{}, queries.Paging{}))), want)
	}
}

// countingStore counts the records that are read, by table.
type countingStore struct {
	store.Store
	mutex sync.Mutex
	read  map[store.Table]int
}

// countReads restarts the engine, and counts from the beginning of that.
func (r *rig) countReads() map[store.Table]int {
	counting := &countingStore{Store: r.config.Store, read: map[store.Table]int{}}
	r.config.Store = counting
	r.restart()
	return counting.read
}

func (s *countingStore) count(table store.Table, records int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.read[table] += records
}

func (s *countingStore) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	s.count(table, 1)
	return s.Store.Get(ctx, table, key)
}

func (s *countingStore) Scan(ctx context.Context, table store.Table, r store.Range) ([]store.Record, error) {
	found, err := s.Store.Scan(ctx, table, r)
	s.count(table, len(found))
	return found, err
}

func TestAnInboxReadsWhatItReturns(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":900,"text":"porters"}`)
	r.post("begin", `{"id":"b","n":30,"text":"clerks"}`)
	for _, task := range items(r.Tasks(r.ctx, queries.TaskFilter{Group: "clerks"}, queries.Paging{Limit: 20})) {
		r.must(r.Act(r.ctx, task.ID, commands.TaskAction{Verb: commands.Claim, User: "bob"}))
	}
	read := r.countReads()
	page, err := r.TasksFor(r.ctx, &instances.Worker{Name: "ann", Groups: []string{"clerks"}}, queries.TaskFilter{}, queries.Paging{Limit: 4, WithTotal: true})
	r.must(err)
	equal(r, "the total, the tasks and the entries", fmt.Sprint(page.Total.Count, read[kernel.Tasks], read[kernel.TaskIndex]), "10 5 20")
	clear(read)
	found := items(r.Tasks(r.ctx, queries.TaskFilter{Process: "P", Owner: "bob"}, queries.Paging{}))
	equal(r, "found, the tasks and the entries", fmt.Sprint(len(found), read[kernel.Tasks], read[kernel.TaskIndex]), "20 20 50")
}

// failsLater is a store that takes only some commits.
type failsLater struct {
	store.Store
	commits *int
}

func (s failsLater) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	*s.commits--
	if *s.commits < 0 {
		return 0, errors.New("the disk is full")
	}
	return s.Store.Commit(ctx, b)
}

func TestIndexingGoesOnAfterAFailureAndOnSeveralNodesAtOnce(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":1600,"text":"clerks"}`)
	r.dropTaskIndex()
	quiet := slog.New(slog.DiscardHandler)
	_, err := records.Open(r.ctx, failsLater{r.config.Store, new(1)}, quiet, nil)
	equal(r, "the first start fails", err != nil, true)
	_, err = records.Open(r.ctx, failsLater{r.config.Store, new(1)}, quiet, nil)
	equal(r, "so does the second, further on", fmt.Sprint(err != nil, len(r.records(kernel.TaskIndex))), "true 3000")
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() {
			if _, err := records.Open(r.ctx, r.config.Store, quiet, nil); err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
	r.checkTaskIndex()
}

// sharedStore has enough of store.Shared to be opened.
type sharedStore struct {
	store.Store
}

func (sharedStore) Node() store.Node                                        { return 1 }
func (sharedStore) Alive(context.Context, store.Node) (bool, error)         { return true, nil }
func (sharedStore) Attend(context.Context, store.Attendant) (func(), error) { return func() {}, nil }

func TestAStartRepairsWhatAnOlderNodeHasDoneToTasks(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":3,"text":"clerks"}`)
	r.dropTaskIndex()
	startAfter := func(b *store.Batch) {
		_, err := r.config.Store.Commit(r.ctx, b)
		r.must(err)
		_, err = records.Open(r.ctx, sharedStore{r.config.Store}, slog.New(slog.DiscardHandler), nil)
		r.must(err)
		r.checkTaskIndex()
	}
	var ofFirstFormat, byOlderNode store.Batch
	ofFirstFormat.Put(records.Settings, records.FormatKey, []byte("1"))
	startAfter(&ofFirstFormat)
	tasks := r.records(kernel.Tasks)
	byOlderNode.Delete(kernel.Tasks, tasks[0].Key)
	byOlderNode.Put(kernel.Tasks, tasks[1].Key, codec.Encode(&kernel.Task{Process: "P", Version: 1, Owner: "ann"}))
	startAfter(&byOlderNode)

	r.must(r.Records.Delete(r.ctx, kernel.Tasks, tasks[2].Key))
	r.restart() // The store is no longer shared, as after bpelrun migrate.
	r.checkTaskIndex()
}

// busyStore has other nodes, which change some task before any commit that depends on several.
type busyStore struct {
	store.Store
	refused *int
}

func (s busyStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	if len(b.Expected) <= 2 {
		return s.Store.Commit(ctx, b)
	}
	*s.refused++
	if *s.refused > 10 {
		return 0, errors.New("the start would never end")
	}
	return 0, store.ErrConflict
}

func TestIndexingEndsWhileOtherNodesKeepChangingTasks(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":600,"text":"clerks"}`)
	r.dropTaskIndex()
	_, err := records.Open(r.ctx, busyStore{r.config.Store, new(0)}, slog.New(slog.DiscardHandler), nil)
	r.must(err)
	r.checkTaskIndex()
}

// groupingStore has the shortcuts of a remote store, and counts one read for each.
type groupingStore struct{ *countingStore }

func (s groupingStore) GetAll(ctx context.Context, table store.Table, keys []string) (found []store.Record, err error) {
	s.count(table, 1)
	for _, key := range keys {
		record, err := s.Store.Get(ctx, table, key)
		if err != nil {
			return nil, err
		}
		found = append(found, record)
	}
	return found, nil
}

func (s groupingStore) GetWithParts(ctx context.Context, table, _ store.Table, key string, _ store.Revision) (store.Record, []store.Record, error) {
	record, err := s.Get(ctx, table, key)
	return record, nil, err
}

func TestThePageOfAnInboxReadsItsTasksInOneRoundTrip(t *testing.T) {
	r := newRig(t, engine.Config{}, manyTasks)
	r.post("begin", `{"id":"a","n":150,"text":"clerks"}`)
	counting := &countingStore{Store: r.config.Store, read: map[store.Table]int{}}
	r.config.Store = groupingStore{counting}
	r.restart()
	found := items(r.TasksFor(r.ctx, &instances.Worker{Name: "ann", Groups: []string{"clerks"}}, queries.TaskFilter{}, queries.Paging{}))
	equal(r, "the tasks, and the reads of them", fmt.Sprint(len(found), counting.read[kernel.Tasks]), "100 1")
}
