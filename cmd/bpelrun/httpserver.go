package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/web/signin"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	stopTimeout   = 3 * time.Second // Callers that are still sending or reading get this long to finish.
)

// httpServer is a server whose certificate and identity provider can be replaced while it runs.
type httpServer struct {
	http.Server
	certificate atomic.Pointer[tls.Certificate] // It is nil without TLS.
	signIn      *signin.Service
}

// newServer sets no time-out for bodies: a request may wait long for its process, so the handler sets those itself.
func newServer(s settings.Settings) (*httpServer, error) {
	certificate, err := loadCertificate(s)
	if err != nil {
		return nil, err
	}
	server := &httpServer{Server: http.Server{
		ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(s.Options.Logger.Handler(), slog.LevelWarn),
	}}
	if transfer := s.Options.Limits.Transfer; transfer > 0 {
		server.ReadHeaderTimeout = min(headerTimeout, transfer)
	}
	server.certificate.Store(certificate)
	return server, nil
}

// loadCertificate returns nil if the settings name none.
func loadCertificate(s settings.Settings) (*tls.Certificate, error) {
	if s.TLSCert == "" {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert %s and --tls-key %s: %w", s.TLSCert, s.TLSKey, err)
	}
	return &certificate, nil
}

// scheme returns the beginning of the server's URLs.
func (s *httpServer) scheme() string {
	if s.certificate.Load() == nil {
		return "http://"
	}
	return "https://"
}

func (s *httpServer) serve(listener net.Listener) error {
	if s.certificate.Load() == nil {
		return s.Serve(listener)
	}
	s.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil }}
	return s.ServeTLS(listener, "", "")
}

// reachableAt returns a listening address with the machine's name in place of "every interface".
func reachableAt(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if name, err := os.Hostname(); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		host = name
	}
	return net.JoinHostPort(host, port)
}

// shutDown closes the engine first, which answers the requests that wait for a process with 503.
func shutDown(server *httpServer, engine *bpelrun.Engine) error {
	err := engine.Close()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return errors.Join(err, server.Close())
	}
	return err
}
