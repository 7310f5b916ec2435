// Package partner is the contract between the engine and whatever carries out a call: the SOAP client, Go code or a mock.
package partner

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
)

// Func carries out a call, on the goroutine of the strand that made it, and calls done once, then or later.
// A fault of the partner is an answer. An error means that the call may not have arrived, and it is sent again.
// The context ends when the calling activity is terminated or the engine closes.
type Func func(ctx context.Context, r *Request, done func(message.Answer, error))

// Request is one attempt at a call. Its Body must not be changed.
type Request struct {
	*outline.Call
	Process *outline.Process
	// ProcessName is what users know the process by, and Identity what the store does.
	ProcessName, Identity string
	Instance              string
	Address               string
	Body                  message.Body
	IdempotencyKey        string // It is the same each time that the call is sent.
	// SupplyAction means that a SOAP call has an action even where its binding gives none, if the receiver may need one.
	SupplyAction bool
	// Settings are those of all the keys that apply to the link, merged.
	Settings Calls
	// SharedClient is the Client that is set for all partners, or nil.
	SharedClient *http.Client
	// Allowed tells whether a redirect may lead to a URL.
	Allowed func(*url.URL) bool
	Trace   string // a trace context as package telemetry writes it, or empty
	Memory  Memory
}

// Memory is how a call keeps within the engine's memory.
type Memory interface {
	// Printed says that a text of some bytes has been made of the request's Body, which is not used again.
	Printed(bytes int)
	// Texts is the pool for reading the answer from the network.
	Texts() *memory.Pool
	// AdmitAnswer is called with the text of an answer before that is parsed. It waits for memory, which stays reserved
	// until the instance has the answer, or fails with memory.ErrTooLarge.
	AdmitAnswer(text []byte, isXML bool) error
}

// Error says more of a failed call than that it may be tried again.
type Error struct {
	Err        error
	Permanent  bool          // Trying again will not help until someone has changed something.
	RetryAfter time.Duration // the least pause that the partner asked for
	Unprepared bool          // The request could not be made up, so nothing was sent.
	// Said is the start of what the partner wrote about the failure. It is for operators, so it is no part of Err, which
	// also reaches the process, its callers and traces.
	Said string
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Permanent marks an error as one that another attempt will meet too.
func Permanent(err error) error { return &Error{Err: err, Permanent: true} }

// Calls says how a partner is called. A zero field is left to wider settings, and in the end to its default.
//
// It is public as bpelrun.Calls, and so is whatever is added to it.
type Calls struct {
	Timeout  time.Duration // of one attempt; the default is 2 minutes
	Attempts int           // the default is 5
	Pause    time.Duration // before the second attempt, and doubling up to 5 minutes; the default is 1 second
	// Header gives a URL's credentials and other headers, anew for each attempt. They are neither stored nor logged.
	Header func() (http.Header, error)
	// OAuth2 and UsernameToken are credentials too. A key that sets one of the three takes none of them from a wider key.
	OAuth2        *OAuth2
	UsernameToken *UsernameToken // It is for SOAP only, and cannot be set together with Operations.

	Certificate *tls.Certificate // the client's, for mutual TLS
	CA          *x509.CertPool   // the authorities that are trusted instead of the system's
	Proxy       *url.URL         // the default comes from HTTPS_PROXY, HTTP_PROXY and NO_PROXY
	// Client sends the requests, in place of Certificate, CA and Proxy. Its CheckRedirect is not used. One that is set for
	// a single partner is used only for that partner's own server, since it may hold credentials.
	Client *http.Client

	MTOM bool // SOAP requests are sent as MTOM.
	Gzip bool // Requests are compressed.
	// Operations, by their names in the WSDL, make the partner one that is called with JSON in place of SOAP.
	Operations map[string]HTTPOperation
}
