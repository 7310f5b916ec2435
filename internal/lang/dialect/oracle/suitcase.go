package oracle

import (
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/bpel11/suitcase"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
)

// applySuitcase gives a process of 10g all that its bpel.xml says of it.
func (r *reader) applySuitcase(process *model.Process) {
	file := path.Base(r.File.Path)
	described := suitcase.Process(r.suitcase.Root, file)
	id := syntax.Attr(described, "id")
	setProperty(process, extensionName("compositeName"), id)
	setProperty(process, extensionName("componentName"), id)
	for _, property := range syntax.SelectAll(described, "*[local-name() = 'preferences']/*") {
		setPreference(process, syntax.Attr(property, "name"), property)
	}
	if len(syntax.SelectAll(r.suitcase.Root, "descendant::*[@faultPolicy]")) > 0 {
		r.Warn(r.File.Root, policyCode, "%s binds a fault policy that only Oracle's server has, so a failed call throws its fault; "+
			`to have retries and incidents, write run:onFailure="incident" on the process`, suitcase.Name)
	}
	urls := map[string]string{}
	for _, b := range suitcase.Bindings(r.suitcase.Root, file) {
		urls[b.Link] = b.URL
	}
	for _, link := range process.PartnerLinks {
		if startsOn(process, link) {
			awaitReplyAddress(link)
			link.Names = append(link.Names, suitcaseName(id))
			link.PathPatterns = append(link.PathPatterns, suitcasePatterns(id)...)
		} else if link.PartnerRole != nil {
			wireByWSDL(link, urls[link.Name])
		}
	}
}

func startsOn(process *model.Process, link *model.PartnerLink) bool {
	return slices.ContainsFunc(process.Inbound, func(in *model.Inbound) bool { return in.PartnerLink == link && in.CreateInstance })
}

// wireByWSDL gives a link the partner that publishes its WSDL at a URL, or else the process of 10g that its port names.
func wireByWSDL(link *model.PartnerLink, location string) {
	address := addressOfWSDL(location)
	if match := suitcasePath.FindStringSubmatch(pathOf(address)); match != nil {
		// The last segment of such a URL is the name of the WSDL, and repeats the ID.
		if shorter := strings.TrimSuffix(address, "/"+match[1]); suitcasePath.MatchString(pathOf(shorter)) {
			address = shorter
		}
	}
	for _, port := range link.PartnerRole.Ports {
		if address == "" && peerAt(pathOf(port.Address)) != "" {
			address = port.Address
		}
	}
	if address != "" {
		callAt(link, address)
	}
}
