package api

import "time"

// Incident is a failure that waits for an operator: that of a partner call, of an action, or of a whole instance.
type Incident struct {
	Offer
	ID        string    `json:"id"`
	Instance  string    `json:"instance"`
	Process   string    `json:"process"`
	Handler   uint64    `json:"handler,omitempty"`
	Node      int       `json:"node"`
	Activity  string    `json:"activity"`
	At        string    `json:"at"`
	Partner   string    `json:"partner"`
	Operation string    `json:"operation"`
	Cause     string    `json:"cause"`
	Attempts  int       `json:"attempts"`
	Since     time.Time `json:"since"`
	// Fault is the name, as {namespace}local, of the fault at which an activity has stopped.
	Fault string `json:"fault,omitempty"`
	// Search has the business values by which the instance can be found, by their names.
	Search map[string]string `json:"search,omitempty"`
	// BusinessKey is what people call the instance: its search values, or else the values of a correlation key.
	BusinessKey string `json:"businessKey,omitempty"`
	// Quarantine means that it is the whole instance that cannot run. It can be retried, or the instance terminated.
	Quarantine bool `json:"quarantine,omitempty"`
	// Sets names the variables that the answer of a BPEL process's call would have set. A skip leaves them as they are.
	Sets []string `json:"sets,omitempty"`
}

// Lane is the history of the main line, or of one handler instance or branch, live or ended.
type Lane struct {
	Handler uint64    `json:"handler"`
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Outcome string    `json:"outcome,omitempty"` // "finished", "terminated" or "fault"; for the main line, the instance's state
	Events  []Event   `json:"events"`            // the last fifty of EventCount
	// EventCount leaves out what has been pruned.
	EventCount int `json:"eventCount"`
	// Key is the correlation key that tells the lane from the others, if it has received or awaited a message with one.
	Key      string `json:"key,omitempty"`
	Incident bool   `json:"incident,omitempty"` // it has one that is open
	// Live is set while a handler instance or branch lives. It is a brief view.
	Live *Handler `json:"live,omitempty"`
}

// Deployment is the answer to an upload.
type Deployment struct {
	Processes []Process `json:"processes"`
	Warnings  []string  `json:"warnings"` // lines as check prints them
	// Unchanged names those of the Processes that have got no new version.
	Unchanged []string `json:"unchanged,omitempty"`
}

// Identity is who the server takes a caller for. Without tokens it has no name, and every role.
type Identity struct {
	Name   string   `json:"name,omitempty"`
	Roles  []string `json:"roles"`
	Groups []string `json:"groups,omitempty"`
	Via    string   `json:"via,omitempty"` // the caller that acts for this user
	// Actions names what the caller may do to the server as a whole.
	Actions []string `json:"actions,omitempty"`
}

// Compaction is the size of the store's file in bytes.
type Compaction struct {
	Before int64 `json:"before"`
	After  int64 `json:"after"`
}
