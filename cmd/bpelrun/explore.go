package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/explore"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

// exploration is the result for one scenario file.
type exploration struct {
	File     string              `json:"file"`
	Orders   int                 `json:"orders"`
	All      *explore.Census     `json:"all,omitempty"`
	Findings []explore.Finding   `json:"findings"`
	Upgrades []explore.Rehearsal `json:"upgrades,omitempty"`
	Error    string              `json:"error,omitempty"`
}

type exploreFlags struct {
	options   explore.Options
	bounds    explore.AllOptions
	dialect   string
	all, json bool
}

func newExploreCommand() *cobra.Command {
	var flags exploreFlags
	command := &cobra.Command{
		Use:   "explore PATH...",
		Short: "Look for races by playing scenarios in many orders",
		Long: `Explore plays each scenario under many seeded orders of steps, deliveries and alarms. It reports failed
expectations, conflict faults that the scenario does not expect, and instances left waiting for ever,
each with a seed that "run --seed" repeats. It exits with 1 on a finding. Finding nothing is no proof.
If a scenario has deploy and move steps, explore also tries that upgrade at the scenario's other points.
A move that breaks an instance is a finding. One that is blocked, too early or too late is only reported.

With --all it tries every order, and lists the distinct outcomes. If it meets a bound first and has
no finding, it exits with 3. With --faults it also tries restarts, repeated messages and failed calls.`,
		Example: "  bpelrun explore samples/review\n  bpelrun explore samples/review --orders 5000 --seed 200\n  bpelrun explore samples/review --all --faults=restart",
		Args:    requirePaths,
		RunE: func(command *cobra.Command, paths []string) error {
			if !flags.all && (command.Flags().Changed("max-states") || command.Flags().Changed("max-time")) {
				return usageError{errors.New("--max-states and --max-time need --all")}
			}
			return flags.explore(command.Context(), command.OutOrStdout(), command.ErrOrStderr(), paths)
		},
	}
	command.Flags().IntVar(&flags.options.Orders, "orders", 200, "try `N` orders for each scenario and conflict mode")
	command.Flags().Uint64Var(&flags.options.First, "seed", 0, "the first `SEED` to try; 0 is the engine's own order")
	command.Flags().IntVar(&flags.options.Points, "points", 1000, "try an upgrade at up to `N` points within steps, besides those between steps")
	command.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	command.Flags().BoolVar(&flags.all, "all", false, "try every order, in place of a sample")
	command.Flags().IntVar(&flags.bounds.States, "max-states", 1_000_000, "with --all, give up a scenario after `N` states")
	command.Flags().DurationVar(&flags.bounds.Time, "max-time", 5*time.Minute, "with --all, give up a scenario after this `DURATION`")
	defineFaults(command, &flags.bounds.Faults, "also try faults of these `KINDS`, as in --faults=restart")
	settings.DefineDialect(command.Flags(), &flags.dialect)
	command.MarkFlagsMutuallyExclusive("all", "orders")
	command.MarkFlagsMutuallyExclusive("all", "seed")
	return command
}

func (f exploreFlags) explore(ctx context.Context, out, progress io.Writer, paths []string) error {
	if err := cmp.Or(f.options.Check(), f.bounds.Check()); err != nil {
		return usageError{err}
	}
	files, err := findScenarios(paths)
	if err != nil {
		return err
	}
	var all []exploration
	orders, failed, incomplete := 0, false, false
	for _, file := range files {
		e := f.exploreFile(ctx, progress, file)
		if err := ctx.Err(); err != nil {
			return err
		}
		all = append(all, e)
		orders += e.Orders
		failed = failed || e.failed()
		incomplete = incomplete || e.incomplete()
		if !f.json {
			f.print(out, e)
		}
	}
	if f.json {
		err = printValue(out, all)
	} else if !failed && !f.all {
		fmt.Fprintf(out, "Nothing found in %s. That is no proof: other orders may go wrong.\n", countOf(orders, "order"))
	}
	if err == nil && failed {
		return errReported
	}
	if err == nil && incomplete {
		return errIncomplete
	}
	return err
}

func (f exploreFlags) exploreFile(ctx context.Context, progress io.Writer, file string) exploration {
	s, err := scenario.LoadAs(file, f.dialect)
	e := exploration{File: file}
	if err == nil {
		e, err = f.tryOrders(ctx, progress, s)
	}
	if err == nil {
		e.Upgrades, err = explore.Rehearse(ctx, s, f.options)
	}
	for _, upgrade := range e.Upgrades {
		e.Findings = append(e.Findings, upgrade.Findings()...)
	}
	if err != nil {
		return exploration{File: file, Findings: []explore.Finding{}, Error: scenario.EscapeLines(err.Error())}
	}
	e.File = file
	return e
}

