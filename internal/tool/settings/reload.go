package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"
)

// reloadable has the keys of the file that a running server takes up.
var reloadable = []string{TokensKey, OIDCKey, partnersKey, WebhooksKey, "partner-host", "call-timeout", "call-attempts", "call-pause", "tls-cert", "tls-key"}

// Reload reads the settings anew, from the arguments that the program was started with. It also returns the keys of the file that
// have changed since Load, and that only a restart takes up.
func (l *Loader) Reload(arguments []string) (s Settings, needRestart []string, err error) {
	flags := pflag.NewFlagSet("reload", pflag.ContinueOnError)
	again := Define(flags)
	if err := flags.Parse(arguments); err != nil {
		return s, nil, err
	}
	s, err = again.Load()
	if err != nil {
		return s, nil, err
	}
	if (s.TLSCert == "") != (l.settings.TLSCert == "") {
		return s, nil, errors.New("turning TLS on or off takes a restart")
	}
	both := maps.Clone(l.fileContent)
	maps.Copy(both, again.fileContent)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if l.fileContent[key] != again.fileContent[key] && !slices.Contains(reloadable, key) {
			needRestart = append(needRestart, key)
		}
	}
	return s, needRestart, nil
}

// CheckBindings fails if a binding would change between a script and an address. A reload takes up addresses but no
// scripts, so it would make only half of that change.
func (l *Loader) CheckBindings(inForce, next Settings) error {
	for _, class := range next.bindings {
		losesAddress := inForce.Options.Addresses[class] != "" && next.Options.Scripts[class] != ""
		keepsScript := l.settings.Options.Scripts[class] != "" && next.Options.Addresses[class] != ""
		if losesAddress || keepsScript {
			return fmt.Errorf("changing the binding %s between a script and an address takes a restart", class)
		}
	}
	return nil
}

// noteBindings keeps only what a reload does not take up. That includes the text of a script in a file of its own.
func (l *Loader) noteBindings(g *Graphs) {
	l.fileContent[bindingsKey] = fmt.Sprint(g.scripts, g.waiting)
}

// noteContent keeps what a key of the file says, without its comments and layout.
func (l *Loader) noteContent(key, value node) error {
	var content any
	_ = value.Decode(&content) // The key's own reader has accepted the value.
	l.fileContent[key.key] = fmt.Sprint(content)
	return nil
}
