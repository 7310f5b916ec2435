package engine

import (
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/fingerprint"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/store"
)

// carryOut does what a wake-up asks for, and then calls done.
func (e *Engine) carryOut(w store.Wakeup, done func(error)) {
	if !catalog.IsScheduledStart(w) {
		e.submit(ident.FromKey(w.Key), &input{wakeup: &w, done: done})
		return
	}
	s := &scheduledStart{engine: e, wakeup: w, done: done}
	e.spawnAbout(s.label(), s.begin)
}

// scheduledStart creates the instance for the wake-up of a start timer. However many occurrences have been missed, it creates one.
type scheduledStart struct {
	engine *Engine
	wakeup store.Wakeup
	done   func(error)
}

func (s *scheduledStart) label() Label {
	return Label(fmt.Sprintf("%q at %d", s.wakeup.Key, s.wakeup.At.UnixMicro()))
}

func (s *scheduledStart) begin() {
	d, err := s.prepare()
	if d == nil || err != nil {
		s.end(err)
		return
	}
	d.done = func(_ Receipt, err error) { s.end(err) }
	d.create()
}

// prepare returns the delivery of the message that creates the instance. If none is to be created, it removes the wake-up.
func (s *scheduledStart) prepare() (*delivery, error) {
	e := s.engine
	if err := e.Catalog.Refresh(e.ctx); err != nil {
		return nil, err
	}
	deployed := e.Catalog.Current()
	due, err := e.Catalog.DueAt(e.ctx, deployed, s.wakeup)
	if err != nil {
		return nil, err
	}
	if due == nil {
		b := store.Batch{Removed: []store.Wakeup{s.wakeup}}
		deployed.Guard(&b)
		_, err := e.Records.Commit(e.ctx, &b)
		return nil, err
	}
	if due.Timer.HasExpired(e.clock.Now()) {
		var b store.Batch
		due.MoveOn(&b, host.Occurrence{Passed: due.Next.Passed})
		_, err := e.Records.Commit(e.ctx, &b)
		return nil, err
	}
	port, body := due.Timer.Message()
	d := e.newDelivery(due.Version.Endpoint(port), body, fromTimer)
	d.catalog = deployed
	d.scheduled = due
	d.cause = s.label()
	d.lookup, err = e.Records.Index.Find(e.ctx, nil)
	return d, err
}

// end begins again after a conflict, to find out what has changed. After any other error the wake-up is still in the agenda.
func (s *scheduledStart) end(err error) {
	e := s.engine
	if errors.Is(err, store.ErrConflict) {
		e.spawnAbout(s.label(), s.begin)
		return
	}
	s.done(err)
	nextPass := e.clock.Now()
	if err != nil && e.ctx.Err() == nil {
		e.log.Error("a timer cannot start its process", "due", s.wakeup.At, "error", err)
		nextPass = nextPass.Add(e.agenda.retryPause())
	}
	e.cluster.wakeBy(nextPass)
}

// updateSchedule makes the batch that creates an instance move on the timer that is starting it, if one is.
func (d *delivery) updateSchedule(b *store.Batch) {
	if s := d.scheduled; s != nil {
		s.MoveOn(b, s.Timer.Next(s.Next, d.engine.clock.Now()))
	}
}

// describeSchedule writes the state of all start timers.
func (e *Engine) describeSchedule(w *fingerprint.Writer) {
	all, err := e.Records.Scan(e.ctx, records.Settings, store.Range{Prefix: catalog.SchedulePrefix})
	if err != nil {
		w.Unknown()
	}
	w.Number(int64(len(all)))
	for _, record := range all {
		w.Text(record.Key)
		w.Bytes(record.Value)
	}
}
