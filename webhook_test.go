package bpelrun_test

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/transfer"
	"github.com/bpelrun/bpelrun/store"
)

// hooked is an engine in a synctest bubble, with a Go function as its webhook.
type hooked struct {
	live
	events chan bpelrun.WebhookEvent
}

// reusable is a store that outlasts its engine, and refuses some commits of events as conflicts.
type reusable struct {
	store.Store
	conflicts atomic.Int64
}

func (*reusable) Close() error { return nil }

func (s *reusable) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	addsEvent := func(w store.Write) bool { return w.Table == records.WebhookEvents && !w.Delete }
	if slices.ContainsFunc(b.Writes, addsEvent) && s.conflicts.Add(-1) >= 0 {
		return 0, store.ErrConflict
	}
	return s.Store.Commit(ctx, b)
}

func openHooked(t *testing.T, s store.Store, o bpelrun.Options, w bpelrun.Webhook) hooked {
	events := make(chan bpelrun.WebhookEvent, 100)
	w.Name = "test"
	w.Receive = func(_ context.Context, event bpelrun.WebhookEvent) error {
		events <- event
		return nil
	}
	o.Webhooks = []bpelrun.Webhook{w}
	e, err := bpelrun.OpenStore(t.Context(), s, o)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return hooked{live{Engine: e, t: t}, events}
}

func (h hooked) begin(path, process, operation, body string) string {
	h.t.Helper()
	_, err := h.Deploy(h.t.Context(), os.DirFS(path))
	must(h.t, err)
	receipt, err := h.Send(h.t.Context(), bpelrun.Message{Process: process, Operation: operation, Body: bpelrun.JSON(body)})
	must(h.t, err)
	return receipt.Instance
}

func (h hooked) openTicket() string {
	return h.begin("testdata/desk", "Ticket", "open", `{"text":"printer"}`)
}

// want checks the events since it was last called, each as its type and the most telling of its fields.
func (h hooked) want(want string) (events []bpelrun.WebhookEvent) {
	h.t.Helper()
	time.Sleep(time.Second)
	var lines []string
	for len(h.events) > 0 {
		event := <-h.events
		events = append(events, event)
		words := []string{event.Type, event.State}
		if task := event.Task; task != nil {
			words = append(words, task.Owner, task.Outcome, task.EndedBy)
		}
		lines = append(lines, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	equal(h.t, "the events", strings.Join(lines, "; "), want)
	return events
}

func TestWebhooksFollowATaskThroughItsLife(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx := &reusable{Store: memstore.New()}, t.Context()
		h := openHooked(t, s, bpelrun.Options{BaseURL: "https://bpel.example/"}, bpelrun.Webhook{})
		instance := h.openTicket()
		created := h.want("task.created")[0]
		id := created.Task.ID
		equal(t, "the event", fmt.Sprint(created.Process, created.Keys, created.Task.Title, created.Task.Groups), "Ticket[case(printer)]printer[clerks]")
		equal(t, "the link", created.Link, "https://bpel.example/console/#/tasks/"+id)

		s.conflicts.Store(2)
		must(t, h.ClaimTask(ctx, id, "ann"))
		must(t, h.ClaimTask(ctx, id, "ann"))
		equal(t, "the refusal", errors.Is(h.ClaimTask(ctx, id, "bob"), bpelrun.ErrTaskTaken), true)
		h.want("task.changed ann")
		must(t, h.ReleaseTask(ctx, id, "ann"))
		must(t, h.ReassignTask(ctx, id, "bob"))
		must(t, h.CompleteTask(ctx, id, "bob", bpelrun.JSON(`{"text":"mended"}`)))
		must(t, h.Terminate(ctx, instance))
		must(t, h.Delete(ctx, instance))
		for i, event := range h.want("task.changed; task.changed bob; task.ended bob completed bob; instance.ended terminated") {
			equal(t, "the sequence", event.Sequence, uint64(3+i))
			equal(t, "the keys", fmt.Sprint(event.Keys), "[case(printer)]")
		}

		metrics := httptest.NewRecorder()
		h.Handler().ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "http://localhost/metrics", nil))
		for _, line := range []string{
			`tasks_opened_total{process="Ticket"} 1`, `tasks_ended_total{outcome="completed",process="Ticket"} 1`, "tasks_open 0",
			`webhook_backlog{webhook="test"} 0`, `webhook_events_total{outcome="delivered",webhook="test"} 6`,
		} {
			equal(t, line, strings.Contains(metrics.Body.String(), "bpelrun_"+line+"\n"), true)
		}
	})
}

