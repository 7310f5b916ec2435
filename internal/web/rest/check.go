package rest

import (
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Mistake is something wrong in the settings of an operation.
type Mistake struct {
	Partner, Operation string
	// Key is the one of the settings file that is wrong, such as "path" or "faults/404". It is empty for the whole operation.
	Key    string
	Reason string
}

func (m *Mistake) Error() string {
	return fmt.Sprintf("operation %s of partner %s: %s", m.Operation, m.Partner, m.Reason)
}

type mistakes []*Mistake

func (list *mistakes) add(key, format string, args ...any) {
	*list = append(*list, &Mistake{Key: key, Reason: fmt.Sprintf(format, args...)})
}

func (list mistakes) of(partnerKey, operation string) []*Mistake {
	for _, m := range list {
		m.Partner, m.Operation = partnerKey, operation
	}
	return list
}

var (
	methods = []string{"GET", "HEAD", "DELETE", "POST", "PUT", "PATCH"}
	// faultStatus leaves out success, and the redirects that are always followed.
	faultStatus = regexp.MustCompile(`^(30[034]|[45](\d\d|xx|XX))$`)
	// ownHeaders say where a request goes and how it is framed, which is not for a message to decide.
	ownHeaders = []string{"Host", "Connection", "Content-Length", "Content-Type", "Content-Encoding", "Transfer-Encoding", "Upgrade", "Te", "Trailer"}
)

// IsJSON tells whether a media type is one of JSON.
func IsJSON(contentType string) bool {
	media, _, _ := mime.ParseMediaType(contentType)
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json")
}

// CanBeHeader tells whether a field of a name may be sent as a header.
func CanBeHeader(name string) bool {
	return httpguts.ValidHeaderFieldName(name) && !slices.Contains(ownHeaders, http.CanonicalHeaderKey(name))
}

// CheckForm returns the first mistake that shows without a process, or nil.
func CheckForm(partnerKey string, operations map[string]partner.HTTPOperation) error {
	for _, name := range slices.Sorted(maps.Keys(operations)) {
		found := checkForm(operations[name])
		if partnerKey == "" {
			found.add("", "operations belong to one partner, and cannot be set for all")
		}
		if found != nil {
			return found.of(partnerKey, name)[0]
		}
	}
	return nil
}

func checkForm(o partner.HTTPOperation) (found mistakes) {
	if !slices.Contains(methods, o.Method) {
		found.add("method", "the method must be one of %s", strings.Join(methods, ", "))
	}
	literal := placeholder.ReplaceAllString(o.Path, "x")
	if _, err := url.PathUnescape(literal); err != nil || strings.ContainsAny(literal, "{}#") || (o.Path != "" && o.Path[0] != '/') {
		found.add("path", "the path must begin with /, have its fields in braces, and have no # or stray %%, as in /quotes/{item}")
	}
	for _, name := range o.Headers {
		if !CanBeHeader(name) {
			found.add("headers", "%q cannot be set as a header", name)
		}
	}
	if o.Body != "" && (o.Method == http.MethodGet || o.Method == http.MethodHead) {
		found.add("body", "%s has no body", o.Method)
	}
	if o.ContentType != "" && o.ContentType != wsdl.FormType && !IsJSON(o.ContentType) {
		found.add("content-type", "the content type must be one of JSON, or %s", wsdl.FormType)
	}
	for _, status := range slices.Sorted(maps.Keys(o.Faults)) {
		if !faultStatus.MatchString(status) {
			found.add("faults/"+status, "%q cannot stand for a fault; give a status from 400 to 599, 300, 303, 304, 4xx or 5xx", status)
		}
	}
	return found
}

// Check holds the settings of its JSON partners against a process, which has them under any of some names.
func Check(process *outline.Process, names []string, calls map[string]partner.Calls) (found []*Mistake) {
	for _, link := range process.Links {
		if link.PartnerRole == nil || link.PartnerRole.PortType == nil {
			continue
		}
		var keys []string
		for _, name := range names {
			keys = append(keys, name+"/"+link.Name)
		}
		for _, key := range append(keys, link.Name) {
			if operations := calls[key].Operations; len(operations) > 0 {
				found = append(found, checkLink(process, link, key, operations)...)
				break
			}
		}
	}
	return found
}

func checkLink(process *outline.Process, link *outline.Link, key string, operations map[string]partner.HTTPOperation) (found []*Mistake) {
	offered := map[string]*outline.Operation{}
	for _, operation := range link.PartnerRole.Operations {
		offered[operation.Name] = operation
	}
	for _, name := range slices.Sorted(maps.Keys(operations)) {
		if offered[name] != nil {
			found = append(found, checkAgainst(operations[name], offered[name]).of(key, name)...)
			continue
		}
		reason := fmt.Sprintf("the port type %s in process %s has no such operation; %s",
			link.PartnerRole.Interface.Local, process.Name.Local, choices(slices.Sorted(maps.Keys(offered))))
		found = append(found, &Mistake{Partner: key, Operation: name, Reason: reason})
	}
	unset := map[string]bool{}
	for _, call := range process.Calls {
		if _, isSet := operations[call.Operation.Name]; call.Link == link && !isSet {
			unset[call.Operation.Name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unset)) {
		reason := fmt.Sprintf("process %s invokes it, but it is not under operations; add it with its method and path", process.Name.Local)
		found = append(found, &Mistake{Partner: key, Operation: name, Reason: reason})
	}
	return found
}

func checkAgainst(o partner.HTTPOperation, operation *outline.Operation) (found mistakes) {
	known, _ := operation.Input.ForeignFields()
	checkFields := func(key string, names ...string) {
		for _, name := range names {
			if name != "" && !slices.Contains(known, name) {
				found.add(key, "%s names the field %q, which the input does not have; %s", key, name, choices(known))
			}
		}
	}
	checkFields("path", placeholdersOf(o.Path)...)
	checkFields("query", o.Query...)
	checkFields("headers", o.Headers...)
	checkFields("body", o.Body)
	var declared []string
	for _, fault := range operation.Faults {
		declared = append(declared, fault.Name.Local)
	}
	for _, status := range slices.Sorted(maps.Keys(o.Faults)) {
		if name := o.Faults[status]; !slices.Contains(declared, name) {
			found.add("faults/"+status, "the WSDL declares no fault %q for it; %s", name, choices(declared))
		}
	}
	return found
}

func choices(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "there are none"
	case len(names) > most:
		return fmt.Sprintf("there are: %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return "there are: " + strings.Join(names, ", ")
}
