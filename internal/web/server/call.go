package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/internal/web/compression"
)

// Values of Content-Type, which all responses share.
var (
	jsonType    = []string{jsonMedia}
	xmlType     = []string{xmlMedia + "; charset=utf-8"}
	problemType = []string{problemMedia}
	textType    = []string{textMedia + "; charset=utf-8"}
)

// call is a request with the writer of its answer.
//
// The caller has the time in transfer to send the body, from the start, and again to read the answer, from its first byte. No
// deadline runs in between, so a request may wait any time for its reply. A ResponseWriter that has no deadlines, as
// behind some middleware, leaves slow callers to the program that embeds the engine.
type call struct {
	http.ResponseWriter
	r        *http.Request
	body     io.Reader // It is that of r, with whatever has been peeked at put back.
	transfer time.Duration
	unread   bool // There is a body, and it has not been read to its end.
	status   int  // It is zero until the answer has begun.

	pattern     string // The metrics count the request under this pattern.
	action      string // It names an operator's action in the log, and is empty otherwise.
	caller      *access.Account
	hasLogin    bool // The caller is known by a UsernameToken in the body.
	query       query
	actionRoles actionRoles
	services    []catalog.Service // They are set if the path is that of a soap:address.

	reserved memory.Reservation // It covers the body until the call ends or the engine takes it over.
}

func newCall(w http.ResponseWriter, r *http.Request, transfer time.Duration) *call {
	c := &call{ResponseWriter: w, r: r, body: r.Body, transfer: transfer, unread: r.ContentLength != 0}
	if c.unread {
		_ = c.connection().SetReadDeadline(time.Now().Add(transfer))
	}
	return c
}

func (c *call) ctx() context.Context { return c.r.Context() }

func (c *call) id() string { return c.r.PathValue("id") }

func (c *call) connection() *http.ResponseController {
	return http.NewResponseController(c.ResponseWriter)
}

func (c *call) renewWriteDeadline() { _ = c.connection().SetWriteDeadline(time.Now().Add(c.transfer)) }

func (c *call) WriteHeader(status int) {
	if c.unread && status >= http.StatusBadRequest {
		c.Header().Set("Connection", "close") // Otherwise net/http would read the body before it sent the refusal.
	}
	c.status = status
	c.renewWriteDeadline()
	c.ResponseWriter.WriteHeader(status)
}

func (c *call) Write(data []byte) (int, error) {
	if c.status == 0 {
		c.WriteHeader(http.StatusOK)
	}
	return c.ResponseWriter.Write(data)
}

func (c *call) send(status int, contentType []string, data []byte) {
	header := c.Header()
	// Most clients accept gzip without being told to, so only one that has sent it is taken to want it.
	if compression.IsGzip(c.r.Header) && compression.Accepted(c.r.Header) && c.caller != nil {
		data = compression.Compress(data, header)
	}
	header["Content-Type"] = contentType
	header["Content-Length"] = []string{strconv.Itoa(len(data))}
	c.WriteHeader(status)
	_, _ = c.Write(data) // It fails only if the caller has gone.
}

func encode[T any](value T) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return buffer.Bytes(), err
}

func sendJSON[T any](c *call, status int, value T) error {
	data, err := encode(value)
	if err == nil {
		c.send(status, jsonType, data)
	}
	return err
}
