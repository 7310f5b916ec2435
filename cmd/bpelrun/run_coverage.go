package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/coverage"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

type coverageFlags struct {
	list     bool
	minimum  coverage.Minimum
	diagrams string
}

func (f *coverageFlags) define(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.list, "coverage", false, "list the parts of the processes that no scenario reached")
	flags.Var(&f.minimum, "coverage-min", "as --coverage, and fail if less than this `PERCENT` of all parts is reached")
	flags.StringVar(&f.diagrams, "coverage-diagrams", "", "as --coverage, and mark those parts in an SVG for each process in this `FOLDER`")
}

func (f *coverageFlags) isWanted() bool { return f.list || f.minimum.IsSet() || f.diagrams != "" }

// coverageVerdict is a report of coverage, and whether that is enough.
type coverageVerdict struct {
	Passed  bool   `json:"passed"`
	Failure string `json:"failure,omitempty"`
	coverage.Report
}

func (f *coverageFlags) judge(tally *coverage.Tally) coverageVerdict {
	verdict := coverageVerdict{Report: tally.Report()}
	verdict.Passed = f.minimum.IsMetBy(verdict.Count)
	if !verdict.Passed {
		verdict.Failure = fmt.Sprintf("%s, but --coverage-min asks for %s%%", verdict.Count, &f.minimum)
	}
	return verdict
}

// asScenario returns the verdict as one more test case for a JUnit report.
func (v coverageVerdict) asScenario() scenario.Report {
	report := scenario.Report{File: "coverage", Passed: v.Passed}
	if !v.Passed {
		report.Failures = []string{v.Failure}
	}
	return report
}

// reportCoverage prints the coverage, in JSON together with the scenarios, and writes the diagrams.
func (f runFlags) reportCoverage(out io.Writer, reports []scenario.Report, verdict coverageVerdict) error {
	if f.json {
		whole := struct {
			Scenarios []scenario.Report `json:"scenarios"`
			Coverage  coverageVerdict   `json:"coverage"`
		}{reports, verdict}
		if err := printValue(out, whole); err != nil {
			return err
		}
	} else {
		printCoverage(out, verdict, f.quiet)
	}
	if f.coverage.diagrams == "" {
		return nil
	}
	if err := writeCoverageDiagrams(f.coverage.diagrams, verdict.Processes); err != nil {
		return fmt.Errorf("--coverage-diagrams: %w", err)
	}
	return nil
}

func printCoverage(out io.Writer, verdict coverageVerdict, quiet bool) {
	fmt.Fprintln(out)
	for _, p := range verdict.Processes {
		if quiet && len(p.Unreached) == 0 {
			continue
		}
		fmt.Fprintln(out, scenario.Escape(fmt.Sprintf("%s (%s): %s", p.File, p.Process, p.Count)))
		for _, part := range p.Unreached {
			fmt.Fprintln(out, scenario.Escape(fmt.Sprintf("  %s:%d:%d: not reached: %s", part.File, part.Line, part.Column, part.Label)))
		}
	}
	if verdict.Passed {
		fmt.Fprintln(out, "coverage:", verdict.Count)
	} else {
		fmt.Fprintln(out, "FAIL coverage:", verdict.Failure)
	}
}

func writeCoverageDiagrams(folder string, processes []coverage.ProcessReport) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	taken := map[string]bool{} // The names are in lower case, since some file systems ignore case.
	for _, p := range processes {
		stem := fileNameFor(p.Process)
		name := stem
		for number := 2; taken[strings.ToLower(name)]; number++ {
			name = fmt.Sprintf("%s-%d", stem, number)
		}
		taken[strings.ToLower(name)] = true
		image := escapeControls(string(p.Diagram()), "\n", runeAsXML)
		if err := os.WriteFile(filepath.Join(folder, name+".svg"), []byte(image), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// fileNameFor makes the name of a process, which in a graph may be any text, safe as that of a file.
func fileNameFor(process string) string {
	const longest = 50 // characters, of up to four bytes each
	safe := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}
	return fmt.Sprintf("%.*s", longest, strings.Map(safe, process))
}
