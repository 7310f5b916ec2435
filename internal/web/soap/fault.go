package soap

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// printFault prints a fault's name as its code, its text as the reason and its data as the detail.
func (e *envelope) printFault(f *message.Fault) []byte {
	out := append(e.begin(), "<soapenv:Fault>"...)
	detail := "detail"
	if e.version == soap11 {
		out = append(appendCode(out, "faultcode", f.QName(), namespace), "<faultstring>"...)
		out = append(xmltree.AppendEscaped(out, f.Error(), false), "</faultstring>"...)
	} else {
		out = append(appendCode12(out, f.QName()), `<soapenv:Reason><soapenv:Text xml:lang="en">`...)
		out = append(xmltree.AppendEscaped(out, f.Error(), false), "</soapenv:Text></soapenv:Reason>"...)
		detail = "soapenv:Detail"
	}
	if data := f.Data.Parts(); len(data) > 0 {
		out = appendWithin(out, detail, data)
	}
	return append(out, "</soapenv:Fault>"+envelopeEnd...)
}

// codes12 are the only codes that SOAP 1.2 has here, by their names in 1.1.
var codes12 = map[string]string{
	codeClient: "Sender", codeServer: "Receiver", codeMustUnderstand: codeMustUnderstand, codeVersionMismatch: codeVersionMismatch,
}

// appendCode12 makes any name but those of SOAP's own codes a subcode: of Sender for WS-Security, and otherwise of Receiver.
func appendCode12(out []byte, name xml.Name) []byte {
	const value = "soapenv:Value"
	out = append(out, "<soapenv:Code>"...)
	if code := codes12[name.Local]; code != "" && name.Space == namespace {
		out = appendCode(out, value, soap12.name(code), namespace12)
	} else {
		code = "Receiver"
		if isSecurityFault(name) {
			code = "Sender"
		}
		out = append(appendCode(out, value, soap12.name(code), namespace12), "<soapenv:Subcode>"...)
		out = append(appendCode(out, value, name, namespace12), "</soapenv:Subcode>"...)
	}
	return append(out, "</soapenv:Code>"...)
}

// appendCode prints an element whose text is a QName, in an envelope of a namespace.
func appendCode(out []byte, tag string, name xml.Name, envelope string) []byte {
	out = append(out, "<"+tag...)
	switch name.Space {
	case "":
		out = append(out, '>')
	case envelope:
		out = append(out, ">soapenv:"...)
	default:
		out = append(xmltree.AppendEscaped(append(out, ` xmlns:f="`...), name.Space, true), `">f:`...)
	}
	return append(xmltree.AppendEscaped(out, name.Local, false), "</"+tag+">"...)
}
