package bpeltest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

func listNames(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
}

// versions returns those that are deployed, and whose files can be read.
func (e *Engine) versions() []*catalog.Version {
	return slices.DeleteFunc(slices.Clone(e.core.Catalog.Current().All()), func(v *catalog.Version) bool { return v.Compiled == nil })
}

func partnerLinks(v *catalog.Version) []*outline.Link {
	return slices.DeleteFunc(slices.Clone(v.Process.Links), func(link *outline.Link) bool { return link.PartnerRole == nil })
}

// checkCallable fails unless some deployed process can call an operation on a partner link.
func (e *Engine) checkCallable(partnerLink, operation string) error {
	var callable []string
	for _, v := range e.versions() {
		for _, link := range partnerLinks(v) {
			for _, offered := range link.PartnerRole.Operations {
				if link.Name == partnerLink && offered.Name == operation {
					return nil
				}
				callable = append(callable, link.Name+"."+offered.Name)
			}
		}
	}
	return fmt.Errorf("no process can call %s.%s; they can call: %s", partnerLink, operation, listNames(callable))
}

// checkOptionNames fails if the options misspell a partner or a process. A name that is like no deployed one is no mistake,
// because tests of different processes may share their options.
func (e *Engine) checkOptionNames() error {
	var processes, partners []string
	known := map[string]bool{"": true} // The Calls without a name are for all partners.
	for _, v := range e.versions() {
		processes = append(processes, v.DisplayName())
		for _, link := range partnerLinks(v) {
			partners = append(partners, link.Name)
			known[link.Name] = true
			for _, process := range v.Names() {
				known[process+"/"+link.Name] = true
			}
		}
	}
	var mistakes []error
	o := e.options
	for _, name := range slices.Concat(sortedKeys(o.Partners), sortedKeys(o.Addresses), sortedKeys(o.Calls), sortedKeys(o.Scripts), o.Waiting) {
		if !known[name] && finding.Nearest(name, sortedKeys(known)) != "" {
			mistakes = append(mistakes, fmt.Errorf("the options name the partner %q, which no process has; there are: %s", name, listNames(partners)))
		}
	}
	for _, name := range sortedKeys(o.Processes) {
		if _, _, err := e.core.Catalog.ResolveName(name); err != nil && finding.Nearest(name, processes) != "" {
			mistakes = append(mistakes, fmt.Errorf("the options name the process %q, which is not deployed; there are: %s", name, listNames(processes)))
		}
	}
	return errors.Join(mistakes...)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func eventKinds() (kinds []string) {
	for kind := range 256 {
		if name := kernel.EventKind(kind).String(); name != "unknown" && name != "" {
			kinds = append(kinds, name)
		}
	}
	return kinds
}

// kindsWithNames are the kinds of event whose lines have only names from the process. The others have free text.
var kindsWithNames = []string{"received", "replied", "invoked", "answered", "dispatched", "compensating", "entered", "left"}

var namePart = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// checkPattern fails for a pattern that can match no event, because it has a word which is nowhere in the processes.
func (e *Engine) checkPattern(pattern string) error {
	kinds := eventKinds()
	words := splitWords(pattern)
	allowsFreeText := func(word string) bool { return slices.Contains(kinds, word) && !slices.Contains(kindsWithNames, word) }
	if slices.ContainsFunc(words, allowsFreeText) {
		return nil
	}
	texts := append(slices.Clone(kinds), e.describeTrace())
	var operations []string
	for _, v := range e.versions() {
		for _, file := range v.Process.Files {
			texts = append(texts, strings.ReplaceAll(string(file), "\x00", "")) // Without its zeros, UTF-16 shows its ASCII names.
		}
		for _, endpoint := range v.Endpoints {
			operations = append(operations, endpoint.Operation.Name)
		}
		for _, link := range partnerLinks(v) {
			for _, operation := range link.PartnerRole.Operations {
				operations = append(operations, link.Name+"."+operation.Name)
			}
		}
	}
	written := namePart.FindAllString(strings.Join(slices.Concat(texts, operations), " "), -1)
	for _, name := range namePart.FindAllString(pattern, -1) {
		if !slices.Contains(written, name) {
			return fmt.Errorf("the pattern %q has %q, which is in no process and is no kind of event; the operations are: %s; the kinds are: %s",
				pattern, name, listNames(operations), listNames(kinds))
		}
	}
	return nil
}
