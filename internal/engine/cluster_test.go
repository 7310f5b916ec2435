package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/store"
)

// database makes a store in memory a shared one, on the virtual clock.
type database struct {
	store.Store
	clock      *engine.Stepper
	attendants []*store.Attendant // by node, from 1; nil once it has left
	wakes      int
}

type node struct {
	*database
	*link
	id store.Node
}

// link is what goes wrong between one node and the database.
type link struct {
	down        bool
	unconfirmed bool          // the next commit is applied, but its answer is lost
	slowRead    *store.Record // the next head to be read was on its way while it changed
	keyReads    int
}

var errLink = errors.New("the link is down")

func (r *rig) link() *link { return r.config.Store.(node).link }

func (n node) Get(ctx context.Context, table store.Table, key string) (store.Record, error) {
	if n.down {
		return store.Record{}, errLink
	}
	if table == "keys" {
		n.keyReads++
	}
	if old := n.slowRead; old != nil && table == kernel.Heads {
		n.slowRead = nil
		return *old, nil
	}
	return n.database.Get(ctx, table, key)
}

func (n node) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	if n.down {
		return 0, errLink
	}
	revision, err := n.database.Commit(ctx, b)
	if err == nil && n.unconfirmed {
		n.unconfirmed = false
		return 0, errLink
	}
	return revision, err
}

func (n node) Node() store.Node { return n.id }

func (n node) Alive(_ context.Context, id store.Node) (bool, error) {
	return n.attendants[id-1] != nil, nil
}

func (n node) Attend(_ context.Context, a store.Attendant) (func(), error) {
	n.attendants[n.id-1] = &a
	return func() { n.attendants[n.id-1] = nil }, nil
}

func (d *database) live() (live []*store.Attendant) {
	for _, a := range d.attendants {
		if a != nil {
			live = append(live, a)
		}
	}
	return live
}

func (d *database) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	revision, err := d.Store.Commit(ctx, b)
	if err != nil {
		return 0, err
	}
	for _, note := range b.Notes {
		for _, a := range d.live() {
			d.clock.At(d.clock.Now(), func() { a.Hear(note) })
		}
	}
	for _, w := range b.Added {
		d.plan(w, w.At)
	}
	return revision, nil
}

// plan has the nodes take turns at a wake-up until it is removed.
func (d *database) plan(w store.Wakeup, at time.Time) {
	d.clock.At(at, func() {
		all, _ := d.Agenda(context.Background(), store.Wakeup{}, 1000)
		if slices.ContainsFunc(all, func(other store.Wakeup) bool { return other.Key == w.Key && other.At.Equal(w.At) }) {
			d.wakes++
			_ = d.live()[d.wakes%len(d.live())].Wake(context.Background(), w)
			d.plan(w, d.clock.Now().Add(time.Second))
		}
	})
}

// nodes closes the rig's engine, and opens several on its store. Their partner leaves calls to be answered by hand.
func (r *rig) nodes(n int, calls *[]pendingCall) (nodes []*rig) {
	r.Close()
	d := &database{Store: r.config.Store, clock: r.config.Stepper, attendants: make([]*store.Attendant, n)}
	for _, w := range agendaOf(r) {
		d.plan(w, w.At)
	}
	for i := range n {
		other := &rig{t: r.t, ctx: r.ctx, config: r.config}
		other.config.Store = node{d, &link{}, store.Node(i + 1)}
		other.config.Calling.Remote = func(ctx context.Context, request *partner.Request, done func(message.Answer, error)) {
			*calls = append(*calls, pendingCall{i, ctx, func(err error) {
				done(message.Answer{Body: request.Body}, err)
				r.advance(0)
			}})
		}
		var err error
		other.Engine, err = enginetest.Open(r.ctx, other.config)
		r.must(err)
		r.t.Cleanup(other.Close)
		nodes = append(nodes, other)
	}
	r.advance(0)
	return nodes
}

func agendaOf(r *rig) []store.Wakeup {
	all, err := r.config.Store.Agenda(r.ctx, store.Wakeup{}, 1000)
	r.must(err)
	return all
}

type pendingCall struct {
	node   int
	ctx    context.Context
	answer func(error)
}

