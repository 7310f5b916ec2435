package settings

import (
	"slices"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/web/webhook"
)

// WebhooksKey is the key of the file that lists the webhooks. It has no flag.
const WebhooksKey = "webhooks"

func (l *Loader) readWebhook(n node) error {
	var (
		w          bpelrun.Webhook
		getAddress secret
	)
	h := headers{}
	n.key = "a webhook"
	err := n.fields(readers{
		"name":      into(&w.Name, node.text),
		"url":       into(&getAddress, node.textOrSecret),
		"secret":    into(&w.Secrets, node.webhookSecrets),
		"events":    appending(&w.Events, oneOf(webhooks.Types...)),
		"processes": appending(&w.Processes, asWritten),
		"keep":      scalar(parsed(&w.Keep, orForever(ParseDuration)).Set),
		"ca":        into(&w.CA, node.authorities),
		"bearer":    h.readBearer,
		"basic":     h.readBasic,
		"headers":   func(n node) error { return n.eachKey(h.readHeader) },
	})
	if err != nil {
		return err
	}
	if w.Name == "" || getAddress == nil || len(w.Secrets) == 0 {
		return n.errorf("needs a name, a url and a secret")
	}
	if w.URL, err = getAddress(); err != nil {
		return err
	}
	if w.Header, err = h.current(); err != nil {
		return err
	}
	// The engine checks all this too, but only here can the error name a line.
	o := &l.settings.Options
	if slices.ContainsFunc(o.Webhooks, func(other bpelrun.Webhook) bool { return other.Name == w.Name }) {
		return n.errorf("has the name of an earlier one")
	}
	if err := (webhooks.Hook{Name: w.Name}).Check(); err != nil {
		return n.errorf("%w", err)
	}
	if _, err := webhook.New(w.URL, w.Secrets, w.Header, w.CA); err != nil {
		return n.errorf("%w", err)
	}
	o.Webhooks = append(o.Webhooks, w)
	return nil
}

// webhookSecrets reads one reference, or a list of them.
func (n node) webhookSecrets() (values []string, err error) {
	err = n.eachItem(func(item node) error {
		value, err := item.secretValue()
		values = append(values, value)
		return err
	})
	return values, err
}
