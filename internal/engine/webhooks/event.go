package webhooks

import "time"

// The types of event.
const (
	TaskCreated           = "task.created"
	TaskChanged           = "task.changed"
	TaskEnded             = "task.ended"
	NotificationCreated   = "notification.created"
	NotificationDismissed = "notification.dismissed"
	IncidentOpened        = "incident.opened"
	InstanceEnded         = "instance.ended"
)

// Types lists the types of event.
var Types = []string{TaskCreated, TaskChanged, TaskEnded, NotificationCreated, NotificationDismissed, IncidentOpened, InstanceEnded}

// Event is what a receiver is told. Its JSON is stored, and is the data of a CloudEvent.
//
// It is public as bpelrun.WebhookEvent, and so is whatever is added to it.
type Event struct {
	// ID is the same at each repeat, and for each webhook.
	ID   string    `json:"-"`
	Type string    `json:"-"`
	Time time.Time `json:"-"`

	Instance string `json:"instance"`
	// Sequence grows with each event of the instance. A dismissal has none, because it is no step of the instance.
	Sequence uint64            `json:"sequence,omitempty"`
	Process  string            `json:"process"`
	Version  int               `json:"version"`
	Keys     []string          `json:"keys,omitempty"` // the instance's first correlation keys
	Search   map[string]string `json:"search,omitempty"`
	Link     string            `json:"link,omitempty"` // to the console

	Task     *Task     `json:"task,omitempty"` // or the notification
	Incident *Incident `json:"incident,omitempty"`
	// State and Fault say how the instance has ended.
	State string `json:"state,omitempty"`
	Fault string `json:"fault,omitempty"`
}

// Task is a task or a notification, without its input and output.
type Task struct {
	ID             string    `json:"id"`
	Name           string    `json:"name,omitempty"`
	Title          string    `json:"title,omitempty"`
	Priority       int       `json:"priority,omitempty"`
	Owner          string    `json:"owner,omitempty"`
	Users          []string  `json:"users,omitempty"`
	Groups         []string  `json:"groups,omitempty"`
	ExcludedUsers  []string  `json:"excludedUsers,omitempty"`
	ExcludedGroups []string  `json:"excludedGroups,omitempty"`
	Unassigned     bool      `json:"unassigned,omitempty"` // Nobody was found for it.
	Created        time.Time `json:"created"`
	Started        time.Time `json:"started,omitzero"`
	Due            time.Time `json:"due,omitzero"`
	Outcome        string    `json:"outcome,omitempty"` // completed, failed, skipped or withdrawn
	EndedBy        string    `json:"endedBy,omitempty"`
	EndedVia       string    `json:"endedVia,omitempty"` // the caller that has acted for EndedBy
}

// Incident is a failure that waits for an operator.
type Incident struct {
	ID         string `json:"id"`
	Activity   string `json:"activity,omitempty"`
	Partner    string `json:"partner,omitempty"`
	Operation  string `json:"operation,omitempty"`
	Cause      string `json:"cause"`
	Fault      string `json:"fault,omitempty"`
	Quarantine bool   `json:"quarantine,omitempty"`
}