func TestAnyNodeTakesAnyMessageInAnyOrder(t *testing.T) {
	begin := strings.Replace(proctest.Begin, "{initiate}", "{join}", 1)
	for seed := range uint64(60) {
		r := newRig(t, engine.Config{}, sequence(begin, onEvent(proctest.Add("1")), strings.Replace(begin, ` createInstance="yes"`, "", 1), proctest.Ask, proctest.Reply("ask")))
		nodes, random := r.nodes(3, nil), rand.New(rand.NewPCG(seed, 1))
		r.config.Stepper.Choose = random.IntN
		var answer string
		submit := func(operation string) {
			n := nodes[random.IntN(3)]
			n.Submit(n.submission(operation, "a", ""), func(o enginetest.Outcome, err error) {
				if r.must(err); o.Answer != nil {
					p, _ := n.Endpoint("P", "", "ask")
					answer = string(p.Operation.Output.JSON(o.Answer.Body))
				}
			})
		}
		for _, operation := range []string{"ask", "event", "event", "begin", "begin", "event", "event", "event"} {
			submit(operation)
		}
		r.advance(0)
		submit("stop")
		r.advance(0)
		equal(r, fmt.Sprint("the answer with seed ", seed), answer, `{"id":"a","n":5}`)
		equal(r, "instances", len(items(nodes[0].Instances(r.ctx, queries.InstanceFilter{}, queries.Paging{}))), 1)
		equal(r, "wake-ups", len(agendaOf(r)), 0)
	}
}

func TestANewInstanceReadsItsKeysOnlyAfterSomeWereInUse(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, proctest.Stop))
	nodes := r.nodes(2, nil)
	readsToBegin := func(id string) int {
		before := nodes[0].link().keyReads
		nodes[0].post("begin", id)
		return nodes[0].link().keyReads - before
	}
	onlyRouting := readsToBegin("a")
	nodes[1].post("stop", "b")
	equal(r, "an instance whose last message was parked", nodes[0].instance(nodes[0].post("begin", "b").Instance).State, "completed")
	equal(r, "reads after the wrong guess", readsToBegin("c"), onlyRouting+1)
	r.advance(2 * time.Minute)
	equal(r, "reads much later", readsToBegin("d"), onlyRouting)
}

func TestOneNodeSendsACallUntilItDies(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Start, "<flow>", sequence(work, proctest.Reply("start")), onEvent("<empty/>"), "</flow>"))
	var calls []pendingCall
	nodes := r.nodes(3, &calls)
	nodes[0].ask("start", "a", "k")
	end := nodes[2].ask("start", "a", "k")
	for range 10 {
		nodes[1].post("event", "a")
		r.advance(9 * time.Second)
	}
	equal(r, "calls while their sender lives", len(calls), 1)
	nodes[0].Close()
	r.advance(12 * time.Second)
	equal(r, "calls after its lease", len(calls), 2)
	calls[1].answer(permanent)
	equal(r, "a caller on any node is told", strings.HasPrefix(*end, "partner partner of P failed"), true)
	equal(r, "wake-ups during an incident", len(agendaOf(r)), 0)
	r.must(nodes[1].Resolve(r.ctx, nodes[2].incidents()[0].ID, commands.Retry, ""))
	end = nodes[2].ask("start", "a", "k")
	calls[2].answer(nil)
	equal(r, "the answer", fmt.Sprint(*end, calls[2].node), "reply1")
}

func TestTerminationOnOneNodeCancelsTheCallOnAnother(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, work))
	var calls []pendingCall
	nodes := r.nodes(2, &calls)
	r.must(nodes[1].Terminate(r.ctx, nodes[0].post("begin", "a").Instance, ""))
	equal(r, "the call's context", calls[0].ctx.Err(), context.Canceled)
	equal(r, "wake-ups", len(agendaOf(r)), 0)
}

func TestANodeDoesNotActOnAStaleInstance(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, hour, proctest.Stop))
	nodes := r.nodes(2, nil)
	id := nodes[0].post("begin", "a").Instance
	r.must(nodes[1].Suspend(r.ctx, id, ""))
	r.advance(time.Minute)
	r.must(nodes[0].Resume(r.ctx, id, "")) // which changes nothing in the instance as that node knows it
	r.advance(time.Hour)
	equal(r, "stop", nodes[1].post("stop", "a").Status, "delivered")
}

func TestAHeldRequestGoesWithItsCallerOrItsNode(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, proctest.Stop, proctest.Ask, proctest.Reply("ask")))
	nodes := r.nodes(3, nil)
	leave := nodes[0].Submit(nodes[0].submission("ask", "a", ""), func(enginetest.Outcome, error) { t.Error("a caller who left was answered") })
	nodes[2].ask("ask", "a", "")
	last := nodes[0].ask("ask", "a", "")
	nodes[1].post("begin", "a")
	leave()
	r.advance(0)
	nodes[2].Close()
	r.advance(time.Second)
	equal(r, "held", len(nodes[1].messages("held")), 2)
	nodes[1].post("stop", "a")
	equal(r, "the one who stayed", *last, "reply")
}

