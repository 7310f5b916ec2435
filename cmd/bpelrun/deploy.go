package main

import (
	"bytes"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newDeployCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deploy PATH...", Short: "Deploy processes to a running server", Args: cobra.MinimumNArgs(1),
		Long: `Upload each PATH (a process file, a folder, or a zip or .par) with the files that it imports.
The processes of one PATH are deployed together or not at all, and a refusal stops the PATHs after it.
Unchanged files make no new version, and running instances keep theirs.`,
	}
	server := newRemote(cmd)
	var dialect string
	settings.DefineDialect(cmd.Flags(), &dialect)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		// All are packed first, so that a mistyped PATH deploys nothing.
		sources, err := source.OpenAll(paths)
		if err != nil {
			return err
		}
		zips := make([]bytes.Buffer, len(sources))
		for i, files := range sources {
			files.Dialect = dialect
			if err := files.Pack(&zips[i]); err != nil {
				return err
			}
		}
		all := api.Deployment{Warnings: []string{}}
		for i, files := range sources {
			deployed, err := fetch[api.Deployment](cmd, server, client.Request{
				Method: http.MethodPost, Path: []string{"deployments"}, Query: map[string]string{"dialect": dialect},
				Header: http.Header{"Content-Type": {"application/zip"}}, Body: zips[i].Bytes(),
			})
			if err != nil {
				if i > 0 {
					fmt.Fprintf(cmd.ErrOrStderr(), "stopped at %s; the PATHs before it are deployed\n", escapeLine(files.Name))
				}
				return err
			}
			all.Processes = append(all.Processes, deployed.Processes...)
			all.Warnings = append(all.Warnings, deployed.Warnings...)
			if !server.asJSON {
				printDeployment(cmd, deployed)
			}
		}
		if server.asJSON {
			return printValue(cmd.OutOrStdout(), all)
		}
		return nil
	}
	return cmd
}

func printDeployment(cmd *cobra.Command, d api.Deployment) {
	for _, warning := range d.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), escapeLine(warning))
	}
	for _, p := range d.Processes {
		var note string
		if p.State == api.Retired {
			note = "; it is retired, and starts no instances until 'bpelrun processes activate'"
		}
		if p.State == api.Pending {
			note = "; it starts no instances before " + localTime(*p.ValidFrom)
		}
		if p.NextStart != nil {
			note = "; its timer next starts it at " + localTime(*p.NextStart)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "deployed %s, version %d%s\n", escapeLine(p.Name), p.Version, note)
	}
}
