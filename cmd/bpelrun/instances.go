package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var instanceFilters = []listFilter{
	byProcess,
	{name: "version", usage: "only those of version `N`"},
	{name: "state", usage: "only those in `STATE`: running, suspended, incident, completed, faulted, exited, terminated or cancelled"},
	{name: "key", usage: "only those with the correlation `VALUE`"},
	{name: "search", usage: "only those with the search `VALUE`, written as NAME=VALUE, NAME=PREFIX* or without the name"},
	{name: "fault", usage: "only those that have ended with the fault `NAME`"},
	{name: "waits-at", parameter: "waitsAt", usage: "only those that wait in the activity, scope or graph node `NAME`"},
	{name: "since", usage: "only those started since `TIME`, such as '2026-03-01 14:30' in the local zone, or 2h for two hours ago", convert: parsePastTime},
	{name: "until", usage: "only those started before `TIME`, in the same forms as --since", convert: parsePastTime},
}

func newInstancesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "instances", Short: "List, inspect and repair process instances", Args: cobra.NoArgs}
	server := newRemote(cmd)
	list := listing[api.Summary]{
		server: server, path: fixedPath("instances"), empty: "No instances.",
		filters: instanceFilters,
		header:  []string{"ID", "PROCESS", "VERSION", "STATE", "STARTED", "ENDED"},
		row:     summaryRow,
		search:  func(s api.Summary) map[string]string { return s.Search },
	}
	history := listing[api.Event]{
		server: server, path: func(args []string) []string { return []string{"instances", args[0], "history"} }, empty: "No events.",
		header: []string{"TIME", "HANDLER", "EVENT", "ACTIVITY", "AT", "DETAIL"},
		row:    eventRow,
	}
	cmd.AddCommand(
		list.attach(&cobra.Command{Use: "list", Short: "List instances, the newest first", Args: cobra.NoArgs}),
		history.attach(&cobra.Command{Use: "history ID", Short: "List what an instance has done, the oldest first", Args: cobra.ExactArgs(1)}),
		newShowInstanceCommand(server),
		newGetVariableCommand(server), newSetVariableCommand(server), newMoveCommand(server),
	)
	for _, action := range instanceActions {
		cmd.AddCommand(action.command(server))
	}
	return list.attach(cmd)
}

func newShowInstanceCommand(server *remote) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show what an instance waits for and what would move it on, and its variables", Args: cobra.ExactArgs(1)}
	limit := cmd.Flags().Int("limit", shownItems, "print at most `N` handler instances or tokens, up to 1000")
	cursor := cmd.Flags().String("cursor", "", "go on after the handler instance or token with this `NUMBER`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		query := map[string]string{"limit": strconv.Itoa(*limit), "cursor": *cursor}
		request := client.Request{Path: []string{"instances", args[0]}, Query: query}
		if server.asJSON {
			return showJSON(cmd, server, request)
		}
		in, err := fetch[api.Instance](cmd, server, request)
		if err != nil {
			return err
		}
		// Its language decides what its branches are called.
		process, err := fetch[api.Process](cmd, server, client.Request{Path: []string{"processes", in.Process}, Query: map[string]string{"version": strconv.Itoa(in.Version)}})
		if err == nil {
			printInstance(cmd.OutOrStdout(), in, process)
		}
		return err
	}
	return cmd
}

// stateText is an instance's state with what an operator must know of it.
func stateText(s api.Summary) string {
	var notes []string
	if s.Fault != nil {
		notes = append(notes, xmltree.ParseClark(s.Fault.Name).Local)
	}
	if s.Cancelling {
		notes = append(notes, "cancelling")
	}
	if s.OpenIncidents > 0 {
		notes = append(notes, countOf(s.OpenIncidents, "incident"))
	}
	if notes == nil {
		return s.State
	}
	return s.State + " (" + strings.Join(notes, ", ") + ")"
}

func summaryRow(s api.Summary) []string {
	return []string{s.ID, s.Process, strconv.Itoa(s.Version), stateText(s), localTime(s.Started), localTime(s.Ended)}
}

func eventRow(e api.Event) []string {
	handler := "main"
	if e.Handler != 0 {
		handler = "#" + strconv.FormatUint(e.Handler, 10)
	}
	detail := e.Detail
	if e.Note != "" {
		detail = strings.TrimPrefix(detail+": "+e.Note, ": ")
	}
	if e.Instance != "" {
		detail = strings.TrimSpace(detail + " (instance " + e.Instance + ")")
	}
	if e.Via != "" {
		detail = strings.TrimSpace(detail + " (by " + e.Via + " for " + e.User + ")")
	}
	return []string{localTime(e.Time), handler, e.Kind, e.Activity, e.At, detail}
}