func TestDeploymentsAreTheSameOnEveryNode(t *testing.T) {
	r := newRig(t, engine.Config{}, proctest.Begin)
	nodes := r.nodes(2, nil)
	nodes[0].deploy("P", sequence(proctest.Begin, proctest.Stop)) // nothing settles, so its note is not heard
	equal(r, "version", nodes[1].instance(nodes[1].post("begin", "a").Instance).Version, 2)
	r.must(nodes[0].SetRetired(r.ctx, "P", true))
	_, err := nodes[1].try("begin", "b")
	r.refused(err, errkind.State, "retired")
	r.must(nodes[0].SetRetired(r.ctx, "P", false))
	nodes[1].post("begin", "b")
}

func TestNodesTakeOverTheWorkOfAStoreThatWasNotShared(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, work))
	r.config.Calling.Remote = func(context.Context, *partner.Request, func(message.Answer, error)) {}
	r.restart()
	id := r.post("begin", "a").Instance
	var calls []pendingCall
	nodes := r.nodes(2, &calls)
	calls[0].answer(nil)
	equal(r, "the end", fmt.Sprint(nodes[0].instance(id).State, len(calls), len(agendaOf(r))), "completed1 0")
}

func TestAnEndlessLoopIsTakenOverAndTerminatedFromAnotherNode(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, `<while><condition>true()</condition><empty/></while>`))
	nodes := r.nodes(2, nil)
	var id string
	nodes[0].Submit(nodes[0].submission("begin", "a", ""), func(o enginetest.Outcome, _ error) {
		id = o.Receipt.Instance
		r.config.Stepper.At(r.Now(), nodes[0].Close)
	})
	r.advance(time.Second)
	equal(r, "a wake-up at the end of the lease", len(agendaOf(r)), 1)
	r.must(nodes[1].Terminate(r.ctx, id, ""))
	equal(r, "wake-ups", len(agendaOf(r)), 0)
}

func TestACommandThatComesDuringAReadIsNotJudgedByIt(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, proctest.Stop))
	nodes := r.nodes(2, nil)
	id := nodes[0].post("begin", "a").Instance
	heads, err := r.config.Store.Scan(r.ctx, kernel.Heads, store.Range{})
	r.must(err)
	r.must(nodes[0].Suspend(r.ctx, id, ""))
	nodes[1].link().slowRead = &heads[0]
	r.must(nodes[1].Resume(r.ctx, id, ""))
	equal(r, "what operators did", nodes[0].operatorEvents(id), "suspend; resume")
}

func TestTheFailureOfAFormerSenderDoesNotCount(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Begin, work))
	var calls []pendingCall
	nodes := r.nodes(2, &calls)
	id := nodes[0].post("begin", "a").Instance
	nodes[0].link().down = true
	r.advance(kernel.Lease + 2*time.Second)
	nodes[0].link().down = false
	calls[0].answer(permanent)
	equal(r, "incidents", len(nodes[1].incidents()), 0)
	calls[1].answer(nil)
	equal(r, "the end", fmt.Sprint(nodes[0].instance(id).State, len(calls)), "completed2")
}

// Or it would take the reply that its caller, who got an error, asks for again.
func TestARequestIsWithdrawnWhenTheStoreHasFailedItsCaller(t *testing.T) {
	for _, trouble := range []string{"gap", "unconfirmed"} {
		for _, place := range []string{"held", "parked"} {
			t.Run(trouble+" "+place, func(t *testing.T) {
				r := newRig(t, engine.Config{}, sequence(proctest.Begin, proctest.Stop, proctest.Ask, proctest.Reply("ask")))
				nodes := r.nodes(2, nil)
				if place == "held" {
					nodes[1].post("begin", "a")
				}
				link := nodes[0].link()
				link.unconfirmed = trouble == "unconfirmed"
				first := nodes[0].ask("ask", "a", "")
				if trouble == "gap" {
					link.down = true
					nodes[0].config.Store.(node).attendants[0].Gap()
					r.advance(5 * time.Second)
					link.down = false
				}
				r.advance(time.Second)
				equal(r, "its caller still waits", *first == "open", false)
				if place == "parked" {
					nodes[1].post("begin", "a")
				}
				nodes[1].post("stop", "a")
				equal(r, "asking again", *nodes[1].ask("ask", "a", ""), "reply")
			})
		}
	}
}

func TestTheCallOfAnUnconfirmedCommitIsSentOnce(t *testing.T) {
	r := newRig(t, engine.Config{}, sequence(proctest.Start, work, proctest.Reply("start")))
	var calls []pendingCall
	nodes := r.nodes(2, &calls)
	nodes[0].link().unconfirmed = true
	equal(r, "the first try", *nodes[0].ask("start", "a", "k"), errLink.Error())
	again := nodes[1].ask("start", "a", "k")
	r.advance(time.Minute)
	equal(r, "calls", len(calls), 1)
	calls[0].answer(nil)
	equal(r, "the second try", *again, "reply")
}