func (f exploreFlags) tryOrders(ctx context.Context, progress io.Writer, s *scenario.Scenario) (exploration, error) {
	if !f.all {
		findings, err := explore.WithFaults(ctx, s, f.options, f.bounds.Faults)
		return exploration{Orders: f.options.Orders * len(s.Conflicts.Modes()), Findings: findings}, err
	}
	show, erase := progressLine(progress)
	defer erase()
	f.bounds.Progress = show
	census, findings, err := explore.All(ctx, s, f.bounds)
	return exploration{Orders: census.Runs, All: &census, Findings: findings}, err
}

func (e exploration) incomplete() bool { return e.All != nil && !e.All.Complete }

func (e exploration) failed() bool { return e.Error != "" || len(e.Findings) > 0 }

func (f exploreFlags) print(out io.Writer, e exploration) {
	file := scenario.Escape(e.File)
	if e.Error != "" {
		fmt.Fprintf(out, "%s\nFAIL %s\n", e.Error, file)
		return
	}
	for _, upgrade := range e.Upgrades {
		f.printRehearsal(out, file, upgrade)
	}
	for i, finding := range e.Findings {
		if finding.Kind == explore.Move {
			fmt.Fprintf(out, "%s: %s (at %s)\n", finding.Kind, finding.Message, countOf(finding.Orders, "point"))
			fmt.Fprintf(out, "repeat: %s --upgrade-at %s\n\n%s\n", f.repeatCommand(file, finding.Seed, finding.Conflicts), finding.UpgradeAt, finding.Trace)
			continue
		}
		fmt.Fprintf(out, "%s: %s%s\n", finding.Kind, finding.Message, e.circumstances(finding))
		if i+1 < len(e.Findings) && inSameOrder(finding, e.Findings[i+1]) {
			continue // The trace of the next finding shows this one too.
		}
		repeat := f.repeatCommand(file, finding.Seed, finding.Conflicts)
		if finding.Order != "" {
			repeat = f.orderCommand(file, finding.Order, finding.Conflicts)
		}
		fmt.Fprintf(out, "repeat: %s\n\n%s\n", repeat, finding.Trace)
	}
	extent := "tried " + countOf(e.Orders, "order")
	if e.All != nil {
		f.printEndings(out, file, e.All)
		extent = describeCensus(e.All)
	}
	verdict := "ok  "
	if e.failed() {
		verdict = "FAIL"
	} else if e.incomplete() {
		verdict = "OPEN"
	}
	fmt.Fprintf(out, "%s %s: %s\n", verdict, file, extent)
}

// circumstances says when a finding shows, after a space.
func (e exploration) circumstances(f explore.Finding) string {
	switch {
	case f.Faults != "":
		return " (after " + f.Faults + ")"
	case e.All != nil:
		return ""
	}
	return fmt.Sprintf(" (in %d of %s)", f.Orders, countOf(e.Orders, "order"))
}

func inSameOrder(a, b explore.Finding) bool {
	return a.Seed == b.Seed && a.Order == b.Order && a.Conflicts == b.Conflicts && a.UpgradeAt == b.UpgradeAt
}

func (f exploreFlags) repeatCommand(file string, seed uint64, mode scenario.Conflicts) string {
	return fmt.Sprintf("bpelrun run %s --seed %d --conflicts %s", shellQuote(file), seed, mode) + f.dialectFlag()
}

func (f exploreFlags) printRehearsal(out io.Writer, file string, r explore.Rehearsal) {
	heading := fmt.Sprintf("upgrade at %s (conflicts: %s)", scenario.Escape(r.At), r.Conflicts)
	if r.Tried == 0 {
		fmt.Fprintf(out, "%s: not tried at other points, because the scenario fails as it is written\n\n", heading)
		return
	}
	fmt.Fprintf(out, "%s: tried at %d of %s\n", heading, r.Tried, countOf(r.Points, "point"))
	fmt.Fprintf(out, "The point 4 is before step 4, and 4.2 is after the second turn within it. The scenario has the upgrade at %s.\n", r.Written)
	for _, o := range r.Outcomes {
		fmt.Fprintf(out, "\n%s at %s: %s\n  %s\n", o.Verdict, countOf(len(o.Points), "point"), o.Ranges, o.Meaning)
		for _, line := range slices.Concat(scenario.DescribeBlocks(o.Questions, o.Obstacles), o.Failures) {
			fmt.Fprintf(out, "  %s\n", scenario.Escape(line))
		}
		for _, warning := range o.Warnings {
			fmt.Fprintf(out, "  warning: %s\n", scenario.Escape(warning))
		}
		if o.Verdict != explore.Passes {
			fmt.Fprintf(out, "  repeat: %s --upgrade-at %s\n", f.repeatCommand(file, r.Seed, r.Conflicts), o.Example)
		}
	}
	fmt.Fprintln(out)
}
