package outbound

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/partner"
)

// Response is what a partner has answered.
type Response struct {
	Code   int
	Header http.Header
	Body   []byte
	// Address is where it came from, fit for a message.
	Address string
	// Admit waits until there is memory to parse a text of the response.
	Admit func(text []byte, isXML bool) error
	// Limit is how many bytes the body may have once it is unpacked, and Reserve waits for the memory to unpack it.
	Limit   int64
	Reserve func(bytes int) error

	// sent is the request that it answers. Without it the credentials are not known, so nothing of the body is repeated.
	sent *request
}

// Succeeded tells whether the status is 2xx.
func (r *Response) Succeeded() bool { return r.Code/100 == 2 }

// StatusText names a status. It leaves out the response's reason phrase, which is the partner's own text.
func StatusText(code int) string {
	if text := http.StatusText(code); text != "" {
		return strconv.Itoa(code) + " " + text
	}
	return strconv.Itoa(code)
}

// StatusError judges a status that stands for no fault. Whatever it is, a partner that names a time to come back means it.
// More continues the error's sentence.
func (r *Response) StatusError(more string) error {
	pause := retryAfter(r.Header)
	asksToWait := r.Code == http.StatusRequestTimeout || r.Code == http.StatusTooEarly || r.Code == http.StatusTooManyRequests
	temporary := pause > 0 || r.Code >= http.StatusInternalServerError || asksToWait
	return &partner.Error{
		Err: fmt.Errorf("%s answered %s%s", r.Address, StatusText(r.Code), more), Permanent: !temporary, RetryAfter: pause,
		Said: r.excerpt(),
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
