// Package openapi turns an OpenAPI description into what a process needs to call it: a WSDL file, and a partner's settings.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

// Options say what to make of a description. Any may be zero.
type Options struct {
	Name    string // of the partner link; the default comes from the file's name
	Address string // The default is the description's first server.
	// Only has the names of the operations to import. The default is all.
	Only []string
}

// Partner is an imported description.
type Partner struct {
	Name, Address string
	// Unmapped has a line for each thing that is left out, or mapped only roughly.
	Unmapped []string

	types      *types
	operations []operation
}

// notes are the lines of Partner.Unmapped, each once.
type notes struct {
	lines []string
	seen  map[string]bool
}

func (n *notes) add(place, format string, args ...any) {
	line := place + ": " + fmt.Sprintf(format, args...)
	if !n.seen[line] {
		n.seen[line] = true
		n.lines = append(n.lines, line)
	}
}

// Import reads a description in OpenAPI 2.0, 3.0 or 3.1, and returns the partner with the text of its WSDL file. It uses no
// network, and no file outside the description's folder.
func Import(file string, o Options) (p *Partner, wsdl []byte, err error) {
	if o.Name != "" && identifier(o.Name) != o.Name {
		return nil, nil, fmt.Errorf("%q cannot name a partner; use letters, digits and _, as in %s", o.Name, identifier(o.Name))
	}
	if o.Address != "" && !isAddress(o.Address) {
		return nil, nil, errors.New("the address must be an http or https URL without a user or password")
	}
	description, err := load(file)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	report := &notes{seen: map[string]bool{}}
	stem, _, _ := strings.Cut(filepath.Base(file), ".")
	p = &Partner{
		Name: cmp.Or(o.Name, identifier(stem)), Address: cmp.Or(o.Address, addressOf(description)),
		types: &types{report: report, names: names{}, known: map[string]string{}},
	}
	if err := p.mapOperations(description, o.Only, report); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	if p.Address == "" {
		report.add("servers", "the description has no http or https URL; add the partner's address to the settings")
	}
	noteTheRest(description, report)
	wsdl = p.wsdl()
	p.Unmapped = report.lines
	return p, wsdl, nil
}

func isAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && httpurl.Valid(u) && u.User == nil
}

func addressOf(description *openapi3.T) string {
	for _, server := range description.Servers {
		if server == nil {
			continue
		}
		address := server.URL
		for name, variable := range server.Variables {
			if variable != nil {
				address = strings.ReplaceAll(address, "{"+name+"}", variable.Default)
			}
		}
		if isAddress(address) {
			return address
		}
	}
	return ""
}

// mapOperations names every operation, so that a name does not depend on which are chosen.
func (p *Partner) mapOperations(description *openapi3.T, only []string, report *notes) error {
	taken := names{}
	paths := description.Paths.Map()
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if paths[path] == nil {
			continue
		}
		operations := paths[path].Operations()
		for _, method := range slices.Sorted(maps.Keys(operations)) {
			o := operations[method]
			wanted := cmp.Or(o.OperationID, strings.ToLower(method)+" "+strings.ReplaceAll(path, "{", "by "))
			m := mapper{types: p.types, report: report, place: method + " " + path}
			m.name, m.summary = taken.claim(wanted), o.Summary
			if len(only) > 0 && !slices.Contains(only, m.name) {
				continue
			}
			// Some descriptions add a fragment to tell two operations on one path apart.
			sent, _, _ := strings.Cut(path, "#")
			m.settings = partner.HTTPOperation{Method: method, Path: sent}
			if err := m.mapAll(paths[path], o); err != nil {
				m.note("it is left out: %v", err)
				continue
			}
			if m.name != identifier(wanted) {
				m.note("it is named %s, because another operation is %s", m.name, identifier(wanted))
			}
			p.operations = append(p.operations, m.operation)
		}
	}
	for _, name := range only {
		if taken[name] == 0 {
			return fmt.Errorf("it has no operation %s; import all of them to see their names", name)
		}
	}
	if len(p.operations) == 0 {
		return errors.New(strings.Join(append([]string{"it has no operation that can be mapped"}, report.lines...), "\n  "))
	}
	return nil
}

func noteTheRest(description *openapi3.T, report *notes) {
	for _, name := range slices.Sorted(maps.Keys(description.Webhooks)) {
		report.add("webhook "+name, "it is left out, because it is a call from the partner")
	}
	if description.Components == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(description.Components.SecuritySchemes)) {
		report.add("security scheme "+name, "add the credentials to the partner's settings")
	}
}

// Namespace returns the target namespace of the WSDL.
func (p *Partner) Namespace() string { return "urn:openapi:" + url.PathEscape(p.Name) }

// Count returns how many operations have been imported.
func (p *Partner) Count() int { return len(p.operations) }
