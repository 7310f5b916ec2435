package oracle

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/model"
)

// A project does not know the partition or the domain into which it is deployed, so it is served in any.

var (
	// servicePath matches the path of a composite's service, or of one of its files. Its groups are those two.
	servicePath = regexp.MustCompile(`^(?:/soa-infra/services|soadirect:)/[^/]+/([^/!]+)[^/]*/(.+?)/?$`)
	// suitcasePath matches the path of a process of 10g. Its group is the ID of that.
	suitcasePath = regexp.MustCompile(`^/orabpel/[^/]+/([^/]+)`)

	// server matches what a URL has before its path. Any of that may be a token, such as ${host}.
	server = regexp.MustCompile(`^[^/]+://[^/]*`)

	patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
)

// serviceName, componentLinkName and suitcaseName return the names by which links are wired.
func serviceName(composite, service string) string {
	return "service " + service + " of composite " + composite
}

func componentLinkName(composite, component, link string) string {
	return component + "/" + link + " of composite " + composite
}

func suitcaseName(id string) string { return "process " + id }

func servicePatterns(composite, service string) []string {
	before := "/soa-infra/services/*/" + patternEscaper.Replace(composite)
	after := "/" + patternEscaper.Replace(service)
	return []string{before + after, before + "!*" + after}
}

func suitcasePatterns(id string) []string {
	id = patternEscaper.Replace(id)
	top := "/orabpel/*/" + id
	return []string{top, top + "/*", top + "/*/" + id}
}

// hasToken tells whether an address has a part that Oracle's server fills in from its settings.
func hasToken(address string) bool { return strings.Contains(address, "${") }

// pathOf returns "" for what is no URL.
func pathOf(address string) string {
	u, err := url.Parse(server.ReplaceAllString(address, ""))
	if err != nil {
		return ""
	}
	return u.Path
}

// peerAt returns the name of what one of Oracle's servers has at a path, or "".
func peerAt(path string) string {
	if match := servicePath.FindStringSubmatch(path); match != nil {
		return serviceName(match[1], match[2])
	}
	if match := suitcasePath.FindStringSubmatch(path); match != nil {
		return suitcaseName(match[1])
	}
	return ""
}

// addressOfWSDL returns the address of the service that publishes a WSDL at a URL such as ADDRESS?wsdl, or else "".
func addressOfWSDL(location string) string {
	address, query, _ := strings.Cut(location, "?")
	isHTTP := strings.HasPrefix(strings.ToLower(address), "http") || strings.HasPrefix(address, "${")
	if !strings.EqualFold(query, "wsdl") || !isHTTP {
		return ""
	}
	return address
}

// callAt makes a link call an address, or the deployed project that has been at it.
func callAt(link *model.PartnerLink, address string) {
	link.Peer = peerAt(pathOf(address))
	if link.Peer == "" {
		link.Address = address
	} else {
		link.AddressWithoutPeer = address
	}
}

// awaitReplyAddress lets only the caller or the settings say where the callbacks on a client's link go. Another process that
// takes such callbacks must not get those of a stranger.
func awaitReplyAddress(link *model.PartnerLink) {
	if link.PartnerRole != nil {
		link.Absent = "a caller who has given no ReplyTo"
	}
}
