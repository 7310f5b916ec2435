package engine

import (
	"log/slog"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/store"
)

// Metrics is nil if the engine keeps none.
func (e *Engine) Metrics() *telemetry.Metrics { return e.config.Metrics }

// gaugeCeiling bounds what a scrape counts in the store.
const gaugeCeiling = 10_000

func (e *Engine) registerGauges() {
	m := e.config.Metrics
	m.Gauge("messages_admitted", "Messages that have come in and are not yet durable.", func() float64 { return float64(e.admitted.Load()) })
	m.Gauge("instances_in_memory", "Instances that are at work or were lately.", func() float64 {
		e.mu.Lock()
		defer e.mu.Unlock()
		return float64(len(e.runners))
	})
	stored := func(table store.Table) func() float64 {
		return func() float64 {
			n, _ := e.Records.Count(e.ctx, table, gaugeCeiling) // A store that fails shows in the other metrics, and in /readyz.
			return float64(n)
		}
	}
	m.Gauge("incidents_open", "Open incidents, up to 10,000.", stored(kernel.Incidents))
	m.Gauge("tasks_open", "Open tasks, up to 10,000.", stored(kernel.Tasks))
	m.Gauge("dead_letters", "Dead letters, up to 10,000.", stored(records.DeadLetters))
}

// taskOutcomes name the ways in which a task ends, in the metrics and for webhooks.
var taskOutcomes = map[kernel.EventKind]string{
	kernel.TaskCompleted: "completed", kernel.TaskFailed: "failed", kernel.TaskSkipped: "skipped", kernel.TaskWithdrawn: "withdrawn",
}

// report counts and logs the events of a commit.
func (tx *Transaction) report() {
	config := &tx.engine.config
	events := tx.effects.Events
	for _, left := range tx.in.Moves {
		before := tx.in.Events - uint64(len(events))
		if left.LastEvent <= before {
			continue
		}
		head := tx.in.Head // The commit has moved the instance, and has events from before that.
		head.Version = left.Version
		head.Events = left.LastEvent
		tx.reportEvents(tx.engine.Catalog.Left(head.Process, head.Version), head, events[:left.LastEvent-before])
		events = events[left.LastEvent-before:]
	}
	tx.reportEvents(tx.version, tx.in.Head, events)
	for _, call := range tx.effects.Raised {
		if call.Incident != nil {
			config.Metrics.Incident(tx.version.Name, call.Incident.Partner)
		}
	}
}

// reportEvents reports events of one version, which are the last that a head counts.
func (tx *Transaction) reportEvents(v *catalog.Version, head kernel.Head, events []kernel.Event) {
	if observe := tx.engine.config.Observe; observe != nil && len(events) > 0 {
		observe(v, tx.id, head, events)
	}
	for _, event := range events {
		tx.reportEvent(v, event)
	}
}

func (tx *Transaction) reportEvent(v *catalog.Version, event kernel.Event) {
	metrics := tx.engine.config.Metrics
	process := tx.version.Name
	in := tx.in
	switch event.Kind {
	case kernel.Started:
		metrics.Started(process)
		tx.logEvent(v, slog.LevelDebug, "an instance started", event)
	case kernel.Ended:
		metrics.Ended(process, string(in.Status), in.Ended.Time().Sub(in.Started.Time()))
		if in.Fault != nil {
			event.Text = in.Fault.Error()
			tx.logEvent(v, slog.LevelWarn, "an instance faulted", event)
		} else {
			tx.logEvent(v, slog.LevelDebug, "an instance ended", event)
		}
	case kernel.TaskOpened:
		metrics.TaskOpened(process)
	case kernel.TaskCompleted, kernel.TaskFailed, kernel.TaskSkipped, kernel.TaskWithdrawn:
		metrics.TaskEnded(process, taskOutcomes[event.Kind])
	case kernel.CallFailed:
		tx.logEvent(v, slog.LevelWarn, "a call failed, and will be tried again", event)
	case kernel.Raised:
		if in.Quarantine != nil {
			metrics.Incident(process, "")
			tx.logEvent(v, slog.LevelError, "an instance is in quarantine, and waits for an operator", event)
		} else {
			tx.logEvent(v, slog.LevelError, "an activity failed, and waits for an operator", event)
		}
	case kernel.DeadLetter:
		tx.logEvent(v, slog.LevelWarn, "a message became a dead letter", event)
	}
}

func (tx *Transaction) logEvent(v *catalog.Version, level slog.Level, text string, event kernel.Event) {
	e := tx.engine
	if e.log.Enabled(e.ctx, level) {
		_, at := v.Place(event.Node)
		e.log.Log(e.ctx, level, text, "instance", tx.id.String(), "process", tx.version.Name, "at", at, "detail", event.Text)
	}
}

func (e *Engine) countCall(r *partner.Request, answer message.Answer, err error, took time.Duration) {
	outcome := "answered"
	switch {
	case err != nil:
		outcome = "failed"
	case answer.Fault != nil:
		outcome = "fault"
	}
	e.config.Metrics.Called(r.Identity, r.Link.Name, outcome, took)
}

func (e *Engine) countMessage(m *kernel.Message, r Receipt, err error) {
	outcome := "delivered"
	switch {
	case err != nil:
		outcome = "refused"
	case r.Dead:
		outcome = "dead"
	case r.Held:
		outcome = "held"
	}
	_, operation := outline.SplitPort(m.Port)
	e.config.Metrics.Message(m.Process, operation, outcome)
}
