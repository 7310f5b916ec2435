package api

import "slices"

// Offer is the part of a resource that says how to act on it.
type Offer struct {
	// Revision changes with what a person decides on. An action that sends it as If-Match is refused once it has changed.
	Revision string `json:"revision,omitempty"`
	// Actions names what the caller may do now.
	Actions []string `json:"actions,omitempty"`
}

// Resource is a kind of thing that has actions.
type Resource string

// The values of Resource.
const (
	OnServer    Resource = "server"
	OnProcess   Resource = "process"
	OnOperation Resource = "operation"
	OnInstance  Resource = "instance"
	OnVariable  Resource = "variable"
	OnWait      Resource = "wait"
	OnIncident  Resource = "incident"
	OnMessage   Resource = "message"
	OnTask      Resource = "task"
)

// Permission tells whether a caller has the role for an action.
type Permission func(on Resource, action string) bool

// Offering is an answer that has actions, in itself or in its parts.
type Offering interface {
	// Restrict takes away the actions that are not permitted.
	Restrict(Permission)
}

func (p Permission) filter(on Resource, actions []string) []string {
	return slices.DeleteFunc(slices.Clone(actions), func(action string) bool { return !p(on, action) })
}

// restrictAll does nothing to items that have no actions.
func restrictAll[T any](items []T, p Permission) {
	for i := range items {
		if item, offers := any(&items[i]).(Offering); offers {
			item.Restrict(p)
		}
	}
}

// Restrict implements Offering.
func (page *Page[T]) Restrict(p Permission) { restrictAll(page.Items, p) }

// Restrict implements Offering.
func (i *Identity) Restrict(p Permission) { i.Actions = p.filter(OnServer, i.Actions) }

// Restrict implements Offering.
func (process *Process) Restrict(p Permission) {
	process.Actions = p.filter(OnProcess, process.Actions)
	restrictAll(process.Operations, p)
}

// Restrict implements Offering.
func (d *Deployment) Restrict(p Permission) { restrictAll(d.Processes, p) }

// Restrict implements Offering.
func (o *Operation) Restrict(p Permission) { o.Actions = p.filter(OnOperation, o.Actions) }

// Restrict implements Offering.
func (s *Summary) Restrict(p Permission) { s.Actions = p.filter(OnInstance, s.Actions) }

// Restrict implements Offering.
func (in *Instance) Restrict(p Permission) {
	in.Summary.Restrict(p)
	restrictAll(in.Variables, p)
	restrictAll(in.Waits, p)
	restrictAll(in.Handlers, p)
	restrictAll(in.Held, p)
	restrictAll(in.Incidents, p)
}

// Restrict implements Offering.
func (h *Handler) Restrict(p Permission) {
	restrictAll(h.Variables, p)
	restrictAll(h.Waits, p)
}

// Restrict implements Offering.
func (l *Lane) Restrict(p Permission) {
	if l.Live != nil {
		l.Live.Restrict(p)
	}
}

// Restrict implements Offering.
func (g *WaitGroup) Restrict(p Permission) { restrictAll(g.Waits, p) }

// Restrict implements Offering.
func (v *Variable) Restrict(p Permission) { v.Actions = p.filter(OnVariable, v.Actions) }

// Restrict implements Offering.
func (w *Wait) Restrict(p Permission) { w.Actions = p.filter(OnWait, w.Actions) }

// Restrict implements Offering.
func (i *Incident) Restrict(p Permission) { i.Actions = p.filter(OnIncident, i.Actions) }

// Restrict implements Offering.
func (m *Message) Restrict(p Permission) { m.Actions = p.filter(OnMessage, m.Actions) }

// Restrict implements Offering.
func (t *Task) Restrict(p Permission) { t.Actions = p.filter(OnTask, t.Actions) }

// Candidates are the users whom the server knows, and to whom the caller may reassign a task.
type Candidates struct {
	Users []string `json:"users"`
	// Groups are the names that the server knows as those of groups. A group cannot own a task. Only an administrator
	// gets more than the groups of the task and their own.
	Groups []string `json:"groups"`
	// Complete means that the server knows all its users, so that nobody else could work on the task.
	Complete bool `json:"complete"`
}
