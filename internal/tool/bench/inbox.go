package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/store"
	"github.com/bpelrun/bpelrun/store/bolt"
	"github.com/bpelrun/bpelrun/store/postgres"
)

const tasksOfInstance = 200

// inboxProcess opens tasks for the group "clerks", which belong to the user that its message names.
var inboxProcess = fmt.Sprintf(`<sequence>%s<forEach counterName="i" parallel="yes">
<startCounterValue>1</startCounterValue><finalCounterValue>%d</finalCounterValue><scope><extensionActivity>
<run:task name="Do"><run:owner>$in/t:id</run:owner><run:groups>'clerks'</run:groups></run:task>
</extensionActivity></scope></forEach></sequence>`, proctest.Begin, tasksOfInstance)

func openStore(ctx context.Context, c config) (store.Store, error) {
	if c.database != nil {
		return postgres.Open(ctx, c.database.url)
	}
	return bolt.Open(filepath.Join(c.dir, "inbox.db"))
}

// inbox times the first page of some lists, with its total, among n open tasks. The engine is embedded.
func inbox(ctx context.Context, c config) (figures, error) {
	owners := c.n / tasksOfInstance
	if owners == 0 {
		return nil, fmt.Errorf("-n must be at least %d", tasksOfInstance)
	}
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	e, err := enginetest.Open(ctx, engine.Config{Store: s})
	if err != nil {
		return nil, err
	}
	defer e.Close()
	began := time.Now()
	if err := openTasks(ctx, e, owners); err != nil {
		return nil, err
	}
	result := figures{"fill_s": time.Since(began).Seconds()}
	last := fmt.Sprint("user", owners-1)
	for name, question := range map[string]inboxQuestion{
		"nobody_ms":            {filter: queries.TaskFilter{Owner: "nobody"}},
		"owner_ms":             {filter: queries.TaskFilter{Owner: last}, want: tasksOfInstance},
		"owner_and_process_ms": {filter: queries.TaskFilter{Owner: last, Process: "Inbox"}, want: tasksOfInstance},
		"group_ms":             {filter: queries.TaskFilter{Group: "clerks"}, want: min(owners*tasksOfInstance, queries.MaxTotal)},
		"worker_ms":            {worker: &instances.Worker{Name: last, Groups: []string{"clerks"}}, want: tasksOfInstance},
		"idle_worker_ms":       {worker: &instances.Worker{Name: "nobody", Groups: []string{"clerks"}}},
	} {
		result[name], err = question.medianTime(ctx, e)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return result, nil
}

func openTasks(ctx context.Context, e *enginetest.Engine, owners int) error {
	if _, err := e.Deploy(ctx, source.Source{FS: proctest.Named("Inbox", inboxProcess), Path: "."}); err != nil {
		return err
	}
	begin, err := e.Endpoint("Inbox", "", "begin")
	if err != nil {
		return err
	}
	const clients = 8
	return each(ctx, clients, owners, func(ctx context.Context, i int) error {
		submission, err := e.Read(begin, func(shape payload.Shape) (message.Body, error) {
			return shape.FromJSON(fmt.Appendf(nil, `{"id":"user%d"}`, i))
		})
		if err != nil {
			return err
		}
		outcome, err := e.Send(ctx, submission)
		if err != nil {
			return err
		}
		return awaitTasks(ctx, e, outcome.Receipt.Instance, fmt.Sprint("user", i))
	})
}

// awaitTasks returns once an instance has opened all its tasks, which may take several commits.
func awaitTasks(ctx context.Context, e *enginetest.Engine, instance, owner string) error {
	for {
		page, err := e.Tasks(ctx, queries.TaskFilter{Owner: owner}, queries.Paging{Limit: 1, WithTotal: true})
		if err != nil {
			return fmt.Errorf("the tasks of %s: %w", instance, err)
		}
		if page.Total.Count == tasksOfInstance {
			return nil
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// inboxQuestion is a list, with the total that it must have.
type inboxQuestion struct {
	worker *instances.Worker
	filter queries.TaskFilter
	want   int
}

func (q inboxQuestion) medianTime(ctx context.Context, e *enginetest.Engine) (float64, error) {
	var times []float64
	for range 9 {
		began := time.Now()
		page, err := e.TasksFor(ctx, q.worker, q.filter, queries.Paging{WithTotal: true})
		if err != nil {
			return 0, err
		}
		times = append(times, ms(time.Since(began)))
		if page.Total.Count != q.want || len(page.Items) != min(q.want, queries.DefaultPage) {
			return 0, fmt.Errorf("the page has %d of %d tasks, and there should be %d", len(page.Items), page.Total.Count, q.want)
		}
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
