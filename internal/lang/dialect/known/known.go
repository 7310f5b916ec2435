// Package known lists the dialects, and chooses those of a process.
package known

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/bpel11"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ode"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/openesb"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/people"
)

// dialects are asked in this order whether they recognise a project.
var dialects = []*dialect.Dialect{
	&bpel11.Dialect,
	&draft.Dialect,
	&ode.Dialect,
	&openesb.Dialect,
	&oracle.Dialect,
	&ibm.Dialect,
	&people.Dialect,
}

// Names returns what a user may give as the dialect.
func Names() []string {
	names := []string{dialect.Standard}
	for _, d := range dialects {
		names = append(names, d.Name)
	}
	return names
}

// Check fails unless a name is empty or among the Names.
func Check(name string) error {
	if name == "" || slices.Contains(Names(), name) {
		return nil
	}
	return fmt.Errorf("there is no dialect %q; there are: %s", name, strings.Join(Names(), ", "))
}

// first returns the first dialect of an edition that passes a test, or nil.
func first(edition dialect.Edition, test func(*dialect.Dialect) bool) *dialect.Dialect {
	for _, d := range dialects {
		if d.Since <= edition && test(d) {
			return d
		}
	}
	return nil
}

// Language returns the older language whose process element has a namespace, or nil.
func Language(edition dialect.Edition, namespace string) *dialect.Dialect {
	return first(edition, func(d *dialect.Dialect) bool { return d.Namespace != "" && d.Namespace == namespace })
}

// Choice is the dialects of one process.
type Choice struct {
	// They are nil where the process follows the standard.
	Language, Engine, Extension *dialect.Dialect
}

// Choose finds the dialects of a process. The language always follows from its namespace. A name, if one is given, takes
// the place of recognising the engine; that of a language says that there is none. An extension always
// follows from its use, so its name changes nothing.
func Choose(p *dialect.Project, name string) Choice {
	choice := Choice{Language: Language(p.Edition, p.File.Root.NamespaceURI)}
	choice.Extension = first(p.Edition, func(d *dialect.Dialect) bool { return d.IsUsed != nil && d.IsUsed(p) })
	named := first(p.Edition, func(d *dialect.Dialect) bool { return d.Name == name })
	switch {
	case name == "" || (named != nil && named.IsUsed != nil):
		choice.Engine = first(p.Edition, func(d *dialect.Dialect) bool { return d.Recognizes != nil && d.Recognizes(p) })
	case name == dialect.Standard:
	case named == nil:
		p.Refuse(p.File.Root, "BR101", "%v", Check(name))
	case named.Recognizes != nil:
		choice.Engine = named
	case named != choice.Language:
		p.Refuse(p.File.Root, "BR101", "a process of the dialect %s has the namespace %s, and this one has another", name, named.Namespace)
	}
	return choice
}

// Read lets the chosen dialects prepare a process, and all dialects make their offers.
func (c Choice) Read(p *dialect.Project) {
	for _, d := range c.all() {
		d.Read(p)
	}
	for _, d := range dialects {
		if d.Since <= p.Edition && d.Offer != nil {
			d.Offer(p)
		}
	}
}

func (c Choice) all() []*dialect.Dialect {
	return slices.DeleteFunc([]*dialect.Dialect{c.Language, c.Engine, c.Extension}, func(d *dialect.Dialect) bool { return d == nil })
}

// Names returns those of the chosen dialects, the language first.
func (c Choice) Names() (names []string) {
	for _, d := range c.all() {
		names = append(names, d.Name)
	}
	return names
}

// Rules returns those that give the same choice again without recognising anything.
func (c Choice) Rules(edition dialect.Edition) dialect.Rules {
	if c.Engine == nil {
		return dialect.Rules{Edition: edition, Dialect: dialect.Standard}
	}
	return dialect.Rules{Edition: edition, Dialect: c.Engine.Name}
}
