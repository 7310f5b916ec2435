package webhooks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/store"
)

const defaultKeep = 7 * 24 * time.Hour

// Hook is one webhook.
type Hook struct {
	Name string
	// Types and Processes choose its events. An empty list stands for all.
	Types, Processes []string
	// Keep is how long an event may wait. Zero means the default, and a negative value for ever.
	Keep time.Duration
	// Receive makes one attempt. A partner.Error can say that the event was refused, or how long to wait.
	Receive func(context.Context, Event) error
	// Release, which may be nil, is called when the hook goes out of use. Attempts may still be under way.
	Release func()
}

var validName = regexp.MustCompile(`^[\pL\pN._-]{1,64}$`)

// Check fails if the name or a type is wrong. Its error continues a sentence about the hook.
func (h Hook) Check() error {
	if !validName.MatchString(h.Name) {
		return errors.New("needs a name of up to 64 letters, digits, dots, hyphens and underscores")
	}
	for _, eventType := range h.Types {
		if !slices.Contains(Types, eventType) {
			return fmt.Errorf("asks for the unknown event %q; there are: %s", eventType, strings.Join(Types, ", "))
		}
	}
	return nil
}

func (h Hook) wants(eventType string) bool {
	return len(h.Types) == 0 || slices.Contains(h.Types, eventType)
}

func (h Hook) expiry() kernel.Instant {
	if h.Keep < 0 {
		return kernel.Never
	}
	return kernel.At(time.Now().Add(cmp.Or(h.Keep, defaultKeep)))
}

// Audience is some webhooks.
type Audience []Hook

// OfProcess returns those that want the events of a process, given all its names.
func (a Audience) OfProcess(names ...string) (chosen Audience) {
	isName := func(name string) bool { return slices.Contains(names, name) }
	for _, hook := range a {
		if len(hook.Processes) == 0 || slices.ContainsFunc(hook.Processes, isName) {
			chosen = append(chosen, hook)
		}
	}
	return chosen
}

// Wants tells whether any of them wants a type of event.
func (a Audience) Wants(eventType string) bool {
	return slices.ContainsFunc(a, func(hook Hook) bool { return hook.wants(eventType) })
}

// Add makes a batch put an event into the queue of each that wants it. The ids of events must grow with time.
func (a Audience) Add(b *store.Batch, event Event) {
	data, _ := json.Marshal(event) // It has only texts, numbers, and times up to the year 9999.
	for _, hook := range a {
		if hook.wants(event.Type) {
			stored := entry{ID: event.ID, Type: event.Type, Time: kernel.At(event.Time), Data: data, Expires: hook.expiry()}
			b.Put(records.WebhookEvents, newQueue(hook.Name)+event.ID, codec.Encode(&stored))
		}
	}
}
