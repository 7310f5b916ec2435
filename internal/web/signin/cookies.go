package signin

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/bpelrun/bpelrun/internal/web/access"
)

const (
	// maxCookieBytes leaves room for a name and attributes within the 4,096 bytes that browsers keep.
	maxCookieBytes = 3700
	// overflowSuffix names the second cookie of a long value. A third would pass the 8 KiB that many proxies allow a header.
	overflowSuffix = "-more"
)

// cookies keeps values in a browser, compressed and encrypted, so that only a server with the same settings can read or make them.
type cookies struct {
	prefix, path string
	isSecure     bool
	cipher       cipher.AEAD
}

func newCookies(baseURL string, settings access.OIDC) (cookies, error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return cookies{}, err
	}
	// A browser sends a cookie to all ports of a host, so the name tells servers apart.
	digest := sha256.Sum256([]byte(baseURL))
	c := cookies{prefix: fmt.Sprintf("bpelrun-%x-", digest[:3]), path: base.EscapedPath() + "/", isSecure: base.Scheme == "https"}
	if c.isSecure && c.path == "/" {
		c.prefix = "__Host-" + c.prefix
	} else if c.isSecure {
		c.prefix = "__Secure-" + c.prefix
	}
	// A change to any of these ends all sessions, because what they hold would mean something else.
	purpose := fmt.Sprintf("bpelrun cookies 1 %q", []string{settings.Issuer, settings.ClientID, settings.NameClaim, settings.RolesClaim, settings.GroupsClaim})
	key, err := hkdf.Key(sha256.New, []byte(settings.SessionSecret), nil, purpose, 32)
	if err != nil {
		return c, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return c, err
	}
	c.cipher, err = cipher.NewGCMWithRandomNonce(block)
	return c, err
}

// sealCookie returns the text of a value, which opens only under the same name.
func sealCookie[T session | attempt](c cookies, name string, value T) string {
	var packed bytes.Buffer
	// Nothing here can fail: the level is valid, the types are plain, and the writer is a buffer.
	packer, _ := flate.NewWriter(&packed, flate.BestCompression)
	_ = json.NewEncoder(packer).Encode(value)
	_ = packer.Close()
	return base64.RawURLEncoding.EncodeToString(c.cipher.Seal(nil, nil, packed.Bytes(), []byte(c.prefix+name)))
}

func openCookie[T session | attempt](c cookies, r *http.Request, name string) (value T, isValid bool) {
	sealed, err := base64.RawURLEncoding.DecodeString(c.get(r, name) + c.get(r, name+overflowSuffix))
	if err != nil {
		return value, false
	}
	packed, err := c.cipher.Open(nil, nil, sealed, []byte(c.prefix+name))
	if err != nil {
		return value, false
	}
	err = json.NewDecoder(flate.NewReader(bytes.NewReader(packed))).Decode(&value)
	return value, err == nil
}

func (c cookies) get(r *http.Request, name string) string {
	if cookie, err := r.Cookie(c.prefix + name); err == nil {
		return cookie.Value
	}
	return ""
}

// set removes the cookie if the text is empty. SameSite is Lax, because the provider's redirect comes from another site.
func (c cookies) set(w http.ResponseWriter, name, text string, lifetime time.Duration) {
	cookie := &http.Cookie{
		Name: c.prefix + name, Value: text, Path: c.path, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, Secure: c.isSecure, SameSite: http.SameSiteLaxMode,
	}
	if text == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

func (c cookies) remove(w http.ResponseWriter, name string) { c.set(w, name, "", 0) }

// setLong spreads a text over a cookie and its overflow.
func (c cookies) setLong(w http.ResponseWriter, name, text string, lifetime time.Duration) {
	cut := min(len(text), maxCookieBytes)
	c.set(w, name, text[:cut], lifetime)
	c.set(w, name+overflowSuffix, text[cut:], lifetime)
}
