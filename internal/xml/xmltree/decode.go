package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// input is a decoder with the text that it reads, in which a token can be looked up as it was written.
type input struct {
	*xml.Decoder
	// text is in UTF-8, and has the decoder's offsets.
	text []byte
	// converted says that the declaration has named an encoding, from which the rest of text has been converted.
	converted bool
}

// newInput follows RFC 7303: a byte-order mark outranks the transport's label, which outranks the declaration.
func newInput(data []byte, label string, reading Reading) (*input, error) {
	text, err := applyByteOrderMark(data)
	if err != nil {
		return nil, err
	}
	marked := !bytes.Equal(text, data)
	if label == "" && bytes.IndexByte(text, '\r') >= 0 { // XML reads every line end as LF, but the decoder counts only LF.
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	if !marked && label != "" && !strings.EqualFold(label, "utf-8") {
		text, err = toUTF8(label, bytes.NewReader(text))
		if err != nil {
			return nil, err
		}
	}
	in := inputOf(text)
	in.CharsetReader = func(declared string, rest io.Reader) (io.Reader, error) {
		switch {
		// A declaration that could be read as ASCII is not in UTF-16, whatever it says.
		case marked || label != "" || strings.HasPrefix(strings.ToLower(declared), "utf-16"):
			return rest, nil
		case reading == Lax:
			return charset.NewReaderLabel(declared, rest)
		}
		return in.convertRest(declared, rest)
	}
	return in, nil
}

// applyByteOrderMark converts a text that has a mark to UTF-8 without one. It does not copy any other.
func applyByteOrderMark(data []byte) ([]byte, error) {
	if len(data) > 0 && data[0] < utf8.RuneSelf {
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

func inputOf(text []byte) *input {
	return &input{Decoder: xml.NewDecoder(bytes.NewReader(text)), text: text}
}

// convertRest converts what follows the declaration of an encoding.
func (in *input) convertRest(declared string, rest io.Reader) (io.Reader, error) {
	if in.converted {
		return nil, errors.New("the text has a second XML declaration")
	}
	in.converted = true
	text, err := toUTF8(declared, rest)
	offset := in.InputOffset()
	in.text = append(in.text[:offset:offset], text...)
	return bytes.NewReader(in.text[offset:]), err
}

func toUTF8(label string, encoded io.Reader) ([]byte, error) {
	decoded, err := charset.NewReaderLabel(label, encoded)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(decoded)
}

// since returns what has been read after an offset.
func (in *input) since(offset int64) []byte { return in.text[offset:in.InputOffset()] }

// RootName returns the local name of the root element, of a document that may be cut short after its start tag.
// It is empty if there is none.
func RootName(data []byte) string {
	in, err := newInput(data, "", Lax)
	for err == nil {
		var token xml.Token
		token, err = in.RawToken()
		switch t := token.(type) {
		case xml.StartElement:
			return t.Name.Local
		case xml.Directive:
			in.Strict = false // The root's attributes may refer to entities of the DTD.
		}
	}
	return ""
}
