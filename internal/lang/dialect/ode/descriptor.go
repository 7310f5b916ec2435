package ode

import (
	"encoding/xml"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// descriptorNames are RiftSaw's, and ODE's.
var descriptorNames = []string{"bpel-deploy.xml", "deploy.xml"}

// descriptorsIn returns the paths that a descriptor could have in some folders.
func descriptorsIn(folders ...string) (paths []string) {
	for _, folder := range folders {
		for _, name := range descriptorNames {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths
}

var descriptorNamespaces = []string{"http://www.apache.org/ode/schemas/dd/2007/03", "http://ode.fivesight.com/schemas/2006/06/27/dd"}

// descriptor is what a deploy.xml of Apache ODE says of the process.
type descriptor struct {
	file  *xmltree.File
	entry *xmltree.Node
	// further are the later entries for the same process.
	further  []*xmltree.Node
	services []service
}

// service is the <service> of a <provide> or an <invoke>.
type service struct {
	element *xmltree.Node
	name    xml.Name
	port    string
}

func (s service) link() string   { return syntax.Attr(s.element.Parent, "partnerLink") }
func (s service) provided() bool { return s.element.Parent.Data == "provide" }

// findDescriptor returns the nearest one at or above the process, or nil.
func (r *reader) findDescriptor() *xmltree.File {
	for _, name := range descriptorsIn(r.Files.Folders()...) {
		if _, err := fs.Stat(r.Files.FS, name); err != nil {
			continue
		}
		file, err := r.Files.Peek(name)
		if err == nil && !slices.Contains(descriptorNamespaces, file.Root.NamespaceURI) {
			if file.Root.Data == "deploy" {
				r.Findings.Report(file.Pos(file.Root), finding.Suspect, "BR109", "this is not read as a descriptor; for that, write xmlns=%q", descriptorNamespaces[0])
			}
			continue // Build scripts have this name too.
		}
		if !r.Keep(name) {
			return nil
		}
		if err != nil {
			r.Findings.ReportUnreadable(name, err)
			return nil
		}
		return file
	}
	return nil
}

// findEntry returns what the nearest descriptor says of the process, or nil.
func (r *reader) findEntry() *descriptor {
	file := r.findDescriptor()
	if file == nil {
		return nil
	}
	process := xml.Name{Space: syntax.Attr(r.File.Root, "targetNamespace"), Local: syntax.Attr(r.File.Root, "name")}
	entries := slices.DeleteFunc(syntax.Named(file.Root, "process"), func(entry *xmltree.Node) bool { return r.processOf(entry) != process })
	if len(entries) > 0 {
		return &descriptor{file: file, entry: entries[0], further: entries[1:]}
	}
	r.Findings.Report(file.Pos(file.Root), finding.Suspect, "BR109", "no <process> here names %s, which is deployed without a descriptor; add one, or check the prefix of its name or <type>", xmltree.Clark(process))
	return nil
}

// processOf returns the name of the process that an entry describes. That is its <type>, if it has one, since its own name
// is then only that of the deployment.
func (r *reader) processOf(entry *xmltree.Node) xml.Name {
	holder, text := entry, syntax.Attr(entry, "name")
	if r.Edition >= dialect.SecondEdition {
		for _, e := range syntax.Named(entry, "type") {
			if written := xmltree.TrimSpace(xmltree.Text(e)); written != "" {
				holder, text = e, written
			}
		}
	}
	name, err := xmltree.ResolveQName(holder, text)
	if err != nil {
		return xml.Name{}
	}
	return name
}

// readNamedFile takes in the WSDL file of a BPEL4WS 1.1 process.
func (r *reader) readNamedFile() {
	d := r.descriptor
	if location := syntax.Attr(d.entry, "bpel11wsdlFileName"); location != "" {
		r.Named = append(r.Named, dialect.NamedFile{Location: location, Pos: d.file.Pos(d.entry)})
	}
}

// readServices comes before the imports, since the descriptor may name a service of a file that the process does not import.
func (r *reader) readServices() {
	d := r.descriptor
	for _, use := range slices.Concat(syntax.Named(d.entry, "provide"), syntax.Named(d.entry, "invoke")) {
		for _, e := range syntax.Named(use, "service") {
			name, err := xmltree.ResolveQName(e, syntax.Attr(e, "name"))
			if err != nil {
				r.Findings.Report(d.file.Pos(e), finding.Tolerated, "BR109", "cannot tell which service is meant: %v", err)
				continue
			}
			port := syntax.Attr(e, "port") // A port's name has no namespace, though people give it a prefix.
			s := service{e, name, port[strings.Index(port, ":")+1:]}
			d.services = append(d.services, s)
			r.Wanted = append(r.Wanted, s.isDefinedIn)
		}
	}
}

func (s service) isDefinedIn(root *xmltree.Node) bool {
	return syntax.Attr(root, "targetNamespace") == s.name.Space &&
		slices.ContainsFunc(syntax.SelectAll(root, "wsdl:service"), func(e *xmltree.Node) bool { return syntax.Attr(e, "name") == s.name.Local })
}

// unusedInDescriptor says what takes the place of the elements that have no effect.
var unusedInDescriptor = map[string]string{
	"in-memory":      "every instance is stored",
	"process-events": "every instance has a history",
	"cleanup":        "the server's retention settings delete ended instances",
	"schedule":       "the server's retention settings delete ended instances",
}

func (r *reader) applyDescriptor(process *model.Process) {
	r.process = process
	d := r.descriptor
	for _, e := range d.further {
		r.Findings.Report(d.file.Pos(e), finding.Suspect, "BR109", "this has no effect, since the <process> at line %d describes the same process; to deploy that twice, copy it under another name", d.entry.LineNumber)
	}
	for e := range xmltree.Elements(d.entry) {
		switch e.Data {
		case "active":
			r.process.Retired = !r.boolean(d.file, e, true) || r.process.Retired
		case "retired":
			r.process.Retired = r.boolean(d.file, e, false) || r.process.Retired
		case "property":
			r.processProperty(e)
		case "provide", "invoke":
			r.applyUse(e)
		case "type": // It has been used to find the entry.
		default:
			r.warnUnused(e)
		}
	}
	for _, s := range d.services {
		r.applyService(s)
	}
	r.applyEndpointFiles()
}

func (r *reader) warnUnused(e *xmltree.Node) {
	if e.Data == "in-memory" && !r.boolean(r.descriptor.file, e, false) {
		return
	}
	pos := r.descriptor.file.Pos(e)
	if instead := unusedInDescriptor[e.Data]; instead != "" {
		r.Findings.Report(pos, finding.Suspect, "BR113", "<%s> has no effect here; %s", xmltree.Tag(e), instead)
	} else {
		r.Findings.Report(pos, finding.Suspect, "BR109", "<%s> has no effect here", xmltree.Tag(e))
	}
}

// boolean reads an element of the type xsd:boolean, which may be empty.
func (r *reader) boolean(file *xmltree.File, e *xmltree.Node, byDefault bool) bool {
	return r.booleanText(file.Pos(e), "<"+xmltree.Tag(e)+">", xmltree.Text(e), byDefault)
}

func (r *reader) booleanText(pos xmltree.Pos, holder, text string, byDefault bool) bool {
	switch text = xmltree.TrimSpace(text); text {
	case "true", "1":
		return true
	case "false", "0":
		return false
	case "":
	default:
		r.Findings.Report(pos, finding.Refused, "BR109", "%s holds %.40q; write true or false", holder, text)
	}
	return byDefault
}

func (r *reader) processProperty(e *xmltree.Node) {
	name, err := xmltree.ResolveQName(e, syntax.Attr(e, "name"))
	if err != nil {
		r.Findings.Report(r.descriptor.file.Pos(e), finding.Tolerated, "BR109", "the property is left out for its name: %v", err)
		return
	}
	if r.process.Properties == nil {
		r.process.Properties = map[xml.Name]*xmltree.Node{}
	}
	r.process.Properties[name] = r.propertyValue(e)
}

// propertyValue returns the element in a <property>, or else an element that holds its text.
func (r *reader) propertyValue(e *xmltree.Node) *xmltree.Node {
	if inner := xmltree.FirstElement(e); inner != nil && r.Edition >= dialect.SecondEdition {
		return xmltree.Copy(inner)
	}
	value := xmltree.NewElement(xml.Name{Local: "property"}) // It lacks the attribute name, which a copy would carry along.
	for child := xmltree.Copy(e).FirstChild; child != nil; child = child.NextSibling {
		xmltree.Append(value, xmltree.Copy(child))
	}
	return value
}

// linksNamed returns the partner links of a name, of all scopes, that have the role.
func (r *reader) linksNamed(name string, provided bool) []*model.PartnerLink {
	return slices.DeleteFunc(slices.Clone(r.process.PartnerLinks), func(p *model.PartnerLink) bool {
		return p.Name != name || roleOf(p, provided) == nil
	})
}

func roleOf(p *model.PartnerLink, provided bool) *wsdl.PortType {
	if provided {
		return p.MyRole
	}
	return p.PartnerRole
}

// applyUse deals with all of a <provide> or an <invoke> but the port.
func (r *reader) applyUse(use *xmltree.Node) {
	name, provided := syntax.Attr(use, "partnerLink"), use.Data == "provide"
	if len(r.linksNamed(name, provided)) == 0 {
		var names []string
		for _, p := range r.process.PartnerLinks {
			if roleOf(p, provided) != nil {
				names = append(names, p.Name)
			}
		}
		r.Findings.Report(r.descriptor.file.Pos(use), finding.Tolerated, "BR109", "process %q has no partner link %q to %s; %s", r.process.Name.Local, name, use.Data, finding.Hint(name, names, "remove this"))
	}
	if !provided && r.Edition >= dialect.SecondEdition {
		staysInside := r.booleanText(r.descriptor.file.Pos(use), "usePeer2Peer", syntax.Attr(use, "usePeer2Peer"), true)
		for _, p := range r.linksNamed(name, false) {
			p.CallsOutside = !staysInside
		}
	}
	for e := range xmltree.Elements(use) {
		switch {
		case e.Data == "service":
		case e.Data == "failureHandling" && !provided:
			// As in ODE, this goes before what the process says.
			policy := r.failureHandling(r.descriptor.file, e)
			for _, activity := range r.process.Activities {
				if a, ok := activity.(*model.Invoke); ok && a.PartnerLink != nil && a.PartnerLink.Name == name {
					a.OnFailure = policy
				}
			}
		default:
			r.warnUnused(e)
		}
	}
}

func (r *reader) applyService(s service) {
	if !s.provided() && r.onlyOpensTasks(s.link()) {
		return
	}
	for e := range xmltree.Elements(s.element) {
		if e.Data == "endpoint" {
			r.applyReference(s, e)
		} else {
			r.warnUnused(e)
		}
	}
	if name := s.name.Local + ".axis2"; slices.Contains(r.Files.List(), path.Join(path.Dir(r.descriptor.file.Path), name)) {
		r.Findings.Report(r.descriptor.file.Pos(s.element), finding.Suspect, "BR109", "%s has no effect here, nor has a module or security policy that it names", name)
	}
	for _, p := range r.linksNamed(s.link(), s.provided()) {
		role := roleOf(p, s.provided())
		i := slices.IndexFunc(role.Ports, func(port *wsdl.Port) bool { return port.Service == s.name && port.Name == s.port })
		switch {
		case role == model.UnknownRole:
		case i < 0:
			advice := "give the partner's address with " + option.Partner.String() + ", unless a deployed process offers that port type"
			if s.provided() {
				advice = "the link is served at /soap/" + r.process.Name.Local + "/" + p.Name
			}
			r.Findings.Report(r.descriptor.file.Pos(s.element), finding.Suspect, "BR109", "no WSDL file of the deployment gives service %s a SOAP port %q for port type %s; %s",
				syntax.Attr(s.element, "name"), s.port, syntax.Written(s.element, role.Name), advice)
		case s.provided():
			p.Provided = role.Ports[i]
		default:
			p.Invoked = role.Ports[i]
		}
	}
}
