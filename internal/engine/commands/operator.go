// Package commands is what people do to instances, their tasks, incidents and messages.
//
// Each command returns once its change is durable. One that is refused has changed nothing. The parameter "by" names who
// gives the command, for the history, and may be empty.
//
// A command whose context has a revision is refused if its target no longer has that one; see package revision.
package commands

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
)

// Operator gives the commands to one engine.
type Operator struct{ engine *engine.Engine }

// Of returns the operator of an engine.
func Of(e *engine.Engine) Operator { return Operator{e} }

// run gives an instance a command, and waits for it.
func (o Operator) run(ctx context.Context, id ident.ID, reach engine.Reach, c engine.Command) error {
	return o.engine.Await(ctx, func(done func(error)) { o.engine.SubmitCommand(id, reach, c, done) })
}

// changeRunning is run for a change of an instance that must not have ended, and that gives no frame a turn.
func (o Operator) changeRunning(ctx context.Context, instance string, reach engine.Reach, change func(*engine.Transaction) error) error {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return err
	}
	return o.run(ctx, id, reach, func(tx *engine.Transaction) (kernel.Turn, error) {
		if err := engine.CheckRunning(tx.Instance()); err != nil {
			return kernel.Turn{}, err
		}
		return kernel.Turn{}, change(tx)
	})
}

// readValid reads a value that a person has given, and holds it against its schema and the limits.
func (o Operator) readValid(shape payload.Shape, read payload.Reader) (message.Body, error) {
	body, err := read(shape)
	if err != nil {
		return nil, err
	}
	if err := o.engine.CheckDepth(body); err != nil {
		return nil, err
	}
	return body, shape.Validate(body)
}
