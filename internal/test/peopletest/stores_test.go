package peopletest

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/postgres"
)

func openStore(t *testing.T, s store.Store) *bpelrun.Engine {
	t.Helper()
	e, err := bpelrun.OpenStore(t.Context(), s, bpelrun.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

func TestNotificationsInACluster(t *testing.T) {
	ctx, url := t.Context(), pgtest.URL(t)
	var nodes [2]*bpelrun.Engine
	for i := range nodes {
		s, err := postgres.Open(ctx, url)
		must(t, err)
		nodes[i] = openStore(t, s)
	}
	notify := activity(`inputVariable="in"`, reminder)
	_, err := nodes[0].Deploy(ctx, process(local, notify+activity(`inputVariable="in"`, `<b4p:localNotification reference="t:Reminder"/>`)))
	must(t, err)
	instance := send(t, nodes[0], "P", "start", bpelrun.JSON(order))
	listed := func() []bpelrun.Task { return all(t, nodes[1].Notifications(ctx, bpelrun.TaskFilter{})) }
	if len(listed()) != 2 {
		t.Fatal(listed())
	}
	id := listed()[0].ID
	var dismissals sync.WaitGroup
	for i, user := range []string{"ann", "bob"} {
		dismissals.Go(func() { equal(t, nodes[i].DismissNotification(ctx, id, user), nil) })
	}
	dismissals.Wait()
	equal(t, len(listed()), 1)
	id = listed()[0].ID
	must(t, nodes[1].Delete(ctx, instance))
	refused(t, nodes[0].DismissNotification(ctx, id, ""), "no notification")
}

func TestANotificationOutlastsDamageToItsInstance(t *testing.T) {
	ctx, s := t.Context(), memstore.New()
	e := openStore(t, s)
	_, err := e.Deploy(ctx, process("", activity(`inputVariable="in"`, reminder)))
	must(t, err)
	send(t, e, "P", "start", bpelrun.JSON(order))
	heads, err := s.Scan(ctx, kernel.Heads, store.Range{Limit: 1})
	must(t, err)
	var damage store.Batch
	damage.Put(kernel.Heads, heads[0].Key, []byte("garbage"))
	_, err = s.Commit(ctx, &damage)
	must(t, err)
	equal(t, len(all(t, e.Notifications(ctx, bpelrun.TaskFilter{}))), 1)
}

// measuredStore counts the bytes that are written to it.
type measuredStore struct {
	store.Store
	written atomic.Int64
}

func (s *measuredStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	for _, write := range b.Writes {
		s.written.Add(int64(len(write.Value)))
	}
	return s.Store.Commit(ctx, b)
}

func TestALateRoundOfALoopWritesNoMoreThanAnEarlyOne(t *testing.T) {
	const rounds = 1000
	s := &measuredStore{Store: memstore.New()}
	e := openStore(t, s)
	task := inline("T", roles("potentialOwners", literal("@clerks"), "excludedOwners", "run:completedBy('T')"))
	_, err := e.Deploy(t.Context(), process("", `<while><condition>true()</condition><sequence>`+task+activity(`inputVariable="in"`, reminder)+`</sequence></while>`))
	must(t, err)
	send(t, e, "P", "start", bpelrun.JSON(order))
	var sizes []int64
	for round := range rounds {
		s.written.Store(0)
		must(t, e.CompleteTask(t.Context(), awaitTask(t, e).ID, fmt.Sprint("user", round), verdict))
		sizes = append(sizes, s.written.Load())
	}
	if early, late := sizes[1], sizes[rounds-1]; late > early+early/10 {
		t.Errorf("the second round wrote %d bytes, and the last %d", early, late)
	}
	equal(t, len(all(t, e.Notifications(t.Context(), bpelrun.TaskFilter{}))), rounds)
}
