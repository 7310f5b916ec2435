package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Processes of one name in different namespaces are namesakes. Three kinds of name keep them apart.
//
//   - The identity is what the store knows a process by, and never changes. It is the short name for the first to be
//     deployed, and the qualified name for a further one. Version.Name and the methods of Snapshot have identities.
//   - The qualified name always means one process; see outline.QualifiedName.
//   - The short name means the only process of that name, or else the only one that is not retired.
//
// Users give a short or a qualified name, which Resolve turns into an identity. They are shown what DisplayName returns.

// indexNames lists the identities that each short or qualified name may mean: the active ones first, and then those that
// were deployed last.
func indexNames(s *Snapshot) map[string][]string {
	var defaults []*entry
	for _, identity := range s.identities() {
		defaults = append(defaults, s.preferred[identity][0])
	}
	slices.SortStableFunc(defaults, s.comparePrecedence)
	index := map[string][]string{}
	for _, byDefault := range defaults {
		identity := byDefault.name
		for _, v := range s.preferred[identity] {
			for _, name := range v.names() {
				// A namespace that the versions of two processes have belongs to the one that is stored under it.
				belongsToOther := name == v.qualifiedName && name != identity && s.versions[name] != nil
				if !belongsToOther && !slices.Contains(index[name], identity) {
					index[name] = append(index[name], identity)
				}
			}
		}
	}
	return index
}

// Resolve returns the identity of the process that a user means by a name. After it come those of the retired namesakes
// that have left it the name, and whose instances still get the messages that are sent to that name.
func (s *Snapshot) Resolve(name string) (identities []string, err error) {
	identities = s.meanings[name]
	switch {
	case len(s.versions) == 0:
		return nil, errkind.NotFound.Errorf("there is no process %q; nothing is deployed", name)
	case len(identities) == 0:
		return nil, errkind.NotFound.Errorf("there is no process %q; there are: %s", name, strings.Join(s.displayNames(), ", "))
	case s.isAmbiguous(name):
		return nil, errkind.Invalid.Errorf("several processes are named %s; name one of: %s", name, s.choices(identities))
	}
	return identities, nil
}

// Namesakes returns the identities of the processes that an ambiguous name may mean, or nothing for any other name. The one
// that is stored under the name goes first, since it had the name alone and may have given out addresses with it.
func (s *Snapshot) Namesakes(name string) []string {
	if !s.isAmbiguous(name) {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(s.meanings[name]), func(a, b string) int { return falseFirst(a != name, b != name) })
}

// isAmbiguous tells whether a name fits several processes, of which not exactly one is active.
func (s *Snapshot) isAmbiguous(name string) bool {
	identities := s.meanings[name]
	return len(identities) > 1 && (s.Active(identities[0]) == nil || s.Active(identities[1]) != nil)
}

// choices lists the qualified names of some processes, with their namespaces.
func (s *Snapshot) choices(identities []string) string {
	var choices []string
	for _, identity := range identities {
		choices = append(choices, fmt.Sprintf("%s (%s)", s.qualifiedName(identity), s.Default(identity).Process.Name.Space))
	}
	slices.Sort(choices)
	return strings.Join(choices, ", ")
}

// qualifiedName returns the one that means a deployed process.
func (s *Snapshot) qualifiedName(identity string) string {
	for _, v := range s.preferred[identity] {
		if slices.Contains(s.meanings[v.qualifiedName], identity) {
			return v.qualifiedName
		}
	}
	return identity
}

// DisplayName returns the shortest name that means a process.
func (s *Snapshot) DisplayName(identity string) string {
	v := s.Default(identity)
	if v == nil {
		return identity
	}
	if short := v.Process.Name.Local; !s.isAmbiguous(short) && s.meanings[short][0] == identity {
		return short
	}
	return s.qualifiedName(identity)
}

// LastingName returns a name that goes on meaning a process when one of its namesakes is activated or retired.
func (s *Snapshot) LastingName(identity string) string {
	if v := s.Default(identity); v != nil && len(s.meanings[v.Process.Name.Local]) > 1 {
		return s.qualifiedName(identity)
	}
	return s.DisplayName(identity)
}

