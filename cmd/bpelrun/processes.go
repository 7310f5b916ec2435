package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newProcessesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "processes", Short: "List the deployed processes with an example of each message, and retire or remove them", Args: cobra.NoArgs}
	server := newRemote(cmd)
	processes := collection{server, "processes", "process"}
	cmd.AddCommand(
		listProcesses(server, &cobra.Command{Use: "list", Short: "List the deployed processes", Args: cobra.NoArgs}),
		processes.postCommand("retire PROCESS", "retired", "Start no more instances of a process; those that run go on"),
		newActivateCommand(server),
		&cobra.Command{
			Use: "remove PROCESS VERSION", Short: "Remove a version that is not active, and has no instances", Args: cobra.ExactArgs(2),
			RunE: func(cmd *cobra.Command, args []string) error {
				request := client.Request{Method: http.MethodDelete, Path: []string{"processes", args[0], "versions", args[1]}}
				return server.act(cmd, request, outcome{args[0], "removed", "version " + args[1] + " of"})
			},
		},
	)
	return listProcesses(server, cmd)
}

func newActivateCommand(server *remote) *cobra.Command {
	return &cobra.Command{
		Use: "activate PROCESS [VERSION]", Short: "Let a retired process start instances again, or let another version start them",
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := client.Request{Method: http.MethodPost, Path: []string{"processes", args[0], "activate"}}
			done := outcome{args[0], "activated", "process"}
			if len(args) == 2 {
				version, err := parseVersion(args[1])
				if err != nil {
					return usageError{fmt.Errorf("VERSION %w", err)}
				}
				request.Query = map[string]string{"version": version}
				done.noun = "version " + version + " of"
			}
			return server.act(cmd, request, done)
		},
	}
}

func parseVersion(text string) (string, error) {
	if number, err := strconv.Atoi(text); err != nil || number < 1 {
		return "", errors.New("must be a whole number from 1; 'bpelrun processes --all' lists the versions")
	}
	return text, nil
}

// listProcesses makes the list what a command does.
func listProcesses(server *remote, cmd *cobra.Command) *cobra.Command {
	all := cmd.Flags().Bool("all", false, "list every version, and not only the active or retired one")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		path, print := "processes", printProcesses
		if *all {
			path, print = "deployments", printVersions
		}
		return show(cmd, server, client.Request{Path: []string{path}}, func(w io.Writer, page api.Page[api.Process]) {
			if len(page.Items) == 0 {
				fmt.Fprintln(w, "Nothing is deployed.")
				return
			}
			print(w, page.Items)
		})
	}
	return cmd
}

func isGraph(p api.Process) bool { return p.Language != "bpel" }

// languageText is a process's language, with the conflict mode where that means something.
func languageText(p api.Process) string {
	if isGraph(p) {
		return p.Language
	}
	return strings.Join(append([]string{p.Language}, p.Dialects...), "/") + " with " + p.Conflicts + " conflicts"
}

// stateOfVersion says of a pending version until when it is so.
func stateOfVersion(p api.Process) string {
	if p.State == api.Pending {
		return "pending until " + localTime(*p.ValidFrom)
	}
	if p.NextStart != nil {
		return p.State + ", next start " + localTime(*p.NextStart)
	}
	return p.State
}

func printVersions(w io.Writer, versions []api.Process) {
	rows := [][]string{{"PROCESS", "VERSION", "STATE", "LANGUAGE", "DEPLOYED"}}
	for _, p := range versions {
		rows = append(rows, []string{p.Name, strconv.Itoa(p.Version), stateOfVersion(p), languageText(p), localTime(p.Deployed)})
	}
	printTable(w, "", rows)
}

func printProcesses(w io.Writer, processes []api.Process) {
	for i, p := range processes {
		if i > 0 {
			fmt.Fprintln(w)
		}
		title := fmt.Sprintf("%s, version %d, %s, deployed %s", p.Name, p.Version, languageText(p), localTime(p.Deployed))
		if isQualified := outline.ShortName(p.Name) != p.Name; isQualified {
			title += ", in " + p.Namespace
		}
		if p.State == api.Retired || p.State == api.Pending || p.NextStart != nil {
			title += ", " + stateOfVersion(p)
		}
		fmt.Fprintln(w, escapeLine(title))
		rows := [][]string{{"OPERATION", "LINK", "KIND", "EXAMPLE"}}
		for _, o := range p.Operations {
			kind := "request"
			if o.OneWay {
				kind = "one-way"
			}
			if o.Starts {
				kind += ", starts"
			}
			rows = append(rows, []string{o.Name, o.PartnerLink, kind, string(o.Example)})
		}
		printTable(w, "  ", rows)
	}
}
