package queries

import (
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// placed says of a wait at which node it is.
func placed(wait api.Wait, in instances.Copy, n kernel.Node) api.Wait {
	wait.Node = int(n)
	wait.Activity, wait.At = in.Deployed.Place(n)
	return wait
}

func describeWaits(in instances.Copy, f *kernel.Frame) (waits []api.Wait) {
	for _, route := range f.Routes {
		waits = append(waits, placed(waitForMessage(route), in, nodeOfRoute(f, route)))
	}
	return append(waits, waitsBesidesMessages(in, f)...)
}

// nodeOfRoute returns the event handler or the activity that waits.
func nodeOfRoute(f *kernel.Frame, route *kernel.Route) kernel.Node {
	if route.Standing {
		return route.Node
	}
	return f.Node
}

func waitsBesidesMessages(in instances.Copy, f *kernel.Frame) (waits []api.Wait) {
	for _, timer := range f.Timers {
		if !timer.Retry {
			wait := api.Wait{For: api.ForTime, Due: timer.Due.Time(), Timer: records.PartID(in.ID, timer.ID()), Handler: f.HasChildren()}
			wait.Offer = offerOnTimer(in, timer)
			waits = append(waits, placed(wait, in, timer.Node))
		}
	}
	for _, wait := range ownWaits(in, f) {
		waits = append(waits, placed(wait, in, f.Node))
	}
	if program, is := in.Deployed.Program.(host.Watcher); is && program.OnlyWatches(f) {
		for i := range waits {
			waits[i].Handler = waits[i].For != api.ForOperator
		}
	}
	return waits
}

func waitForMessage(route *kernel.Route) api.Wait {
	_, operation := outline.SplitPort(route.Port)
	detail := strings.Join(append([]string{operation}, records.KeyNames(route.Keys)...), " ")
	if len(route.Keys) == 0 {
		detail += ", once its correlation set is initiated"
	}
	return api.Wait{For: api.ForMessage, Detail: detail, Handler: route.Standing}
}

// ownWaits returns what a frame waits for besides messages and times.
func ownWaits(in instances.Copy, f *kernel.Frame) (waits []api.Wait) {
	switch call := in.Call(f.Call); {
	case call != nil:
		return []api.Wait{waitForCall(in, f, call)}
	case f.Task != nil:
		return []api.Wait{{For: api.ForTask, Detail: records.PartID(in.ID, f.ID), Due: f.Task.Due.Time()}}
	case f.Locks != nil && !f.Locks.Held:
		return []api.Wait{{For: api.ForLock, Detail: "another isolated scope"}}
	case f.Turn != 0 && in.Suspended:
		return []api.Wait{{For: api.ForOperator, Detail: "to resume the instance"}}
	case f.Turn != 0:
		return []api.Wait{{For: api.ForTurn}}
	}
	for _, w := range in.Deployed.Program.Waits(in.Instance, f) {
		waits = append(waits, api.Wait{For: string(w.For), Detail: w.Detail, Token: w.Token, Transitions: w.Transitions, Offer: offerOnToken(in, f, w)})
	}
	return waits
}

func waitForCall(in instances.Copy, f *kernel.Frame, call *kernel.Call) api.Wait {
	forOperator := func(failed string) api.Wait {
		return api.Wait{For: api.ForOperator, Detail: fmt.Sprintf("to resolve incident %s: %s failed", records.PartID(in.ID, call.ID), failed)}
	}
	if call.Stuck {
		return forOperator(call.Incident.Partner)
	}
	called := in.Deployed.Process.Calls[call.Node].String()
	switch {
	case call.Incident != nil:
		return forOperator(called)
	case call.Pausing:
		retry := f.Timers[len(f.Timers)-1]
		return api.Wait{
			For:    api.ForPartner,
			Detail: fmt.Sprintf("%s, to be sent again after %d failures", called, call.Failures),
			Due:    retry.Due.Time(),
			Timer:  records.PartID(in.ID, retry.ID()),
			Offer:  offerOnTimer(in, retry),
		}
	}
	return api.Wait{For: api.ForPartner, Detail: called}
}
