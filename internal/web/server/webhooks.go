package server

import "github.com/bpelrun/bpelrun/internal/web/api"

func (s *server) webhooks(c *call) (api.Page[api.Webhook], error) { return s.queries.Webhooks(c.ctx()) }
