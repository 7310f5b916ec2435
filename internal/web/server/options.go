package server

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/bpelrun/bpelrun/internal/report/telemetry"
	"github.com/bpelrun/bpelrun/internal/web/access"
	"github.com/bpelrun/bpelrun/store"
)

// The defaults of the limits.
const (
	DefaultMessageBytes = 16 << 20
	DefaultUploadBytes  = 64 << 20
	DefaultTransfer     = time.Minute
)

// Options are a server's settings. Zero values take the defaults.
type Options struct {
	// Dialect is that of the uploads that name none. If it is empty too, it is recognised.
	Dialect string
	Logger  *slog.Logger
	Tracer  *telemetry.Tracer
	// Accounts returns who may do what now. If it is nil or they are not protected, every caller may do everything.
	Accounts func() access.Accounts
	// UserGroups has groups of users, by their names, for when a user is named by another caller.
	UserGroups map[string][]string
	// Hosts are the names by which a server without tokens may be called, besides localhost, IP addresses and the
	// host of BaseURL. "*" is any.
	Hosts   []string
	BaseURL string

	// MessageBytes bounds a request's body, and UploadBytes a zip, both packed and unpacked.
	MessageBytes, UploadBytes int64
	// Transfer is the time that a caller has to send a body, and again to read an answer.
	Transfer time.Duration

	// Store is the engine's. It can be backed up and compacted if it is a store.File.
	Store store.Store
}

func (o Options) withDefaults() Options {
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Accounts == nil {
		o.Accounts = func() access.Accounts { return access.Accounts{} }
	}
	o.MessageBytes = cmp.Or(o.MessageBytes, DefaultMessageBytes)
	o.UploadBytes = cmp.Or(o.UploadBytes, DefaultUploadBytes)
	o.Transfer = cmp.Or(o.Transfer, DefaultTransfer)
	return o
}
