package server

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/compression"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

// loginBytes is how much of a body is read, and how much is unpacked, before its sender is known.
const loginBytes = 32 << 10

// soapRefusal is an error that is answered with a SOAP fault, not with a problem document.
type soapRefusal struct{ soap.Response }

func (soapRefusal) Error() string { return "the request is refused with a SOAP fault" }

// findByLogin returns the account of the WS-Security UsernameToken in a SOAP request that has no Authorization header.
// It returns nil and no error if there is no such UsernameToken.
func findByLogin(accounts access.Accounts, c *call, r *route) (*access.Account, error) {
	isEnvelope := r.path == soapPath && r.method == http.MethodPost
	if !isEnvelope || c.r.Header.Get("Authorization") != "" {
		return nil, nil
	}
	login := soap.FindLogin(peekBody(c), c.r.Header.Get("Content-Type"))
	if login == nil {
		return nil, nil
	}
	caller := accounts.Find(login.Password)
	if fault := login.Refusal(caller != nil && caller.Name == login.User, time.Now()); fault != nil {
		return nil, soapRefusal{*fault}
	}
	return caller, nil
}

// peekBody returns the beginning of the body, unpacked, and leaves the whole body to be read. Whoever does that meets its errors.
func peekBody(c *call) []byte {
	sent, _ := io.ReadAll(io.LimitReader(c.body, loginBytes))
	c.body = io.MultiReader(bytes.NewReader(sent), c.body)
	unpacked, _, err := compression.Open(bytes.NewReader(sent), int64(len(sent)), c.r.Header)
	if err != nil {
		return nil
	}
	beginning, _ := io.ReadAll(io.LimitReader(unpacked, loginBytes))
	return beginning
}

// isOwnPassword tells whether a password in a call's envelope is the secret of a token, and so must not reach a process.
func (s *server) isOwnPassword(c *call, password string) bool {
	return c.hasLogin || s.Accounts().Find(password) != nil
}
