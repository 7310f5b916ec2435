// Package api is what the engine shows of itself, in the form in which the HTTP API sends it.
package api

import (
	"encoding/json"
	"time"
)

// Page is a part of a list. Next is the cursor of the next part, if there is one.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"`
	// Total is set only on request.
	Total *Total `json:"total,omitempty"`
}

// Total is the length of a whole list. Unless it is Exact, counting has stopped early, and Count is a lower bound.
type Total struct {
	Count int  `json:"count"`
	Exact bool `json:"exact"`
}

// The values of Process.State. Only an active version starts instances.
const (
	Active     = "active"
	Retired    = "retired"
	Superseded = "superseded"
	Pending    = "pending" // Its ValidFrom has not come yet.
)

// Process is a version of a deployed process.
type Process struct {
	Offer
	Name       string      `json:"name"`
	Namespace  string      `json:"namespace"`
	Language   string      `json:"language"` // "bpel", "jpdl" or "xpdl"
	Dialects   []string    `json:"dialects,omitempty"`
	Version    int         `json:"version"`
	Conflicts  string      `json:"conflicts"`
	Deployed   time.Time   `json:"deployed"`
	State      string      `json:"state"`
	Operations []Operation `json:"operations"`
	// QualifiedName is set if the process has namesakes. Unlike Name, it stays when one of them is activated or retired.
	QualifiedName string `json:"qualifiedName,omitempty"`
	// ValidFrom is set if the version starts no instances before some time.
	ValidFrom *time.Time `json:"validFrom,omitempty"`
	// NextStart is set if a timer start event is going to create an instance.
	NextStart *time.Time `json:"nextStart,omitempty"`
	// Verdict is "diagram only", "private" or "needs bindings" if a person cannot start it or should not, and Reason says why.
	Verdict string `json:"verdict,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

// Operation is one that a process receives.
type Operation struct {
	Name        string          `json:"name"`
	PartnerLink string          `json:"partnerLink"`
	OneWay      bool            `json:"oneWay"`
	Starts      bool            `json:"starts"`
	Example     json.RawMessage `json:"example"`
	Schema      json.RawMessage `json:"schema,omitempty"` // JSON Schema of the message
	// Actions has "send" if the caller may send it, and this version has a use for it.
	Actions []string `json:"actions,omitempty"`
}

// Summary is an instance in a list.
type Summary struct {
	Offer
	ID      string    `json:"id"`
	Process string    `json:"process"`
	Version int       `json:"version"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Fault   *Fault    `json:"fault,omitempty"`
	// Cancelling means that the instance has been cancelled, and that its handlers are still at work.
	Cancelling bool `json:"cancelling,omitempty"`
	// OpenIncidents counts the failures that wait for an operator.
	OpenIncidents int `json:"openIncidents,omitempty"`
	// Search has the business values by which the instance can be found, by their names.
	Search map[string]string `json:"search,omitempty"`
	// BusinessKey is what people call the instance: its search values, or else the values of a correlation key.
	BusinessKey string `json:"businessKey,omitempty"`
}

