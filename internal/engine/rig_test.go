package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/store"
)

const work = `<invoke partnerLink="partner" operation="work" inputVariable="in" outputVariable="in"/>`

func sequence(activities ...string) string {
	return "<sequence>" + strings.Join(activities, "") + "</sequence>"
}

// onEvent is a scope that runs a handler for each event until stop comes.
func onEvent(handler string) string {
	return `<scope><eventHandlers><onEvent partnerLink="client" operation="event" variable="e" element="t:m">{match}<scope>` +
		handler + `</scope></onEvent></eventHandlers>` + proctest.Stop + `</scope>`
}

// rig is an engine on a virtual clock. Its partner echoes, or fails with failure.
type rig struct {
	*enginetest.Engine
	t       *testing.T
	ctx     context.Context
	config  engine.Config
	failure error
	calls   []*partner.Request
}

// listed fails a test that writes to a table which a copy of the store would leave out.
type listed struct {
	store.Store
	t *testing.T
}

func (s listed) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	for _, w := range b.Writes {
		if !slices.Contains(records.Tables, w.Table) {
			s.t.Errorf("the table %s is not among Tables", w.Table)
		}
	}
	return s.Store.Commit(ctx, b)
}

func newRig(t *testing.T, config engine.Config, process string) *rig {
	r := &rig{t: t, ctx: t.Context(), config: config}
	r.config.Store, r.config.Stepper = listed{memstore.New(), t}, engine.NewStepper(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	r.config.Calling.Unbound = "http://partner.test/"
	r.config.Calling.Remote = func(_ context.Context, request *partner.Request, done func(message.Answer, error)) {
		r.calls = append(r.calls, request)
		done(message.Answer{Body: request.Body}, r.failure)
	}
	r.restart()
	t.Cleanup(func() { r.Close() })
	r.deploy("P", process)
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) refused(err, kind error, words string) {
	r.t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		r.t.Fatalf("got %v, want %q with %q", err, kind, words)
	}
}

