package soap

import (
	"bytes"
	"encoding/xml"
	"io"
	"mime"
	"slices"
	"time"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// clockSkew is how far a sender's clock may be behind.
const clockSkew = 5 * time.Minute

// Login is the UsernameToken of a request.
type Login struct {
	User, Password string

	version      *version
	passwordType string
	expires      string
}

// securityHeader is what FindLogin reads of a Security header.
type securityHeader struct {
	Token *struct {
		Username string
		Password struct {
			Type string `xml:",attr"`
			Text string `xml:",chardata"`
		}
	} `xml:"http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-secext-1.0.xsd UsernameToken"`
	Expires string `xml:"Timestamp>Expires"`
}

// FindLogin looks for a UsernameToken in the first bytes of a request, and returns nil if there is none. The sender is not
// known yet, so it builds no tree, expands no entity, and stops at the envelope's Body.
func FindLogin(beginning []byte, contentType string) *Login {
	_, parameters, _ := mime.ParseMediaType(contentType)
	if IsMTOM(contentType) {
		p, _ := readPackage(beginning, contentType) // It is usually cut short.
		beginning, parameters = p.root, p.rootParameters
	}
	decoder := newDecoder(beginning, parameters["charset"])
	v := soap11
	root := nextElement(decoder)
	if root.Name.Space == namespace12 {
		v = soap12
	}
	if root.Name != v.name("Envelope") || nextElement(decoder).Name != v.name("Header") {
		return nil
	}
	for entry := nextElement(decoder); entry.Name.Local != ""; entry = nextElement(decoder) {
		var security securityHeader
		if decoder.DecodeElement(&security, &entry) != nil {
			return nil
		}
		isForOthers := slices.ContainsFunc(entry.Attr, func(a xml.Attr) bool {
			return a.Name == v.name(v.roleAttribute) && !slices.Contains(v.roles, xmltree.TrimSpace(a.Value))
		})
		if token := security.Token; token != nil && entry.Name == securityName && !isForOthers {
			return &Login{
				User: xmltree.TrimSpace(token.Username), Password: xmltree.TrimSpace(token.Password.Text),
				version: v, passwordType: token.Password.Type, expires: xmltree.TrimSpace(security.Expires),
			}
		}
	}
	return nil
}

// newDecoder takes the encoding from a byte order mark, or else from the label, or else from the XML declaration.
func newDecoder(data []byte, label string) *xml.Decoder {
	var fallback transform.Transformer = transform.Nop
	labelled, _ := charset.Lookup(label)
	if labelled != nil {
		fallback = labelled.NewDecoder()
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(fallback), data) // What cannot be decoded has no token.
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.CharsetReader = charset.NewReaderLabel
	if labelled != nil || !bytes.Equal(text, data) {
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	}
	return decoder
}

// nextElement returns the next child of the element that is open, or the zero value if there is none.
func nextElement(decoder *xml.Decoder) xml.StartElement {
	for {
		token, err := decoder.Token()
		if _, isEnd := token.(xml.EndElement); isEnd || err != nil {
			return xml.StartElement{}
		}
		if start, isStart := token.(xml.StartElement); isStart {
			return start
		}
	}
}

// Refusal returns the answer to a login that fails, or nil. IsKnown says whether the user has the password.
func (l *Login) Refusal(isKnown bool, now time.Time) *Response {
	expires, unreadable := time.Parse(time.RFC3339, l.expires)
	code := "FailedAuthentication"
	var reason string
	switch {
	case l.passwordType != "" && l.passwordType != passwordText:
		reason = "this server does not keep the secrets of its tokens, so it cannot check a digest; send PasswordText, over HTTPS"
	case !isKnown:
		reason = "this server has no token with that name and secret"
	case l.expires != "" && (unreadable != nil || now.After(expires.Add(clockSkew))):
		code, reason = "MessageExpired", "the Timestamp has expired, or has no time zone; check the sender's clock"
	default:
		return nil
	}
	fault := &message.Fault{Name: xmltree.Clark(xml.Name{Space: securityNamespace, Local: code}), Reason: reason}
	return new((&Request{version: l.version}).Fault(fault))
}
