package openapi

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const wsdlHead = `<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by 'bpelrun import openapi'. -->
<definitions targetNamespace="%[1]s"
    xmlns="http://schemas.xmlsoap.org/wsdl/"
    xmlns:tns="%[1]s"
    xmlns:plnk="http://docs.oasis-open.org/wsbpel/2.0/plnktype"
    xmlns:xsd="http://www.w3.org/2001/XMLSchema">

  <types>
    <xsd:schema targetNamespace="%[1]s" elementFormDefault="qualified">
`

const wsdlTail = `  </portType>

  <plnk:partnerLinkType name="%[1]s">
    <plnk:role name="service" portType="tns:%[1]s"/>
  </plnk:partnerLinkType>
</definitions>
`

// document has the sections of a WSDL file, which grow side by side.
type document struct {
	schema, messages, portType bytes.Buffer
	// faultMessages has the message of each type of fault data, so that one catch serves all the operations.
	faultMessages map[string]string
	faultNames    names
}

// addMessage declares a message, and the element of the same name that is its part.
func (d *document) addMessage(name, typeName string) {
	fmt.Fprintf(&d.schema, "      %s\n", element{name: name, typeName: typeName})
	fmt.Fprintf(&d.messages, "  <message name=\"%[1]s\"><part name=\"payload\" element=\"tns:%[1]s\"/></message>\n", name)
}

func (d *document) addOperation(o operation, inputType string) {
	writeComplexType(&d.schema, inputType, o.input)
	d.addMessage(o.name+"Request", "tns:"+inputType)
	if o.outputType == "" {
		fmt.Fprintf(&d.messages, "  <message name=\"%sResponse\"/>\n", o.name)
	} else {
		d.addMessage(o.name+"Response", o.outputType)
	}
	fmt.Fprintf(&d.portType, "    <operation name=\"%s\">\n", o.name)
	if o.summary != "" {
		fmt.Fprintf(&d.portType, "      <documentation>%s</documentation>\n", escape(o.summary))
	}
	fmt.Fprintf(&d.portType, "      <input message=\"tns:%[1]sRequest\"/>\n      <output message=\"tns:%[1]sResponse\"/>\n", o.name)
	for _, f := range o.faults {
		if d.faultMessages[f.typeName] == "" {
			_, local, _ := strings.Cut(f.typeName, ":")
			d.faultMessages[f.typeName] = d.faultNames.claim(strings.TrimSuffix(local, "Partial")) + "Fault"
			d.addMessage(d.faultMessages[f.typeName], f.typeName)
		}
		fmt.Fprintf(&d.portType, "      <fault name=\"%s\" message=\"tns:%s\"/>\n", f.name, d.faultMessages[f.typeName])
	}
	d.portType.WriteString("    </operation>\n")
}

func (p *Partner) wsdl() []byte {
	d := document{faultMessages: map[string]string{}, faultNames: names{}}
	for _, o := range p.operations {
		d.addOperation(o, p.types.names.claim(o.name+"Input"))
	}
	p.types.write(&d.schema)
	return slices.Concat(
		fmt.Appendf(nil, wsdlHead, escape(p.Namespace())), d.schema.Bytes(), []byte("    </xsd:schema>\n  </types>\n\n"),
		d.messages.Bytes(), fmt.Appendf(nil, "\n  <portType name=\"%s\">\n", p.Name), d.portType.Bytes(), fmt.Appendf(nil, wsdlTail, p.Name),
	)
}

// Settings returns a settings file with the partner. YAML has all of Go's escapes.
func (p *Partner) Settings() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# Written by 'bpelrun import openapi', for 'bpelrun serve --config FILE'.\npartners:\n  %s:\n", p.Name)
	if p.Address == "" {
		out.WriteString("    # address: https://HOST/PATH\n")
	} else {
		fmt.Fprintf(&out, "    address: %q\n", p.Address)
	}
	out.WriteString("    operations:\n")
	for _, o := range p.operations {
		s := o.settings
		fmt.Fprintf(&out, "      %s:\n        method: %s\n", o.name, s.Method)
		writeKey(&out, "path", "%s", s.Path)
		writeKey(&out, "query", "[%s]", s.Query...)
		writeKey(&out, "headers", "[%s]", s.Headers...)
		writeKey(&out, "body", "%s", s.Body)
		writeKey(&out, "content-type", "%s", s.ContentType)
		var faults []string
		for _, status := range slices.Sorted(maps.Keys(s.Faults)) {
			faults = append(faults, status+": "+s.Faults[status])
		}
		if faults != nil {
			fmt.Fprintf(&out, "        faults: {%s}\n", strings.Join(faults, ", "))
		}
	}
	return out.Bytes()
}

// writeKey writes nothing for a key without a value.
func writeKey(out *bytes.Buffer, key, format string, values ...string) {
	var quoted []string
	for _, value := range values {
		if value != "" {
			quoted = append(quoted, strconv.Quote(value))
		}
	}
	if quoted != nil {
		fmt.Fprintf(out, "        %s: %s\n", key, fmt.Sprintf(format, strings.Join(quoted, ", ")))
	}
}

const usage = `  xmlns:api="%[1]s"
  <import namespace="%[1]s" location="%[2]s.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
  <partnerLink name="%[2]s" partnerLinkType="api:%[2]s" partnerRole="service"/>
  <variable name="request" messageType="api:%[3]sRequest"/>
  <variable name="response" messageType="api:%[3]sResponse"/>
  <invoke partnerLink="%[2]s" operation="%[3]s" inputVariable="request" outputVariable="response"/>
`

// Usage returns the lines that a process needs to call the first operation.
func (p *Partner) Usage() string {
	return fmt.Sprintf(usage, escape(p.Namespace()), p.Name, p.operations[0].name)
}
