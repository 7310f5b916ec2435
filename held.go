package bpelrun

import (
	"context"
	"iter"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// HeldMessage is a message that no activity has taken.
type HeldMessage struct {
	ID, Process, PartnerLink, Operation string
	// Keys are its correlation values. Instance is empty if no instance holds it.
	Keys     []string
	Instance string
	// At Expires it becomes a dead letter, or as a dead letter is deleted. That is never if Expires is zero.
	Since, Expires time.Time
	DeadLetter     bool
	// Reason says why it has not been taken.
	Reason string
	// Body is empty in lists.
	Body Data
}

// MessageFilter narrows a list of messages by their Process, their Instance, or their State, which is "held" or "dead".
// Key is a value of one of their correlation keys, and KeyPrefix is the beginning of one.
// Empty fields match all.
type MessageFilter = queries.MessageFilter

// HeldMessages yields the held messages and the dead letters, the oldest first. It ends after an error.
func (e *Engine) HeldMessages(ctx context.Context, filter MessageFilter) iter.Seq2[HeldMessage, error] {
	return pages(publicMessage, func(p queries.Paging) (api.Page[api.Message], error) {
		return e.queries.Messages(ctx, filter, p)
	})
}

// HeldMessage returns a held message or a dead letter by its id, with its body.
func (e *Engine) HeldMessage(ctx context.Context, id string) (HeldMessage, error) {
	m, err := e.queries.Message(ctx, id)
	return publicMessage(m), err
}

func publicMessage(m api.Message) HeldMessage {
	held := HeldMessage{
		ID: m.ID, Process: m.Process, PartnerLink: m.PartnerLink, Operation: m.Operation, Keys: m.Keys, Instance: m.Instance,
		Since: m.Since, Expires: m.Expires, DeadLetter: m.DeadLetter, Reason: m.Reason,
	}
	if m.XML != "" {
		held.Body = Data{json: m.JSON, xml: []byte(m.XML)}
	}
	return held
}

// ResendMessage sends a dead letter again.
func (e *Engine) ResendMessage(ctx context.Context, id string) (Receipt, error) {
	receipt, err := e.operator.Resend(ctx, id, "")
	return publicReceipt(receipt), err
}

// DropMessage deletes a held message or a dead letter. A caller who waits for its reply gets a [Fault].
func (e *Engine) DropMessage(ctx context.Context, id string) error {
	return e.operator.Drop(ctx, id, "")
}
