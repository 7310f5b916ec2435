package bpelrun

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/web/webhook"
)

// Webhook is a URL or a Go function that is told of tasks, incidents and the ends of instances. An event is committed with
// its step, and is then delivered at least once.
type Webhook struct {
	// Name is what the webhook's waiting events are stored under.
	Name string
	// Events and Processes choose what it is told. An empty list stands for all. The events are task.created, task.changed,
	// task.ended, notification.created, notification.dismissed, incident.opened and instance.ended.
	Events, Processes []string
	// Keep is how long an event that cannot be delivered is kept. The default is 7 days, and a negative value means for ever.
	Keep time.Duration

	// URL is posted each event as a CloudEvent. That is signed with each of the Secrets, as Standard Webhooks prescribes.
	// A secret is at least 24 bytes in base64, with or without "whsec_" before it.
	URL     string
	Secrets []string
	Header  http.Header
	// CA, if set, has the authorities that are trusted in place of the system's.
	CA *x509.CertPool

	// Receive takes the place of a URL. After an error or a panic it gets the event again. It is called from several
	// goroutines at once, and must return when its context ends, which is after 15 seconds or at [Engine.Close].
	// Close waits for it, so it must not call Close.
	Receive func(context.Context, WebhookEvent) error
}

// WebhookEvent is what a [Webhook] is told. Its ID is the same at each repeat, and its Sequence orders the events of its
// Instance. Depending on its Type it has a Task, an Incident, or the State in which the instance has ended.
type WebhookEvent = webhooks.Event

func adaptWebhooks(all []Webhook) (hooks []webhooks.Hook, err error) {
	for _, w := range all {
		hook, err := w.adapt()
		if err != nil {
			return nil, fmt.Errorf("the webhook %q %w", w.Name, err)
		}
		if slices.ContainsFunc(hooks, func(other webhooks.Hook) bool { return other.Name == w.Name }) {
			return nil, fmt.Errorf("two webhooks have the name %q", w.Name)
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}

func (w Webhook) adapt() (webhooks.Hook, error) {
	hook := webhooks.Hook{Name: w.Name, Types: slices.Clone(w.Events), Processes: slices.Clone(w.Processes), Keep: w.Keep, Receive: w.Receive}
	if (w.URL == "") == (w.Receive == nil) {
		return hook, errors.New("must have a URL or a function Receive, and not both")
	}
	if w.URL != "" {
		endpoint, err := webhook.New(w.URL, w.Secrets, w.Header, w.CA)
		if err != nil {
			return hook, err
		}
		hook.Receive = endpoint.Post
		hook.Release = endpoint.Close
	}
	return hook, hook.Check()
}
