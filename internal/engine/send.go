package engine

import (
	"cmp"
	"context"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
)

// Limits on callers.
const (
	MaxIdempotencyKey = 255
	MaxAdmitted       = 4096 // messages that have come and are not yet durable
)

// Submission is a message from outside. The engine takes over its Body.
type Submission struct {
	Endpoint *catalog.Endpoint
	Body     message.Body
	// Rivals get the message instead if one of their instances waits for it, and none of the Endpoint's process does.
	Rivals []Rival
	// Unclaimed, unless it is nil, refuses the message if no running instance takes it. It is then neither held nor starts one.
	Unclaimed error
	// Target, unless it is nil, is where the message must go. Its Rivals then do not count.
	Target *Target
	// JSON is the text from which Body was read, if that was JSON. Another version of the process reads it anew.
	JSON []byte
	// Memory, which may be nil, is what was reserved to parse the message. The engine takes it over until the commit.
	Memory         *memory.Reservation
	IdempotencyKey string
	User           string // who sends it, if that is known
	Trace          string // a trace context as package telemetry writes it, or empty
	Via            string // who acts for the user, if anybody does
}

// Outcome is the Receipt of a one-way message, or the Answer to a request.
type Outcome struct {
	Receipt Receipt
	Answer  *message.Answer
	// Endpoint is the operation in the version that has answered. Its schema is that of the Answer.
	Endpoint *catalog.Endpoint

	request ident.ID // the message that Answer is to
}

// Read makes a submission of a message for an operation's preferred endpoint, or for another version's or a rival's
// that can read it.
func (e *Engine) Read(preferred *catalog.Endpoint, read payload.Reader) (Submission, error) {
	deployed := e.Catalog.Current()
	var rivals []Rival
	for _, p := range preferred.Rivals {
		rivals = append(rivals, Rival{p, func() (*catalog.Endpoint, message.Body, error) { return deployed.Parse(p, read) }})
	}
	endpoint, body, refusal := deployed.Parse(preferred, read)
	if refusal == nil {
		return Submission{Endpoint: endpoint, Body: body, Rivals: rivals}, nil
	}
	for i, rival := range rivals {
		if endpoint, body, err := rival.Read(); err == nil && deployed.ReachesRunning(endpoint) {
			return Submission{Endpoint: endpoint, Body: body, Rivals: rivals[i+1:]}, nil
		}
	}
	return Submission{}, refusal
}

// Send submits a message and waits for its outcome. If ctx ends first, a request without a key that no activity
// has taken is withdrawn.
func (e *Engine) Send(ctx context.Context, s Submission) (Outcome, error) {
	return await(ctx, e, func(done func(Outcome, error)) func() { return e.Submit(s, done) })
}

// SendOnOwnGoroutine is Send for a caller that lends its goroutine to the engine. That routes the message and, if the
// instance is idle, runs the transaction, so no other goroutine has to be woken. The end of ctx withdraws a request as
// promptly as in Send, but the method may return only after that transaction. So if ctx has a deadline, this is just Send.
func (e *Engine) SendOnOwnGoroutine(ctx context.Context, s Submission) (Outcome, error) {
	if _, hasDeadline := ctx.Deadline(); hasDeadline || e.config.Stepper != nil {
		return e.Send(ctx, s)
	}
	return await(ctx, e, func(done func(Outcome, error)) func() {
		d, leave := e.prepareDelivery(s, done)
		if leave != nil {
			stopWatching := context.AfterFunc(ctx, leave)
			defer stopWatching()
		}
		if d != nil {
			d.startOnLentGoroutine()
		}
		return leave
	})
}

// Submit is Send without the wait. It calls done once, which must not block, unless the caller leaves first.
func (e *Engine) Submit(s Submission, done func(Outcome, error)) (leave func()) {
	d, leave := e.prepareDelivery(s, done)
	if d != nil {
		d.start()
	}
	return leave
}

// prepareDelivery returns a delivery that is ready to start, or nil if done has been told why there is none.
func (e *Engine) prepareDelivery(s Submission, done func(Outcome, error)) (d *delivery, leave func()) {
	d, err := e.admit(s)
	if err != nil {
		done(Outcome{}, err)
		return nil, nil
	}
	asked := d.endpoint
	leave, isOpen := d.reportTo(s.Endpoint.Operation, nil, func(o Outcome, err error) { done(e.attribute(o, asked.Load()), err) })
	if !isOpen {
		return nil, nil
	}
	return d, leave
}

// admit checks a submission, and counts it among the messages that are on their way in.
func (e *Engine) admit(s Submission) (*delivery, error) {
	if err := e.CheckUnpaused(); err != nil {
		return nil, err
	}
	if len(s.IdempotencyKey) > MaxIdempotencyKey {
		return nil, errkind.Invalid.Errorf("the idempotency key has %d bytes; at most %d are allowed", len(s.IdempotencyKey), MaxIdempotencyKey)
	}
	if err := e.CheckDepth(s.Body); err != nil {
		return nil, errkind.Invalid.Errorf("the message is refused: %v", err)
	}
	d := e.newDelivery(s.Endpoint, s.Body, fromOutside)
	d.message.Version = s.Endpoint.Version.Number
	d.message.JSON = s.JSON
	d.trace = s.Trace
	d.user = s.User
	if s.Via != "" {
		d.message.ActedFor = &kernel.ActedFor{User: s.User, Via: s.Via}
	}
	if s.Target != nil {
		d.target = s.Target
		s.Rivals = nil
	}
	if err := d.findKeysOrRivals(s.Rivals, s.Unclaimed); err != nil {
		return nil, err
	}
	d.sendersKey = s.IdempotencyKey
	d.useSendersKey()
	if e.admitted.Add(1) > MaxAdmitted {
		e.admitted.Add(-1)
		return nil, errkind.Busy
	}
	d.reserved = s.Memory.Move()
	d.admittedAt = e.clock.Now()
	return d, nil
}

// attribute gives an outcome its Endpoint. If the operation is one-way there, the empty answer becomes a receipt.
func (e *Engine) attribute(o Outcome, asked *catalog.Endpoint) Outcome {
	o.Endpoint = asked
	if o.Answer == nil || o.Answer.Version == asked.Version.Number {
		return o
	}
	o.Endpoint = cmp.Or(e.Catalog.Current().EndpointIn(asked.Version.Name, o.Answer.Version, asked.Port), asked)
	if o.Endpoint.Operation.OneWay && o.Answer.Fault == nil {
		o.Answer = nil
	}
	return o
}

// reportTo arranges for a delivery's sender to hear the outcome. A sender with a relay goes on waiting when there is an
// incident, and any other gets that as its error. Leave is nil for a one-way operation. If the engine is not open, the
// sender has heard that, and the delivery must not start.
func (d *delivery) reportTo(operation *outline.Operation, relay func(notice), done func(Outcome, error)) (leave func(), isOpen bool) {
	e, m := d.engine, d.message
	if operation.OneWay {
		d.done = func(r Receipt, err error) { done(Outcome{Receipt: r}, err) }
		return nil, true
	}
	if d.idempotency.key != "" {
		m.Caller = kernel.KeyedCaller
	} else {
		m.Caller = kernel.PresentCaller
		m.ClusterNode = e.cluster.node()
	}
	c := &caller{engine: e, sent: m.ID, canComeBack: m.Caller == kernel.KeyedCaller, done: done, relay: relay, started: d.nesting.started}
	if !e.callers.wait(m.ID, c) {
		d.fail(errkind.Closed)
		done(Outcome{}, errkind.Closed)
		return nil, false
	}
	d.done = c.delivered
	return func() { c.leave() }, true
}
