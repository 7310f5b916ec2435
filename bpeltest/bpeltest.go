// Package bpeltest tests processes from Go, in milliseconds.
//
// Its [Engine] is the real engine on a store in memory and a virtual clock, which starts at 2030-01-01T00:00:00Z.
// It runs only inside the test's own calls, each of which returns when nothing is left to run, so a test needs no
// sleeps and always runs the same way. Nothing goes to the network: an invoke that is not for a deployed process or
// a [bpelrun.Partner] becomes a [Call] that the test answers when it likes. A Partner must not block.
// A jPDL class or an XPDL application becomes a Call of "execute" if it has any address in the options.
// Nothing expires unless the options set a Retention.
//
// A body is JSON text, or XML if it begins with "<". Whatever goes wrong fails the test,
// and so does the name of a process, partner or operation that does not exist.
package bpeltest

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/store"
)

// Engine is an engine for one test, to be used from one goroutine.
type Engine struct {
	*bpelrun.Engine

	t        testing.TB
	options  bpelrun.Options
	store    store.Store
	stepper  *engine.Stepper
	core     *engine.Engine
	trace    []bpelrun.Event
	calls    []*Call
	requests []*Request
	together *moment // It is nil outside Together.

	timerStarts bool
}

// New deploys every process of files on a new engine, which is closed when the test ends.
// No timer start event of XPDL starts its process, so all instances are the test's own.
func New(t testing.TB, files fs.FS, options bpelrun.Options) *Engine {
	t.Helper()
	return newEngine(t, options, 0).startWith(files)
}

// NewWithTimerStarts is [New], but XPDL's timer start events start their processes, as they do on a server.
func NewWithTimerStarts(t testing.TB, files fs.FS, options bpelrun.Options) *Engine {
	t.Helper()
	e := newEngine(t, options, 0)
	e.timerStarts = true
	return e.startWith(files)
}

// newEngine returns an engine that is not open yet.
func newEngine(t testing.TB, options bpelrun.Options, seed uint64) *Engine {
	e := &Engine{t: t, options: options, store: memstore.New(), stepper: engine.NewStepper(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))}
	e.stepper.Choose = scenario.Chooser(seed)
	return e
}

func (e *Engine) startWith(files fs.FS) *Engine {
	e.t.Helper()
	e.open()
	e.t.Cleanup(e.finish)
	e.deploy(files)
	return e
}

func (e *Engine) deploy(files fs.FS) {
	e.t.Helper()
	_, err := e.Deploy(e.t.Context(), files)
	e.check(err)
}

// finish closes the engine. Only now can it judge the names in the options, since a test may deploy more as it goes.
func (e *Engine) finish() {
	e.t.Helper()
	if err := e.checkOptionNames(); err != nil && len(e.versions()) > 0 {
		e.t.Errorf("%v", err)
	}
	if e.Engine != nil { // It is nil after a Restart that failed.
		e.check(e.Close())
	}
}

func (e *Engine) open() {
	e.t.Helper()
	ctx := engine.WithHarness(e.t.Context(), engine.Harness{
		Configure: func(c *engine.Config) {
			c.Stepper = e.stepper
			c.ManualSeries = !e.timerStarts
			c.Observe = queries.Observer(e.observe)
			c.Calling.Remote = e.intercept
			c.Calling.Unbound = "http://mock.invalid/"
			// A sweep each virtual minute would slow down a test that lets months pass, so it must ask for retention.
			c.Retention = e.options.Retention
		},
		Opened: func(core *engine.Engine) { e.core = core },
	})
	var err error
	e.Engine, err = bpelrun.OpenStore(ctx, e.store, e.options)
	e.check(err)
}

func (e *Engine) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatalf("%v\n%s", err, e.describeTrace())
	}
}

func (e *Engine) settle() {
	e.t.Helper()
	e.check(e.stepper.Settle())
}

// Now is the virtual time.
func (e *Engine) Now() time.Time { return e.stepper.Now() }

// Advance lets time pass. Each alarm fires at its own moment.
func (e *Engine) Advance(d time.Duration) {
	e.t.Helper()
	e.check(e.stepper.Approach(e.Now().Add(d)))
	if e.together == nil {
		e.settle()
	}
}

// Reload is [bpelrun.Engine.Reload], and Restart keeps what it has set.
func (e *Engine) Reload(o bpelrun.Options) error {
	if err := e.Engine.Reload(o); err != nil {
		return err
	}
	kept := &e.options
	kept.Tokens, kept.Authenticate, kept.Webhooks = o.Tokens, o.Authenticate, o.Webhooks
	kept.Addresses, kept.Partners, kept.Calls, kept.PartnerHosts = o.Addresses, o.Partners, o.Calls, o.PartnerHosts
	return nil
}

// Restart stops the engine, lets time pass, and starts another on the same store. Open requests stay open, and
// calls that were not answered are made again.
func (e *Engine) Restart(downtime time.Duration) {
	e.t.Helper()
	e.checkAlone("Restart")
	e.check(e.Close())
	e.stepper.Jump(e.Now().Add(downtime))
	e.open()
	for _, r := range e.requests {
		if !r.answered {
			r.submit()
		}
	}
	e.settle()
}

// Post sends a one-way message.
func (e *Engine) Post(process, operation, body string) bpelrun.Receipt {
	e.t.Helper()
	if gathered := e.together; gathered != nil {
		submission := e.submission(process, operation, body)
		if !submission.Endpoint.Operation.OneWay {
			e.check(errors.New(operation + " has a reply; send it with Request"))
		}
		e.act(func() {
			e.core.Submit(submission, func(_ engine.Outcome, err error) { gathered.refusal = errors.Join(gathered.refusal, err) })
		})
		return bpelrun.Receipt{}
	}
	receipt, err := e.Send(e.t.Context(), bpelrun.Message{Process: process, Operation: operation, Body: data(body)})
	e.check(err)
	return receipt
}

func (e *Engine) submission(process, operation, body string) engine.Submission {
	e.t.Helper()
	endpoint, err := e.core.Catalog.Endpoint(process, "", operation)
	e.check(err)
	s, err := e.core.Read(endpoint, func(shape payload.Shape) (message.Body, error) { return parse(shape, body) })
	e.check(err)
	return s
}

// Inspect returns an instance.
func (e *Engine) Inspect(id string) bpelrun.Instance {
	e.t.Helper()
	in, err := e.Instance(e.t.Context(), id)
	e.check(err)
	return in
}

func isXML(body string) bool { return strings.HasPrefix(strings.TrimSpace(body), "<") }

func data(body string) bpelrun.Data {
	if isXML(body) {
		return bpelrun.XML(body)
	}
	return bpelrun.JSON(body)
}

func (e *Engine) read(shape payload.Shape, text string) message.Body {
	e.t.Helper()
	body, err := parse(shape, text)
	e.check(err)
	return body
}

func parse(shape payload.Shape, text string) (message.Body, error) {
	if !isXML(text) {
		return shape.FromJSON([]byte(text))
	}
	root, err := xmltree.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	return shape.FromValidXML(root)
}
