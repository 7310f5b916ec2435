package main

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newTasksCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tasks", Short: "List and work on human tasks", Args: cobra.NoArgs}
	server := newRemote(cmd)
	server.offerActingFor(cmd)
	list := listing[api.Task]{
		server: server, path: fixedPath("tasks"), empty: "No open tasks.",
		filters: []listFilter{
			byProcess, byInstance,
			{name: "owner", usage: "only those that `USER` owns"}, {name: "group", usage: "only those offered to `GROUP`"},
			{name: "mine", usage: "only those that are for the token's holder", isSwitch: true},
			{name: "notifications", usage: "list notifications in place of tasks", isSwitch: true},
		},
		header: []string{"ID", "PROCESS", "TASK", "OWNER", "GROUPS", "PRIORITY", "DUE"},
		row: func(t api.Task) []string {
			return []string{t.ID, t.Process, cmp.Or(t.Title, t.Name), t.Owner, strings.Join(t.Groups, ", "), strconv.Itoa(t.Priority), localTime(t.Due)}
		},
		search: func(t api.Task) map[string]string { return t.Search },
	}
	cmd.AddCommand(
		list.attach(&cobra.Command{Use: "list", Short: "List open tasks", Args: cobra.NoArgs}),
		&cobra.Command{
			Use: "show ID", Short: "Show a task's input, and an example of its output", Args: cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				return show(cmd, server, client.Request{Path: []string{"tasks", args[0]}}, printTask)
			},
		},
		taskAction{done: "claimed"}.attach(server, &cobra.Command{Use: "claim ID", Short: "Become a task's owner", Args: cobra.ExactArgs(1)}),
		taskAction{done: "started"}.attach(server, &cobra.Command{Use: "start ID", Short: "Become a task's owner, and note that the work has begun", Args: cobra.ExactArgs(1)}),
		taskAction{done: "released"}.attach(server, &cobra.Command{Use: "release ID", Short: "Leave a task without an owner", Args: cobra.ExactArgs(1)}),
		taskAction{done: "reassigned", parameter: "to"}.attach(server, &cobra.Command{Use: "reassign ID OWNER", Short: "Give a task another owner", Args: cobra.ExactArgs(2)}),
		taskAction{done: "completed"}.attach(server, &cobra.Command{Use: "complete ID [OUTPUT | @FILE | -]", Short: "Finish a task with its output, as JSON or XML", Args: cobra.RangeArgs(1, 2)}),
		taskAction{done: "failed", parameter: "reason"}.attach(server, &cobra.Command{Use: "fail ID [REASON]", Short: "Give a task up, which throws taskFailed", Args: cobra.RangeArgs(1, 2)}),
		taskAction{done: "skipped"}.attach(server, &cobra.Command{Use: "skip ID", Short: "End a task that allows it without an output", Args: cobra.ExactArgs(1)}),
		taskAction{done: "dismissed", noun: "notification"}.attach(server, &cobra.Command{Use: "dismiss ID", Short: "Hide a notification from the user, or without a user from all", Args: cobra.ExactArgs(1)}),
	)
	return list.attach(cmd)
}

// taskAction posts the verb that a command is named after.
type taskAction struct {
	done string
	// noun is what it acts on, if that is no task.
	noun string
	// parameter is the query parameter that takes the second argument. If it is empty, that argument is the body.
	parameter string
}

func (a taskAction) attach(server *remote, cmd *cobra.Command) *cobra.Command {
	user := cmd.Flags().String("user", "", "the `USER` who acts, on a server without tokens")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, rest := args[0], args[1:]
		query := map[string]string{"user": *user}
		if a.parameter != "" && len(rest) > 0 {
			query[a.parameter] = rest[0]
			rest = nil
		}
		request, err := postRequest(cmd, rest)
		if err != nil {
			return err
		}
		request.Path = []string{"tasks", id, cmd.Name()}
		request.Query = query
		return server.act(cmd, request, outcome{id, a.done, cmp.Or(a.noun, "task")})
	}
	return cmd
}

func printTask(w io.Writer, t api.Task) {
	owner, example := cmp.Or(t.Owner, "(none)"), string(t.Example)
	if t.Notification {
		owner, example = "", ""
	}
	printTable(w, "", withoutEmpty([][]string{
		{"Task", t.ID}, {"Name", t.Name}, {"Title", t.Title}, {"Process", t.Process}, {"Instance", t.Instance}, {"Search", searchText(t.Search)},
		{"Owner", owner}, {"Groups", strings.Join(t.Groups, ", ")}, {"Priority", strconv.Itoa(t.Priority)},
		{"Users", strings.Join(t.Users, ", ")}, {"Excluded", peopleText(t.Excluded)}, {"Administrators", peopleText(t.Administrators)},
		{"Note", noteOnTask(t)},
		{"Created", localTime(t.Created)}, {"Due", localTime(t.Due)},
		{"Input", string(t.Input)}, {"Output example", example},
	}))
}

func peopleText(p api.People) string { return strings.Join(slices.Concat(p.Users, p.Groups), ", ") }

func noteOnTask(t api.Task) string {
	switch {
	case t.Notification:
		return "a notification, which can only be dismissed"
	case t.Unassigned:
		return "for nobody until an administrator reassigns it"
	case t.Skippable:
		return "can be skipped"
	}
	return ""
}
