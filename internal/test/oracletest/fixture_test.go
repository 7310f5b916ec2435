package oracletest

import (
	_ "embed"
	"maps"
	"strings"
	"testing/fstest"
)

//go:embed testdata/notes.wsdl
var notesWSDL string

// files are the texts of a project, by their paths.
type files map[string]string

func (f files) fs() fstest.MapFS {
	all := fstest.MapFS{}
	for name, text := range f {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

func (f files) with(others files) files {
	all := maps.Clone(f)
	maps.Copy(all, others)
	return all
}

func (f files) below(folder string) files {
	moved := files{}
	for name, text := range f {
		moved[folder+"/"+name] = text
	}
	return moved
}

// edited makes replacements in one file, given in pairs of old and new.
func (f files) edited(name string, pairs ...string) files {
	return f.with(files{name: strings.NewReplacer(pairs...).Replace(f[name])})
}

const (
	processFile = "BPEL/Main.bpel"
	workerLink  = `<partnerLink name="worker" partnerLinkType="t:WorkLink" myRole="caller" partnerRole="worker"/>`

	begin    = `<receive partnerLink="client" operation="work" variable="in" createInstance="yes"/>`
	finish   = `<invoke partnerLink="client" operation="done" inputVariable="in"/>`
	askDesk  = `<invoke partnerLink="desk" operation="ask" inputVariable="in" outputVariable="in"/>`
	delegate = `<invoke partnerLink="worker" operation="work" inputVariable="in"/><receive partnerLink="worker" operation="done" variable="in"/>`
)

// project returns a composite as 12c lays it out. Its process imports nothing, and has some activities in a sequence.
func project(name, activities string) files {
	return files{
		"WSDLs/notes.wsdl": notesWSDL,
		processFile: `<process name="Main" targetNamespace="urn:main" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
 xmlns:bpelx="http://schemas.oracle.com/bpel/extension" xmlns:t="urn:notes" xmlns:xsd="http://www.w3.org/2001/XMLSchema"><partnerLinks>
<partnerLink name="client" partnerLinkType="t:WorkLink" myRole="worker" partnerRole="caller"/>
<partnerLink name="desk" partnerLinkType="t:DeskLink" partnerRole="desk"/>
` + workerLink + `</partnerLinks><variables><variable name="in" messageType="t:Note"/>
<variable name="ticket" messageType="t:Ticket"/><variable name="text" type="xsd:string"/></variables>
<sequence>` + activities + `</sequence></process>`,
		"composite.xml": `<composite name="` + name + `" revision="1.0" xmlns="http://xmlns.oracle.com/sca/1.0" xmlns:ui="http://xmlns.oracle.com/soa/designer/">
<service name="entry" ui:wsdlLocation="oramds:/apps/shared/WSDLs/notes.wsdl"><binding.ws port="urn:notes#wsdl.endpoint(entry/Worker_pt)"/></service>
<component name="Main"><implementation.bpel src="BPEL\Main.bpel"/></component>
<reference name="Desk"><binding.ws id="desk"/></reference>
<reference name="Worker"><binding.ws id="worker"/></reference>
<wire><source.uri>entry</source.uri><target.uri>Main/client</target.uri></wire>
<wire><source.uri>Main/desk</source.uri><target.uri>Desk</target.uri></wire>
<wire><source.uri>Main/worker</source.uri><target.uri>Worker</target.uri></wire>
</composite>`,
	}
}

// calling gives the reference "desk" or "worker" the address of a service.
func (f files) calling(reference, address string) files {
	return f.edited("composite.xml", `id="`+reference+`"`, `location="`+address+`?WSDL"`)
}

func set(expression string) string {
	return `<assign><copy><from>` + expression + `</from><to>$in.payload</to></copy></assign>`
}

func note(text string) string { return `<note xmlns="urn:notes">` + text + `</note>` }

// order starts an instance of the composite Shop, whose callback goes to the mock "caller".
func (r *rig) order(text string) {
	r.Helper()
	r.post(services+"Shop/entry", r.replyTo(addressing2005, "urn:"+text), note(text))
}

// result returns the note in the only callback.
func (r *rig) result() string {
	r.Helper()
	return r.callsOf("caller", 1)[0].text("note")
}