func (s *Snapshot) displayNames() (names []string) {
	for _, identity := range s.identities() {
		names = append(names, s.DisplayName(identity))
	}
	slices.Sort(names)
	return names
}

// identify returns the identity under which each process of a deployment is stored.
func (s *Snapshot) identify(units []source.Unit) map[*source.Process]string {
	identities := map[*source.Process]string{}
	taken := map[string]bool{}
	give := func(p *source.Process, identity string) {
		if identities[p] == "" && !taken[identity] {
			identities[p] = identity
			taken[identity] = true
		}
	}
	for _, unit := range units {
		if qualified := outline.QualifiedName(unit.Process.Name); s.versions[qualified] != nil {
			give(unit.Process, qualified)
		}
	}
	// A stored process may have versions in several namespaces. If the deployment has two, the preferred version decides.
	for _, identity := range s.identities() {
		for _, v := range s.preferred[identity] {
			for _, unit := range units {
				if unit.Process.Name.Local == v.ProcessName.Local && !v.isNamesakeOf(unit.Process) {
					give(unit.Process, identity)
				}
			}
		}
	}
	for _, identity := range s.identities() {
		for _, unit := range units {
			if s.wasDeployedWithoutProject(identity, unit.Process) {
				give(unit.Process, identity)
			}
		}
	}
	for _, unit := range units {
		if short := unit.Process.Name.Local; s.versions[short] == nil {
			give(unit.Process, short)
		}
		give(unit.Process, outline.QualifiedName(unit.Process.Name))
	}
	return identities
}

// wasDeployedWithoutProject tells whether a stored process is the given one, from before its project was read. It then belongs
// to the first project that is deployed with it.
func (s *Snapshot) wasDeployedWithoutProject(identity string, p *source.Process) bool {
	hasName := func(e *entry) bool { return e.ProcessName == p.NameOutsideProject }
	hasProject := func(e *entry) bool { return e.NameOutsideProject.Local != "" }
	return slices.ContainsFunc(s.preferred[identity], hasName) && !slices.ContainsFunc(s.preferred[identity], hasProject)
}

// checkTags refuses a process if another namespace gives a namesake the same qualified name.
func (s *Snapshot) checkTags(units []source.Unit) error {
	namespaces := map[string]string{} // by qualified name, of the processes that can have namesakes
	for _, e := range s.entries() {
		if e.HasNamesakes {
			namespaces[e.qualifiedName] = e.ProcessName.Space
		}
	}
	for _, unit := range units {
		if unit.Process.Tree == nil {
			continue
		}
		qualified := outline.QualifiedName(unit.Process.Name)
		if other, isTaken := namespaces[qualified]; isTaken && other != unit.Process.Name.Space {
			const format = "this process and the one in the namespace %s would both be known as %s; rename one"
			return &DeployError{[]bpel.Diagnostic{fatal(unit.Process.Pos, "BR103", format, other, qualified).Diagnostic}}
		}
		namespaces[qualified] = unit.Process.Name.Space
	}
	return nil
}

// namesakeWarnings tells whoever deploys a version that it shares its name, and how to get the short name back.
func (s *Snapshot) namesakeWarnings(v *Version, isNewProcess bool) []bpel.Diagnostic {
	short := v.Process.Name.Local
	others := slices.DeleteFunc(slices.Clone(s.meanings[short]), func(identity string) bool { return identity == v.Name })
	if len(others) == 0 || !s.isActive(v) {
		return nil
	}
	text := fmt.Sprintf("this process is %s, and no version of %s, since its namespace differs", s.qualifiedName(v.Name), s.choices(others))
	switch {
	case s.isAmbiguous(short):
		text += fmt.Sprintf("; the name %s alone is refused while several are active; if one replaces another, retire the old one, "+
			"whose instances still get their messages", short)
	case isNewProcess:
		text += fmt.Sprintf("; the name %s now means this process", short)
	default:
		return nil
	}
	return []bpel.Diagnostic{newFinding(v.Process.Pos, bpel.Warning, "BR103", "%s", text).Diagnostic}
}
