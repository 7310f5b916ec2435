package bpelrun_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/retention"
	"github.com/bpelrun/bpelrun/store"
)

// The binary of each pinned release has written two stores. internal/tool/release/waiting.go says what is in them.
const (
	releasedFiles = "testdata/stores/release-*.db.gz"
	releasedDumps = "testdata/stores/release-*.sql.gz"
)

func TestTheFileOfAReleaseResumesToTheEnd(t *testing.T) {
	forEachKept(t, releasedFiles, func(t *testing.T, kept keptFile) {
		resumeToTheEnd(t, kept.openBolt(t), kept.written)
	})
}

func TestTheDatabaseOfAReleaseResumesToTheEnd(t *testing.T) {
	forEachKept(t, releasedDumps, func(t *testing.T, kept keptFile) {
		// A shared store wakes instances by the database's clock. The engine does not see that this one is shared, so it
		// reads the same wake-ups itself, by the virtual clock.
		unshared := struct{ store.Store }{kept.openPostgres(t)}
		resumeToTheEnd(t, unshared, kept.written)
	})
}

// This test is on the real clock, to show that River runs the jobs of a release. It looks only at a timer that was due
// seconds after the dump was written.
func TestTheDatabaseOfAReleaseWakesAnInstance(t *testing.T) {
	forEachKept(t, releasedDumps, func(t *testing.T, kept keptFile) {
		if time.Until(kept.written) > time.Second {
			t.Skipf("this machine's clock is before %v, when the dump was written", kept.written)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		calls := make(chan bpelrun.Request)
		options := sampleScripts
		options.Partners = map[string]bpelrun.Partner{"partner": func(ctx context.Context, r bpelrun.Request) (bpelrun.Data, error) {
			select {
			case calls <- r:
				return bpelrun.Data{}, nil
			case <-ctx.Done():
				return bpelrun.Data{}, ctx.Err()
			}
		}}
		e, err := bpelrun.OpenStore(ctx, kept.openPostgres(t), options)
		must(t, err)
		defer e.Close()

		select {
		case call := <-calls:
			equal(t, "the caller", call.Process, "Reminding")
			equal(t, "the call's id", decode[m](t, call.Body).ID, "reminder")
		case <-ctx.Done():
			t.Fatal("the stored timer has not fired")
		}
	})
}

// resumed is an engine on the store of a release. Its virtual clock starts when the store was written.
type resumed struct {
	live
	inner   *engine.Engine
	clock   *engine.Stepper
	written time.Time
}

func resume(t *testing.T, s store.Store, written time.Time, options bpelrun.Options) resumed {
	clock := engine.NewStepper(written)
	var inner *engine.Engine
	ctx := engine.WithHarness(t.Context(), engine.Harness{
		Opened: func(e *engine.Engine) { inner = e },
		Configure: func(c *engine.Config) {
			c.Stepper = clock
			// Nothing expires, which spares the test a sweep for each minute of its weeks.
			c.Retention = retention.Policy{}
		},
	})
	e, err := bpelrun.OpenStore(ctx, s, options)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return resumed{live: live{Engine: e, t: t}, inner: inner, clock: clock, written: written}
}

func resumeToTheEnd(t *testing.T, s store.Store, written time.Time) {
	var calls []string
	options := sampleScripts
	options.Partners = map[string]bpelrun.Partner{"partner": func(_ context.Context, r bpelrun.Request) (bpelrun.Data, error) {
		calls = append(calls, r.Process+" "+r.Operation)
		if r.Operation == "notify" {
			return bpelrun.Data{}, nil
		}
		return r.Body, nil
	}}
	e := resume(t, s, written, options)
	equal(t, "running instances", e.count(bpelrun.Running), 9)

	e.showBusinessKeys()
	e.repeatKeyedMessages()
	e.finishReviews()
	e.finishBothVersions()
	e.retryIncident()
	e.finishOpenTasks()
	e.letTimersFire()

	equal(t, "calls", strings.Join(calls, ", "), "Calling work, Reminding notify")
	equal(t, "payments", e.results("ExpenseClaim", "payment"), "240, 900")
	equal(t, "loans", e.results("loan-application", "outcome"), `"lapsed", "paid"`)
	all := instances(t, e.Engine)
	equal(t, "instances", len(all), 11)
	for _, in := range all {
		equal(t, "the state of an instance of "+in.Process, in.State, bpelrun.Completed)
		var number uint64
		for event, err := range e.History(t.Context(), in.ID) {
			must(t, err)
			number++
			equal(t, "the number of an event", event.Number, number)
		}
	}
}

func (e resumed) repeatKeyedMessages() {
	review := bpelrun.Message{
		Process:        "Review",
		Operation:      "review",
		Body:           bpelrun.JSON(`{"documentId":"open","document":"Contract","reviewer":["legal","finance","security"]}`),
		IdempotencyKey: "review",
	}
	receipt, err := e.Send(e.t.Context(), review)
	must(e.t, err)
	in, err := e.Instance(e.t.Context(), receipt.Instance)
	must(e.t, err)
	equal(e.t, "handler instances of the review that the key names", len(in.Handlers), 2)

	review.Body = bpelrun.JSON(`{"documentId":"other","document":"Contract"}`)
	_, err = e.Send(e.t.Context(), review)
	if !errors.Is(err, bpelrun.ErrKeyReused) {
		e.t.Fatalf("another message with a stored key: got %v, want %v", err, bpelrun.ErrKeyReused)
	}

	equal(e.t, "the stored reply", e.reviewResult("ended", "result"),
		`{"documentId":"ended","accepted":false,"review":[{"reviewer":"legal","accept":false}]}`)
}

// showBusinessKeys checks that they come from what the release has stored.
func (e resumed) showBusinessKeys() {
	page, err := queries.Of(e.inner).Instances(e.t.Context(), queries.InstanceFilter{}, queries.Paging{WithBusinessKeys: true})
	must(e.t, err)
	for _, in := range page.Items {
		if hasCorrelation := in.Process != "ExpenseClaim"; hasCorrelation != (in.BusinessKey != "") {
			e.t.Errorf("an instance of %s has the business key %q", in.Process, in.BusinessKey)
		}
	}
}

func (e resumed) finishReviews() {
	e.post("Review", "submitReview", `{"documentId":"open","reviewer":"security","accept":true}`)
	e.post("Review", "submitReview", `{"documentId":"open","reviewer":"legal","accept":true}`)
	equal(e.t, "the open review", e.reviewResult("open", ""), `{"documentId":"open","accepted":true,"review":[`+
		`{"reviewer":"legal","accept":true},`+
		`{"reviewer":"finance","accept":true,"comment":"Within 5 € & fine"},`+
		`{"reviewer":"security","accept":true}]}`)

	e.post("Review", "review", `{"documentId":"early","document":"Memo","reviewer":["legal"]}`)
	equal(e.t, "the review whose verdict was parked", e.reviewResult("early", ""),
		`{"documentId":"early","accepted":true,"review":[{"reviewer":"legal","accept":true}]}`)
}

func (e resumed) finishBothVersions() {
	e.post("Multiplying", "stop", body("first", 0))
	equal(e.t, "the held 3, times the factor of version 1", e.ask("Multiplying", "first"), 30)
	e.post("Multiplying", "stop", body("second", 0))
	equal(e.t, "the held 4, times the factor of version 2", e.ask("Multiplying", "second"), 400)
}

func (e resumed) retryIncident() {
	for incident, err := range e.Incidents(e.t.Context()) {
		must(e.t, err)
		must(e.t, e.Resolve(e.t.Context(), incident.ID, bpelrun.Retry))
	}
	equal(e.t, "the echo of the stored call", e.ask("Calling", "failed"), 7)
}

func (e resumed) finishOpenTasks() {
	e.approve(bpelrun.TaskFilter{Owner: "sales-manager"}, "approved")
	e.approve(bpelrun.TaskFilter{Group: "accounting"}, "complete")
	e.approve(bpelrun.TaskFilter{Group: "officers"}, "verified")
	e.approve(bpelrun.TaskFilter{Group: "underwriters"}, "approved")
	e.post("loan-application", "sign", `{"number":"new"}`)
}

// letTimersFire passes the three business days of the unanswered claim, and then the 14 days of the unsigned offer.
func (e resumed) letTimersFire() {
	const day = 24 * time.Hour
	must(e.t, e.clock.Approach(e.written.Add(day)))
	equal(e.t, "instances that run after a day", e.count(bpelrun.Running), 2)

	must(e.t, e.clock.Approach(e.written.Add(13*day)))
	e.approve(bpelrun.TaskFilter{Group: "directors"}, "approved")
	equal(e.t, "instances that run after 13 days", e.count(bpelrun.Running), 1)

	must(e.t, e.clock.Approach(e.written.Add(15*day)))
}

// approve completes the one task that a filter finds, and sets a variable to true with it.
func (e resumed) approve(filter bpelrun.TaskFilter, variable string) {
	e.t.Helper()
	var tasks []bpelrun.Task
	for task, err := range e.Tasks(e.t.Context(), filter) {
		must(e.t, err)
		tasks = append(tasks, task)
	}
	equal(e.t, fmt.Sprintf("tasks with %+v", filter), len(tasks), 1)
	output := bpelrun.JSON(`{"variables":{"` + variable + `":true}}`)
	must(e.t, e.CompleteTask(e.t.Context(), tasks[0].ID, filter.Owner, output))
}

func (e resumed) reviewResult(document, key string) string {
	e.t.Helper()
	query := bpelrun.JSON(`{"documentId":"` + document + `"}`)
	reply, err := e.Call(e.t.Context(), bpelrun.Message{Process: "Review", Operation: "getResult", Body: query, IdempotencyKey: key})
	must(e.t, err)
	text, err := reply.JSON()
	must(e.t, err)
	return string(text)
}

func (e resumed) ask(process, id string) int {
	e.t.Helper()
	reply, err := e.Call(e.t.Context(), bpelrun.Message{Process: process, Operation: "ask", Body: bpelrun.Value(m{ID: id})})
	must(e.t, err)
	return decode[m](e.t, reply).N
}

func (e resumed) count(state bpelrun.State) int {
	others := func(in bpelrun.Summary) bool { return in.State != state }
	return len(slices.DeleteFunc(instances(e.t, e.Engine), others))
}

// results lists a variable of each instance of a process, the oldest first.
func (e resumed) results(process, variable string) string {
	var values []string
	for summary, err := range e.Instances(e.t.Context(), bpelrun.InstanceFilter{Process: process}) {
		must(e.t, err)
		in, err := e.Instance(e.t.Context(), summary.ID)
		must(e.t, err)
		values = append(values, in.Variables[variable].String())
	}
	slices.Reverse(values)
	return strings.Join(values, ", ")
}
