package soap

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// MTOM sends an envelope as one part of a MIME package, and its binary content as other parts, for which xop:Include
// elements stand. The engine puts that content back as base64, so that nothing else need know of MTOM.

const (
	packageMedia = "multipart/related"
	xopMedia     = "application/xop+xml"
	maxParts     = 1000
)

var xopInclude = xml.Name{Space: "http://www.w3.org/2004/08/xop/include", Local: "Include"}

// IsMTOM tells whether a Content-Type is that of a MIME package.
func IsMTOM(contentType string) bool {
	return len(contentType) >= len(packageMedia) && strings.EqualFold(contentType[:len(packageMedia)], packageMedia)
}

// Allowance is what unpacking may use.
type Allowance struct {
	Limit   int64                   // in bytes, of the envelope with all that it includes
	Admit   func(text []byte) error // It waits for the memory to parse a text. The tree is gone by the next Reserve.
	Reserve func(bytes int) error   // It waits for the memory for more text.
}

// PackageError says what is wrong with a package.
type PackageError struct{ cause error }

func (e PackageError) Error() string { return "the MTOM package cannot be read: " + e.cause.Error() }

// RefusePackage answers a package that cannot be read, in the version of SOAP that its Content-Type names.
func RefusePackage(contentType string, err error) Response {
	request := Request{version: soap11}
	if strings.Contains(contentType, media12) {
		request.version = soap12
	}
	return request.Fault(ClientFault(err))
}

// Unpack returns the envelope of a package, with the Content-Type that it would have without MTOM. It fails with a
// PackageError, memory.ErrTooLong, or an error of the allowance.
func Unpack(data []byte, contentType string, allowed Allowance) (plain []byte, plainType string, err error) {
	if err := allowed.Reserve(len(data)); err != nil {
		return nil, "", err
	}
	p, err := readPackage(data, contentType)
	if err != nil {
		return nil, "", PackageError{err}
	}
	if err := allowed.Admit(p.root); err != nil {
		return nil, "", err
	}
	texts, included, err := p.splitAtIncludes()
	if err != nil {
		return nil, "", PackageError{err}
	}
	var size int64
	for i, text := range texts {
		size += int64(len(text) + base64.StdEncoding.EncodedLen(len(included[i])))
	}
	if size > allowed.Limit {
		return nil, "", memory.ErrTooLong
	}
	if err := allowed.Reserve(int(size)); err != nil {
		return nil, "", err
	}
	plain = make([]byte, 0, size)
	for i, text := range texts {
		plain = base64.StdEncoding.AppendEncode(append(plain, text...), included[i])
	}
	return plain, p.plainType(), nil
}

// mimePackage is a package, taken apart.
type mimePackage struct {
	parameters     map[string]string // of its Content-Type
	root           []byte
	rootParameters map[string]string
	attachments    map[string][]byte // by Content-ID
}

// readPackage returns what it has read even with an error, so that it serves for the beginning of a package too.
func readPackage(data []byte, contentType string) (*mimePackage, error) {
	_, parameters, err := mime.ParseMediaType(contentType)
	p := &mimePackage{parameters: parameters, attachments: map[string][]byte{}}
	if err != nil || parameters["boundary"] == "" {
		return p, errors.New("its Content-Type needs a boundary, and quotes around each value that has punctuation")
	}
	start := contentID(parameters["start"])
	parts := multipart.NewReader(bytes.NewReader(data), parameters["boundary"])
	seen := map[string]bool{}
	for {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF && p.root == nil: //nolint:errorlint // A wrapped EOF means that the package is cut short.
			return p, fmt.Errorf("it lacks the part %.100q, which start names as the envelope", start)
		case err == io.EOF: //nolint:errorlint // as above
			return p, nil
		case err != nil: // Its text may quote the message, and so a password.
			return p, errors.New("it is cut short, lacks the boundary that its Content-Type names, or has a malformed part")
		case len(seen) == maxParts:
			return p, fmt.Errorf("it has more than %d parts", maxParts)
		}
		id := contentID(part.Header.Get("Content-ID"))
		if seen[id] {
			return p, fmt.Errorf("two parts have the Content-ID %.100q", id)
		}
		seen[id] = true
		content, err := readPart(part)
		if p.root == nil && (start == "" || id == start) {
			p.root = content
			_, p.rootParameters, _ = mime.ParseMediaType(part.Header.Get("Content-Type"))
		} else {
			p.attachments[id] = content
		}
		if err != nil {
			return p, fmt.Errorf("the part %.100q is cut short or damaged: %w", id, err)
		}
	}
}

