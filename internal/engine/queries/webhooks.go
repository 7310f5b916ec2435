package queries

import (
	"context"

	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// Webhooks lists all webhooks on one page, by name.
func (r Reader) Webhooks(ctx context.Context) (api.Page[api.Webhook], error) {
	statuses, err := r.webhooks.Statuses(ctx)
	page := api.Page[api.Webhook]{Items: []api.Webhook{}}
	for _, s := range statuses {
		page.Items = append(page.Items, api.Webhook{
			Name: s.Name, Removed: s.Removed, Waiting: s.Waiting, Capped: s.Waiting == webhooks.MostCounted,
			Oldest: s.Oldest, LastError: s.LastError, LastErrorAt: s.LastErrorAt,
		})
	}
	return page, err
}
