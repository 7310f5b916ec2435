package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/watch"
)

// runAfterEachEdit plays the scenarios now and after each edit, until the context ends.
func (f runFlags) runAfterEachEdit(ctx context.Context, cmd *cobra.Command, paths []string) error {
	if err := requireExisting(paths); err != nil {
		return err
	}
	changes, err := watch.Start(ctx, func(inputs *watch.Inputs) {
		inputs.Exclude(f.junit)
		for _, path := range paths {
			inputs.AddScenarios(path, f.dialect)
		}
	})
	if err != nil {
		return err
	}
	for {
		round, cancelRound := context.WithCancel(ctx)
		ended := make(chan error, 1)
		go func() { ended <- f.runRound(round, cmd, paths) }()
		select {
		case change := <-changes:
			cancelRound() // If it still plays, its result is out of date.
			<-ended
			printChange(cmd.ErrOrStderr(), change)
		case err := <-ended:
			cancelRound()
			return err
		}
	}
}

// runRound plays the scenarios once, and then waits for its context to end. It fails only for a mistake in the flags.
func (f runFlags) runRound(ctx context.Context, cmd *cobra.Command, paths []string) error {
	err := f.run(ctx, cmd.OutOrStdout(), paths)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // An edit or Ctrl-C has ended the round, which is no failure.
	}
	if usage, isUsage := errors.AsType[usageError](err); isUsage && !errors.As(usage.error, &searchError{}) {
		return err
	}
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(cmd.ErrOrStderr(), "bpelrun:", escapeText(err.Error()))
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "watching for edits; Ctrl-C ends")
	<-ctx.Done()
	return nil
}

// searchError says that the scenarios of a path could not be found, which an edit may mend.
type searchError struct{ error }

// requireExisting keeps a command from waiting for edits to a mistyped path.
func requireExisting(paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func printChange(w io.Writer, change watch.Change) {
	name := change.Files[0]
	if relative, err := filepath.Rel(watch.Resolve("."), name); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	if others := len(change.Files) - 1; others > 0 {
		name += " and " + countOf(others, "other file")
	}
	fmt.Fprintf(w, "\nchanged: %s\n", escapeLine(name))
	if change.Err != nil {
		fmt.Fprintln(w, "bpelrun:", escapeText(change.Err.Error()))
	}
}
