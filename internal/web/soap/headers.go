package soap

import (
	"encoding/xml"
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Apache ODE writes its headers in both namespaces, and its releases differ in which they read.
var sessionSpaces = []string{"http://www.apache.org/ode/type/session", "http://www.intalio.com/type/session"}

// read returns a message with its headers. Only headers that the process names are kept, since others may be credentials.
func (l layout) read(process *outline.Process, e *envelope, found []*xmltree.Node) message.Body {
	callback := e.header("callback", sessionSpaces)
	headers := message.Headers{
		Session:         textOf(e.header("session", sessionSpaces)),
		CallbackSession: textOf(localChild(callback, "session")),
	}
	if addressIn(callback) == "" {
		callback = e.header("ReplyTo", addressingSpaces)
	}
	headers.CallbackAddress = addressIn(callback)
	if headers.CallbackAddress != "" {
		headers.CallbackParameters = parametersOf(callback)
	}
	headers = e.withConversation(headers, process.WSDL)
	for _, entry := range e.headers {
		if isPart := slices.Contains(found, entry); !isPart && process.WSDL.NamesHeader(xmltree.Name(entry)) {
			headers.Entries = append(headers.Entries, entry)
		}
	}
	return l.parts(found).WithHeaders(headers)
}

// addHeaders adds the headers of a message. It is called before the engine adds its own, so that those of the process win.
func (e *envelope) addHeaders(h message.Headers) {
	e.headers = append(e.headers, h.Entries...)
	e.addParameters(h.Parameters)
	for _, space := range sessionSpaces {
		if h.Session != "" {
			e.addHeaderIfAbsent(leaf(space, "session", h.Session))
		}
		if h.CallbackSession != "" {
			callback := leaf(space, "callback", "")
			if h.CallbackAddress != "" {
				xmltree.Append(callback, leaf(addressingNamespace, "Address", h.CallbackAddress))
			}
			xmltree.Append(callback, leaf(space, "session", h.CallbackSession))
			e.addHeaderIfAbsent(callback)
		}
	}
}

// addHeaderIfAbsent adds a header unless there is one of its name.
func (e *envelope) addHeaderIfAbsent(entry *xmltree.Node) {
	if e.header(entry.Data, []string{entry.NamespaceURI}) == nil {
		e.headers = append(e.headers, entry)
	}
}

func leaf(space, local, text string) *xmltree.Node {
	e := xmltree.NewElement(xml.Name{Space: space, Local: local})
	if text != "" {
		xmltree.AppendText(e, text)
	}
	return e
}
