package addresses

import (
	"sync/atomic"

	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
)

// Current holds the book that is in force. New settings replace the whole book, so whoever keeps to one book never pairs the
// address of some settings with the credentials of others.
type Current struct{ book atomic.Pointer[Book] }

// Book returns the one that is in force.
func (c *Current) Book() *Book { return c.book.Load() }

// Replace puts a book into force. It must not be changed afterwards.
func (c *Current) Replace(b *Book) { c.book.Store(b) }

// Of returns the addresses of a version's links, by whichever book is in force when they are asked for.
func (c *Current) Of(v *catalog.Version) host.Addresses { return currentLinks{c, v} }

type currentLinks struct {
	current *Current
	version *catalog.Version
}

func (l currentLinks) now() Links { return l.current.Book().Of(l.version) }

func (l currentLinks) Own(link *outline.Link) string { return l.now().Own(link) }

func (l currentLinks) Fixed(link *outline.Link) bool { return l.now().Fixed(link) }

func (l currentLinks) Partner(link *outline.Link, assigned string) (address string, local bool, err error) {
	return l.now().Partner(link, assigned)
}

func (l currentLinks) Process(name string, version int, late bool) string {
	return l.now().Process(name, version, late)
}
