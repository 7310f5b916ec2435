package queries

import (
	"context"
	"maps"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/ident"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

// InstanceFilter narrows a list of instances. Zero fields match all.
//
// It is public as bpelrun.InstanceFilter, and so is whatever is added to it.
type InstanceFilter struct {
	Process      string
	State        State
	Key          string    // a value of a correlation set that the instance has or had
	KeyPrefix    string    // the beginning of such a value
	Since, Until time.Time // They bound its start.
	Version      int       // the version that it is on
	Fault        string    // the local name or the {namespace}name of the fault with which it has ended
	WaitsAt      string    // the name of an activity or node in which it waits

	// Search is NAME=VALUE or NAME=PREFIX* for one of its search values. Without "NAME=" the value may have any name.
	// A backslash takes away the meaning of a following *, = or backslash.
	Search string
}

// State is that of an instance as a whole.
//
// It is public as bpelrun.State, and so is whatever is added to it.
type State string

// withIncident is no instance's state. As a filter, it finds those with an open incident.
const withIncident = "incident"

var states = []string{
	string(kernel.Running), kernel.SuspendedState, withIncident,
	string(kernel.Completed), string(kernel.Faulted), string(kernel.Exited), string(kernel.Aborted), string(kernel.Cancelled),
}

func (f InstanceFilter) matches(head kernel.Head) bool {
	started := head.Started.Time()
	inState := passes(f.State, State(head.State())) || (f.State == withIncident && head.OpenIncidents() > 0)
	inTime := !started.Before(f.Since) && (f.Until.IsZero() || started.Before(f.Until))
	onVersion := passes(f.Process, head.Process) && passes(f.Version, head.Version)
	return onVersion && inState && inTime && f.matchesFault(head.Fault)
}

func (f InstanceFilter) matchesFault(fault *message.Fault) bool {
	if f.Fault == "" {
		return true
	}
	return fault != nil && (f.Fault == fault.Name || f.Fault == fault.QName().Local)
}

func (f InstanceFilter) keyTerm() keyTerm { return keyTerm{value: f.Key, prefix: f.KeyPrefix} }

// table returns the one to read. Each yields its records by instance, so it is the one that rules out most.
func (f InstanceFilter) table() store.Table {
	switch {
	case f.Search != "":
		return kernel.SearchIndex
	case !f.keyTerm().isEmpty():
		return kernel.Claims
	case f.State == withIncident:
		return kernel.Incidents
	}
	return kernel.Heads
}

// Instances lists instances, the newest first.
func (r Reader) Instances(ctx context.Context, filter InstanceFilter, paging Paging) (api.Page[api.Summary], error) {
	selection, err := r.Select(filter, func(kernel.Head) bool { return true })
	if err != nil {
		return api.Page[api.Summary]{}, err
	}
	return selection.Page(ctx, paging)
}

// InstanceIfMatching lists one instance, or none if it does not pass the filter. It fails if there is no such instance.
func (r Reader) InstanceIfMatching(ctx context.Context, instance string, filter InstanceFilter) (page api.Page[api.Summary], err error) {
	id, err := records.ParseInstanceID(instance)
	if err != nil {
		return page, err
	}
	selection, err := r.Select(filter, func(kernel.Head) bool { return true })
	if err != nil {
		return page, err
	}
	head, err := r.instances.Head(ctx, id)
	if err != nil {
		return page, err
	}
	matches, err := selection.Has(ctx, id)
	if matches {
		page.Items = []api.Summary{Summarize(head.Deployed, id, head.Head)}
	}
	return page, err
}

// Summarize describes an instance in brief.
func Summarize(v *catalog.Version, id ident.ID, head kernel.Head) api.Summary {
	return api.Summary{
		Offer: offerOnInstance(head),

		ID: id.String(), Process: v.DisplayName(), Version: head.Version, State: head.State(), OpenIncidents: head.OpenIncidents(),
		Started: head.Started.Time(), Ended: head.Ended.Time(), Fault: DescribeFault(v, head.Fault),
		Search: maps.Clone(head.SearchValues), Cancelling: head.Cancelled && head.Status == kernel.Running,
	}
}

// DescribeFault maps a fault's data to JSON. It returns nil for nil.
func DescribeFault(v *catalog.Version, f *message.Fault) *api.Fault {
	if f == nil {
		return nil
	}
	fault := &api.Fault{Name: f.Name, Where: f.Where, Reason: f.Reason}
	if len(f.Data) > 0 {
		shape := v.Process.FaultShape(f)
		fault.Data = shape.JSON(f.Data)
		fault.XML = string(shape.XML(f.Data))
	}
	return fault
}
