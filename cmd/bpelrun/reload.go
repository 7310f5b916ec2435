package main

import (
	"log/slog"
	"os"
	"strings"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

// reloader gives a running server the settings that are in its files now.
type reloader struct {
	loader *settings.Loader
	engine *bpelrun.Engine
	server *httpServer
	log    *slog.Logger
}

// reload changes everything or nothing, and says which in the log.
func (r reloader) reload() {
	if err := r.apply(); err != nil {
		r.log.Error("the settings were not reloaded, and the old ones stay in force", "error", err)
		return
	}
	r.log.Info("the settings were reloaded")
}

func (r reloader) apply() error {
	s, needRestart, err := r.loader.Reload(os.Args[1:])
	if err != nil {
		return err
	}
	certificate, err := loadCertificate(s)
	if err != nil {
		return err
	}
	provider, err := r.server.signIn.Prepare(s.OIDC)
	if err != nil {
		return err
	}
	s.Options.Authenticate = provider.Hook()
	if err := r.engine.Reload(s.Options); err != nil {
		return s.Operations.Locate(err)
	}
	r.server.signIn.Use(provider)
	r.server.certificate.Store(certificate)
	if err := s.CheckPartners(r.engine.Processes()); err != nil {
		r.log.Warn(err.Error())
	}
	if needRestart != nil {
		r.log.Warn("these keys have changed, and take a restart", "keys", strings.Join(needRestart, ", "))
	}
	return nil
}
