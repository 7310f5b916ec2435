package soap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const (
	defaultTimeout   = 2 * time.Minute
	defaultMaxAnswer = 16 << 20
	maxConnections   = 256 // to one host
)

// ClientOptions are a client's settings. The zero value is ready for use.
type ClientOptions struct {
	MaxAnswer int64 // in bytes, unpacked; the default is 16 MiB
	Tracer    *telemetry.Tracer
}

// Client calls partners over HTTP.
type Client struct {
	options ClientOptions
	// Not an http.Client, which turns a redirected POST into a GET, hands other hosts all but a few well-known headers,
	// and puts whole URLs into its errors.
	transport *http.Transport
}

// NewClient returns a client with connections of its own.
func NewClient(o ClientOptions) *Client {
	o.MaxAnswer = min(cmp.Or(o.MaxAnswer, defaultMaxAnswer), math.MaxInt64-1)
	return &Client{o, &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections,
		IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: 10 * time.Second,
	}}
}

// Close closes the connections that are idle.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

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
	p, err := newPost(r, header)
	if failure, isJudged := errors.AsType[*partner.Error](err); isJudged {
		failure.Unprepared = true
	}
	if err != nil {
		return message.Answer{}, err
	}
	r.Memory.Printed(len(p.body))
	timeout := cmp.Or(r.Timeout, defaultTimeout)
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
	return message.Answer{}, fmt.Errorf("%s: %w", redacted(p.to), err)
}

// exchange returns a partner.Error for what the partner said, and any other error for what the connection did.
func (c *Client) exchange(ctx context.Context, r *partner.Request, p *post) (message.Answer, error) {
	response, err := p.send(ctx, c.transport)
	if err != nil {
		return message.Answer{}, err
	}
	defer response.Body.Close()
	address, limit := redacted(p.to), c.options.MaxAnswer
	text := r.Memory.Texts().Nothing()
	defer text.Release()
	data, err := memory.Read(response.Body, response.ContentLength, limit, func(bytes int) error { return text.Grow(ctx, bytes) })
	tooLarge := errors.Is(err, memory.ErrTooLong)
	switch {
	case succeeded(response) && r.Operation.OneWay:
		return message.Answer{}, nil
	case err != nil && !tooLarge:
		return message.Answer{}, err
	case tooLarge && succeeded(response):
		return message.Answer{}, permanent("%s answered with more than %d bytes; raise %s", address, limit, option.MaxMessage)
	case tooLarge:
		return message.Answer{}, statusError(address, response, " with more bytes than "+option.MaxMessage.String()+" allows")
	}
	shape := r.Operation.Output
	if err := r.Memory.AdmitAnswer(data, shape.Plain == nil); errors.Is(err, memory.ErrTooLarge) {
		return message.Answer{}, permanent("the answer of %s is refused: %w", address, err)
	} else if err != nil {
		return message.Answer{}, err
	}
	if shape.Plain == nil {
		return readAnswer(r, p.binding, address, response, data)
	}
	if !succeeded(response) {
		return message.Answer{}, statusError(address, response, "")
	}
	body, err := shape.FromJSON(data)
	if err != nil {
		return message.Answer{}, permanent("the answer of %s is wrong: %w", address, err)
	}
	return message.Answer{Body: body}, nil
}

func readAnswer(r *partner.Request, b binding, address string, response *http.Response, data []byte) (message.Answer, error) {
	_, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	e, refused := open(data, parameters["charset"])
	fault, faulted := e.fault()
	switch {
	case faulted && r.FailsOnUndeclaredFault && fault.declared(r) == nil:
		return message.Answer{}, fault.failure(r, address)
	case faulted:
		return message.Answer{Fault: fault.thrown(r)}, nil
	case !succeeded(response):
		return message.Answer{}, statusError(address, response, "")
	case len(data) == 0 && len(r.Operation.Output.Parts) > 0:
		return message.Answer{}, permanent("%s answered %s without a reply", address, status(response))
	case len(data) == 0:
		return message.Answer{}, nil
	case refused != nil:
		return message.Answer{}, permanent("the answer of %s cannot be read: %s", address, refused.Reason)
	}
	output := b.output()
	if unread := e.notUnderstood(func(entry *xmltree.Node) bool { return output.reads(r.Process, entry) }); unread != nil {
		return message.Answer{}, permanent("in the answer of %s, %s", address, notReadBy(r.Process, unread).Reason)
	}
	if err := e.checkReferences(); err != nil {
		return message.Answer{}, permanent("the answer of %s cannot be read: %w", address, err)
	}
	found, err := output.locate(r.Process.WSDL.Schemas, &e)
	if err != nil {
		return message.Answer{}, permanent("the answer of %s is not the operation's output: %w", address, err)
	}
	return message.Answer{Body: output.read(r.Process, &e, found)}, nil
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

// status leaves out the reason phrase, which is the partner's own text.
func status(response *http.Response) string {
	if text := http.StatusText(response.StatusCode); text != "" {
		return strconv.Itoa(response.StatusCode) + " " + text
	}
	return strconv.Itoa(response.StatusCode)
}

// statusError judges a status without a SOAP fault. Whatever it is, a partner that names a time to come back means it.
func statusError(address string, response *http.Response, more string) error {
	code := response.StatusCode
	pause := retryAfter(response.Header)
	asksToWait := code == http.StatusRequestTimeout || code == http.StatusTooEarly || code == http.StatusTooManyRequests
	temporary := pause > 0 || code >= http.StatusInternalServerError || asksToWait
	return &partner.Error{
		Err: fmt.Errorf("%s answered %s%s", address, status(response), more), Permanent: !temporary, RetryAfter: pause,
	}
}

// retryAfter measures a date against the partner's own clock, if the answer shows that.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(at.Sub(now), 0)
}

func permanent(format string, args ...any) error {
	return partner.Permanent(fmt.Errorf(format, args...))
}

// redacted returns a URL without the parts in which credentials travel.
func redacted(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }
