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
	// inForce are the settings of the start, or of the last reload that has succeeded.
	inForce settings.Settings
}

// reload changes everything or nothing, and says which in the log.
func (r *reloader) reload() {
	if err := r.apply(); err != nil {
		r.log.Error("the settings were not reloaded, and the old ones stay in force", "error", err)
		return
	}
	r.log.Info("the settings were reloaded")
}

// apply changes nothing before Engine.Reload, and cannot fail after it.
func (r *reloader) apply() error {
	s, needRestart, err := r.loader.Reload(os.Args[1:])
	if err != nil {
		return err
	}
	if err := r.loader.CheckBindings(r.inForce, s); err != nil {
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
	r.inForce = s
	warnOfUnusedSettings(r.log, s, r.engine.Processes())
	if needRestart != nil {
		r.log.Warn("these keys have changed, and take a restart", "keys", strings.Join(needRestart, ", "))
	}
	return nil
}

// warnOfUnusedSettings names what the settings have for no deployed process, which may be misspelt.
func warnOfUnusedSettings(log *slog.Logger, s settings.Settings, processes []bpelrun.Process) {
	if err := s.CheckPartners(processes); err != nil {
		log.Warn(err.Error() + "; deploy its process or remove it, or else the next start may be refused")
	}
	for _, class := range s.UnusedBindings(processes) {
		log.Warn("no deployed process needs this binding", "binding", class)
	}
	for _, name := range s.UnknownProcesses(processes) {
		log.Warn("the settings name a process that is not deployed", "process", name)
	}
}
