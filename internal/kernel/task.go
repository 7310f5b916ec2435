package kernel

import (
	"encoding/binary"

	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
)

// Task is a frame's wait for a person. Open tasks are also kept in the table Tasks, by TaskKey.
type Task struct {
	Process  string       `cbor:"1,keyasint"`
	Version  int          `cbor:"2,keyasint"`
	Node     Node         `cbor:"3,keyasint"`
	Name     string       `cbor:"4,keyasint,omitempty"`
	Title    string       `cbor:"5,keyasint,omitempty"`
	Owner    string       `cbor:"6,keyasint,omitempty"`
	Groups   []string     `cbor:"7,keyasint,omitempty"`
	Priority int          `cbor:"8,keyasint,omitempty"`
	Created  Instant      `cbor:"9,keyasint"`
	Due      Instant      `cbor:"10,keyasint,omitempty"`
	Input    message.Body `cbor:"11,keyasint,omitzero"`
	Started  Instant      `cbor:"12,keyasint,omitempty"`

	// Users are potential owners, like the members of Groups. A task with neither is for everybody, unless it is Unassigned.
	Users []string `cbor:"13,keyasint,omitempty"`
	// Unassigned means that nobody was found for it, so that an administrator must give it to someone.
	Unassigned bool `cbor:"14,keyasint,omitempty"`
	// Excluded may not own it or work on it.
	Excluded People `cbor:"15,keyasint,omitzero"`
	// Administrators may release, reassign and skip it, whoever has it.
	Administrators People     `cbor:"16,keyasint,omitzero"`
	Delegation     Delegation `cbor:"17,keyasint,omitempty"`
	Delegates      People     `cbor:"18,keyasint,omitzero"`
	Skippable      bool       `cbor:"19,keyasint,omitempty"`
	// DismissedBy lists the recipients of a notification who no longer want to see it.
	DismissedBy []string `cbor:"20,keyasint,omitempty"`

	indexed TaskEntries // what the index has of an open task
}

// Delegation says to whom an owner may pass a task on. It does not bind administrators. The numbers are stored.
type Delegation uint8

// The values of Delegation.
const (
	ToAnybody         Delegation = 0
	ToPotentialOwners Delegation = 1
	ToDelegates       Delegation = 2 // There may be none.
)

// PotentialOwners are those who may claim the task.
func (t *Task) PotentialOwners() People { return People{Users: t.Users, Groups: t.Groups} }

// IsForEverybody tells whether anybody who is not excluded is a potential owner.
func (t *Task) IsForEverybody() bool { return t.PotentialOwners().IsZero() && !t.Unassigned }

// Offer makes people the potential owners, but for those who are excluded. If that leaves only one user, the task is theirs.
func (t *Task) Offer(people People) {
	people = people.Except(t.Excluded)
	t.Users = people.Users
	t.Groups = people.Groups
	t.Owner = ""
	if len(t.Users) == 1 && len(t.Groups) == 0 {
		t.Owner = t.Users[0]
	}
}

// TaskObserver is a Program that is told of a task's end at once, although the frame's turn may be put off.
type TaskObserver interface {
	// TaskEnding is called while the frame still has its task.
	TaskEnding(in *Instance, f *Frame, ending EventKind, user string)
}

// TaskKey is the key of a frame's task.
func TaskKey(instance ident.ID, frame FrameID) string {
	return string(binary.BigEndian.AppendUint64(instance[:], uint64(frame)))
}

// SplitTaskKey is the inverse of TaskKey.
func SplitTaskKey(key string) (ident.ID, FrameID) {
	return ident.FromKey(key), FrameID(binary.BigEndian.Uint64([]byte(key[ident.Size:])))
}

// OpenTask makes a frame wait for a person.
func (in *Instance) OpenTask(f *Frame, t *Task) {
	in.stampTask(t, f)
	f.Task = t
	in.noteTask(f, TaskOpened, "")
	in.Record(f, TaskOpened, t.Owner)
}

// stampTask writes into a new task where and when it was made.
func (in *Instance) stampTask(t *Task, f *Frame) {
	t.Process = in.Process
	t.Version = in.Version
	t.Node = f.Node
	t.Created = At(in.Now)
	t.indexed = TaskEntries{}
}

// AssignTask gives a frame's task to an owner, or back to its groups if owner is empty. Whoever gets it has not started it.
func (in *Instance) AssignTask(f *Frame, owner string) {
	if owner == "" || owner != f.Task.Owner {
		f.Task.Started = 0
	}
	f.Task.Owner = owner
	in.ChangeTask(f)
	in.Record(f, TaskAssigned, owner)
}

// OfferTask takes a frame's task from whoever has it, and offers it to other people.
func (in *Instance) OfferTask(f *Frame, people People) {
	f.Task.Offer(people)
	f.Task.Unassigned = false
	f.Task.Started = 0
	in.AssignTask(f, f.Task.Owner)
}

// StartTask notes that its owner has begun the work on a frame's task.
func (in *Instance) StartTask(f *Frame) {
	f.Task.Started = At(in.Now)
	in.ChangeTask(f)
	in.Record(f, TaskStarted, f.Task.Owner)
}

// ChangeTask notes that a frame's task has been changed in place.
func (in *Instance) ChangeTask(f *Frame) { in.noteTask(f, changedInPlace, "") }

// CloseTask ends a frame's task with its output, with a fault, or as skipped.
func (in *Instance) CloseTask(f *Frame, user string, answer message.Answer) Turn {
	kind := TaskCompleted
	if answer.Fault != nil {
		kind = TaskFailed
	} else if answer.Skipped {
		kind = TaskSkipped
	}
	if observer, observes := in.program.(TaskObserver); observes {
		observer.TaskEnding(in, f, kind, user)
	}
	in.endTask(f, kind, user)
	if answer.Fault != nil {
		in.AddNote(kind, answer.Fault.Reason)
	}
	return Turn{Frame: f, Answer: &answer}
}

func (in *Instance) withdrawTask(f *Frame) {
	if f.Task != nil {
		in.endTask(f, TaskWithdrawn, "")
	}
}

func (in *Instance) endTask(f *Frame, ending EventKind, user string) {
	in.noteTask(f, ending, user)
	f.Task = nil
	in.Record(f, ending, user)
}

func (in *Instance) noteTask(f *Frame, kind EventKind, user string) {
	in.Touch(f)
	in.changes.tasks = append(in.changes.tasks, taskChange{frame: f, task: f.Task, kind: kind, user: user})
}
