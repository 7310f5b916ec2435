package settings

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// secret gets a value anew at each call. Its errors never hold the value.
type secret func() (string, error)

// ReadSecret returns the one line of a file, without the space around it.
func ReadSecret(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", err
	}
	return oneLine("the file "+path, string(data))
}

// VariableSecret is ReadSecret for an environment variable.
func VariableSecret(name string) (string, error) {
	text, found := os.LookupEnv(name)
	if !found {
		return "", fmt.Errorf("the variable %s is not set", name)
	}
	return oneLine("the variable "+name, text)
}

func oneLine(source, text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "", errors.New(source + " is empty")
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", errors.New(source + " must hold one line of text")
	}
	return text, nil
}

// reference returns what env:NAME or file:PATH stands for, or nil for other text.
func (n node) reference() secret {
	if name, found := strings.CutPrefix(n.Value, "env:"); found {
		return func() (string, error) { return VariableSecret(name) }
	}
	if name, found := strings.CutPrefix(n.Value, "file:"); found {
		name = n.resolvePath(name)
		return func() (string, error) { return ReadSecret(name) }
	}
	return nil
}

// secret reads a reference, and tries it once.
func (n node) secret() (secret, error) {
	get := n.reference()
	if get == nil {
		return nil, n.errorf("must be env:NAME or file:PATH, so that this file holds no secret")
	}
	if _, err := get(); err != nil {
		return nil, n.errorf("cannot be read: %w", err)
	}
	return get, nil
}

// secretValue reads a reference, and returns what it stands for now.
func (n node) secretValue() (string, error) {
	get, err := n.secret()
	if err != nil {
		return "", err
	}
	return get()
}

// textOrSecret reads what may be written out, or be a reference.
func (n node) textOrSecret() (secret, error) {
	if n.reference() != nil {
		return n.secret()
	}
	text, err := n.text()
	if err == nil && strings.ContainsFunc(text, unicode.IsControl) {
		err = n.errorf("must be one line of text")
	}
	return func() (string, error) { return text, nil }, err
}
