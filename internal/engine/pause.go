package engine

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/option"
)

// A paused engine takes no message and no step, fires no alarm, sends no call or webhook and deletes nothing by itself. Queries,
// deployments and operators' commands work. What a command makes runnable is stored, and runs after Unpause.

// CheckUnpaused fails while the engine is paused.
func (e *Engine) CheckUnpaused() error {
	if e.paused.Load() {
		return errkind.Busy.Errorf("the engine is paused and runs nothing; start it without %s", option.Paused)
	}
	return nil
}

// Unpause lets an engine that was opened paused run. It does nothing to any other.
func (e *Engine) Unpause(ctx context.Context) error {
	e.starting.Lock()
	defer e.starting.Unlock()
	if e.ctx.Err() != nil {
		return errkind.Closed
	}
	if !e.paused.Load() {
		return nil
	}
	if err := e.cluster.start(ctx); err != nil {
		return err
	}
	e.Webhooks.Start(ctx)
	return nil
}
