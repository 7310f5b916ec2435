package catalog

import (
	"slices"
	"time"
)

// A version may name the time from which it is valid, and is pending until then. Nothing is stored when that time comes: each
// engine finds out by its own clock, and replaces its snapshot.

// IsPending tells whether the time of a version has yet to come.
func (s *Snapshot) IsPending(v *Version) bool { return v.Process.ValidFrom.After(s.taken) }

// firstTimeToCome returns when the next pending version becomes valid, or zero.
func (s *Snapshot) firstTimeToCome() (first time.Time) {
	for _, v := range s.All() {
		if s.IsPending(v) && (first.IsZero() || v.Process.ValidFrom.Before(first)) {
			first = v.Process.ValidFrom
		}
	}
	return first
}

// chooseDefault returns the version that Default describes. If all are pending, it is the one that becomes valid first.
func (s *Snapshot) chooseDefault(process string) *Version {
	// A version that was rolled back to may have been removed since, while its process was retired.
	if chosen := s.Version(process, s.register.RollBacks[process].To); chosen != nil && !s.IsPending(chosen) {
		return chosen
	}
	soonest := s.latest(process)
	for _, v := range slices.Backward(s.versions[process]) {
		if !s.IsPending(v) {
			return v
		}
		if v.Process.ValidFrom.Before(soonest.Process.ValidFrom) {
			soonest = v
		}
	}
	return soonest
}

// pendingVersion returns a version with the files and rules of a deployment that is going to become the default one, or nil.
func (s *Snapshot) pendingVersion(d deployment) *Version {
	for _, v := range s.versions[d.Process] {
		isToCome := s.IsPending(v) && v.Number > s.Default(d.Process).Number
		if isToCome && v.record.sameAs(d) && v.record.rules() == d.rules() {
			return v
		}
	}
	return nil
}
