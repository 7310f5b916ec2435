package catalog

import (
	"slices"
	"time"
)

// A version may name the time from which it is valid, and is pending until then. Nothing is stored when that time comes: each
// engine finds out by its own clock, and replaces its snapshot.

// IsPending tells whether the time of a version has yet to come.
func (s *Snapshot) IsPending(v *Version) bool { return s.IsToCome(v.Process.ValidFrom) }

func (s *Snapshot) isPending(e *entry) bool { return s.IsToCome(e.ValidFrom.Time) }

// IsToCome tells whether a version that is valid from a time is pending.
func (s *Snapshot) IsToCome(validFrom time.Time) bool { return validFrom.After(s.taken) }

// firstTimeToCome returns when the next pending version becomes valid, or zero.
func (s *Snapshot) firstTimeToCome() (first time.Time) {
	for _, e := range s.entries() {
		if s.isPending(e) && (first.IsZero() || e.ValidFrom.Before(first)) {
			first = e.ValidFrom.Time
		}
	}
	return first
}

// chooseDefault returns the version that Default describes. If all are pending, it is the one that becomes valid first.
func (s *Snapshot) chooseDefault(process string) *entry {
	// A version that was rolled back to may have been removed since, while its process was retired.
	if chosen := s.entry(process, s.register.RollBacks[process].To); chosen != nil && !s.isPending(chosen) {
		return chosen
	}
	var soonest *entry
	for _, e := range slices.Backward(s.versions[process]) {
		if !s.isPending(e) {
			return e
		}
		if soonest == nil || e.ValidFrom.Before(soonest.ValidFrom.Time) {
			soonest = e
		}
	}
	return soonest
}

// pendingVersion returns a version with the files and rules of a deployment that is going to become the default one, or nil.
func (s *Snapshot) pendingVersion(d deployment) *Version {
	for _, e := range s.versions[d.Process] {
		if !s.isPending(e) || e.number <= s.Default(d.Process).Number {
			continue
		}
		if v := e.compiled.Load(); v.record.sameAs(d) && v.record.rules() == d.rules() {
			return v
		}
	}
	return nil
}
