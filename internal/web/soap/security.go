package soap

import (
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // The UsernameToken profile prescribes it.
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// These are the names of WS-Security 1.0, which 1.1 keeps.
const (
	securityPrefix    = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
	securityNamespace = securityPrefix + "wssecurity-secext-1.0.xsd"
	utilityNamespace  = securityPrefix + "wssecurity-utility-1.0.xsd"
	passwordText      = securityPrefix + "username-token-profile-1.0#PasswordText"
	passwordDigest    = securityPrefix + "username-token-profile-1.0#PasswordDigest"
	base64Encoding    = securityPrefix + "soap-message-security-1.0#Base64Binary"
)

const (
	timestampLife   = 5 * time.Minute
	timestampLayout = "2006-01-02T15:04:05.000Z"
)

var (
	securityName      = xml.Name{Space: securityNamespace, Local: "Security"}
	usernameTokenName = xml.Name{Space: securityNamespace, Local: "UsernameToken"}
	timestampName     = xml.Name{Space: utilityNamespace, Local: "Timestamp"}
)

func isSecurity(entry *xmltree.Node) bool { return xmltree.Name(entry) == securityName }

func isSecurityFault(name xml.Name) bool { return name.Space == securityNamespace }

// addUsernameToken adds the Security header of a call. There may be only one, so it takes in what the process has put in its own.
func (e *envelope) addUsernameToken(settings *partner.UsernameToken, now time.Time) error {
	password, err := settings.Password()
	if err != nil {
		return fmt.Errorf("reading the password of its UsernameToken: %w", err)
	}
	created := now.UTC().Format(timestampLayout)
	security := e.newMandatorySecurity()
	if settings.Timestamp {
		timestamp := xmltree.NewElement(timestampName)
		xmltree.Append(timestamp, leaf(utilityNamespace, "Created", created))
		xmltree.Append(timestamp, leaf(utilityNamespace, "Expires", now.Add(timestampLife).UTC().Format(timestampLayout)))
		xmltree.Append(security, timestamp)
	}
	token := tokenOfUser(settings.User)
	if settings.Digest {
		nonce := rand.Text()
		digest := sha1.Sum([]byte(nonce + created + password)) //nolint:gosec // as above
		appendTyped(token, "Password", base64.StdEncoding.EncodeToString(digest[:]), "Type", passwordDigest)
		appendTyped(token, "Nonce", base64.StdEncoding.EncodeToString([]byte(nonce)), "EncodingType", base64Encoding)
		xmltree.Append(token, leaf(utilityNamespace, "Created", created))
	} else {
		appendTyped(token, "Password", password, "Type", passwordText)
	}
	xmltree.Append(security, token)
	if place := slices.IndexFunc(e.headers, isSecurity); place >= 0 {
		copyOtherContent(security, e.headers[place])
		e.headers[place] = security
	} else {
		e.headers = append(e.headers, security)
	}
	return nil
}

func (e *envelope) newMandatorySecurity() *xmltree.Node {
	security := xmltree.NewElement(securityName)
	xmltree.Declare(security, "soapenv", e.namespace)
	xmltree.SetAttr(security, e.namespace, "mustUnderstand", "1")
	return security
}

func tokenOfUser(user string) *xmltree.Node {
	token := xmltree.NewElement(usernameTokenName)
	xmltree.Append(token, leaf(securityNamespace, "Username", user))
	return token
}

func appendTyped(token *xmltree.Node, local, text, attribute, kind string) {
	child := leaf(securityNamespace, local, text)
	xmltree.SetAttr(child, "", attribute, kind)
	xmltree.Append(token, child)
}

// otherContent returns what a Security header holds besides the two things that the engine knows.
func otherContent(security *xmltree.Node) []*xmltree.Node {
	return slices.DeleteFunc(slices.Collect(xmltree.Elements(security)), func(child *xmltree.Node) bool {
		return xmltree.Name(child) == usernameTokenName || xmltree.Name(child) == timestampName
	})
}

func copyOtherContent(to, from *xmltree.Node) {
	for _, child := range otherContent(from) {
		xmltree.Append(to, xmltree.Copy(child))
	}
}

// removePasswords replaces each Security header whose password is for this server with one that has only the user's name.
// That is the same each time that a message is sent. It stays mandatory only if it has more than the engine understands.
func (e *envelope) removePasswords(isOwn func(password string) bool) {
	for i, entry := range e.headers {
		if !isSecurity(entry) {
			continue
		}
		token := xmltree.Child(entry, usernameTokenName)
		if token == nil || !isOwn(textOf(localChild(token, "Password"))) {
			continue
		}
		clean := xmltree.NewElement(securityName)
		if e.mustBeUnderstood(entry) && len(otherContent(entry)) > 0 {
			clean = e.newMandatorySecurity()
		}
		xmltree.Append(clean, tokenOfUser(textOf(localChild(token, "Username"))))
		copyOtherContent(clean, entry)
		e.headers[i] = clean
	}
}
