package xmltree

import "bytes"

// The bytes of memory that a node and an attribute take, without their text.
const (
	NodeSize      = 144
	AttributeSize = 64
)

// Size returns about how many bytes of memory a node and its descendants take. A nil node takes none.
func Size(n *Node) int {
	if n == nil {
		return 0
	}
	size := NodeSize + len(n.Data)
	for _, a := range n.Attr {
		size += AttributeSize + len(a.Name.Local) + len(a.Value)
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		size += Size(c)
	}
	return size
}

// CountNodes returns about how many elements, attributes, texts and comments a document has, without parsing it.
func CountNodes(document []byte) (nodes int) {
	// Previous is the byte before, and significant the last one that was no white space.
	previous, significant := byte('>'), byte('>')
	wide := false // The document is in UTF-16, in which other characters can have the bytes that begin a section.
	for i := 0; i < len(document); i++ {
		c := document[i]
		switch {
		case c == 0:
			wide = true
			continue
		case c == '<' && previous != '>', // A text ends.
			previous == '<' && c != '/',                   // An element, comment, instruction or CDATA section begins.
			significant == '=' && (c == '"' || c == '\''): // An attribute's value begins.
			nodes++
		}
		if previous == '<' && (c == '!' || c == '?') && !wide {
			i += sectionLength(document[i:]) - 1
			c = '>'
		}
		previous = c
		if c > ' ' {
			significant = c
		}
	}
	return nodes
}

// CountPrintedNodes is CountNodes for what AppendXML has printed, and several times as fast. It counts too many if a
// comment or an instruction contains markup.
func CountPrintedNodes(printed []byte) int {
	nodes := bytes.Count(printed, []byte(`="`))
	for rest := printed; ; {
		textLength := bytes.IndexByte(rest, '<')
		if textLength < 0 {
			return nodes
		}
		if textLength > 0 && rest[textLength-1] != '>' {
			nodes++
		}
		rest = rest[textLength+1:]
		if len(rest) > 0 && rest[0] != '/' {
			nodes++
		}
	}
}

// sections are the marks around the texts in which "<" means nothing, less their first "<".
var sections = [...]struct{ start, end string }{{"![CDATA[", "]]>"}, {"!--", "-->"}, {"?", "?>"}}

// sectionLength returns the length of the section at the start of a text. If that is no whole section, the parser stops
// there, so nothing after it counts.
func sectionLength(text []byte) int {
	for _, s := range sections {
		if content, found := bytes.CutPrefix(text, []byte(s.start)); found {
			_, after, _ := bytes.Cut(content, []byte(s.end))
			return len(text) - len(after)
		}
	}
	return len(text)
}
