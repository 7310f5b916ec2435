package commands

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
)

// Signal moves a token on. If an action fails on the way and nothing handles that, it returns the cause.
func (o Operator) Signal(ctx context.Context, instance string, signal host.Signal) error {
	return o.engine.Await(ctx, func(done func(error)) { o.submitSignal(instance, signal, revision.In(ctx), done) })
}

// SubmitSignal is Signal without the wait.
func (o Operator) SubmitSignal(instance string, signal host.Signal, done func(error)) {
	o.submitSignal(instance, signal, "", done)
}

func (o Operator) submitSignal(instance string, signal host.Signal, seen revision.Seen, done func(error)) {
	id, err := records.ParseInstanceID(instance)
	if err := cmp.Or(err, o.engine.CheckUnpaused()); err != nil {
		done(err)
		return
	}
	o.engine.SubmitCommand(id, engine.InTurn, func(tx *engine.Transaction) (kernel.Turn, error) { return giveSignal(tx, signal, seen) }, done)
}

func giveSignal(tx *engine.Transaction, signal host.Signal, seen revision.Seen) (turn kernel.Turn, err error) {
	in, v := tx.Instance(), tx.Version()
	program, hasTokens := v.Program.(host.Signaller)
	if !hasTokens {
		language := strings.ToUpper(v.Process.Language)
		return turn, errkind.Invalid.Errorf("%s is a %s process, which has no tokens; send it a message", v.DisplayName(), language)
	}
	if err := engine.CheckRunning(in); err != nil {
		return turn, err
	}
	if in.Suspended {
		return turn, errkind.State.Errorf("instance %s is suspended", in.ID)
	}
	if err := checkTokenSeen(seen, tx, signal); err != nil {
		return turn, err
	}
	in.Direct = true
	in.Actor = signal.User
	defer in.Attribute(in.NextEvent(), signal.User, signal.Via)
	turn.Frame, err = program.Signal(in, signal)
	if err != nil {
		return turn, errkind.State.From(err)
	}
	variables, _ := json.Marshal(signal.Variables) // The program has just read them.
	in.AddNote(kernel.Signalled, describeValues(variables))
	return turn, nil
}
