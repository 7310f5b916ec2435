package main

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newWebhooksCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "webhooks", Short: "List the webhooks, with the events that wait for each and its last error", Args: cobra.NoArgs}
	server := newRemote(cmd)
	list := listing[api.Webhook]{empty: "No webhooks.", header: []string{"NAME", "WAITING", "OLDEST", "FAILED", "LAST ERROR"}, row: webhookRow}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return show(cmd, server, client.Request{Path: []string{"webhooks"}}, func(w io.Writer, page api.Page[api.Webhook]) {
			list.print(w, page.Items)
		})
	}
	return cmd
}

func webhookRow(w api.Webhook) []string {
	name := w.Name
	if w.Removed {
		name += " (removed)"
	}
	waiting := strconv.Itoa(w.Waiting)
	if w.Capped {
		waiting += "+"
	}
	return []string{name, waiting, localTime(w.Oldest), localTime(w.LastErrorAt), w.LastError}
}
