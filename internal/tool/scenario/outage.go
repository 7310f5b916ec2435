package scenario

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// Outage is a failure of the store at one commit. The scenario's callers then do what real ones should: they send
// again, with the same idempotency key, whatever was not answered.
type Outage struct {
	// Commit is the number of the commit that fails, from the first after the deployment. With zero, none does.
	Commit int
	// Applied says that the commit took place, although the engine was told that it failed.
	Applied bool
	// Crash makes the store fail from then on, until the engine is replaced, which is at once.
	Crash bool
}

// Aftermath is what a scenario with an Outage left.
type Aftermath struct {
	Commits int
	// State is the final state and variables of every instance, and how many messages nobody took.
	State string
}

var errOutage = errors.New("the store has failed")

// unreliableStore is the store as one engine sees it.
type unreliableStore struct {
	store.Store
	player  *player
	crashed bool
}

func (p *player) withOutage(s store.Store) store.Store {
	if p.options.Outage == nil {
		return s
	}
	return &unreliableStore{Store: s, player: p}
}

func (u *unreliableStore) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	p := u.player
	outage := p.options.Outage
	if u.crashed {
		return 0, errOutage
	}
	if p.mocks.calls == nil { // The processes are not deployed yet.
		return u.Store.Commit(ctx, b)
	}
	p.commits++
	if p.commits != outage.Commit {
		return u.Store.Commit(ctx, b)
	}
	if outage.Applied {
		_, _ = u.Store.Commit(ctx, b) // A conflict leaves it unapplied, which the engine cannot know either.
	}
	u.crashed = outage.Crash
	if u.crashed {
		p.clock.At(p.clock.Now(), func() {
			if _, err := (&restart{}).start(p); err != nil {
				p.abort(err)
				return
			}
			for _, try := range slices.Clone(p.unfinished) {
				(*try)()
			}
		})
	}
	return 0, errOutage
}

// retryAfterOutage tells whether an error comes from the outage, and then has a caller try once more.
func (p *player) retryAfterOutage(err error, try func()) bool {
	if !errors.Is(err, errOutage) {
		return false
	}
	p.clock.At(p.clock.Now(), try)
	return true
}

// submitAction submits a task's action until it is answered. If the task has gone by the second try, the first one took place.
func (p *player) submitAction(at place, id string, action commands.TaskAction, done func(error)) {
	p.submitStep(at, done, func(isRetry bool, done func(error)) {
		commands.Of(p.engine).SubmitAction(id, action, func(err error) {
			alreadyClosed := errors.Is(err, errkind.NotFound)
			alreadyStarted := action.Verb == commands.Start && errors.Is(err, errkind.State)
			if isRetry && (alreadyClosed || alreadyStarted) {
				err = nil
			}
			done(err)
		})
	})
}

// submitSignal submits a signal until it is answered. It has no idempotency key, so a second try looks whether the token has moved.
func (p *player) submitSignal(at place, id string, signal host.Signal, done func(error)) {
	where := func() string {
		instance, _ := queries.Of(p.engine).Instance(p.ctx, id) // The signal meets the same error.
		return p.tokensOf(instance)[signal.Token]
	}
	before := where()
	p.submitStep(at, done, func(isRetry bool, done func(error)) {
		if isRetry && where() != before {
			done(nil)
			return
		}
		commands.Of(p.engine).SubmitSignal(id, signal, done)
	})
}

// submitStep is submitUntilAnswered for a step whose place tells an explorer what is submitted.
func (p *player) submitStep(at place, done func(error), submit func(isRetry bool, done func(error))) {
	p.submitUntilAnswered(done, func(isRetry bool, done func(error)) {
		p.clock.Because(engine.Label(at.String()), func() { submit(isRetry, done) })
	})
}

// submitUntilAnswered submits until the outcome is not that of the outage.
func (p *player) submitUntilAnswered(done func(error), submit func(isRetry bool, done func(error))) {
	var try func()
	tries := 0
	try = func() {
		tries++
		p.unfinished = append(p.unfinished, &try)
		mayHaveTakenPlace := tries > 1 && p.options.Outage != nil // Without an outage, what is committed is answered.
		submit(mayHaveTakenPlace, func(err error) {
			p.unfinished = slices.DeleteFunc(p.unfinished, func(f *func()) bool { return f == &try })
			if !p.retryAfterOutage(err, try) {
				done(err)
			}
		})
	}
	try()
}

// relistInstances learns of the instances whose creation was committed without the engine hearing so.
func (p *player) relistInstances() error {
	if p.options.Outage == nil {
		return nil
	}
	listed, err := all(func(paging queries.Paging) (api.Page[api.Summary], error) {
		return queries.Of(p.engine).Instances(p.ctx, queries.InstanceFilter{}, paging)
	})
	p.instances = nil
	for _, in := range slices.Backward(listed) {
		p.instances = append(p.instances, in.ID)
	}
	return err
}

func (p *player) aftermath() (*Aftermath, error) {
	if p.options.Outage == nil {
		return nil, nil
	}
	type instance struct {
		State          string
		Variables      []api.Variable
		Handlers, Held int
	}
	var final struct {
		Instances []instance
		Untaken   int
	}
	for _, id := range p.instances {
		in, err := queries.Of(p.engine).Instance(p.ctx, id)
		if err != nil {
			return nil, err
		}
		final.Instances = append(final.Instances, instance{in.State, in.Variables, len(in.Handlers), len(in.Held)})
	}
	untaken, err := all(func(paging queries.Paging) (api.Page[api.Message], error) {
		return queries.Of(p.engine).Messages(p.ctx, queries.MessageFilter{}, paging)
	})
	final.Untaken = len(untaken)
	state, _ := json.Marshal(final)
	return &Aftermath{p.commits, string(state)}, err
}
