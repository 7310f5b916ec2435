package outbound

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// Protocol writes a call into a message, which begins as a POST to the partner's address without a body.
type Protocol func(call *partner.Request, m *Message) error

// Message is an HTTP request, with the way to read its response.
type Message struct {
	Method string
	To     *url.URL
	Header http.Header
	Body   []byte
	// PrivateHeader overrides Header, and does not follow a redirect to another server.
	PrivateHeader http.Header
	// BodyHasCredentials means that the message cannot follow a redirect to another server.
	BodyHasCredentials bool
	// FollowSeeOther means that after a 303 the answer is fetched from its Location, by GET.
	FollowSeeOther bool
	// Read gets every response but a redirect, and the success of a one-way call. It must call Response.Admit before it parses.
	Read func(*Response) (message.Answer, error)
}

// plainJSON is the protocol of the operations whose messages are JSON already, such as bindings.
func plainJSON(call *partner.Request, m *Message) error {
	m.Header.Set("Content-Type", "application/json")
	m.Body = payload.PlainText(call.Body)
	m.Read = func(response *Response) (message.Answer, error) {
		if err := response.Admit(response.Body, false); err != nil {
			return message.Answer{}, err
		}
		if !response.Succeeded() {
			return message.Answer{}, response.StatusError("")
		}
		body, err := call.Operation.Output.FromJSON(response.Body)
		if err != nil {
			return message.Answer{}, Permanent("the answer of %s is wrong: %w", response.Address, err)
		}
		return message.Answer{Body: body}, nil
	}
	return nil
}

// Permanent returns an error that another attempt would meet too.
func Permanent(format string, args ...any) error {
	return partner.Permanent(fmt.Errorf(format, args...))
}

// Redacted returns a URL without the parts in which credentials travel.
func Redacted(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
