package catalog

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// rollBack says that an operator has gone back to an earlier version of a process.
type rollBack struct {
	To int `cbor:"1,keyasint"`
	// From is the digest of the version that was the latest. It tells those files even after that version is removed.
	From [sha256.Size]byte `cbor:"2,keyasint"`
}

// isFrom is false for the zero rollBack.
func (r rollBack) isFrom(d deployment) bool { return r.To != 0 && r.From == d.digest() }

// digest is equal for deployments that are the sameAs each other.
func (d deployment) digest() [sha256.Size]byte {
	described := fmt.Appendf(nil, "%t %t %q", d.Strict, d.CreateTargets, d.Main)
	for _, name := range slices.Sorted(maps.Keys(d.Files)) {
		described = fmt.Appendf(described, " %q %x", name, sha256.Sum256(d.Files[name]))
	}
	return sha256.Sum256(described)
}

// Activate lets a process start instances, even if it was retired, and makes a version the one that starts them. With
// version zero, that stays the one that it is. Instances that run stay on their versions.
func (c *Catalog) Activate(ctx context.Context, name string, version int) error {
	return c.change(ctx, func(next *edit) error {
		v, err := c.Version(name, version)
		if err != nil {
			return err
		}
		process := v.Name
		if err := next.from.checkSeen(ctx, process); err != nil {
			return err
		}
		next.setRetired(process, false)
		latest := next.from.latest(process)
		switch {
		case version == 0:
		case latest == nil || v == latest: // It is nil if another node has just deployed the process, and the edit is then repeated.
			delete(next.register.RollBacks, process)
		default:
			next.register.RollBacks[process] = rollBack{To: version, From: latest.record.digest()}
		}
		return nil
	})
}

// staysRolledBack is the warning for whoever deploys the files that an operator has gone back from.
func staysRolledBack(pos xmltree.Pos, chosen, latest *Version) bpel.Diagnostic {
	const format = "%s was rolled back from these files, and stays on version %d; to end the roll-back, activate version %d"
	return newFinding(pos, bpel.Warning, "", format, chosen.DisplayName(), chosen.Number, latest.Number).Diagnostic
}
