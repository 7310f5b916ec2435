package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/coverage"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

type runFlags struct {
	seed        uint64
	conflicts   string
	upgradeAt   string
	order       string
	faults      scenario.Faults
	dialect     string
	junit       string
	json, quiet bool
	coverage    coverageFlags
	watch       bool
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run PATH...",
		Short: "Play scenarios on a throw-away store and a virtual clock",
		Long: `Run plays each scenario.yaml and NAME.scenario.yaml at or below PATH, or beside a process file.
Partners are mocks and time is virtual, so nothing goes to the network and a week takes no time.
It exits with 1 if an expectation fails.`,
		Example: "  bpelrun run samples/review\n  bpelrun run samples --junit report.xml",
		Args:    requirePaths,
		RunE: func(command *cobra.Command, paths []string) error {
			// An interrupt ends the scenario in good order, so that its store is removed.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if flags.watch {
				return flags.runAfterEachEdit(ctx, command, paths)
			}
			return flags.run(ctx, command.OutOrStdout(), paths)
		},
	}
	command.Flags().Uint64Var(&flags.seed, "seed", 0, "repeat the order with the `SEED` that explore reported; 0 is the engine's own order")
	command.Flags().StringVar(&flags.conflicts, "conflicts", "", "conflict `MODE` in place of the scenario's: standard, strict or both")
	command.Flags().StringVar(&flags.upgradeAt, "upgrade-at", "", "play the deploy and move steps at the `POINT` that explore reported, in place of their own")
	command.Flags().StringVar(&flags.junit, "junit", "", "also write a JUnit XML report to this `FILE`")
	command.Flags().BoolVar(&flags.json, "json", false, "print JSON")
	command.Flags().BoolVarP(&flags.quiet, "quiet", "q", false, "print only failures and the verdict, and no trace")
	flags.coverage.define(command)
	command.Flags().BoolVar(&flags.watch, "watch", false, "play again after each edit, until Ctrl-C")
	command.Flags().StringVar(&flags.order, "order", "", "repeat the `ORDER` that explore reported with --all or --faults")
	defineFaults(command, &flags.faults, "with --order, the `KINDS` of fault that explore was given")
	command.MarkFlagsMutuallyExclusive("order", "seed")
	settings.DefineDialect(command.Flags(), &flags.dialect)
	return command
}

func requirePaths(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return usageError{fmt.Errorf("%s needs a scenario file, a process file or a folder", command.Name())}
	}
	return nil
}

func findScenarios(paths []string) (files []string, err error) {
	for _, path := range paths {
		found, err := scenario.Find(path)
		if err != nil {
			return nil, usageError{searchError{err}}
		}
		for _, file := range found {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files, nil
}

func (f runFlags) run(ctx context.Context, out io.Writer, paths []string) error {
	options := scenario.Options{Seed: f.seed, Conflicts: scenario.Conflicts(f.conflicts)}
	if !slices.Contains([]scenario.Conflicts{"", scenario.Standard, scenario.Strict, scenario.Both}, options.Conflicts) {
		return usageError{fmt.Errorf("--conflicts cannot be %q; it can be: standard, strict, both", f.conflicts)}
	}
	if f.upgradeAt != "" {
		point, err := scenario.ParsePoint(f.upgradeAt)
		if err != nil {
			return usageError{fmt.Errorf("--upgrade-at: %w", err)}
		}
		options.UpgradeAt = point
	}
	if f.coverage.isWanted() {
		options.Coverage = &coverage.Tally{}
	}
	if err := f.addOrder(&options); err != nil {
		return usageError{err}
	}
	files, err := findScenarios(paths)
	if err != nil {
		return err
	}
	var reports []scenario.Report
	failed := 0
	for _, file := range files {
		report := scenario.Run(ctx, file, f.dialect, options)
		if err := context.Cause(ctx); err != nil {
			return err
		}
		reports = append(reports, report)
		if !report.Passed {
			failed++
		}
		if !f.json {
			f.print(out, report, len(files) == 1 || isMainScenario(file, paths))
		}
	}
	if !f.json && len(files) > 1 {
		fmt.Fprintf(out, "%d passed, %d failed\n", len(files)-failed, failed)
	}
	if options.Coverage != nil {
		covered := f.coverage.judge(options.Coverage)
		err = f.reportCoverage(out, reports, covered)
		if f.coverage.minimum.IsSet() {
			reports = append(reports, covered.asScenario())
		}
		if !covered.Passed {
			failed++
		}
	} else if f.json {
		err = printValue(out, reports)
	}
	if f.junit != "" {
		err = errors.Join(err, os.WriteFile(f.junit, scenario.JUnit(reports), 0o644))
	}
	if err == nil && failed > 0 {
		return errReported
	}
	return err
}

// isMainScenario tells whether a file is the scenario.yaml of the one folder that is played.
func isMainScenario(file string, paths []string) bool {
	return len(paths) == 1 && filepath.Clean(file) == filepath.Join(paths[0], "scenario.yaml")
}

// print says little of a scenario that passes, unless it is the main one.
func (f runFlags) print(out io.Writer, r scenario.Report, isMain bool) {
	if r.Passed && f.quiet && !isMain {
		return
	}
	showsTrace := !f.quiet && (isMain || !r.Passed)
	if showsTrace && r.Trace != "" {
		if r.Description != "" {
			fmt.Fprintf(out, "%s\n\n", scenario.Escape(r.Description))
		}
		fmt.Fprintln(out, r.Trace)
	}
	for _, failure := range r.Failures {
		fmt.Fprintln(out, failure)
	}
	if r.Error != "" {
		fmt.Fprintln(out, r.Error)
	}
	verdict := "ok  "
	if !r.Passed {
		verdict = "FAIL"
	}
	fmt.Fprintln(out, verdict, scenario.Escape(r.File))
}
