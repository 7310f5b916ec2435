package bpelrun

import (
	"errors"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

// Reload replaces the Tokens, Addresses, Partners, Calls, PartnerHosts and Webhooks with those of o, whose other fields have no effect.
// Requests and attempts that have begun keep the old ones. After an error nothing has changed.
//
// It refuses to remove the last token, which would let everyone do everything.
func (e *Engine) Reload(o Options) error {
	e.reloading.Lock()
	defer e.reloading.Unlock()
	accounts, err := access.NewAccounts(o.Tokens)
	if err := errors.Join(o.check(), err); err != nil {
		return errkind.Invalid.From(err)
	}
	if len(accounts) == 0 && len(e.currentAccounts()) > 0 {
		return errkind.Invalid.Errorf("there would be no token left, so that everyone could do everything; that takes a restart")
	}
	hooks, err := adaptWebhooks(o.Webhooks)
	if err != nil {
		return errkind.Invalid.From(err)
	}
	e.core.Webhooks.Replace(hooks)
	e.accounts.Store(&accounts)
	e.core.SetCalling(o.calling(e.client.Call, e.serverOptions.BaseURL))
	return nil
}

func (e *Engine) currentAccounts() access.Accounts { return *e.accounts.Load() }
