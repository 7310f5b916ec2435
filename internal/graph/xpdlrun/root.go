package xpdlrun

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

func (ex execution) advanceRoot(root *kernel.Frame) (*kernel.Frame, error) {
	switch root.Phase {
	case created:
		return ex.create(root), nil
	case preparing:
		if err := ex.assignAll(root, ex.Graph.Events[graph.ProcessStart]); err != nil {
			return nil, err
		}
		if limit := ex.Graph.XPDL.Limit; limit != nil {
			ex.setTimerOrWarn(root, limit, ex.in.Now)
		}
		ex.correlate()
		ex.setPhase(root, running)
		if trigger, is := ex.Graph.Parts[stateOf(root).Transition].(*graph.Trigger); is {
			token := ex.createTokens(root, []*graph.Node{trigger.Node})
			stateOf(token).EventCaught = true
			return ex.watchScope(root, token), nil
		}
		return ex.watchScope(root, ex.createTokens(root, ex.startsByOperation())), nil
	case running:
		if !ex.closeIfEmpty(root) {
			return nil, nil
		}
		return ex.setPhase(root, finishing), nil
	}
	if err := ex.assignAll(root, ex.Graph.Events[graph.ProcessEnd]); err != nil {
		return nil, err
	}
	ex.CompleteInstance()
	return nil, nil
}

// create sets an instance up from the message that starts it. It returns the root, or nil if the instance cannot start.
func (ex execution) create(root *kernel.Frame) *kernel.Frame {
	m := root.Mail
	s := stateOf(root)
	flow := ex.Graph.XPDL
	if m.Port == outline.Port(contract.Client, contract.Run) {
		ex.in.OpenRequest(root, m, ex.Root(), contract.Run)
	}
	if i := slices.IndexFunc(flow.StartTriggers, receivesOn(m.Port)); i >= 0 {
		s.Transition = flow.StartTriggers[i].ID
	}
	for _, f := range flow.Fields {
		v, _ := f.Convert(f.Initial, ex.Calendar.Zone()) // The compiler has tried that.
		ex.SetLocal(root, f.Name, v)
	}
	s.Starter = ex.in.Actor
	given := graphrun.ValuesOf(m.Body)
	if timer := find(flow.StartTimers, func(t *graph.Trigger) bool { return t.Node.Key == given[timerMember].Text() }); timer != nil {
		s.Transition = timer.ID
	}
	s.Key = given[contract.KeyMember].Text()
	s.Catchers = readCatchers(given[catchersMember])
	firings, _ := given[firingsMember].Int()
	s.Count = int(firings)
	err := ex.checkStartable(s.Transition != 0)
	if err == nil {
		err = ex.readMessage(root)
	}
	if err != nil && ex.in.Direct {
		ex.in.RolledBack = err
		return nil
	}
	if err != nil {
		ex.in.TakeMail(root)
		ex.endFaulted(root, &host.Failure{Class: "cannotStart", Message: err.Error()})
		return nil
	}
	for _, signal := range flow.CaughtSignals {
		ex.in.HoldKey(root, signalKey(ex.Graph.Name, signal))
	}
	ex.in.HoldKey(root, ex.key(ex.in.ID.String()))
	if s.Key == "" {
		s.Key = ex.in.ID.String()
	} else {
		ex.in.HoldKey(root, ex.key(s.Key))
	}
	return ex.setPhase(root, preparing)
}

// checkStartable says why the process cannot be started now, or returns nil.
func (ex execution) checkStartable(byEvent bool) error {
	flow, now := ex.Graph.XPDL, ex.in.Now
	from, begins, fromErr := ex.Calendar.When(ex.in.Budget, flow.ValidFrom, now)
	to, ends, toErr := ex.Calendar.When(ex.in.Budget, flow.ValidTo, now)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if begins && now.Before(from) {
		return fmt.Errorf("%s is valid only from %s", ex.Graph.Name, from.Format(time.RFC3339))
	}
	if ends && now.After(to) {
		return fmt.Errorf("%s was valid only until %s", ex.Graph.Name, to.Format(time.RFC3339))
	}
	return contract.Unstartable(ex.Graph, !byEvent && flow.Starts == nil)
}
