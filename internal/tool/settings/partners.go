package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
)

// addAddresses reads the values of --partner. Its errors repeat no URL, which may hold a password.
func addAddresses(addresses map[string]string, values []string) error {
	for _, value := range values {
		link, address, found := strings.Cut(value, "=")
		switch {
		case !found || link == "" || strings.Contains(link, ":"):
			return errors.New("--partner must be LINK=URL or PROCESS/LINK=URL")
		case httpurl.Parse(address) == nil:
			return fmt.Errorf("--partner %s: the address must be an http or https URL", link)
		case addresses[link] != "":
			return fmt.Errorf("--partner %s is given twice", link)
		}
		addresses[link] = address
	}
	return nil
}

func partnerReaders(address *string, calls *bpelrun.Calls, h headers) readers {
	known := readers{
		"address":  scalar(parsed(address, parseAddress).Set),
		"timeout":  scalar(parsed(&calls.Timeout, ParseDuration).Set),
		"attempts": scalar(parsed(&calls.Attempts, parseCount).Set),
		"pause":    scalar(parsed(&calls.Pause, ParseDuration).Set),
		"bearer":   h.readBearer,
		"basic":    h.readBasic,
		"headers":  func(n node) error { return n.eachKey(h.readHeader) },
	}
	maps.Copy(known, securityReaders(calls))
	return known
}

func (l *Loader) readPartner(link, n node, own readers) error {
	var (
		address string
		calls   bpelrun.Calls
	)
	h := headers{}
	o := &l.settings.Options
	if _, given := o.Calls[link.key]; given {
		return link.errorf("is under both partners and bindings")
	}
	known := partnerReaders(&address, &calls, h)
	if own == nil { // A binding has no WSDL, and so no operations.
		known[operationsKey] = l.settings.Operations.reader(link.key, &calls)
	}
	maps.Copy(known, own)
	err := n.fields(known)
	if err == nil && calls.OAuth2 != nil && h["Authorization"] != nil {
		err = link.errorf("sets the header Authorization twice; keep either oauth2 or the other")
	}
	if err == nil && len(calls.Operations) > 0 && (calls.UsernameToken != nil || calls.MTOM) {
		err = link.errorf("has operations, so it is called with JSON; remove username-token and mtom, which are for SOAP")
	}
	if len(h) > 0 {
		calls.Header = h.current
	}
	o.Calls[link.key] = calls
	if address != "" {
		o.Addresses[link.key] = cmp.Or(o.Addresses[link.key], address)
	}
	return err
}

func parseAddress(text string) (string, error) {
	if u, err := url.Parse(text); err == nil && u.User != nil {
		return "", errors.New("must hold no user or password; give them under basic")
	}
	return parseURL(text)
}

// UnusedBindings returns those that none of the processes needs.
func (s Settings) UnusedBindings(processes []bpelrun.Process) []string {
	return slices.DeleteFunc(slices.Clone(s.bindings), func(class string) bool {
		return slices.ContainsFunc(processes, func(p bpelrun.Process) bool {
			isUsed := func(name string) bool {
				own := strings.TrimPrefix(class, name+"/")
				return slices.Contains(p.PartnerLinks, own) || slices.Contains(p.Snippets, own)
			}
			return slices.ContainsFunc(namesOf(p), isUsed)
		})
	})
}

// CheckPartners fails if there are settings for a link that none of the processes calls.
func (s Settings) CheckPartners(processes []bpelrun.Process) error {
	var links []string
	used := map[string]bool{"": true}
	for _, p := range processes {
		for _, link := range slices.Concat(p.PartnerLinks, p.Snippets) {
			links = append(links, p.Name+"/"+link)
			used[link] = true
			for _, name := range namesOf(p) {
				used[name+"/"+link] = true
			}
		}
	}
	named := slices.AppendSeq(slices.Collect(maps.Keys(s.Options.Addresses)), maps.Keys(s.Options.Calls))
	unknown := slices.DeleteFunc(named, func(link string) bool { return used[link] || slices.Contains(s.bindings, link) })
	if len(unknown) == 0 {
		return nil
	}
	known := "no deployed process has one"
	slices.Sort(links)
	if len(links) > 0 {
		known = "there are: " + strings.Join(slices.Compact(links), ", ")
	}
	return fmt.Errorf("the partner %s is no partner link with a partnerRole; %s", slices.Min(unknown), known)
}
