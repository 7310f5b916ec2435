// Package outbound carries calls to partners over HTTP: connections, credentials, redirects, limits and what a status means.
// A Protocol says what is sent, and reads what comes back.
package outbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/compression"
)

const (
	defaultTimeout   = 2 * time.Minute
	defaultMaxAnswer = 16 << 20
	maxConnections   = 256 // to one host
)

// Options are a client's settings.
type Options struct {
	MaxAnswer int64 // in bytes, unpacked; the default is 16 MiB
	Tracer    *telemetry.Tracer
	// Protocol is for the operations that have XML types. Any other is sent its JSON as it is.
	Protocol Protocol
}

// Client calls partners over HTTP.
type Client struct {
	options Options
	// Not an http.Client, which turns a redirected POST into a GET, hands other hosts all but a few well-known headers,
	// and puts whole URLs into its errors.
	connections connections
	tokens      sync.Map // It maps a tokenKey to its *tokenCache.
}

// NewClient returns a client with connections of its own.
func NewClient(o Options) *Client {
	o.MaxAnswer = min(cmp.Or(o.MaxAnswer, defaultMaxAnswer), math.MaxInt64-1)
	return &Client{options: o}
}

// Close lets go of the connections and access tokens, which is also due when the settings are replaced. Calls that have
// begun go on, and later ones get new connections and tokens.
func (c *Client) Close() {
	c.connections.close()
	c.tokens.Clear()
}

// Call is a partner.Func. It makes one attempt.
func (c *Client) Call(ctx context.Context, r *partner.Request, done func(message.Answer, error)) {
	header := http.Header{}
	end := c.options.Tracer.Call(r.Trace, r.Link.Name+"/"+r.Operation.Name, r.Instance, header)
	answer, err := c.call(ctx, r, header)
	if answer.Fault != nil {
		end(errors.New(answer.Fault.Name)) // The fault's text and data are the process's, not the collector's.
	} else {
		end(err)
	}
	done(answer, err)
}

func (c *Client) call(ctx context.Context, r *partner.Request, header http.Header) (message.Answer, error) {
	p, err := c.newRequest(r, header)
	if failure, isJudged := errors.AsType[*partner.Error](err); isJudged {
		failure.Unprepared = true
	}
	if err != nil {
		return message.Answer{}, err
	}
	r.Memory.Printed(len(p.Body))
	timeout := cmp.Or(r.Settings.Timeout, defaultTimeout)
	attempt, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := c.exchange(attempt, r, p)
	if _, judged := errors.AsType[*partner.Error](err); err == nil || judged {
		return answer, err
	}
	switch {
	case attempt.Err() != nil && ctx.Err() == nil && timeout == r.Link.Timeout:
		err = fmt.Errorf("no answer within %v, which its .endpoint file sets", timeout)
	case attempt.Err() != nil && ctx.Err() == nil:
		err = fmt.Errorf("no answer within %v (%s)", timeout, option.CallTimeout)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the connection closed before the answer was complete")
	}
	return message.Answer{}, fmt.Errorf("%s: %w", Redacted(p.To), err)
}

func (c *Client) send(ctx context.Context, r *partner.Request, p *request) (*http.Response, error) {
	if r.Settings.OAuth2 != nil {
		return c.sendWithToken(ctx, r, p)
	}
	return p.send(ctx, &c.connections)
}

// exchange returns a partner.Error for what the partner said, and any other error for what the connection did.
func (c *Client) exchange(ctx context.Context, r *partner.Request, p *request) (message.Answer, error) {
	response, err := c.send(ctx, r, p)
	if err != nil {
		return message.Answer{}, err
	}
	defer response.Body.Close()
	limit := c.options.MaxAnswer
	text := r.Memory.Texts().Nothing()
	defer text.Release()
	answer := &Response{Code: response.StatusCode, Header: response.Header, Address: Redacted(p.To), sent: p}
	answer.Admit = func(text []byte, isXML bool) error {
		err := r.Memory.AdmitAnswer(text, isXML)
		if errors.Is(err, memory.ErrTooLarge) {
			return Permanent("the answer of %s is refused: %w", answer.Address, err)
		}
		return err
	}
	answer.Limit = limit
	answer.Reserve = func(bytes int) error { return text.Grow(ctx, bytes) }
	body, length, err := compression.Open(response.Body, response.ContentLength, response.Header)
	if err == nil {
		answer.Body, err = memory.Read(body, length, limit, answer.Reserve)
	}
	tooLarge := errors.Is(err, memory.ErrTooLong)
	switch {
	case answer.Succeeded() && r.Operation.OneWay:
		return message.Answer{}, nil
	case err != nil && !tooLarge:
		return message.Answer{}, err
	case tooLarge && answer.Succeeded():
		return message.Answer{}, Permanent("%s answered with more than %d bytes; raise %s", answer.Address, limit, option.MaxMessage)
	case tooLarge:
		return message.Answer{}, answer.StatusError(" with more bytes than " + option.MaxMessage.String() + " allows")
	}
	return p.Read(answer)
}
