package api

import "time"

// Webhook is how a webhook is doing.
type Webhook struct {
	Name string `json:"name"`
	// Removed means that events wait for a webhook which the settings no longer have.
	Removed bool `json:"removed,omitempty"`
	// Waiting counts the events that have not been delivered. If Capped is true, there may be more.
	Waiting     int       `json:"waiting"`
	Capped      bool      `json:"capped,omitempty"`
	Oldest      time.Time `json:"oldest,omitzero"`
	LastError   string    `json:"lastError,omitempty"`
	LastErrorAt time.Time `json:"lastErrorAt,omitzero"`
}
