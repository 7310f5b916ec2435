package kernel

import (
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
)

// News is what has happened since the last Flush that other systems may want to hear of.
type News struct {
	Tasks         []TaskNews
	Notifications []TaskNews
	Incidents     []IncidentNews
	Ended         bool
}

// TaskNews sums up what has happened to one task. If it was neither opened nor ended, it may have changed.
type TaskNews struct {
	Number FrameID
	// Task is its last state. It is nil for a frame that could not be read, and may have had a task.
	Task    *Task
	Opened  bool
	Ending  EventKind // zero while it is open
	EndedBy string
	// EndedVia is the caller that has acted for EndedBy, if one has.
	EndedVia string
}

// IncidentNews is an incident that has been opened.
type IncidentNews struct {
	Number   CallID
	Incident *Incident
}

// IsEmpty tells whether nothing has happened.
func (n News) IsEmpty() bool {
	return len(n.Tasks)+len(n.Notifications)+len(n.Incidents) == 0 && !n.Ended
}

// News may be called just before a Flush.
func (in *Instance) News() News {
	news := News{Tasks: in.taskNews(), Ended: in.changes.ended}
	for _, write := range in.changes.notifications {
		if write.Table != Notifications { // It is an entry of the index.
			continue
		}
		_, number := SplitTaskKey(write.Key)
		notification := new(Task)
		_ = codec.Decode(write.Value, notification) // Notify has just encoded it.
		news.Notifications = append(news.Notifications, TaskNews{Number: number, Task: notification, Opened: true})
	}
	listed := map[*Call]bool{}
	for _, c := range in.effects.Raised {
		if c.Incident != nil && !listed[c] {
			listed[c] = true
			news.Incidents = append(news.Incidents, IncidentNews{c.ID, c.Incident})
		}
	}
	if in.changes.quarantine && in.Quarantine != nil {
		news.Incidents = append(news.Incidents, IncidentNews{QuarantineID, in.Quarantine})
	}
	return news
}

func (in *Instance) taskNews() (all []TaskNews) {
	positions := map[*Task]int{}
	callers := in.callersForUsers()
	for _, change := range in.changes.tasks {
		position, isListed := positions[change.task]
		if !isListed {
			position = len(all)
			positions[change.task] = position
			all = append(all, TaskNews{Number: change.frame.ID, Task: change.task})
		}
		switch news := &all[position]; change.kind {
		case changedInPlace:
		case TaskOpened:
			news.Opened = true
		default:
			news.Ending = change.kind
			news.EndedBy = change.user
			news.EndedVia = callers[taskEvent{change.frame.ID, change.kind, change.user}]
		}
	}
	if in.Salvaged() && in.changes.ended {
		for _, deletion := range in.salvage.deletions {
			if deletion.Table == Tasks {
				_, number := SplitTaskKey(deletion.Key)
				all = append(all, TaskNews{Number: number, Ending: TaskWithdrawn})
			}
		}
	}
	return all
}

// taskEvent is something that a user has done to the task of a frame.
type taskEvent struct {
	frame FrameID
	kind  EventKind
	user  string
}

// callersForUsers returns, for what has been done to tasks since the last Flush, the callers that have acted for a user.
func (in *Instance) callersForUsers() map[taskEvent]string {
	callers := map[taskEvent]string{}
	for _, event := range in.effects.Events {
		if event.Via != "" {
			callers[taskEvent{event.Frame, event.Kind, event.User}] = event.Via
		}
	}
	return callers
}

// NewKeys returns the keys that have been claimed since the last Flush.
func (in *Instance) NewKeys() []correlation.Key { return slices.Clip(in.changes.claimed) }

// NextAnnouncement returns the number of the instance's next event for webhooks.
func (in *Instance) NextAnnouncement() uint64 {
	in.changes.head = true
	in.Announced++
	return in.Announced
}
