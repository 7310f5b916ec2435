package outbound

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

const (
	// maxExcerpt is how many characters of an error's body are repeated.
	maxExcerpt = 300
	// maxExamined is how many bytes of the body are read for that. An error page may begin with a long style sheet.
	maxExamined = 64 << 10
	hidden      = "***"
)

// excerpt returns the start of the body as one line of text, or nothing if that is binary or could betray credentials.
func (r *Response) excerpt() string {
	if len(r.Body) == 0 || !r.mayBeRepeated() {
		return ""
	}
	body := r.Body
	if len(body) > maxExamined { // The cut must not leave a piece of a secret, which would not be recognised.
		body = bytes.TrimRightFunc(body[:maxExamined], func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
	}
	contentType := r.Header.Get("Content-Type")
	decoded, err := charset.NewReader(bytes.NewReader(body), contentType)
	if err != nil {
		return ""
	}
	content, err := io.ReadAll(decoded)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return ""
	}
	text := string(content)
	if strings.Contains(strings.ToLower(contentType), "html") {
		text = textOfPage(text)
	}
	words := strings.FieldsFunc(r.WithoutCredentials(text), func(c rune) bool { return c == ' ' || !unicode.IsPrint(c) })
	return kernel.Shorten(strings.Join(words, " "), maxExcerpt)
}

// mayBeRepeated is false for a refusal of credentials, which often quotes a part of them, and where some credentials are
// not known here: a digest in the request's body, or whatever the embedding program's client adds.
func (r *Response) mayBeRepeated() bool {
	refusesCredentials := r.Code == http.StatusUnauthorized || r.Code == http.StatusProxyAuthRequired
	return r.sent != nil && !refusesCredentials && !r.sent.BodyHasCredentials && r.sent.connection.Client == nil
}

// textOfPage returns what a browser would show of HTML.
func textOfPage(page string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(page))
	isShown := true
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.TextToken && isShown {
			text.WriteString(token.Data + " ")
		}
		isShown = token.Type != html.StartTagToken || !slices.Contains([]string{"script", "style"}, token.Data)
	}
	return text.String()
}

// secretPart matches the parts of a secret that stay the same if a partner echoes it escaped for JSON, XML or a URL.
var secretPart = regexp.MustCompile(`[A-Za-z0-9]{4,}`)

// WithoutCredentials hides, in a text of the response, the credentials that the request had.
func (r *Response) WithoutCredentials(text string) string {
	if r.sent == nil {
		return text
	}
	var unwanted []string
	for _, secret := range r.sent.secrets() {
		unwanted = append(unwanted, secret)
		unwanted = append(unwanted, secretPart.FindAllString(secret, -1)...)
	}
	slices.SortFunc(unwanted, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // The longest match must win.
	var replacements []string
	for _, secret := range unwanted {
		if secret != "" {
			replacements = append(replacements, secret, hidden)
		}
	}
	return strings.NewReplacer(replacements...).Replace(text)
}

// secrets lists all that may be a credential of the request.
func (p *request) secrets() (secrets []string) {
	for _, values := range p.PrivateHeader {
		secrets = append(secrets, values...)
	}
	if _, password, isBasic := (&http.Request{Header: p.PrivateHeader}).BasicAuth(); isBasic {
		secrets = append(secrets, password)
	}
	if address, err := url.Parse(p.call.Address); err == nil {
		for _, values := range address.Query() {
			secrets = append(secrets, slices.DeleteFunc(values, isTooShortForKey)...)
		}
	}
	if proxy := p.connection.Proxy; proxy != nil && proxy.User != nil {
		password, _ := proxy.User.Password()
		secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(proxy.User.Username()+":"+password)))
	}
	if token := p.call.Settings.UsernameToken; token != nil {
		password, _ := token.Password() // It was read a moment ago.
		secrets = append(secrets, password)
	}
	return secrets
}

// isTooShortForKey spares a parameter such as v=2, whose value would be hidden wherever it occurs.
func isTooShortForKey(value string) bool { return len(value) < 4 }
