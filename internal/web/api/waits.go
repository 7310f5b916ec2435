package api

import "encoding/json"

// WaitGroup is the waits of one kind in one activity, over all handler instances and branches.
type WaitGroup struct {
	ID       string `json:"id"`
	Node     int    `json:"node"`
	Activity string `json:"activity"`
	At       string `json:"at"`
	For      string `json:"for"`
	Handler  bool   `json:"handler,omitempty"` // it is an event handler, which need never fire
	// PartnerLink and Operation are those of a message. SelfSent means that the process itself calls that operation.
	PartnerLink string `json:"partnerLink,omitempty"`
	Operation   string `json:"operation,omitempty"`
	SelfSent    bool   `json:"selfSent,omitempty"`
	// Waits is one page of the Count that there are. Next is the cursor of the next page, if any.
	Count int        `json:"count"`
	Waits []LaneWait `json:"waits"`
	Next  string     `json:"next,omitempty"`
}

// LaneWait is a wait with the handler instance or branch that it belongs to.
type LaneWait struct {
	Wait
	Lane uint64 `json:"lane"` // zero for the main line
	// Example is a message that has the awaited correlation values, and placeholders for the rest. KeyValues is the same
	// without the placeholders.
	Example   json.RawMessage `json:"example,omitempty"`
	KeyValues json.RawMessage `json:"keyValues,omitempty"`
}
