package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/move"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// A move rewrites the instance in memory, and finds out on the way whether it is possible. If it is not, the transaction is
// rolled back. A dry run does the same to a copy, in a transaction that is never committed.

// MoveOrder says where an instance is to move.
type MoveOrder struct {
	To   int // It is zero for the version that starts instances.
	Plan move.Plan
	By   string
	// Previewed, unless it is empty, is the revision of the dry run that the move must agree with.
	Previewed revision.Seen
}

// ErrMoveBlocked is how the command of a blocked move ends, after its transaction has been rolled back.
var ErrMoveBlocked = errors.New("the move is blocked")

// Move moves the instance to another version. If the report is blocked, the command ends with ErrMoveBlocked.
func (tx *Transaction) Move(order MoveOrder) (move.Report, error) {
	report, err := tx.tryMove(order)
	command := tx.inputs[len(tx.inputs)-1]
	switch {
	case err != nil:
	case report.Blocked():
		tx.err = rolledBack{ErrMoveBlocked, command}
	case !order.Previewed.Matches(revision.OfMove(report)):
		tx.err = rolledBack{stalePreview(report), command}
	}
	return report, err
}

func stalePreview(now move.Report) error {
	if now.From == now.To {
		return revision.Stale("the instance", fmt.Sprintf("it is on version %d already", now.To))
	}
	const format = "its move from version %d to %d would not go as the preview said, so preview it again"
	return revision.Stale("the instance", fmt.Sprintf(format, now.From, now.To))
}

// PreviewMove says how a move would go. It works on a copy, so it changes nothing and does not hold up the instance.
func (e *Engine) PreviewMove(ctx context.Context, id ident.ID, order MoveOrder) (report move.Report, err error) {
	err = e.Loader.Inspect(ctx, id, func(in instances.Copy) (err error) {
		in.Now = e.clock.Now()
		in.Budget = budget.NewMeter(e.config.Limits.Step, nil)
		tx := &Transaction{runner: &runner{engine: e, id: id, in: in.Instance, version: in.Deployed}}
		report, err = tx.tryMove(order)
		return err
	})
	report.Moved = false
	return report, err
}

// tryMove has changed nothing if it returns an error. If its report is blocked, the instance must be dropped.
func (tx *Transaction) tryMove(order MoveOrder) (move.Report, error) {
	in, from := tx.in, tx.version
	if err := CheckRunning(in); err != nil {
		return move.Report{}, err
	}
	deployed, to, err := tx.engine.Catalog.MoveTarget(in.Process, order.To)
	if err != nil {
		return move.Report{}, err
	}
	decisions := &move.Decisions{Plan: order.Plan, Report: move.Report{From: from.Number, To: to.Number}}
	switch {
	case to.Number == from.Number:
	case in.Salvaged() || in.Quarantine != nil:
		decisions.Refuse("the instance is in quarantine or cannot be read; retry its incident first")
	case to.Process.Language != from.Process.Language:
		decisions.Refuse("the new version is written in %s, and the old one in %s", to.Process.Language, from.Process.Language)
	default:
		m := &instanceMove{Transaction: tx, decisions: decisions, deployed: deployed, from: from, to: to}
		m.carryOut(order.By)
	}
	return decisions.Finish(), nil
}

// instanceMove is the part of a move that is the same in all languages.
type instanceMove struct {
	*Transaction
	decisions *move.Decisions
	deployed  *catalog.Snapshot
	from, to  *catalog.Version
}

func (m *instanceMove) carryOut(by string) {
	m.rewrite()
	if m.decisions.Blocked() {
		return
	}
	m.deployed.GuardMove(&m.batch, m.to)
	m.RecordCommand(m.in.Root, fmt.Sprintf("move from version %d to %d", m.from.Number, m.to.Number), by)
	m.deliverHeld()
	m.decisions.Report.Moved = true
}

// rewrite lets the language do its part. If that passes the limits of a step or panics, the move is refused. It is no reason
// for a quarantine, because the instance can go on in its old version.
func (m *instanceMove) rewrite() {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case budget.Abandoned:
			panic(cause)
		case *budget.Exceeded:
			m.decisions.Refuse("the move passes a limit: %v", cause)
		default:
			m.decisions.Refuse("the move has failed on an internal error, which is in the engine's log")
			m.engine.log.Error("internal error in a move", "instance", m.id.String(), "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	m.to.Program.Move(host.Move{Decisions: m.decisions, Instance: m.in, From: m.from.Program, Switch: m.switchVersion})
	if m.in.Version == m.to.Number {
		m.giveUpUnwantedMessages()
	} else if !m.decisions.Blocked() {
		panic("a language has neither moved an instance nor said why not")
	}
}

func (m *instanceMove) switchVersion(r kernel.Renumbering) {
	m.in.SwitchVersion(&m.batch, m.to.Number, m.to.Program, r)
	m.version = m.to
	m.rereadMail()
	m.rereadHeldMessages()
}