func TestWebhooksTellOfTheTasksOfGraphs(t *testing.T) {
	scripts := map[string]string{"com.example.expenses.Pay": "1", "credit-score": "score = 63", "pay-out": "reference = 'r'"}
	for _, c := range []struct{ path, body, created, ended string }{
		{"samples/expense-claim", `{"claimant":"rep","amount":240}`, "task.created; task.created", "task.ended withdrawn; task.ended withdrawn"},
		{"samples/loan-application", `{"number":"L-1","applicant":"c","amount":30000,"income":40000}`, "task.created", "task.ended withdrawn"},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := openHooked(t, memstore.New(), bpelrun.Options{Scripts: scripts}, bpelrun.Webhook{})
			_, err := h.Deploy(t.Context(), os.DirFS(c.path))
			must(t, err)
			instance := h.begin(c.path, h.Processes()[0].Name, "start", c.body)
			id := h.want(c.created)[0].Task.ID
			must(t, h.ClaimTask(t.Context(), id, "ann"))
			must(t, h.ReleaseTask(t.Context(), id, "ann"))
			h.want("task.changed ann; task.changed")
			must(t, h.Terminate(t.Context(), instance))
			h.want(c.ended + "; instance.ended terminated")
		})
	}
}

func TestWebhooksTellOfNotifications(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := openHooked(t, memstore.New(), bpelrun.Options{}, bpelrun.Webhook{})
		h.begin("internal/web/console/testdata/people", "Review", "apply", `{"applicant":"bob","days":3}`)
		must(t, h.SkipTask(t.Context(), h.want("task.created")[0].Task.ID, "ann"))
		events := h.want("task.ended skipped ann; notification.created; instance.ended completed")
		must(t, h.DismissNotification(t.Context(), events[1].Task.ID, "cy"))
		h.want("notification.dismissed cy")
	})
}

func TestWebhooksTellOfAnEscalation(t *testing.T) {
	const folder = "internal/web/console/testdata/people/"
	const deadline = `<htd:deadlines><htd:startDeadline name="late"><htd:for>'PT1H'</htd:for><htd:escalation name="up"><htd:reassignment>
<htd:potentialOwners><htd:from>'boss'</htd:from></htd:potentialOwners></htd:reassignment></htd:escalation></htd:startDeadline></htd:deadlines></htd:task>`
	synctest.Test(t, func(t *testing.T) {
		edited := t.TempDir()
		must(t, os.CopyFS(edited, os.DirFS(folder)))
		text, err := os.ReadFile(folder + "leave.bpel")
		must(t, err)
		must(t, os.WriteFile(edited+"/leave.bpel", []byte(strings.Replace(string(text), "</htd:task>", deadline, 1)), 0o600))
		h := openHooked(t, memstore.New(), bpelrun.Options{}, bpelrun.Webhook{})
		h.begin(edited, "Review", "apply", `{"applicant":"bob","days":3}`)
		h.want("task.created")
		time.Sleep(time.Hour)
		h.want("task.changed boss")
	})
}

func TestWebhooksHearNothingOfAStepThatIsRolledBack(t *testing.T) {
	const definition = `<process-definition name="Gate"><start-state name="s"><transition to="ask"/></start-state>
<task-node name="ask"><task name="Ask"/><transition to="e"><script>throw new RuntimeException("no");</script></transition></task-node>
<end-state name="e"/></process-definition>`
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		must(t, os.WriteFile(folder+"/processdefinition.xml", []byte(definition), 0o600))
		h := openHooked(t, memstore.New(), bpelrun.Options{}, bpelrun.Webhook{})
		h.begin(folder, "Gate", "start", `{}`)
		id := h.want("task.created")[0].Task.ID
		equal(t, "the completion fails", h.CompleteTask(t.Context(), id, "ann", bpelrun.JSON(`{}`)) != nil, true)
		h.want("")
	})
}

func TestWebhooksTellOfAMovedTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := openHooked(t, memstore.New(), bpelrun.Options{}, bpelrun.Webhook{})
		instance := h.openTicket()
		h.want("task.created")
		files := fstest.MapFS{}
		for _, name := range []string{"ticket.bpel", "desk.wsdl", "types/desk.xsd"} {
			text, err := os.ReadFile("testdata/desk/" + name)
			must(t, err)
			files[name] = &fstest.MapFile{Data: []byte(strings.Replace(string(text), "<reply ", "<empty/><reply ", 1))}
		}
		_, err := h.Deploy(t.Context(), files)
		must(t, err)
		_, err = h.PreviewMove(t.Context(), instance, 2, bpelrun.MovePlan{})
		must(t, err)
		h.want("")
		_, err = h.Move(t.Context(), instance, 2, bpelrun.MovePlan{})
		must(t, err)
		equal(t, "the version", h.want("task.changed")[0].Version, 2)
	})
}

func TestWebhooksGetOnlyWhatTheyAskFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := openHooked(t, memstore.New(), bpelrun.Options{StopOnFault: true}, bpelrun.Webhook{Events: []string{"incident.opened", "task.created"}, Processes: []string{"P"}})
		h.openTicket()
		_, err := h.Deploy(t.Context(), proctest.Files(`<sequence>`+proctest.Begin+`<assign><copy><from>$in/t:none</from><to variable="count"/></copy></assign></sequence>`))
		must(t, err)
		instance := h.send("begin", "a", 0).Instance
		incident := h.want("incident.opened")[0].Incident
		equal(t, "the fault", strings.HasSuffix(incident.Fault, "}selectionFailure"), true)
		must(t, h.Terminate(t.Context(), instance))
		h.want("")
	})
}

func TestWebhooksTellOfAQuarantineAndOfTheTasksThatEndInIt(t *testing.T) {
	for _, table := range []store.Table{kernel.Parts, kernel.Heads} {
		synctest.Test(t, func(t *testing.T) {
			s, ctx := &reusable{Store: memstore.New()}, t.Context()
			h := openHooked(t, s, bpelrun.Options{}, bpelrun.Webhook{})
			instance := h.openTicket()
			id := h.want("task.created")[0].Task.ID
			must(t, h.Close())
			all, err := s.Scan(ctx, table, store.Range{})
			must(t, err)
			var damage store.Batch
			for _, record := range all {
				damage.Put(table, record.Key, []byte{0xff})
			}
			_, err = s.Commit(ctx, &damage)
			must(t, err)

			h = openHooked(t, s, bpelrun.Options{}, bpelrun.Webhook{})
			equal(t, "the claim fails", h.ClaimTask(ctx, id, "ann") != nil, true)
			equal(t, "the quarantine", h.want("incident.opened")[0].Incident.Quarantine, true)
			must(t, h.Terminate(ctx, instance))
			h.want("task.ended withdrawn; instance.ended terminated")
		})
	}
}

func TestEventsWaitWhilePausedAndSurviveAMigration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		from, to, ctx := &reusable{Store: memstore.New()}, memstore.New(), t.Context()
		h := openHooked(t, from, bpelrun.Options{}, bpelrun.Webhook{})
		instance := h.openTicket()
		h.want("task.created")
		must(t, h.Close())
		h = openHooked(t, from, bpelrun.Options{Paused: true}, bpelrun.Webhook{})
		must(t, h.Terminate(ctx, instance))
		must(t, h.Delete(ctx, instance))
		h.want("")
		must(t, h.Close())
		_, err := transfer.Copy(ctx, from, to)
		must(t, err)
		openHooked(t, to, bpelrun.Options{}, bpelrun.Webhook{}).want("task.ended withdrawn; instance.ended terminated")
	})
}

const (
	oldSigningSecret = "whsec_b2xkLW9sZC1vbGQtb2xkLW9sZC1vbGQtb2xk"
	newSigningSecret = "bmV3LW5ldy1uZXctbmV3LW5ldy1uZXctbmV3"
)

