package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/store"
)

// Each start timer of a version has a record among the settings, with its next occurrence, and a wake-up of the same key for
// that. The commit that makes a version active sets both, and the commit that makes it inactive clears them. The commit that
// creates an instance moves both on. Each expects the record's revision, so an occurrence starts only one instance.

// SchedulePrefix begins the keys of those records. It is longer than the id of an instance.
const SchedulePrefix = "scheduled start\x00"

// ScheduledStart is the stored state of a start timer, as it was read.
type ScheduledStart struct {
	Version *Version
	Timer   host.StartTimer
	Next    host.Occurrence

	key      string
	revision store.Revision
}

// IsScheduledStart tells the wake-up of a start timer from that of an instance.
func IsScheduledStart(w store.Wakeup) bool { return strings.HasPrefix(w.Key, SchedulePrefix) }

func (v *Version) scheduleKey(timer host.StartTimer) string {
	return fmt.Sprintf("%s%s\x00%d\x00%d", SchedulePrefix, v.Name, v.Number, timer.Node())
}

// StartTimers returns the timers that create instances of the version while it is active.
func (v *Version) StartTimers() []host.StartTimer {
	if scheduler, is := v.Program.(host.Scheduler); is {
		return scheduler.StartTimers()
	}
	return nil
}

func (c *Catalog) readScheduledStart(ctx context.Context, v *Version, timer host.StartTimer) (*ScheduledStart, error) {
	s := &ScheduledStart{Version: v, Timer: timer, key: v.scheduleKey(timer)}
	record, err := c.records.Get(ctx, records.Settings, s.key)
	s.revision = record.Revision
	if err == nil && record.Revision != 0 {
		err = codec.Decode(record.Value, &s.Next)
	}
	return s, err
}

// DueAt returns the start that a wake-up stands for. It is nil if that has happened, or if its version is not active in the snapshot.
func (c *Catalog) DueAt(ctx context.Context, deployed *Snapshot, w store.Wakeup) (*ScheduledStart, error) {
	for _, v := range deployed.Defaults() {
		for _, timer := range v.StartTimers() {
			if v.scheduleKey(timer) != w.Key || !deployed.isActive(v) {
				continue
			}
			s, err := c.readScheduledStart(ctx, v, timer)
			if err != nil || s.Next.Due != kernel.At(w.At) {
				return nil, err
			}
			return s, nil
		}
	}
	return nil, nil
}

// NextStart returns when a timer next creates an instance of a version, or zero.
func (c *Catalog) NextStart(v *Version) time.Time {
	var first kernel.Instant
	for _, timer := range v.StartTimers() {
		s, err := c.readScheduledStart(c.lifetime, v, timer)
		if due := s.Next.Due; err == nil && due != 0 && (first == 0 || due < first) {
			first = due
		}
	}
	return first.Time()
}

// Guard makes a batch fail if the state has changed since it was read.
func (s *ScheduledStart) Guard(b *store.Batch) { b.Expect(records.Settings, s.key, s.revision) }

// MoveOn makes a batch replace the next occurrence and its wake-up.
func (s *ScheduledStart) MoveOn(b *store.Batch, next host.Occurrence) {
	s.Guard(b)
	b.Put(records.Settings, s.key, codec.Encode(next))
	if s.Next.Due != 0 {
		b.Removed = append(b.Removed, store.Wakeup{At: s.Next.Due.Time(), Key: s.key})
	}
	if next.Due != 0 {
		b.Added = append(b.Added, store.Wakeup{At: next.Due.Time(), Key: s.key})
	}
}

// reschedule adds to an edit's batch what sets the timers of the versions that it makes active, and stops those of the versions
// that it makes inactive. A timer that is stopped keeps its count.
func (c *Catalog) reschedule(ctx context.Context, next *edit, after *Snapshot) error {
	now := after.taken
	done := map[string]bool{}
	for _, v := range slices.Concat(next.from.Defaults(), after.Defaults()) {
		isActive := after.isActive(v)
		if isActive == next.from.isActive(v) || done[v.record.key()] {
			continue
		}
		done[v.record.key()] = true
		for _, timer := range v.StartTimers() {
			s, err := c.readScheduledStart(ctx, v, timer)
			if err != nil {
				return err
			}
			occurrence := host.Occurrence{Passed: s.Next.Passed}
			if isActive {
				occurrence = timer.Next(occurrence, now)
			}
			s.MoveOn(&next.batch, occurrence)
		}
	}
	return nil
}

// pastTimerWarnings are for the start timers of a version that will never be due.
func (v *Version) pastTimerWarnings() (warnings []bpel.Diagnostic) {
	for _, timer := range v.StartTimers() {
		if timer.Next(host.Occurrence{}, v.Deployed()).Due == 0 {
			const format = "the timer starts no instance of %s, since it names no time after the deployment at which the process is valid"
			warnings = append(warnings, newFinding(v.Program.Describe(timer.Node()).Pos, bpel.Warning, "XP006", format, v.DisplayName()).Diagnostic)
		}
	}
	return warnings
}
