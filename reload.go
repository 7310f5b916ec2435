package bpelrun

import (
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

// Reload replaces the Tokens, Authenticate, Addresses, Partners, Calls, PartnerHosts and Webhooks with those of o, whose other
// fields have no effect.
// Requests and attempts that have begun keep the old ones. After an error nothing has changed.
//
// It refuses to leave neither a token nor Authenticate, which would let everyone do everything. It also refuses
// Operations in Calls that do not fit a deployed process.
func (e *Engine) Reload(o Options) error {
	e.reloading.Lock()
	defer e.reloading.Unlock()
	accounts, err := o.accounts()
	if err := errors.Join(o.check(), err); err != nil {
		return errkind.Invalid.From(err)
	}
	if !accounts.IsProtected() && e.currentAccounts().IsProtected() {
		return errkind.Invalid.Errorf("there would be no token left, and no other way to identify callers, so that everyone could do everything; that takes a restart")
	}
	if err := e.checkOperations(o.Calls); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err) // The command finds the mistake's line by its type.
	}
	hooks, err := adaptWebhooks(o.Webhooks)
	if err != nil {
		return errkind.Invalid.From(err)
	}
	e.core.Webhooks.Replace(hooks)
	e.accounts.Store(&accounts)
	e.core.SetCalling(o.calling())
	e.client.Close() // Its connections and tokens were made with the old certificates and secrets.
	return nil
}

func (e *Engine) currentAccounts() access.Accounts { return *e.accounts.Load() }
