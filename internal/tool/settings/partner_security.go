package settings

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"strings"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/web/pemfile"
)

// securityReaders read the keys of a partner that say how it is reached, and the credentials that are not fixed headers.
func securityReaders(calls *bpelrun.Calls) readers {
	return readers{
		"oauth2":         into(&calls.OAuth2, node.oauth2),
		"username-token": into(&calls.UsernameToken, node.usernameToken),
		"certificate":    into(&calls.Certificate, node.certificate),
		"ca":             into(&calls.CA, node.authorities),
		"proxy":          into(&calls.Proxy, node.proxy),
		"mtom":           into(&calls.MTOM, node.trueOrFalse),
		"gzip":           into(&calls.Gzip, node.trueOrFalse),
	}
}

func (n node) oauth2() (*bpelrun.OAuth2, error) {
	var o bpelrun.OAuth2
	var clientSecret secret
	err := n.fields(readers{
		"token-url":     scalar(parsed(&o.TokenURL, parseTokenURL).Set),
		"client-id":     into(&o.ClientID, node.currentText),
		"client-secret": into(&clientSecret, node.secret),
		"scopes":        appending(&o.Scopes, asWritten),
		"audience":      into(&o.Audience, node.text),
	})
	if err == nil && (o.TokenURL == "" || o.ClientID == "") {
		err = n.errorf("needs a token-url and a client-id")
	}
	o.ClientSecret = clientSecret
	return &o, err
}

func parseTokenURL(text string) (string, error) {
	if u := httpurl.Parse(text); u == nil || u.User != nil {
		return "", errors.New("must be an http or https URL, without a user or password")
	}
	return text, nil
}

func (n node) usernameToken() (*bpelrun.UsernameToken, error) {
	var token bpelrun.UsernameToken
	var password secret
	err := n.fields(readers{
		"user":      into(&token.User, node.currentText),
		"password":  into(&password, node.secret),
		"digest":    into(&token.Digest, node.trueOrFalse),
		"timestamp": into(&token.Timestamp, node.trueOrFalse),
	})
	if err == nil && (token.User == "" || password == nil) {
		err = n.errorf("needs a user and a password")
	}
	token.Password = password
	return &token, err
}

func (n node) certificate() (*tls.Certificate, error) {
	var chain, key []byte
	if err := n.fields(readers{"cert": into(&chain, node.pemFile), "key": into(&key, node.pemFile)}); err != nil {
		return nil, err
	}
	if chain == nil || key == nil {
		return nil, n.errorf("needs a cert and a key")
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, n.errorf("must be a certificate and its key, in PEM and without a passphrase: %w", err)
	}
	return &certificate, nil
}

func (n node) authorities() (*x509.CertPool, error) { return readPEM(n, pemfile.ReadAuthorities) }

func (n node) pemFile() ([]byte, error) { return readPEM(n, pemfile.Read) }

// readPEM reads the file whose path a node has, which may be written as a reference.
func readPEM[Content any](n node, read func(path string) (Content, error)) (content Content, err error) {
	path, err := n.text()
	if err != nil {
		return content, err
	}
	if strings.Contains(path, "-----BEGIN") || strings.HasPrefix(path, "env:") {
		return content, n.errorf("must be the path of a file")
	}
	content, err = read(n.resolvePath(strings.TrimPrefix(path, "file:")))
	if err != nil {
		return content, n.errorf("cannot be read: %w", err)
	}
	return content, nil
}

func (n node) proxy() (*url.URL, error) {
	text, err := n.currentText()
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(text)
	if err != nil || !partner.ValidProxy(u) {
		return nil, n.errorf("must be an http, https or socks5 URL")
	}
	if u.User != nil && n.reference() == nil {
		return nil, n.errorf("has a user or password, so it must be env:NAME or file:PATH")
	}
	return u, nil
}

// currentText reads text, or what a reference stands for now.
func (n node) currentText() (string, error) {
	get, err := n.textOrSecret()
	if err != nil {
		return "", err
	}
	return get()
}

func (n node) trueOrFalse() (value bool, err error) {
	if n.isNull() || n.Decode(&value) != nil {
		return false, n.errorf("must be true or false")
	}
	return value, nil
}
