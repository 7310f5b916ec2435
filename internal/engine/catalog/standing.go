package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/revision"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

// Revision returns that of a process, which all its versions share. It is empty if the snapshot lacks the process.
func (s *Snapshot) Revision(identity string) string {
	byDefault := s.Default(identity)
	if byDefault == nil {
		return ""
	}
	return revision.OfProcess(identity, byDefault.Number, s.register.Retired[identity])
}

// checkSeen refuses an edit of a process that is no longer as the caller saw it.
func (s *Snapshot) checkSeen(ctx context.Context, identity string) error {
	byDefault := s.Default(identity)
	switch {
	case revision.In(ctx).Matches(s.Revision(identity)):
		return nil
	case byDefault == nil:
		return revision.Stale("the process", "it has just been deployed or removed")
	case s.register.Retired[identity]:
		return revision.Stale("the process", fmt.Sprintf("it is now retired, at version %d", byDefault.Number))
	}
	return revision.Stale("the process", fmt.Sprintf("version %d now starts its instances", byDefault.Number))
}

// withBindings gives the details of a version a verdict if they have none, and the settings leave something unbound.
func (c *Catalog) withBindings(details Details, process *outline.Process) Details {
	if details.Verdict != "" {
		return details
	}
	var unbound []string
	for _, need := range process.Needs {
		if c.lacksBinding(process, need) && !slices.Contains(unbound, need.Name.Local) {
			unbound = append(unbound, need.Name.Local)
		}
	}
	if unbound != nil {
		details.Verdict = source.NeedsBindings
		details.Reason = "an instance would fail where it needs one of these, which the server's settings do not bind: " + strings.Join(unbound, ", ")
	}
	return details
}

func (c *Catalog) lacksBinding(process *outline.Process, need outline.Need) bool {
	switch need.Kind {
	case outline.Binding:
		return !c.isBound(process, need.Name.Local)
	case outline.ForeignCode:
		return !c.bindsCode(process, need)
	}
	return false
}
