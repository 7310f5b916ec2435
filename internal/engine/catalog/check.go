package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// DeployError is the findings for which a deployment was refused.
type DeployError struct{ Diagnostics []bpel.Diagnostic }

func (e *DeployError) Error() string {
	lines := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}

func (e *DeployError) Unwrap() error { return errkind.Invalid }

// finding is a diagnostic whose file is not yet named as the user knows it.
type finding struct {
	bpel.Diagnostic
	pos xmltree.Pos
}

func newFinding(pos xmltree.Pos, severity bpel.Severity, code, format string, args ...any) finding {
	return finding{pos: pos, Diagnostic: bpel.Diagnostic{
		File: pos.File, Line: pos.Line, Column: pos.Column, Severity: severity, Code: code, Message: fmt.Sprintf(format, args...),
	}}
}

func fatal(pos xmltree.Pos, code, format string, args ...any) finding {
	f := newFinding(pos, bpel.Error, code, format, args...)
	f.Fatal = true
	return f
}

func (f finding) in(s source.Source) bpel.Diagnostic {
	f.File = s.Show(f.File)
	return f.Diagnostic
}

// check compiles sources, and sorts the findings into those that refuse the deployment and warnings.
func (c *Catalog) check(sources []source.Source) (units []source.Unit, warnings []bpel.Diagnostic, err error) {
	units, refusals, err := c.compileAll(sources)
	if err != nil {
		return nil, nil, err
	}
	for _, d := range source.Diagnostics(units) {
		if c.config.CreateTargets && d.Code == source.MissingTargetCode {
			continue
		}
		if d.Fatal || (c.config.Pedantic && d.Severity == bpel.Error) {
			refusals = append(refusals, d)
		} else {
			d.Severity = bpel.Warning
			warnings = append(warnings, d)
		}
	}
	if refusals != nil {
		return nil, nil, &DeployError{refusals}
	}
	return units, warnings, nil
}

// compileAll returns each file's processes once, and the refusals that only deploying finds.
func (c *Catalog) compileAll(sources []source.Source) (units []source.Unit, refusals []bpel.Diagnostic, err error) {
	names := source.Names{}
	for _, s := range sources {
		compiled, err := s.Compile()
		if err != nil {
			return nil, nil, errkind.Invalid.From(err)
		}
		for _, unit := range compiled {
			if unit.Process == nil {
				units = append(units, unit)
				continue
			}
			isRepeat, clashes := names.Add(s, unit)
			if isRepeat {
				continue
			}
			refusals = append(refusals, clashes...)
			unit.Diagnostics = c.withoutBoundCode(unit)
			for _, unbound := range c.unboundNeeds(unit.Process.Process) {
				if unbound.Fatal {
					refusals = append(refusals, unbound.in(s))
				} else {
					unit.Diagnostics = append(slices.Clip(unit.Diagnostics), unbound.in(s))
				}
			}
			units = append(units, unit)
		}
	}
	return units, refusals, nil
}

// unboundNeeds reports each need of a process that the settings do not supply.
func (c *Catalog) unboundNeeds(process *outline.Process) (unbound []finding) {
	const register = "the program that embeds the engine must register it"
	settings := &c.config.Settings
	for _, need := range process.Needs {
		name := need.Name.Local
		switch {
		case need.Kind == outline.GoFunction && !c.bindsCode(process, need):
			unbound = append(unbound, fatal(need.Pos, need.Code, "the Go function %q is not bound; %s, or the settings must bind it to a script or an address", name, register))
		case need.Kind == outline.XPathFunction && settings.Functions[need.Name] == nil:
			unbound = append(unbound, fatal(need.Pos, need.Code, "the XPath function %s is not bound; %s", xmltree.Clark(need.Name), register))
		case need.Kind == outline.Binding && !c.isBound(process, name):
			unbound = append(unbound, newFinding(need.Pos, bpel.Error, need.Code,
				"%s is not bound, so a token that comes here fails; bind it in the settings, or %s", name, option.BindPartner(name)))
		}
	}
	return unbound
}

// isBound tells whether the settings give a name code that runs inside a step, or a partner.
func (c *Catalog) isBound(process *outline.Process, name string) bool {
	if _, inStep := c.config.Settings.Graph.Bindings[name]; inStep {
		return true
	}
	return c.addressesOf(process).Fixed(&outline.Link{Name: name})
}

// addressesOf is for a process that is no version yet.
func (c *Catalog) addressesOf(process *outline.Process) host.Addresses {
	return c.config.Addresses(&Version{Name: process.Name.Local, Process: process, qualifiedName: outline.QualifiedName(process.Name)})
}

// bindsCode tells whether the settings have a binding for some code of a BPEL process.
func (c *Catalog) bindsCode(process *outline.Process, need outline.Need) bool {
	settings := c.config.Settings
	settings.Addresses = c.addressesOf(process)
	return settings.BindingOf(process, need).IsBound()
}

// withoutBoundCode returns the diagnostics of a unit, but for those which ask for a binding that the settings have.
func (c *Catalog) withoutBoundCode(unit source.Unit) []bpel.Diagnostic {
	return unit.WithoutBoundCode(func(need outline.Need) bool { return c.bindsCode(unit.Process.Process, need) })
}

// unaddressedLinks warns of each link that needs an address and has none.
func (c *Catalog) unaddressedLinks(v *Version) (warnings []bpel.Diagnostic) {
	for _, link := range v.Process.Links {
		if !link.NeedsAddress {
			continue
		}
		if _, _, err := c.config.Addresses(v).Partner(link, ""); err != nil {
			warnings = append(warnings, newFinding(link.Pos, bpel.Warning, "BR111", "%v", err).Diagnostic)
		}
	}
	return warnings
}