func readPart(part *multipart.Part) ([]byte, error) {
	if strings.EqualFold(part.Header.Get("Content-Transfer-Encoding"), "base64") {
		return io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
	}
	return io.ReadAll(part)
}

// contentID gives one form to the ID in a header and the one in a cid: URL, since stacks differ in which they escape.
func contentID(text string) string {
	id := strings.Trim(text, "<> ")
	if unescaped, err := url.PathUnescape(id); err == nil {
		return unescaped
	}
	return id
}

// splitAtIncludes returns the envelope's text in pieces, and for each piece the content that follows it.
func (p *mimePackage) splitAtIncludes() (texts, included [][]byte, err error) {
	root, err := xmltree.ParseCharset(p.root, p.rootParameters["charset"])
	if err != nil {
		return nil, nil, fmt.Errorf("its envelope is not well-formed XML: %w", err)
	}
	marker := rand.Text()
	used := map[string]bool{}
	for _, include := range appendIncludes(nil, root) {
		href, _ := xmltree.Attr(include, "", "href")
		escaped, isCID := strings.CutPrefix(href, "cid:")
		id := contentID(escaped)
		content, isPresent := p.attachments[id]
		if !isCID || !isPresent {
			return nil, nil, fmt.Errorf("an xop:Include refers to %.100q, which is no attachment of the package", href)
		}
		parent := include.Parent
		if parent == nil || len(slices.Collect(xmltree.Elements(parent))) != 1 || textOf(parent) != "" {
			return nil, nil, errors.New("an xop:Include must be all that its element holds")
		}
		xmltree.SetText(parent, marker)
		included = append(included, content)
		used[id] = true
	}
	for id := range p.attachments {
		if !used[id] {
			return nil, nil, fmt.Errorf("no xop:Include refers to the part %.100q, which would be lost; SOAP with Attachments is not supported", id)
		}
	}
	return bytes.Split(xmltree.AppendXML(nil, root), []byte(marker)), append(included, nil), nil
}

func appendIncludes(found []*xmltree.Node, parent *xmltree.Node) []*xmltree.Node {
	for child := range xmltree.Elements(parent) {
		if xmltree.Name(child) == xopInclude {
			found = append(found, child)
		} else {
			found = appendIncludes(found, child)
		}
	}
	return found
}

// plainType keeps the action of SOAP 1.2, which stacks put in any of four places.
func (p *mimePackage) plainType() string {
	media, ofStart, _ := mime.ParseMediaType(p.parameters["start-info"])
	_, ofRoot, _ := mime.ParseMediaType(p.rootParameters["type"])
	parameters := map[string]string{"charset": "utf-8"}
	if action := cmp.Or(ofStart["action"], p.parameters["action"], ofRoot["action"], p.rootParameters["action"]); action != "" {
		parameters["action"] = action
	}
	return mime.FormatMediaType(cmp.Or(media, "text/xml"), parameters)
}

// Pack returns an envelope as an MTOM package. Binary content stays in the envelope as base64, which XOP allows.
func Pack(plain []byte, plainType string) (data []byte, contentType string) {
	const rootID = "<envelope@bpelrun>"
	media, parameters, _ := mime.ParseMediaType(plainType)
	delete(parameters, "charset")
	envelopeType := mime.FormatMediaType(media, parameters)
	rootType := mime.FormatMediaType(xopMedia, map[string]string{"charset": "utf-8", "type": envelopeType})
	boundary := rand.Text()
	head := "--" + boundary + "\r\nContent-Type: " + rootType + "\r\nContent-Transfer-Encoding: binary\r\nContent-ID: " + rootID + "\r\n\r\n"
	data = slices.Concat([]byte(head), plain, []byte("\r\n--"+boundary+"--\r\n"))
	return data, mime.FormatMediaType(packageMedia, map[string]string{"type": xopMedia, "boundary": boundary, "start": rootID, "start-info": envelopeType})
}
