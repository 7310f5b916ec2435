package kernel

import (
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

// A notification is a Task for which nobody waits, and whose potential owners are its recipients. It belongs to no frame, and
// the instance forgets it once it is in the table Notifications. So it outlasts the instance's end.

// Notify sends a notification from a frame.
func (in *Instance) Notify(f *Frame, t *Task) {
	in.stampTask(t, f)
	key := TaskKey(in.ID, FrameID(in.UniqueNumber()))
	in.changes.notifications = append(in.changes.notifications, store.Write{Table: Notifications, Key: key, Value: codec.Encode(t)})
	in.changes.notifications = append(in.changes.notifications, TaskIndexWrites(key, TaskEntries{}, EntriesOf(Notifications, t))...)
	in.Record(f, Notified, t.Name+" to "+t.PotentialOwners().String())
}
