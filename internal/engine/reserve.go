package engine

import (
	"context"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
)

// reserveLoaded reserves memory for the instance that is in memory, if that needs no waiting. A new instance needs none
// yet, because the reservation of its message covers it.
func (tx *Transaction) reserveLoaded() (reserved bool) {
	tx.salvaging = tx.in.Salvaged()
	tx.watch.revision = tx.in.Revision
	size := tx.in.Memory
	if tx.onlyUrgent {
		size = 0
	}
	tx.reserved, reserved = tx.engine.Memory.Instances.TryReserve(size)
	return reserved
}

// reserve waits for the memory to load an instance, unless the transaction must not.
func (tx *Transaction) reserve(head *instances.Head) error {
	bytes := head.MemoryToReserve()
	pool := tx.engine.Memory.Instances
	var reserved bool
	tx.reserved, reserved = pool.TryReserve(bytes)
	if reserved || tx.mustNotWait() {
		return nil
	}
	head.DropParts()
	return tx.wait(func(ctx context.Context) (err error) {
		tx.reserved, err = pool.Reserve(ctx, bytes)
		return err
	})
}

// reserveMore is reserve for a transaction that holds memory already.
func (tx *Transaction) reserveMore(bytes int) error {
	if bytes <= 0 || tx.reserved.TryGrow(bytes) || tx.mustNotWait() {
		return nil
	}
	return tx.wait(func(ctx context.Context) error { return tx.reserved.Grow(ctx, bytes) })
}

// mustNotWait tells whether the transaction goes on without memory if the pool has none. An urgent command must get through,
// and decodes no variable. A suspect that runs alone would deadlock with the suspects that hold memory and wait for it.
func (tx *Transaction) mustNotWait() bool { return tx.onlyUrgent || tx.watch.hasSoloTurn }

// grow waits until there is memory for more bytes that the transaction makes or reads.
func (tx *Transaction) grow(bytes int) error {
	tx.spent.Memory += int64(bytes)
	return tx.reserveMore(bytes)
}

// checkSize ends the transaction of an instance that has grown past what one may hold.
func (tx *Transaction) checkSize(bytes int) {
	if bytes > tx.engine.Memory.Largest() {
		tx.breakDown(fmt.Sprintf("it would hold about %d MiB, and may have half of the %s of %s",
			bytes>>20, budget.Bytes(tx.engine.config.Limits.Memory), option.MaxMemory))
	}
}

// AdmitText waits until there is memory to parse a message in XML or JSON. It fails with memory.ErrTooLarge or errkind.Busy.
func (e *Engine) AdmitText(ctx context.Context, text []byte, isXML bool) (memory.Reservation, error) {
	size, err := e.Memory.Measure(text, isXML)
	if err != nil {
		return memory.Reservation{}, err
	}
	reserved, err := e.Memory.Messages.ReserveForCaller(ctx, size)
	return reserved, instances.BusyIfFull(err)
}

// whenReserved goes on once bytes of a pool are reserved: at once if there is room, and otherwise in a task of its own.
func (e *Engine) whenReserved(pool *memory.Pool, bytes int, then func(memory.Reservation, error)) {
	if reserved, hasRoom := pool.TryReserve(bytes); hasRoom {
		then(reserved, nil)
		return
	}
	if !e.spawn(func() { then(pool.Reserve(e.ctx, bytes)) }) {
		then(memory.Reservation{}, errkind.Closed)
	}
}
