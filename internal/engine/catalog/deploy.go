package catalog

import (
	"cmp"
	"context"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/option"
)

// Deployed is the result of a deployment.
type Deployed struct {
	Versions []*Version
	Warnings []bpel.Diagnostic
	// Unchanged are those of the Versions that were deployed before.
	Unchanged []*Version
}

// Deploy deploys all processes of the sources, or none. A new version is active.
//
// A process whose files and rules are those of its default version, or of the one that it was rolled back from, gets no new
// version. It stays retired or rolled back if it is, because a server deploys its files again at every start.
func (c *Catalog) Deploy(ctx context.Context, sources ...source.Source) (Deployed, error) {
	units, warnings, err := c.check(sources)
	if err != nil {
		return Deployed{}, err
	}
	var versions []*Version
	var warningsOfEdit []bpel.Diagnostic
	var before *Snapshot
	err = c.change(ctx, func(next *edit) (err error) {
		versions, err = c.addAll(next, units)
		warningsOfEdit = next.warnings
		before = next.from
		return err
	})
	if err != nil {
		return Deployed{}, err
	}
	warnings = append(warnings, warningsOfEdit...)
	after := c.Current()
	var unaddressed []bpel.Diagnostic
	var unchanged []*Version
	for _, v := range versions {
		v = cmp.Or(after.Version(v.Name, v.Number), v) // The warnings compare its endpoints with those of the snapshot.
		if before.Has(v.Name, v.Number) {
			unchanged = append(unchanged, v)
		}
		isNewProcess := before.Default(v.Name) == nil
		warnings = append(warnings, after.namesakeWarnings(v, isNewProcess)...)
		warnings = append(warnings, after.operationConflicts(v)...)
		unaddressed = append(unaddressed, c.unaddressedLinks(v)...)
		warnings = append(warnings, v.settingsWarnings...)
		warnings = append(warnings, v.pastTimerWarnings()...)
	}
	return Deployed{Versions: versions, Warnings: withUnaddressedLinks(warnings, unaddressed), Unchanged: unchanged}, nil
}

func (c *Catalog) addAll(next *edit, units []source.Unit) (versions []*Version, err error) {
	if err := next.from.checkTags(units); err != nil {
		return nil, err
	}
	known := len(next.entries)
	identities := next.from.identify(units)
	now := kernel.At(c.config.Now())
	for _, unit := range units {
		v, err := c.add(next, unit, identities[unit.Process], now)
		if err != nil {
			return nil, err
		}
		versions = append(versions, v)
	}
	after, err := newSnapshot(next.entries, next.register, 0, now.Time())
	if err != nil {
		return nil, err
	}
	defaults := after.Defaults()
	for i, e := range next.entries[known:] {
		v := e.compiled.Load()
		v.pin(defaults)
		next.entries[known+i] = c.compiledEntry(v) // Its summary has the pins.
		next.batch.Put(records.Deployments, e.key(), codec.Encode(v.record))
		next.batch.Put(records.Summaries, e.key(), nil)
		if superseded := next.from.latest(v.Name); superseded != nil {
			putSummary(&next.batch, next.from.entry(v.Name, superseded.Number))
		}
	}
	return versions, nil
}

// add stores a unit under an identity, unless the process is unchanged.
func (c *Catalog) add(next *edit, unit source.Unit, name string, now kernel.Instant) (*Version, error) {
	d := deployment{
		Process: name, Number: next.register.Last[name] + 1, Language: unit.Process.Language,
		Strict: c.isStrict(unit), CreateTargets: c.config.CreateTargets, Deployed: now,
		Edition: unit.Rules.Edition, Dialect: unit.Rules.Dialect,
	}
	d.Main, d.Files = unit.Bundle()
	if latest := next.from.latest(name); latest != nil {
		byDefault := next.from.Default(name)
		asStored := d // It has the files that the release which stored the default version would have read.
		if byDefault.record.Edition != d.Edition {
			asStored.Main, asStored.Files = unit.BundleBy(byDefault.record.rules())
			asStored.Strict = c.config.Conflicts == Strict // That release knew no process that prefers a mode.
		}
		hasSameFiles := byDefault.record.sameAs(d) || byDefault.record.sameAs(asStored)
		if hasSameFiles && !changesMeaning(next, byDefault, unit) {
			return byDefault, nil
		}
		if pending := next.from.pendingVersion(d); pending != nil {
			return pending, nil
		}
		rollBack := next.register.RollBacks[name]
		asksForFurtherRules := hasSameFiles && latest.record.rules() != d.rules()
		if !asksForFurtherRules && (rollBack.isFrom(d) || rollBack.isFrom(asStored)) {
			next.warnings = append(next.warnings, staysRolledBack(unit.Process.Pos, byDefault, latest))
			return byDefault, nil
		}
		d.Number = max(d.Number, latest.Number+1)
	}
	v, err := c.compile(d)
	if err != nil {
		return nil, err
	}
	next.entries = append(next.entries, c.compiledEntry(v))
	next.setRetired(name, v.Process.Retired)
	delete(next.register.RollBacks, name)
	return v, nil
}

// isStrict tells whether a unit is deployed with the strict conflict rules.
func (c *Catalog) isStrict(unit source.Unit) bool {
	if c.config.Conflicts == "" {
		return unit.Process.PrefersStrictConflicts
	}
	return c.config.Conflicts == Strict
}

// changesMeaning tells whether the unchanged files of a version are to become a new version, because they are read by other
// rules now. A newer edition alone is no reason, since upgrading a server must not change what its processes do.
func changesMeaning(next *edit, stored *Version, unit source.Unit) bool {
	switch {
	case stored.record.Edition == unit.Rules.Edition:
		return stored.record.Dialect != unit.Rules.Dialect
	case unit.DialectIsForced:
		return true
	case gainsEvents(stored, unit):
		const format = "version %d of %s is unchanged, and keeps the rules of the release that deployed it, in which no timer starts a " +
			"process and some events do not run; for a version with the present rules, change the file, if only by a comment, and deploy it"
		warning := newFinding(unit.Process.Pos, bpel.Warning, "XP006", format, stored.Number, stored.DisplayName())
		next.warnings = append(next.warnings, warning.Diagnostic)
	case unit.Rules.NameEngine():
		const format = "version %d of %s is unchanged, and keeps the rules of the release that deployed it; for a version with the present rules, deploy it with %s %s"
		warning := newFinding(unit.Process.Pos, bpel.Warning, "", format, stored.Number, stored.DisplayName(), option.Dialect, unit.Rules.Dialect)
		next.warnings = append(next.warnings, warning.Diagnostic)
	}
	return false
}

// gainsEvents tells whether a process of XPDL would start by itself, or run at all, only by the present rules.
func gainsEvents(stored *Version, unit source.Unit) bool {
	present := unit.Process.Graph
	if present == nil || present.XPDL == nil || present.XPDL.Obstacles != nil || stored.Compiled == nil {
		return false
	}
	return present.XPDL.StartTimers != nil || stored.Compiled.Graph.XPDL.Obstacles != nil
}