func TestAURLGetsSignedCloudEventsAndTheSameOneAgain(t *testing.T) {
	t.Parallel()
	bodies := make(chan []byte, 10)
	var requests atomic.Int64
	receiver := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for _, secret := range []string{oldSigningSecret, newSigningSecret} {
			verifier, _ := standardwebhooks.NewWebhook(secret)
			if err := verifier.Verify(body, r.Header); err != nil {
				t.Error(err)
			}
		}
		if r.Header.Get("X-Team") != "desk" || !strings.HasPrefix(r.Header.Get("Content-Type"), cloudevents.ApplicationCloudEventsJSON) {
			t.Errorf("the headers are %v", r.Header)
		}
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		bodies <- body
	}))
	defer receiver.Close()
	roots := x509.NewCertPool()
	roots.AddCert(receiver.Certificate())
	e := deploy(t, proctest.Files(proctest.Begin), bpelrun.Options{})
	must(t, e.Reload(bpelrun.Options{Webhooks: []bpelrun.Webhook{{
		Name: "desk", URL: receiver.URL, Secrets: []string{oldSigningSecret, newSigningSecret}, Header: http.Header{"X-Team": {"desk"}}, CA: roots,
	}}}))
	instance := e.send("begin", "a", 0).Instance
	first := <-bodies
	equal(t, "the repeat", string(<-bodies), string(first))
	var event cloudevents.Event
	must(t, json.Unmarshal(first, &event))
	must(t, event.Validate())
	equal(t, "the event", event.Type()+" "+event.Source()+" "+event.Subject(), "bpelrun.instance.ended /bpelrun/processes/P "+instance)
	equal(t, "the data", string(event.Data()), `{"instance":"`+instance+`","sequence":1,"process":"P","version":1,"keys":["id(a)"],"state":"completed"}`)
}

func TestWrongWebhooksAreRefusedWithoutTheirSecrets(t *testing.T) {
	e := open(t, t.TempDir(), bpelrun.Options{})
	const address = "http://127.0.0.1/hush"
	secrets := []string{oldSigningSecret}
	for want, hooks := range map[string][]bpelrun.Webhook{
		"needs a name":      {{URL: address, Secrets: secrets}},
		"a URL or":          {{Name: "a"}},
		"http or https":     {{Name: "a", URL: "hush", Secrets: secrets}},
		"needs a secret":    {{Name: "a", URL: address}},
		"24 bytes":          {{Name: "a", URL: address, Secrets: []string{"hush"}}},
		"unknown event":     {{Name: "a", URL: address, Secrets: secrets, Events: []string{"task"}}},
		"sets itself":       {{Name: "a", URL: address, Secrets: secrets, Header: http.Header{"Webhook-Id": {"hush"}}}},
		"not one line":      {{Name: "a", URL: address, Secrets: secrets, Header: http.Header{"X-Team": {"hush\n"}}}},
		"two webhooks have": {{Name: "a", URL: address, Secrets: secrets}, {Name: "a", URL: address, Secrets: secrets}},
	} {
		err := e.Reload(bpelrun.Options{Webhooks: hooks})
		if !errors.Is(err, bpelrun.ErrInvalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWebhooksNameTheCallerThatActsForAUser(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		portal := bpelrun.Token{Name: "portal", Secret: "the-secret-of-the-portal", Roles: []bpelrun.Role{bpelrun.RoleActFor, bpelrun.RoleTasks}}
		h := openHooked(t, memstore.New(), bpelrun.Options{Tokens: []bpelrun.Token{portal}}, bpelrun.Webhook{})
		h.openTicket()
		id := h.want("task.created")[0].Task.ID
		request := httptest.NewRequest(http.MethodPost, "http://localhost/v1/tasks/"+id+"/complete", strings.NewReader(`{"text":"mended"}`))
		request.Header = http.Header{
			"Authorization": {"Bearer " + portal.Secret}, "Content-Type": {"application/json"}, "Bpelrun-User": {"ann"}, "Bpelrun-Groups": {"clerks"},
		}
		h.Handler().ServeHTTP(httptest.NewRecorder(), request)
		time.Sleep(time.Second)
		ended := (<-h.events).Task
		equal(t, "the end", ended.Outcome+" by "+ended.EndedBy+" via "+ended.EndedVia, "completed by ann via portal")
	})
}
