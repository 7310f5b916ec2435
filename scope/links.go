package scope

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// link returns a link's status as seen from f, and a function that stores changes to it.
func (r *run) link(f *kernel.Frame, l *model.Link) (*linkStatus, func()) {
	return r.linkOf(frameOf(f, l.Flow.ID), programNode(l.ID))
}

func (r *run) linkOf(flow *kernel.Frame, link kernel.Node) (*linkStatus, func()) {
	status := kernel.Get[linkStatus](flow, link)
	if status == nil {
		status = &linkStatus{}
	}
	return status, func() { r.in.Set(flow, link, status) }
}

// awaitLinks tells whether f has to wait for one of the links. It is then resumed when that link is known.
func (r *run) awaitLinks(f *kernel.Frame, links []*model.Link) bool {
	for _, l := range links {
		status, save := r.link(f, l)
		if status.Known && !status.Hidden {
			status, save = r.firstUnknown(status.After)
			if status == nil {
				continue
			}
		}
		if !slices.Contains(status.Awaiting, f.ID) {
			status.Awaiting = append(status.Awaiting, f.ID)
			save()
			r.in.Record(f, kernel.Waiting, "link "+l.Name)
		}
		return true
	}
	return false
}

// firstUnknown finds a link that is not known among some, and among those that they come after; or returns nil.
func (r *run) firstUnknown(links []linkInstance) (*linkStatus, func()) {
	seen := map[linkInstance]bool{}
	for links = slices.Clone(links); len(links) > 0; links = links[1:] {
		l := links[0]
		if flow := r.in.Frame(l.Flow); flow != nil && !seen[l] {
			seen[l] = true
			status, save := r.linkOf(flow, l.Link)
			if !status.Known {
				return status, save
			}
			links = append(links, status.After...)
		}
	}
	return nil, nil
}

// join tells whether an activity whose links are all known is to run. If not, it is skipped or fails.
func (r *run) join(f *kernel.Frame, base *model.Base) (holds bool, err error) {
	var falseLinks []string
	for _, l := range base.Targets {
		if status, _ := r.link(f, l); !status.True {
			falseLinks = append(falseLinks, l.Name)
		}
	}
	holds = len(falseLinks) < len(base.Targets)
	if base.Join != nil {
		holds, err = r.condition(f, base.Join)
		if err != nil {
			return false, err
		}
	}
	if holds {
		return true, nil
	}
	if !base.SuppressJoinFailure {
		return false, standardFault("joinFailure", `the join condition is false (false links: %s); suppressJoinFailure="yes" would skip the activity`,
			strings.Join(falseLinks, ", "))
	}
	r.in.Record(f, kernel.Skipped, "")
	r.proceed(r.discard(f, nil))
	return false, nil
}

// fireLinks evaluates the transition conditions of an activity that has completed.
func (r *run) fireLinks(f *kernel.Frame, base *model.Base) error {
	r.progress.stage = linkingStage
	links := base.Sources
	if r.progress.repeated == linkingStage {
		links = r.unknownLinks(f, links)
	}
	for _, l := range links {
		holds := true
		if l.Transition != nil {
			var err error
			holds, err = r.condition(f, l.Transition)
			if err != nil {
				return err
			}
		}
		if holds {
			r.in.Reach(programNode(l.ID), kernel.IsTrue)
		} else {
			r.in.Reach(programNode(l.ID), kernel.IsFalse)
		}
		r.setLink(f, l, holds, nil)
	}
	return nil
}

// unknownLinks returns those among some links that have yet to be settled.
func (r *run) unknownLinks(f *kernel.Frame, links []*model.Link) []*model.Link {
	return slices.DeleteFunc(slices.Clone(links), func(l *model.Link) bool {
		status, _ := r.link(f, l)
		return status.Known
	})
}

// eliminate makes links false, unless they are known.
func (r *run) eliminate(f *kernel.Frame, links []*model.Link) {
	for _, l := range links {
		r.setLink(f, l, false, l.After)
	}
}

// setLink settles a link, unless it is known. Its target also waits for those of after that are not yet settled.
func (r *run) setLink(f *kernel.Frame, l *model.Link, holds bool, after []*model.Link) {
	status, save := r.link(f, l)
	if status.Known {
		return
	}
	status.Known = true
	status.True = holds
	for _, earlier := range after {
		if flow := frameOf(f, earlier.Flow.ID); flow != nil {
			if other, _ := r.linkOf(flow, programNode(earlier.ID)); !other.Known || len(other.After) > 0 {
				status.After = append(status.After, linkInstance{flow.ID, programNode(earlier.ID)})
			}
		}
	}
	status.Hidden = l.HiddenBy != nil && frameOf(f, l.HiddenBy.ID) != nil
	r.wakeTargets(status)
	save()
}

func (r *run) wakeTargets(status *linkStatus) {
	if status.Hidden {
		return
	}
	for _, id := range status.Awaiting {
		if waiter := r.in.Frame(id); waiter != nil {
			r.in.RunLater(waiter)
		}
	}
	status.Awaiting = nil
}

// closeLinks settles every link that leaves a frame which is ending, however it ends.
func (r *run) closeLinks(f *kernel.Frame) {
	if readState(f).Compensated {
		return
	}
	leaving := r.activities[f.Node].Common().Leaving
	r.eliminate(f, leaving)
	for _, l := range leaving {
		if l.HiddenBy != nil && programNode(l.HiddenBy.ID) == f.Node {
			status, save := r.link(f, l)
			status.Hidden = false
			r.wakeTargets(status)
			save()
		}
	}
}
