package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// assignPeople says whom a new task is for. Each role is set before the next is computed, which may refer to it.
func (r *run) assignPeople(f *kernel.Frame, d *model.TaskDefinition, t *kernel.Task) (err error) {
	owners, err := r.expand(f, d.Owner, t.Input)
	if err != nil {
		return err
	}
	if t.Excluded, err = r.people(f, d.Excluded, t.Input); err != nil {
		return err
	}
	potential, err := r.people(f, d.PotentialOwners, t.Input)
	if err != nil {
		return err
	}
	if d.Owner != nil && (len(owners) > 1 || len(owners) == 0 && potential.IsZero()) {
		return standardFault("invalidExpressionValue", "the task's owner must be one name, but is %q; several people are reached through groups", owners)
	}
	t.Offer(potential)
	if len(owners) == 1 && !t.Excluded.Include(owners[0], nil) {
		t.Owner = owners[0]
	}
	isForNobody := t.Owner == "" && t.PotentialOwners().IsZero()
	switch {
	case !isForNobody:
	case d.MayBeUnassigned:
		t.Unassigned = true
	case len(owners) > 0 || !potential.IsZero():
		return standardFault("invalidExpressionValue", "all whom the task names are excluded, so it would be for nobody")
	case d.PotentialOwners != nil && d.PotentialOwners[0].Users != nil:
		return standardFault("invalidExpressionValue", "the task's users are empty, so it would be for nobody")
	case d.PotentialOwners != nil:
		return standardFault("invalidExpressionValue", "the task's groups are empty, so it would be for nobody")
	}
	if t.Administrators, err = r.people(f, d.Administrators, t.Input); err != nil {
		return err
	}
	t.Delegation = d.Delegation
	t.Delegates, err = r.people(f, d.Delegates, t.Input)
	return err
}

// people returns all whom some sources name.
func (r *run) people(f *kernel.Frame, sources []model.People, input message.Body) (all kernel.People, err error) {
	for _, source := range sources {
		var named kernel.People
		if source.Entity != nil {
			err = r.eval(f, source.Entity, func(result xpath.Value) { named = function.PeopleOf(result, r.account) })
		} else if source.Users != nil {
			named.Users, err = r.expand(f, source.Users, input)
		} else {
			named.Groups, err = r.expand(f, source.Groups, input)
		}
		if err != nil {
			return all, err
		}
		all.Users = append(all.Users, named.Users...)
		all.Groups = append(all.Groups, named.Groups...)
	}
	return all.Union(kernel.People{}), nil
}
