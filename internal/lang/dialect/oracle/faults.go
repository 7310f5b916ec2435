package oracle

import (
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var (
	remoteFault         = extensionName("remoteFault")
	bindingFault        = extensionName("bindingFault")
	replayFault         = extensionName("replay")
	runtimeFaultMessage = extensionName("RuntimeFaultMessage")
)

// provideSystemFaults makes a failed call throw remoteFault or bindingFault, after the fault policies have had their say. A
// process may still ask for the engine's own retries and incidents.
func (r *reader) provideSystemFaults(policies *policies) {
	root := r.File.Root
	if _, isSet := xmltree.Attr(root, model.ExtensionNamespace, "onFailure"); !isSet {
		xmltree.SetAttr(root, model.ExtensionNamespace, "onFailure", "fault")
	}
	r.Finish = append(r.Finish, func(process *model.Process) {
		policies.process = process
		byLink := map[*model.PartnerLink]*outline.FaultPolicy{}
		for _, activity := range process.Activities {
			invoke, isInvoke := activity.(*model.Invoke)
			if !isInvoke || invoke.PartnerLink == nil || invoke.OnFailure.Fault != message.PartnerFailure {
				continue
			}
			link := invoke.PartnerLink
			if byLink[link] == nil {
				byLink[link] = &outline.FaultPolicy{UnpreparedFault: bindingFault, Rules: policies.rulesOf(link)}
			}
			invoke.OnFailure = outline.OnFailure{Fault: remoteFault, Policy: byLink[link]}
		}
	})
}
