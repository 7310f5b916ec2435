package settings

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/web/access"
)

const (
	// TokensKey is the key of the file that lists the tokens. It has no flag.
	TokensKey = "tokens"
	// ProcessesKey is the key of the file that has the settings of each process. It has no flag.
	ProcessesKey = "processes"
	partnersKey  = "partners"
	bindingsKey  = "bindings"
)

// FileKey returns the key of the settings file that stands for a flag, or "" if there is none.
func FileKey(flag string) string {
	switch flag {
	case "config":
		return ""
	case "partner":
		return partnersKey
	}
	return flag
}

func (l *Loader) readFile() error {
	top, err := readDocument(l.config)
	if err != nil {
		return err
	}
	graphs := newGraphs()
	known := graphs.readers(l.readPartner)
	l.flags.VisitAll(func(f *pflag.Flag) {
		if key := FileKey(f.Name); key != "" {
			known[key] = func(n node) error { return readFlag(f, n) }
		}
	})
	known[TokensKey] = func(n node) error { return n.eachItem(l.readToken) }
	known[OIDCKey] = l.readOIDC
	known[WebhooksKey] = func(n node) error { return n.eachItem(l.readWebhook) }
	known[ProcessesKey] = func(n node) error { return n.eachKey(l.readProcess) }
	// The file says more about a partner than the flag can, so this key has a reader of its own.
	known[partnersKey] = func(n node) error {
		return n.eachKey(func(link, n node) error { return l.readPartner(link, n, nil) })
	}
	if err := top.fields(known); err != nil {
		return err
	}
	if slices.ContainsFunc(GraphKeys, top.has) {
		l.settings.bindings = graphs.Bound()
		graphs.applyTo(&l.settings.Options)
	}
	err = top.eachKey(l.noteContent)
	l.noteBindings(graphs)
	return err
}

func readFlag(f *pflag.Flag, n node) error {
	if f.Changed {
		return nil
	}
	read := scalar(func(text string) error {
		if _, isPath := f.Value.(path); isPath {
			text = n.resolvePath(text)
		}
		return set(f, text)
	})
	if _, isList := f.Value.(*list); isList {
		return n.eachItem(read)
	}
	return read(n)
}

func (l *Loader) readToken(n node) error {
	var t bpelrun.Token
	n.key = "a token"
	err := n.fields(readers{
		"name":   into(&t.Name, node.text),
		"secret": into(&t.Secret, node.secretValue),
		"roles":  appending(&t.Roles, oneOf(access.Roles()...)),
		"groups": appending(&t.Groups, asWritten),
	})
	switch {
	case err != nil:
		return err
	case t.Name == "" || t.Secret == "" || len(t.Roles) == 0:
		return n.errorf("needs a name, a secret and roles")
	}
	// The engine checks this too, but only here can the error name a line.
	if len(t.Secret) < access.MinSecret {
		return n.errorf("needs a secret of at least %d bytes; 'openssl rand -hex 32' makes one", access.MinSecret)
	}
	l.settings.Options.Tokens = append(l.settings.Options.Tokens, t)
	return nil
}
