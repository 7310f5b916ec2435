package instances

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// Worker is a person who has proved who they are.
type Worker struct {
	Name   string
	Groups []string
	Admin  bool
	// Via is the caller that acts for the worker and vouches for them, if there is one.
	Via string
}

// IsOffered tells whether an open task is for the worker: it is theirs, or has no owner and is for them, for one of their
// groups or for anybody. It is never for one who is excluded.
func (w *Worker) IsOffered(t *kernel.Task, described *outline.Task) bool {
	if t.Owner != "" {
		return t.Owner == w.Name && !t.Excluded.Include(w.Name, w.Groups)
	}
	return w.isPotentialOwner(t) || (described.GroupsNameUsers && slices.Contains(t.Groups, w.Name))
}

// Receives tells whether a notification is for the worker, who has not dismissed it.
func (w *Worker) Receives(notification *kernel.Task) bool {
	return w.isPotentialOwner(notification) && !slices.Contains(notification.DismissedBy, w.Name)
}

func (w *Worker) isPotentialOwner(t *kernel.Task) bool {
	return !t.Excluded.Include(w.Name, w.Groups) && (t.IsForEverybody() || t.PotentialOwners().Include(w.Name, w.Groups))
}

// IsNamedAdministrator tells whether a task has the worker among its own administrators, and does not exclude them.
func (w *Worker) IsNamedAdministrator(t *kernel.Task) bool {
	return t.Administrators.Include(w.Name, w.Groups) && !t.Excluded.Include(w.Name, w.Groups)
}

// Administers tells whether the worker may release, reassign and skip a task, whoever has it.
func (w *Worker) Administers(t *kernel.Task) bool { return w.Admin || w.IsNamedAdministrator(t) }
