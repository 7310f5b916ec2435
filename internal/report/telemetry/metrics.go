// Package telemetry counts what the engine does, and traces requests and calls for OpenTelemetry.
//
// The counts are plain numbers, which internal/web/metrics serves to Prometheus. So an engine counts from its start, and a
// program that serves no metrics does not link the code for that.
package telemetry

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/store"
)

const prefix = "bpelrun_"

// These are the upper bounds of the histograms' buckets, in seconds.
var (
	commitBounds   = []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5}
	requestBounds  = []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 30, 120}
	instanceBounds = []float64{.01, .1, 1, 10, 60, 600, 3600, 6 * 3600, 86400, 7 * 86400, 30 * 86400}
)

// Metrics is safe for concurrent use, and a nil one counts nothing. Each set of label values is kept for good, so
// pass names that a deployment or a route table gives, and never ones that a sender chooses.
type Metrics struct {
	families []*Family

	messages, started, ended, calls, incidents, requests *Family
	tasksOpened, tasksEnded, webhookEvents               *Family
	instanceTimes, callTimes, requestTimes               *Family
	commitTimes, failedCommits, conflicts                *series

	mu     sync.Mutex
	gauges map[string]Gauge
}

// NewMetrics returns the metrics for one engine.
func NewMetrics() *Metrics {
	m := &Metrics{gauges: map[string]Gauge{}}
	m.messages = m.counter("messages_total", "Messages that came in: delivered, held, dead or refused.", "process", "operation", "outcome")
	m.started = m.counter("instances_started_total", "Instances that started.", "process")
	m.ended = m.counter("instances_ended_total", "Instances that ended, by their last state.", "process", "state")
	m.calls = m.counter("partner_calls_total", "Attempts to call a partner: answered, fault or failed.", "process", "link", "outcome")
	m.incidents = m.counter("incidents_total", "Calls that became an incident.", "process", "link")
	m.tasksOpened = m.counter("tasks_opened_total", "Tasks that were opened.", "process")
	m.tasksEnded = m.counter("tasks_ended_total", "Tasks that ended: completed, failed, skipped or withdrawn.", "process", "outcome")
	m.webhookEvents = m.counter("webhook_events_total", "Attempts to send an event, delivered or failed, and events that were dropped.", "webhook", "outcome")
	m.requests = m.counter("http_requests_total", "HTTP requests that were answered.", "route", "status")

	m.instanceTimes = m.histogram("instance_duration_seconds", "Time from an instance's start to its end.", instanceBounds, "process")
	m.callTimes = m.histogram("partner_call_duration_seconds", "Time that an attempt to call a partner took.", requestBounds, "process", "link")
	m.requestTimes = m.histogram("http_request_duration_seconds", "Time to answer an HTTP request.", requestBounds, "route")

	m.commitTimes = m.histogram("commit_duration_seconds", "Time that a commit to the store took.", commitBounds).with()
	m.failedCommits = m.counter("commit_failures_total", "Commits that the store failed; conflicts are not among them.").with()
	m.conflicts = m.counter("commit_conflicts_total", "Commits that were refused because a record had changed.").with()
	return m
}

func (m *Metrics) counter(name, help string, labels ...string) *Family {
	return m.histogram(name, help, nil, labels...)
}

func (m *Metrics) histogram(name, help string, bounds []float64, labels ...string) *Family {
	family := &Family{Name: prefix + name, Help: help, Labels: labels, Bounds: bounds, series: map[labelValues]*series{}}
	m.families = append(m.families, family)
	return family
}

// Families returns the counters and the histograms.
func (m *Metrics) Families() []*Family { return m.families }

// Message counts a message that was delivered, held, dead or refused.
func (m *Metrics) Message(process, operation, outcome string) {
	if m != nil {
		m.messages.with(process, operation, outcome).increment()
	}
}

// Started counts a new instance.
func (m *Metrics) Started(process string) {
	if m != nil {
		m.started.with(process).increment()
	}
}

// Ended counts an instance that ended in a state, after it has run for some time.
func (m *Metrics) Ended(process, state string, took time.Duration) {
	if m != nil {
		m.ended.with(process, state).increment()
		m.instanceTimes.with(process).observe(took)
	}
}

// Committed counts a commit, with the error that the store gave.
func (m *Metrics) Committed(took time.Duration, err error) {
	if m == nil {
		return
	}
	m.commitTimes.observe(took)
	if errors.Is(err, store.ErrConflict) {
		m.conflicts.increment()
	} else if err != nil {
		m.failedCommits.increment()
	}
}

// Called counts an attempt to call a partner, whose outcome is answered, fault or failed.
func (m *Metrics) Called(process, link, outcome string, took time.Duration) {
	if m != nil {
		m.calls.with(process, link, outcome).increment()
		m.callTimes.with(process, link).observe(took)
	}
}

// Incident counts a call that became an incident.
func (m *Metrics) Incident(process, link string) {
	if m != nil {
		m.incidents.with(process, link).increment()
	}
}

// TaskOpened counts a new task.
func (m *Metrics) TaskOpened(process string) {
	if m != nil {
		m.tasksOpened.with(process).increment()
	}
}

// TaskEnded counts a task that was completed, failed, skipped or withdrawn.
func (m *Metrics) TaskEnded(process, outcome string) {
	if m != nil {
		m.tasksEnded.with(process, outcome).increment()
	}
}

// WebhookEvent counts an event that was delivered, has failed once more, or was dropped.
func (m *Metrics) WebhookEvent(webhook, outcome string) {
	if m != nil {
		m.webhookEvents.with(webhook, outcome).increment()
	}
}

// Request counts an HTTP request by the pattern of its route.
func (m *Metrics) Request(route string, status int, took time.Duration) {
	if m != nil {
		m.requests.with(route, strconv.Itoa(status)).increment()
		m.requestTimes.with(route).observe(took)
	}
}

// Gauge is a value that is read at each scrape, from any goroutine.
type Gauge struct {
	Name, Help string
	Read       func() float64
	// A gauge with a Label has ReadEach in place of Read. That returns a number for each value of the label.
	Label    string
	ReadEach func() map[string]float64
}

// Gauge adds a gauge, or replaces the one that has its name. The name, given with or without "bpelrun_", is a constant
// of the program.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.addGauge(Gauge{Name: name, Help: help, Read: read})
}

// GaugeBy is Gauge for one that has a label.
func (m *Metrics) GaugeBy(label, name, help string, read func() map[string]float64) {
	m.addGauge(Gauge{Name: name, Help: help, Label: label, ReadEach: read})
}

func (m *Metrics) addGauge(gauge Gauge) {
	if m == nil {
		return
	}
	gauge.Name = prefix + strings.TrimPrefix(gauge.Name, prefix)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gauges[gauge.Name] = gauge
}

// Gauges returns the gauges, in no order.
func (m *Metrics) Gauges() []Gauge {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.gauges))
}

// validUTF8 mends a string. Given other bytes, Prometheus's client refuses a label and an OTLP exporter drops its batch.
func validUTF8(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
