// Command bpelrun checks, runs and serves WS-BPEL 2.0, jPDL and XPDL processes, and talks to a server that runs them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

// usageError is a mistake on the command line, for which the exit status is 2.
type usageError struct{ error }

// errReported is a failure that has been printed, for which the exit status is 1.
var errReported = errors.New("failed")

func main() { os.Exit(execute()) }

func execute() int {
	root := newRootCommand()
	started := false
	// Cobra refuses commands, flags and arguments before it gets here, with errors of no type of their own.
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errIncomplete):
		return 3
	case errors.Is(err, errReported):
		return 1
	}
	if problem, ok := errors.AsType[*client.ProblemError](err); ok {
		printProblem(cmd, problem)
		return 1
	}
	fmt.Fprintln(os.Stderr, "bpelrun:", escapeText(err.Error()))
	if !started || errors.As(err, &usageError{}) {
		fmt.Fprintf(os.Stderr, "Usage: %s\nSee '%s --help'.\n", cmd.UseLine(), cmd.CommandPath())
		return 2
	}
	return 1
}

func newRootCommand() *cobra.Command {
	option.UseFlags()
	root := &cobra.Command{
		Use:   "bpelrun",
		Short: "A durable workflow engine for WS-BPEL 2.0, jPDL and XPDL",
		Example: `  bpelrun samples
  bpelrun run samples/review
  bpelrun serve samples/review
  bpelrun processes`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddGroup(&cobra.Group{ID: "author", Title: "For writing processes:"}, &cobra.Group{ID: "operate", Title: "For running them:"})
	addToGroup(root, "author", newNewCommand(), newSamplesCommand(), newRunCommand(), newExploreCommand(), newCheckCommand(), newGraphCommand(), newImportCommand(), newSchemaCommand())
	addToGroup(root, "operate",
		newServeCommand(), newDeployCommand(), newPostCommand(), newSignalCommand(), newProcessesCommand(), newInstancesCommand(), newIncidentsCommand(),
		newMessagesCommand(), newTasksCommand(), newTimersCommand(), newExportCommand(), newBackupCommand(), newRestoreCommand(), newCompactCommand(), newMigrateCommand(),
		newWebhooksCommand(),
	)
	root.AddCommand(newVersionCommand())
	return root
}

func addToGroup(root *cobra.Command, group string, commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.GroupID = group
		root.AddCommand(cmd)
	}
}

// interruptible returns a context that SIGTERM or Ctrl-C ends. A second signal kills.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
