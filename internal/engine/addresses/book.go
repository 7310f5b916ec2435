// Package addresses says where the partners of a process are, how they are called, and which hosts may be called at all.
package addresses

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/partner"
)

// Config is what the settings say of partners.
type Config struct {
	// Addresses and Partners bind partner links, by "process/link" or "link", to a URL or to code. A short name
	// stands for every process of that name, and a qualified one goes before it.
	Addresses map[string]string
	Partners  map[string]partner.Func
	// Calls has the same keys, and "" for all partners.
	Calls map[string]partner.Calls
	// Hosts may be called besides those that a deployment or Addresses names: "host", "host:port", "*.domain" or "*".
	Hosts []string
	// Remote calls a URL.
	Remote partner.Func
	// Unbound, if set, is the address of a partner link that has no other.
	Unbound string
	// BaseURL is where partners reach the engine's HTTP routes, if they can.
	BaseURL string
}

// Book finds addresses in the settings and in the catalog.
type Book struct {
	Config
	Catalog *catalog.Catalog
}

// goScheme, followed by a key of Config.Partners, is the address of Go code. No process has such a name.
const goScheme = localScheme + "go()"

// Links is the book's page for one version. It implements host.Addresses.
type Links struct {
	book    *Book
	version *catalog.Version
}

// Of returns the addresses of a version's links.
func (b *Book) Of(v *catalog.Version) Links { return Links{b, v} }

// Own returns the address at which partners reach the process on a link.
func (l Links) Own(link *outline.Link) string {
	if base := l.book.BaseURL; base != "" {
		name := l.book.Catalog.Current().LastingName(l.version.Name)
		return base + "/soap/" + url.PathEscape(name) + "/" + url.PathEscape(link.Name)
	}
	return localLink(l.version.Name, link.Name)
}

// Partner returns the address to use for a link, given the one that the process has assigned, if any.
func (l Links) Partner(link *outline.Link, assigned string) (address string, local bool, err error) {
	address = assigned
	if assigned == "" {
		address, err = l.bound(link)
	}
	if err != nil {
		return "", false, err
	}
	if link.CallsOutside {
		return address, IsLocal(address), nil
	}
	address = l.book.localIfOwnRoute(address)
	// An address in the settings is called as it stands, even if a descriptor gives it to a deployed process.
	if assigned != "" || !l.Fixed(link) {
		address = cmp.Or(l.book.localPlace(l.book.placeOf(address)), address)
	}
	return address, IsLocal(address), nil
}

// localIfOwnRoute is the inverse of Own.
func (b *Book) localIfOwnRoute(address string) string {
	route, isOwn := strings.CutPrefix(address, b.BaseURL+"/soap/")
	if !isOwn || b.BaseURL == "" {
		return address
	}
	processAndLink, err := url.PathUnescape(route)
	if err != nil {
		return address
	}
	name, link, _ := strings.Cut(processAndLink, "/")
	identities, _ := b.Catalog.Current().Resolve(name)
	switch len(identities) {
	case 0: // An ambiguous name is the identity of the process that gave out the address, when it had no namesake.
		return localScheme + processAndLink
	case 1:
		return localLink(identities[0], link)
	}
	return cmp.Or(b.localPlace(catalog.AtLink(name, link)), localLink(identities[0], link))
}

// placeOf returns where services of this engine are that have an address: here, or in their WSDL.
func (b *Book) placeOf(address string) catalog.Place {
	if b.BaseURL != "" && strings.HasPrefix(address, b.BaseURL+"/") {
		return b.Catalog.Current().PlaceOfPath(address[len(b.BaseURL):])
	}
	return catalog.AtAddress(address)
}

// Process returns the address of a sub-process.
func (l Links) Process(name string, version int, late bool) string {
	address := localScheme + url.PathEscape(name)
	if pinned := cmp.Or(version, l.version.Pinned(name)); pinned != 0 && !late {
		address += "?" + strconv.Itoa(pinned)
	}
	return address
}

// Fixed tells whether the settings bind a link.
func (l Links) Fixed(link *outline.Link) bool { return l.configured(link) != "" }

// keys returns those under which the settings may have a link, the most specific first.
func (l Links) keys(link *outline.Link) [3]string {
	names := l.version.Names()
	return [...]string{names[0] + "/" + link.Name, names[1] + "/" + link.Name, link.Name}
}

// configured returns the address that the settings give a link, or nothing.
func (l Links) configured(link *outline.Link) string {
	for _, key := range l.keys(link) {
		if l.book.Partners[key] != nil {
			return goScheme + key
		}
		if address := l.book.Addresses[key]; address != "" {
			return address
		}
	}
	return ""
}

// bound returns the address that a link has unless the process assigns one.
func (l Links) bound(link *outline.Link) (string, error) {
	if address := cmp.Or(l.configured(link), link.Address); address != "" {
		return address, nil
	}
	if link.AddressWithoutPeer != "" {
		return cmp.Or(l.book.localPlace(catalog.AtPeer(link.Peer)), link.AddressWithoutPeer), nil
	}
	if port := link.PartnerRole.Port; link.CallsOutside && port != nil && port.Address != "" {
		return port.Address, nil
	}
	if address := l.boundByWSDL(link); address != "" {
		return address, nil
	}
	if l.book.Unbound != "" {
		return l.book.Unbound, nil
	}
	return "", fmt.Errorf("partner link %q has no address%s; %s", link.Name, l.whyUnbound(link), option.BindPartner(link.Name))
}

func (l Links) whyUnbound(link *outline.Link) string {
	role := link.PartnerRole
	if role.PortType == nil {
		return ""
	}
	if link.Absent != "" {
		return ": it stands for " + link.Absent
	}
	if link.Peer != "" {
		return fmt.Sprintf(": it is wired to %s, which is not deployed", link.Peer)
	}
	offers := "no deployed process offers"
	deployed := l.book.Catalog.Current()
	var offering []string
	for _, identity := range deployed.Offering(role.Interface) {
		offering = append(offering, deployed.DisplayName(identity))
	}
	if len(offering) > 1 {
		offers = strings.Join(offering, " and ") + " all offer"
	}
	return fmt.Sprintf(": %s %s, and its WSDL gives none", offers, role.Interface.Local)
}

// Calls returns how a link is called. What its deployment says comes between the settings for all partners and those for
// that one.
func (l Links) Calls(link *outline.Link) partner.Calls {
	set := l.book.Calls
	calls := partner.Calls{Timeout: 2 * time.Minute, Attempts: 5, Pause: time.Second}
	keys := l.keys(link)
	for _, narrower := range [...]partner.Calls{set[""], {Timeout: link.Timeout}, set[keys[2]], set[keys[1]], set[keys[0]]} {
		calls = partner.Override(calls, narrower)
	}
	return calls
}

// Caller returns what carries out a call to an address that is not local.
func (l Links) Caller(address string) (partner.Func, error) {
	call := l.book.Remote
	if key, isGo := strings.CutPrefix(address, goScheme); isGo {
		call = l.book.Partners[key]
	}
	if call == nil {
		return nil, fmt.Errorf("nothing is bound to %s", address)
	}
	return call, nil
}
