package api

import "github.com/bpelrun/bpelrun/internal/lang/move"

// MaxBulk is the most instances that one BulkRequest may name.
const MaxBulk = 1000

// BulkRequest names the instances to which an action is applied.
type BulkRequest struct {
	Instances []string `json:"instances"`
	// Plan is for the action move.
	Plan move.Plan `json:"plan,omitzero"`
	// Revisions may have, by an instance's id, the revision that the caller saw. For a move it is that of the dry run.
	Revisions map[string]string `json:"revisions,omitempty"`
}

// BulkResult is the answer to a BulkRequest.
type BulkResult struct {
	Items []BulkOutcome `json:"items"`
	// Revisions is set by the dry run of a move. It is for the request that makes the move.
	Revisions map[string]string `json:"revisions,omitempty"`
}

// MoveResult is the answer to the move of one instance.
type MoveResult struct {
	move.Report
	// Revision is set by a dry run. A move that sends it as If-Match is refused if it would go otherwise.
	Revision string `json:"revision,omitempty"`
}

// The values of BulkOutcome.Status.
const (
	Done      = "done"
	Ready     = "ready"     // A dry run has found nothing in the way.
	Unchanged = "unchanged" // The instance is gone, no longer matches the filter, or does not need the action.
	Blocked   = "blocked"   // Its move has open questions or obstacles.
	Failed    = "failed"
)

// BulkOutcome is what an action has done to one instance.
//
// It is public as bpelrun.BulkOutcome, and so is whatever is added to it.
type BulkOutcome struct {
	Instance string `json:"instance"`
	// Status is "done", "unchanged", "blocked" or "failed". A dry run says "ready" in place of "done".
	Status string `json:"status"`
	// Reason says why the action has failed.
	Reason string `json:"reason,omitempty"`
	// Move is set if a move was tried.
	Move *move.Report `json:"move,omitempty"`
}

// OutcomeOfMove returns the outcome that the report of a move, or of its dry run, amounts to.
func OutcomeOfMove(instance string, r move.Report) BulkOutcome {
	outcome := BulkOutcome{Instance: instance, Move: &r}
	switch {
	case r.From == r.To:
		return BulkOutcome{Instance: instance, Status: Unchanged}
	case r.Blocked():
		outcome.Status = Blocked
	case r.Moved:
		outcome.Status = Done
	default:
		outcome.Status = Ready
	}
	return outcome
}

// IDs returns the ids of some instances.
func IDs(instances []Summary) []string {
	ids := make([]string, len(instances))
	for i, instance := range instances {
		ids[i] = instance.ID
	}
	return ids
}
