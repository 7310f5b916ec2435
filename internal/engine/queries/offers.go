package queries

import (
	"context"
	"slices"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// A query offers the actions that the state of a thing allows. The server then takes away those for which its caller has no role.

// AskedBy returns a reader that offers the actions on tasks to which a worker has the right.
func (r Reader) AskedBy(w *instances.Worker) Reader {
	r.asker = w
	return r
}

func offerOnInstance(head kernel.Head) api.Offer {
	return api.Offer{Revision: revision.OfInstance(head), Actions: commands.OfferedForInstance(head)}
}

// takesChanges tells whether the variables, timers and tokens of an instance can be changed.
func takesChanges(head kernel.Head) bool {
	return head.Status == kernel.Running && head.Quarantine == nil
}

func offerOnVariable(in instances.Copy, variable instances.Variable) api.Offer {
	offer := api.Offer{Revision: revision.OfVariable(in.Deployed.Program.Describe(variable.Frame.Node), variable.Variable)}
	if takesChanges(in.Head) {
		offer.Actions = []string{"set"}
	}
	return offer
}

func offerOnTimer(in instances.Copy, timer *kernel.Timer) api.Offer {
	offer := api.Offer{Revision: revision.OfTimer(timer)}
	if takesChanges(in.Head) {
		offer.Actions = []string{"fire", "set"}
	}
	return offer
}

func offerOnToken(in instances.Copy, f *kernel.Frame, wait host.Wait) api.Offer {
	if wait.For != host.ForSignal {
		return api.Offer{}
	}
	offer := api.Offer{Revision: revision.OfToken(in.Deployed.Number, f, wait)}
	if takesChanges(in.Head) && !in.Suspended {
		offer.Actions = []string{"signal"}
	}
	return offer
}

func offerOnIncident(call kernel.CallID, incident *kernel.Incident) api.Offer {
	return api.Offer{Revision: revision.OfIncident(incident), Actions: commands.OfferedForIncident(call, incident)}
}

func offerOnMessage(l kernel.Letter) api.Offer {
	offer := api.Offer{Revision: revision.OfMessage(l), Actions: []string{"drop"}}
	if l.DeadReason != "" {
		offer.Actions = []string{"resend", "drop"}
	}
	return offer
}

func (r Reader) offerOnTask(t storedTask, shownInput []byte) api.Offer {
	return api.Offer{Revision: revision.OfTask(&t.Task, shownInput), Actions: commands.OfferedForTask(&t.Task, t.outline(), r.asker)}
}

// addOffers completes the description of a version that has its state and its operations.
func (r Reader) addOffers(process *api.Process, d catalog.Description) {
	process.Revision = r.catalog.Current().Revision(d.Identity)
	process.Verdict, process.Reason = d.Verdict, d.Reason
	switch process.State {
	case api.Active:
		process.Actions = []string{"retire"}
	case api.Pending:
		process.Actions = []string{"retire", "remove"}
	default:
		process.Actions = []string{"activate", "remove"}
	}
	for i, operation := range d.Operations {
		if isWorthSending(process, operation) {
			process.Operations[i].Actions = []string{"send"}
		}
	}
}

func isWorthSending(process *api.Process, operation catalog.OperationDescription) bool {
	switch {
	case process.Verdict == source.DiagramOnly:
		return false
	case !operation.Starts || operation.ReachesRunning:
		return true
	case process.State != api.Active || process.Verdict == source.NeedsBindings:
		return false
	}
	return !operation.RefusesStart
}

// Candidates returns those of some users to whom the asker may reassign a task. GroupsOf gives the groups of any user.
func (r Reader) Candidates(ctx context.Context, id string, users []string, groupsOf func(string) []string) (api.Candidates, error) {
	t, err := r.openTask(ctx, id)
	if err != nil {
		return api.Candidates{}, err
	}
	mayGiveTo := func(user string) bool {
		return commands.Allows(&t.Task, t.outline(), commands.TaskAction{Verb: commands.Reassign, By: r.asker, To: user, GroupsOf: groupsOf})
	}
	if !mayGiveTo("") {
		return api.Candidates{}, errkind.Forbidden.Errorf("you may not reassign the task")
	}
	candidates := api.Candidates{Users: []string{}, Groups: append([]string{}, t.Groups...)}
	seesAllGroups := r.asker == nil || r.asker.Admin
	if !seesAllGroups {
		candidates.Groups = append(candidates.Groups, r.asker.Groups...)
	}
	for _, user := range users {
		if seesAllGroups {
			candidates.Groups = append(candidates.Groups, groupsOf(user)...)
		}
		if mayGiveTo(user) {
			candidates.Users = append(candidates.Users, user)
		}
	}
	slices.Sort(candidates.Groups)
	candidates.Groups = slices.Compact(candidates.Groups)
	return candidates, nil
}
