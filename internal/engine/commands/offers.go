package commands

import (
	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// The functions in this file say which commands are worth offering to a person. They ask the checks that the commands make,
// and leave out as well what would change nothing.

// OfferedForInstance names the commands for an instance as a whole.
func OfferedForInstance(head kernel.Head) []string {
	if head.Status != kernel.Running {
		return []string{"delete"}
	}
	offered := []string{"suspend"}
	if head.Suspended {
		offered = []string{"resume"}
	}
	if head.Quarantine == nil {
		offered = append(offered, "move")
	}
	if head.Quarantine == nil && !head.Cancelled {
		offered = append(offered, "cancel")
	}
	return append(offered, "terminate")
}

// OfferedForIncident names the remedies for the incident of a call, or of a quarantine.
func OfferedForIncident(call kernel.CallID, incident *kernel.Incident) (offered []string) {
	for _, remedy := range []Remedy{Retry, Throw, Skip} {
		if checkRemedy(call, incident, remedy) == nil {
			offered = append(offered, string(remedy))
		}
	}
	return offered
}

// OfferedForTask names what a worker can do to a task. The worker is nil on a server that takes names on trust.
func OfferedForTask(task *kernel.Task, described *outline.Task, w *instances.Worker) (offered []string) {
	for _, verb := range []TaskVerb{Claim, Start, Release, Reassign, Complete, Fail, SkipTask} {
		if isUseful(verb, task) && Allows(task, described, TaskAction{Verb: verb, By: w}) {
			offered = append(offered, string(verb))
		}
	}
	return offered
}

// Allows tells whether the rights and rules of a task let an action through.
func Allows(task *kernel.Task, described *outline.Task, a TaskAction) bool {
	_, err := openTask{frame: &kernel.Frame{Task: task}, outline: described}.admit(a)
	return err == nil
}

func isUseful(verb TaskVerb, task *kernel.Task) bool {
	switch verb {
	case Claim:
		return task.Owner == ""
	case Start:
		return task.Started == 0
	case Release: // A task without potential owners would become everybody's.
		return task.Owner != "" && !task.PotentialOwners().IsZero()
	}
	return true
}

// OfferedForNotification names what a worker, who may be nil, can do to a notification.
func OfferedForNotification(notification *kernel.Task, w *instances.Worker) []string {
	if w == nil || w.Admin || w.Receives(notification) {
		return []string{string(Dismiss)}
	}
	return nil
}