func equal[T comparable](r *rig, what string, got, want T) {
	r.t.Helper()
	if got != want {
		r.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) restart() {
	if r.Engine != nil {
		r.Close()
	}
	var err error
	r.Engine, err = enginetest.Open(r.ctx, r.config)
	r.must(err)
	r.must(r.config.Stepper.Settle())
}

func (r *rig) deploy(name, process string) {
	r.t.Helper()
	r.deployFiles(proctest.Named(name, process))
}

func (r *rig) deployFiles(files fstest.MapFS) catalog.Deployed {
	r.t.Helper()
	deployed, err := r.Deploy(r.ctx, source.Source{FS: files, Path: "."})
	r.must(err)
	return deployed
}

// jpdl returns a process whose start leads to the node m.
func jpdl(name, nodes string) fstest.MapFS {
	return fstest.MapFS{name + ".jpdl.xml": {Data: []byte(`<process-definition name="` + name + `">
<start-state><transition to="m"/></start-state>` + nodes + `<end-state name="end"/></process-definition>`)}}
}

// xpdl returns a process with some fields, whose activity m lies between its start and its end.
func xpdl(name, fields, activity string) fstest.MapFS {
	return fstest.MapFS{name + ".xpdl": {Data: []byte(`<Package xmlns="http://www.wfmc.org/2008/XPDL2.1" Id="p"><WorkflowProcesses>
<WorkflowProcess Id="` + name + `"><DataFields>` + fields + `</DataFields><Activities>
<Activity Id="s"><Event><StartEvent Trigger="None"/></Event></Activity><Activity Id="m">` + activity + `</Activity>
<Activity Id="e"><Event><EndEvent/></Event></Activity></Activities>
<Transitions><Transition Id="1" From="s" To="m"/><Transition Id="2" From="m" To="e"/></Transitions>
</WorkflowProcess></WorkflowProcesses></Package>`)}}
}

// sendText sends JSON, or XML if the text begins with a tag, as the server does.
func (r *rig) sendText(process, operation, text, key string) (enginetest.Outcome, error) {
	r.t.Helper()
	p, err := r.Endpoint(process, "", operation)
	r.must(err)
	isXML := strings.HasPrefix(text, "<")
	s, err := r.Read(p, func(shape payload.Shape) (message.Body, error) {
		if !isXML {
			return shape.FromJSON([]byte(text))
		}
		root, err := xmltree.Parse([]byte(text))
		if err != nil {
			return nil, err
		}
		return shape.FromXML(root)
	})
	if err != nil {
		return enginetest.Outcome{}, errkind.Invalid.From(err)
	}
	if s.IdempotencyKey = key; !isXML {
		s.JSON = []byte(text)
	}
	return r.Send(r.ctx, s)
}

// begin sends a one-way message, and returns the instance that has it.
func (r *rig) begin(process, operation, text string) string {
	r.t.Helper()
	outcome, err := r.sendText(process, operation, text, "")
	r.must(err)
	return outcome.Receipt.Instance
}

func (r *rig) advance(d time.Duration) {
	r.must(r.config.Stepper.Approach(r.Now().Add(d)))
	r.must(r.config.Stepper.Settle())
}

func fromJSON(text string) func(payload.Shape) (message.Body, error) {
	return func(s payload.Shape) (message.Body, error) { return s.FromJSON([]byte(text)) }
}

func (r *rig) submission(operation, body, key string) engine.Submission {
	r.t.Helper()
	if !strings.HasPrefix(body, "{") {
		body = fmt.Sprintf(`{"id":%q}`, body)
	}
	p, err := r.Endpoint("P", "", operation)
	r.must(err)
	parts, err := fromJSON(body)(p.Operation.Input)
	r.must(err)
	return engine.Submission{Endpoint: p, Body: parts, IdempotencyKey: key}
}

func (r *rig) try(operation, body string) (enginetest.Outcome, error) {
	r.t.Helper()
	return r.Send(r.ctx, r.submission(operation, body, ""))
}

func (r *rig) post(operation, body string) api.Receipt {
	r.t.Helper()
	outcome, err := r.try(operation, body)
	r.must(err)
	return outcome.Receipt
}

// ask returns where the end of a request will be written: "reply", a fault or an error.
func (r *rig) ask(operation, body, key string) *string {
	end := new("open")
	r.Submit(r.submission(operation, body, key), func(o enginetest.Outcome, err error) {
		switch {
		case err != nil:
			*end = err.Error()
		case o.Answer.Fault != nil:
			*end = o.Answer.Fault.QName().Local
		default:
			*end = "reply"
		}
	})
	r.advance(0)
	return end
}

func (r *rig) instance(id string) api.Instance {
	r.t.Helper()
	in, err := r.Instance(r.ctx, id)
	r.must(err)
	return in
}

func items[T any](page api.Page[T], err error) []T {
	if err != nil {
		panic(err)
	}
	return page.Items
}

func (r *rig) incidents() []api.Incident {
	return items(r.Incidents(r.ctx, queries.IncidentFilter{}, queries.Paging{}))
}

func (r *rig) messages(state string) []api.Message {
	return items(r.Messages(r.ctx, queries.MessageFilter{State: state}, queries.Paging{}))
}

func (r *rig) find(filter queries.InstanceFilter) (ids string) {
	for paging := (queries.Paging{Limit: 1}); ; {
		page, err := r.Instances(r.ctx, filter, paging)
		for _, in := range items(page, err) {
			ids += in.ID
		}
		if paging.Cursor = page.Next; page.Next == "" {
			return ids
		}
	}
}

func (r *rig) operatorEvents(id string) string {
	var details []string
	for _, event := range items(r.History(r.ctx, id, queries.Paging{})) {
		if event.Kind == "operator" {
			details = append(details, event.Detail)
		}
	}
	return strings.Join(details, "; ")
}

// stored names the tables that have records, with their counts, but for those of deployments.
func (r *rig) stored() (counts string) {
	for _, table := range []store.Table{"instances", "state", "history", "tasks", "inbox", "incidents", "claims", "held", "ended", "messages", "dead", "receipts", "answers", "ages", "keys"} {
		records, err := r.config.Store.Scan(r.ctx, table, store.Range{})
		if r.must(err); len(records) > 0 {
			counts += fmt.Sprint(table, ":", len(records), " ")
		}
	}
	wakeups, err := r.config.Store.Agenda(r.ctx, store.Wakeup{}, 10)
	if r.must(err); len(wakeups) > 0 {
		counts += fmt.Sprint("agenda:", len(wakeups))
	}
	return counts
}
