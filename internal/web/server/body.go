package server

import (
	"errors"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/web/compression"
)

// readBody refuses a body of more than limit bytes by the name of the limit's setting. A long one waits for memory.
// The limit holds for a compressed body once it is unpacked.
func (s *server) readBody(c *call, limit int64, setting option.Name) ([]byte, error) {
	var refusal error
	c.reserved = s.engine.Memory.Texts.Nothing()
	if c.r.ContentLength > limit {
		return nil, tooLarge("the body", limit, setting)
	}
	var data []byte
	body, length, err := compression.Open(c.body, c.r.ContentLength, c.r.Header)
	if err == nil {
		data, err = memory.Read(body, length, limit, func(bytes int) error {
			refusal = c.reserved.GrowForCaller(c.ctx(), bytes)
			_ = c.connection().SetReadDeadline(time.Now().Add(c.transfer)) // The wait was not the caller's doing.
			return refusal
		})
	}
	switch {
	case err == nil:
		c.unread = false
		_ = c.connection().SetReadDeadline(time.Time{})
		return data, nil
	case refusal != nil:
		return nil, refusal
	case errors.Is(err, memory.ErrTooLong):
		return nil, tooLarge("the body", limit, setting)
	case errors.Is(err, compression.ErrUnsupported):
		c.Header().Set("Accept-Encoding", "gzip")
		return nil, problemf(http.StatusUnsupportedMediaType, "%v", err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, problemf(http.StatusRequestTimeout, "the body did not arrive within %v; the server's %s sets that", c.transfer, option.TransferTime)
	}
	return nil, problemf(http.StatusBadRequest, "the body cannot be read: %v", err)
}

// readMessage reads a body, and waits until there is memory to parse it.
func (s *server) readMessage(c *call, isXML bool) ([]byte, error) {
	data, err := s.readBody(c, s.MessageBytes, option.MaxMessage)
	if err != nil {
		return nil, err
	}
	return data, s.admit(c, data, isXML)
}

// admit exchanges the memory for reading a body for the memory to parse it.
func (s *server) admit(c *call, data []byte, isXML bool) error {
	parsed, err := s.engine.AdmitText(c.ctx(), data, isXML)
	c.reserved.Release()
	c.reserved = parsed
	return err
}

func tooLarge(what string, limit int64, setting option.Name) error {
	size := strconv.FormatInt(limit, 10) + " bytes"
	if limit%(1<<20) == 0 {
		size = strconv.FormatInt(limit>>20, 10) + " MiB"
	}
	return problemf(http.StatusRequestEntityTooLarge, "%s is larger than %s; the server's %s sets that", what, size, setting)
}
