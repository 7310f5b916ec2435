package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/tool/check"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Report what is wrong in processes, without running them",
		Long: `Check each PATH (a process file, a folder, or a zip or .par) against the static rules of its language.
A standard BPEL process without findings prints nothing.
For a process that was written for another engine, list what does not run here and what to use instead.
For each such process, and each jPDL or XPDL process, end with a verdict on whether it runs, and name its dialect.
The exit status is 0 if there is no error, 1 if there is, and 2 if a PATH cannot be checked.`,
		Example: "  bpelrun check orders/\n  bpelrun check --bindings-template websale.par > bpelrun.yaml",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	config := cmd.Flags().String("config", "", "the settings `FILE` whose bindings count and whose JSON partners are checked; its secrets are not read")
	asTemplate := cmd.Flags().Bool("bindings-template", false, "print a settings file with an entry to fill in for each missing binding, and the findings on standard error")
	createsTargets := cmd.Flags().Bool("create-missing-targets", false, "check for an engine that lets a copy create the elements of its target path")
	var dialect string
	settings.DefineDialect(cmd.Flags(), &dialect)
	cmd.MarkFlagsMutuallyExclusive("json", "bindings-template")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report, err := checkPaths(paths, dialect, *config)
		if err != nil {
			return usageError{err}
		}
		if *createsTargets {
			report.AllowMissingTargets()
		}
		out := cmd.OutOrStdout()
		switch {
		case *asTemplate:
			printDiagnostics(cmd.ErrOrStderr(), report.Diagnostics)
			report.WriteBindingsTemplate(out, escapeLine)
		case *asJSON:
			err = printValue(out, report.Findings())
		default:
			others, summary := report.SplitSummary()
			printDiagnostics(out, others)
			printSummary(out, summary)
			printVerdicts(out, report.Verdicts)
		}
		if err == nil && report.HasErrors() {
			return errReported
		}
		return err
	}
	return cmd
}

func checkPaths(paths []string, dialect, config string) (*check.Report, error) {
	var files []string
	if config != "" {
		files = []string{config}
	}
	graphs, err := settings.ReadGraphs(files...)
	if err != nil {
		return nil, err
	}
	operations, err := settings.ReadOperations(config)
	if err != nil {
		return nil, err
	}
	report, err := check.Paths(paths, dialect, graphs.Binds)
	if err != nil {
		return nil, err
	}
	report.AddOperations(operations)
	createsTargets, err := settings.ReadCreatesTargets(config)
	if createsTargets {
		report.AllowMissingTargets()
	}
	return report, err
}

func printVerdicts(w io.Writer, verdicts []check.Finding) {
	for _, v := range verdicts {
		subject := v.File
		if v.Process != "" {
			subject += ": process " + strconv.Quote(v.Process)
		}
		if v.Dialects != nil {
			subject += " (dialect " + strings.Join(v.Dialects, " and ") + ")"
		}
		fmt.Fprintln(w, escapeLine(subject+": "+v.Message))
	}
	if slices.ContainsFunc(verdicts, func(v check.Finding) bool { return v.Verdict == check.NeedsBindings }) {
		fmt.Fprintln(w, "For a settings file in which to bind them, add --bindings-template.")
	}
}

func printSummary(w io.Writer, summary []bpel.Diagnostic) {
	if len(summary) > 0 {
		fmt.Fprintln(w, "\nMigration summary")
		printDiagnostics(w, summary)
	}
}

func printDiagnostics(w io.Writer, diagnostics []bpel.Diagnostic) {
	for _, d := range diagnostics {
		fmt.Fprintln(w, escapeLine(d.String()))
	}
}
