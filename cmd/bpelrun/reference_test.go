package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bpelrun/bpelrun/internal/tool/settings"
)

const (
	referenceFile    = "../../docs/reference.md"
	referenceCommand = "go test ./cmd/bpelrun -run TestReference -update"

	// sharedBy is how many commands must have the same flag for the reference to describe it only once.
	sharedBy = 6
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

func TestReference(t *testing.T) {
	var page strings.Builder
	fmt.Fprintf(&page, "# Reference\n\nThis page is generated from the code by `%s`.\n", referenceCommand)
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	writeCommands(&page, commandsBelow(root))
	writeSettings(&page)
	writeRoutes(&page, readRoutes(t))

	if *update {
		must(t, os.WriteFile(referenceFile, []byte(page.String()), 0o644))
	}
	committed, err := os.ReadFile(referenceFile)
	must(t, err)
	if string(committed) != page.String() {
		t.Errorf("docs/reference.md is out of date; run %s", referenceCommand)
	}
}

// commandsBelow returns the commands in alphabetical order, each followed by its subcommands.
func commandsBelow(parent *cobra.Command) (commands []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		commands = append(commands, cmd)
		commands = append(commands, commandsBelow(cmd)...)
	}
	return commands
}

// flagRow is a flag as the reference describes it. Two commands share a flag if its rows are equal.
type flagRow struct{ name, spelling, defaultValue, meaning string }

// defaultInUsage matches the end of a usage such as "... (default 5)" or "... (default: that of --listen)".
var defaultInUsage = regexp.MustCompile(` \(default(:?) (.*)\)$`)

func describeFlag(f *pflag.Flag) flagRow {
	placeholder, usage := pflag.UnquoteUsage(f)
	spelling := "--" + f.Name
	if f.Shorthand != "" {
		spelling = "-" + f.Shorthand + ", " + spelling
	}
	if takesValue := f.NoOptDefVal == ""; takesValue {
		spelling += " " + placeholder
	}
	row := flagRow{name: f.Name, spelling: code(spelling)}
	switch match := defaultInUsage.FindStringSubmatch(usage); {
	case match != nil && (match[1] == ":" || strings.Contains(match[2], " ")):
		row.defaultValue = prose(match[2])
	case match != nil:
		row.defaultValue = code(match[2])
	case f.DefValue != "" && f.DefValue != "false":
		row.defaultValue = code(f.DefValue)
	}
	row.meaning = prose(defaultInUsage.ReplaceAllString(usage, ""))
	return row
}

func flagsOf(cmd *cobra.Command) (rows []flagRow) {
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				rows = append(rows, describeFlag(f))
			}
		})
	}
	return rows
}

func sharedFlags(commands []*cobra.Command) (shared []flagRow) {
	uses := map[flagRow]int{}
	for _, cmd := range commands {
		for _, row := range flagsOf(cmd) {
			uses[row]++
			if uses[row] == sharedBy {
				shared = append(shared, row)
			}
		}
	}
	slices.SortFunc(shared, func(a, b flagRow) int { return strings.Compare(a.name, b.name) })
	return shared
}

func writeCommands(w io.Writer, commands []*cobra.Command) {
	shared := sharedFlags(commands)
	fmt.Fprint(w, "\n## Commands\n\n### Shared flags\n\nEach command names those of these flags that it takes.\n")
	writeFlags(w, shared)
	for _, cmd := range commands {
		fmt.Fprintf(w, "\n### %s\n\n```\n%s\n```\n\n%s.\n", cmd.CommandPath(), cmd.UseLine(), cmd.Short)
		var own []flagRow
		var sharedNames []string
		for _, row := range flagsOf(cmd) {
			if slices.Contains(shared, row) {
				sharedNames = append(sharedNames, code("--"+row.name))
			} else {
				own = append(own, row)
			}
		}
		if len(own) > 0 {
			writeFlags(w, own)
		}
		if len(sharedNames) > 0 {
			slices.Sort(sharedNames)
			fmt.Fprintf(w, "\n[Shared flags](#shared-flags): %s.\n", strings.Join(sharedNames, ", "))
		}
	}
}

func writeFlags(w io.Writer, rows []flagRow) {
	writeTableHead(w, "Flag", "Default", "Means")
	for _, row := range rows {
		writeTableRow(w, row.spelling, row.defaultValue, row.meaning)
	}
}

func writeSettings(w io.Writer) {
	fmt.Fprint(w, `
## Settings

Each flag of [bpelrun serve](#bpelrun-serve) can also be given as an environment variable, or as a key in the file of `+"`--config`"+`.
The flag goes first, then the variable. A flag that may be repeated is a list in the file, and has spaces between its
values in a variable.
`)
	writeTableHead(w, "Key", "Variable", "Flag")
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	settings.Define(flags)
	flags.VisitAll(func(f *pflag.Flag) {
		writeTableRow(w, code(settings.FileKey(f.Name)), code(settings.Variable(f.Name)), code("--"+f.Name))
	})
	for _, key := range slices.Concat([]string{settings.TokensKey, settings.OIDCKey, settings.ProcessesKey, settings.WebhooksKey}, settings.GraphKeys) {
		writeTableRow(w, code(key), "", "")
	}
}

func writeTableHead(w io.Writer, titles ...string) {
	fmt.Fprintln(w)
	writeTableRow(w, titles...)
	fmt.Fprintln(w, strings.Repeat("|---", len(titles))+"|")
}

func writeTableRow(w io.Writer, cells ...string) {
	for _, cell := range cells {
		fmt.Fprint(w, "| ", strings.ReplaceAll(cell, "|", `\|`), " ")
	}
	fmt.Fprintln(w, "|")
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// literalInHelp matches a flag, a variable, a URL or a wildcard, which Markdown might otherwise take for markup.
var literalInHelp = regexp.MustCompile(`--[a-z-]+|\$\w+|\w+://[\w.:]*|\*[\w.]*`)

// prose turns help text into Markdown.
func prose(text string) string { return literalInHelp.ReplaceAllStringFunc(text, code) }