// Fault is a fault. Its Name is {namespace}local, and its Data is JSON mapped through its schema.
type Fault struct {
	Name   string          `json:"name"`
	Where  string          `json:"where,omitempty"`
	Reason string          `json:"reason,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	XML    string          `json:"xml,omitempty"` // the same data
}

// Instance is an instance in full. Its own variables and waits are those of the main line.
type Instance struct {
	Summary
	Variables []Variable `json:"variables"`
	Waits     []Wait     `json:"waits"`
	// Handlers is one page of the HandlerCount that live. NextHandlers is the cursor of the next page, if any.
	Handlers     []Handler `json:"handlers"`
	HandlerCount int       `json:"handlerCount"`
	NextHandlers string    `json:"nextHandlers,omitempty"`
	// Held and Incidents are the oldest hundred.
	Held      []Message   `json:"held"`
	Incidents []Incident  `json:"incidents"`
	Nodes     []NodeState `json:"nodes"`
	Keys      []string    `json:"keys"` // the first hundred correlation keys that it has had
	// Parent is the instance whose call or message has started this one. It may have been deleted since.
	Parent string `json:"parent,omitempty"`
	// FirstEvent and LastEvent are the numbers of the oldest event that is still stored, and of the latest.
	FirstEvent uint64 `json:"firstEvent"`
	LastEvent  uint64 `json:"lastEvent"`
}

// NodeState is what goes on at one node of the diagram, over all handler instances.
type NodeState struct {
	Node      int `json:"node"`
	Active    int `json:"active,omitempty"`  // how often the activity is running now
	Enabled   int `json:"enabled,omitempty"` // how often the onEvent, onMessage or onAlarm is ready to fire
	Incidents int `json:"incidents,omitempty"`
}

// Handler is a live handler instance or parallel forEach branch, with its private variables.
type Handler struct {
	Number    uint64     `json:"number"`
	Name      string     `json:"name"`
	Variables []Variable `json:"variables"`
	Waits     []Wait     `json:"waits"`
}

// Variable has a null Value and no XML if it is not initialised.
type Variable struct {
	Offer
	Name  string          `json:"name"`
	Scope string          `json:"scope"`
	Value json.RawMessage `json:"value"`
	XML   string          `json:"xml,omitempty"`
	// Beginning is the start of the JSON text. A brief view has it in place of a long Value and XML.
	Beginning string `json:"beginning,omitempty"`
}

// The values of Wait.For.
const (
	ForMessage  = "message"
	ForTime     = "time"
	ForPartner  = "partner"
	ForTask     = "task"
	ForLock     = "lock"
	ForLink     = "link"
	ForTurn     = "turn"
	ForSignal   = "signal"
	ForJoin     = "join"     // the other tokens of a graph
	ForOperator = "operator" // to resolve an incident, or to resume the instance
)

// ForCondition is the Wait.For of a conditional event of XPDL.
const ForCondition = "condition"

// Wait is what an activity or an enabled handler waits for.
type Wait struct {
	Offer
	Node     int       `json:"node"`
	Activity string    `json:"activity"`
	At       string    `json:"at"` // file:line
	For      string    `json:"for"`
	Detail   string    `json:"detail,omitempty"`
	Due      time.Time `json:"due,omitzero"`
	Handler  bool      `json:"handler,omitempty"` // it is an event handler, which need never fire
	// Timer is the id by which the time that is Due can be changed. A task's due date has none.
	Timer string `json:"timer,omitempty"`
	// A wait for a signal has the path of its token, and the transitions by which that can leave, the default one first.
	Token       string   `json:"token,omitempty"`
	Transitions []string `json:"transitions,omitempty"`
	// Instance is the one that has taken the call, if that went to a process of this engine, such as a subflow.
	Instance string `json:"instance,omitempty"`
}

// Message is one that no activity has taken.
type Message struct {
	Offer
	ID          string          `json:"id"`
	Process     string          `json:"process"`
	PartnerLink string          `json:"partnerLink"`
	Operation   string          `json:"operation"`
	Keys        []string        `json:"keys"`
	Instance    string          `json:"instance,omitempty"` // that holds it
	Since       time.Time       `json:"since"`
	Expires     time.Time       `json:"expires,omitzero"` // when it becomes a dead letter, or as one is deleted
	XML         string          `json:"xml,omitempty"`    // its body; not in lists
	JSON        json.RawMessage `json:"json,omitempty"`   // the same body
	DeadLetter  bool            `json:"deadLetter,omitempty"`
	Reason      string          `json:"reason,omitempty"`
}

// Event is a line of an instance's history.
type Event struct {
	Number   uint64    `json:"number"`
	Time     time.Time `json:"time"`
	Handler  uint64    `json:"handler,omitempty"` // the handler instance or branch; absent for the main line
	Kind     string    `json:"kind"`
	Node     int       `json:"node"`
	Activity string    `json:"activity"`
	At       string    `json:"at"`
	Detail   string    `json:"detail,omitempty"`
	// User and Via are set if a caller, Via, did this for a user.
	User string `json:"user,omitempty"`
	Via  string `json:"via,omitempty"`
	// Note is the reason of a failed task, or the start of the values that a person gave or of a partner's error text.
	Note string `json:"note,omitempty"`
	// Instance is the parent on the event "started", and the instance of a subflow on "invoked" and "answered". Only the history has it.
	Instance string `json:"instance,omitempty"`
	// Version is the one that the instance was on. Node is a node of that version's diagram.
	Version int `json:"version"`
}

// People are users and groups, by their names.
type People struct {
	Users  []string `json:"users,omitempty"`
	Groups []string `json:"groups,omitempty"`
}

// Task is an open human task, or a notification.
type Task struct {
	Offer
	ID       string          `json:"id"`
	Instance string          `json:"instance"`
	Process  string          `json:"process"`
	Language string          `json:"language"` // of the process
	Name     string          `json:"name"`
	Title    string          `json:"title,omitempty"`
	Owner    string          `json:"owner,omitempty"`
	Groups   []string        `json:"groups,omitempty"`
	Priority int             `json:"priority"`
	Created  time.Time       `json:"created"`
	Started  time.Time       `json:"started,omitzero"`
	Due      time.Time       `json:"due,omitzero"`
	Input    json.RawMessage `json:"input"`
	InputXML string          `json:"inputXml"`
	Example  json.RawMessage `json:"outputExample"`
	Schema   json.RawMessage `json:"outputSchema,omitempty"` // JSON Schema
	// Search has the business values by which the instance can be found, by their names.
	Search map[string]string `json:"search,omitempty"`
	// BusinessKey is what people call the instance: its search values, or else the values of a correlation key.
	BusinessKey string `json:"businessKey,omitempty"`

	// Users may claim it, as may the members of Groups. Of a notification, both are the recipients.
	Users []string `json:"users,omitempty"`
	// Unassigned means that it is for nobody until an administrator reassigns it.
	Unassigned     bool   `json:"unassigned,omitempty"`
	Excluded       People `json:"excluded,omitzero"`
	Administrators People `json:"administrators,omitzero"`
	Skippable      bool   `json:"skippable,omitempty"`
	// Notification means that nobody waits for it, and that it can only be dismissed.
	Notification bool `json:"notification,omitempty"`
}

// The values of Receipt.Status.
const (
	Delivered = "delivered"
	Held      = "held"
)

// Receipt says that a one-way message is durable. A dead letter is held for an operator, and no instance will take it.
type Receipt struct {
	Status     string `json:"status"`
	Instance   string `json:"instance,omitempty"`
	DeadLetter bool   `json:"deadLetter,omitempty"`
}
