package kernel_test

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/move/movetest"
)

func TestAMoveKnowsEveryStoredField(t *testing.T) {
	// On each line, the first text has the fields that a move changes, and the second those that it leaves as they are.
	movetest.CheckFields(t, map[string]string{
		"Head": "Version Moves " + "Process Status Started Ended Fault Serial Strands Events Wake Busy Suspended Incidents Pruned Trace " +
			"Leases Depth Memory Quarantine Cancelled SearchValues SearchBasis Announced Parent",
		"Frame":   "Node State Mail Routes Requests Keys Timers Locks Task MovedTo " + "ParentID Phase Strand Label Turn Shelved Call Answer",
		"Route":   "Node Port Keys Conflict " + "Standing",
		"Request": "Node Conflict " + "Message Caller",
		"Timer":   "Node " + "Due Serial Retry Every Origin Planned Deadline",
		"Locks":   "Names " + "Held Ticket",
		"Task": "Version Node " + "Process Name Title Owner Groups Priority Created Due Input Started " +
			"Users Unassigned Excluded Administrators Delegation Delegates Skippable DismissedBy",
		"People":   "Users Groups",
		"Call":     "Node Origin Incident " + "Frame Address Body Failures Pausing Forward Routed Trace Sender Nested Order Stuck Refusals",
		"Incident": "Version Node " + "Process Strand Partner Operation Cause Attempts Since Fault SkipRefusal Said",
		"Message":  "Keys Body Version Caller ClusterNode " + "ID Process Port Arrival JSON ActedFor",

		// A move changes nothing in these. Their nodes belong to a version that they or Head.Moves name.
		"ActedFor":    "User Via",
		"SearchBasis": "Digest Reads", // The digest names the version, so the searches are evaluated anew after a move.
		"Order":       "Call Verb Signal Key EscalatesTo Sender",
		"Move":        "Version LastEvent Nodes",
		"CallOrigin":  "Version Node",
		"Event":       "Kind At Strand Node Text User Via Frame Note Call Subflow",
	}, kernel.Head{}, kernel.Frame{}, kernel.Call{}, kernel.Event{})
}
