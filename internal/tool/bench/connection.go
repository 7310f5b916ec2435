package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
)

// connections is an HTTP/1.1 client that does its I/O on the caller's goroutine. net/http's own hands each request
// to two more, and on a machine that the server shares, their time is taken from it.
type connections struct {
	address string
	mu      sync.Mutex
	idle    []*connection
}

type connection struct {
	net.Conn
	reader  *bufio.Reader
	request []byte
}

func (cs *connections) take(ctx context.Context) (*connection, error) {
	cs.mu.Lock()
	if last := len(cs.idle) - 1; last >= 0 {
		c := cs.idle[last]
		cs.idle = cs.idle[:last]
		cs.mu.Unlock()
		return c, nil
	}
	cs.mu.Unlock()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", cs.address)
	if err != nil {
		return nil, err
	}
	return &connection{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

type response struct {
	status     int
	retryAfter string
	body       []byte
	last       bool // the server closes the connection
}

func (cs *connections) do(ctx context.Context, method, path string, p post) (response, error) {
	c, err := cs.take(ctx)
	if err != nil {
		return response{}, err
	}
	defer context.AfterFunc(ctx, func() { c.Close() })()
	c.request = fmt.Appendf(c.request[:0], "%s %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n", method, path, cs.address, len(p.body))
	c.request = p.appendHeaders(c.request)
	c.request = append(c.request, "\r\n"...)
	c.request = append(c.request, p.body...)
	r, err := c.exchange()
	if err != nil || r.last {
		c.Close()
		return r, err
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.idle = append(cs.idle, c)
	return r, nil
}

func (p post) appendHeaders(request []byte) []byte {
	if p.key != "" {
		request = fmt.Appendf(request, "Idempotency-Key: %s\r\n", p.key)
	}
	switch {
	case p.soap:
		return fmt.Appendf(request, "Content-Type: text/xml; charset=utf-8\r\nSOAPAction: \"%s\"\r\n", p.operation)
	case p.xml:
		return append(request, "Content-Type: application/xml\r\n"...)
	}
	return append(request, "Content-Type: application/json\r\n"...)
}

func (c *connection) exchange() (response, error) {
	// A server that refuses a long body stops reading it, so there may be an answer although the write has failed.
	_, unsent := c.Write(c.request)
	r, err := c.readResponse()
	if err != nil {
		return response{}, cmp.Or(unsent, err)
	}
	return r, nil
}

func (c *connection) readResponse() (response, error) {
	r, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return response{}, err
	}
	defer r.Body.Close()
	body, err := io.ReadAll(r.Body)
	return response{r.StatusCode, r.Header.Get("Retry-After"), body, r.Close}, err
}

func (cs *connections) close() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	for _, c := range cs.idle {
		c.Close()
	}
	cs.idle = nil
}
