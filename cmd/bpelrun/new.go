package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/starter"
)

func newNewCommand() *cobra.Command {
	return &cobra.Command{
		Use: "new NAME", Short: "Write a small project to start from", Args: cobra.ExactArgs(1),
		Long: `Write a BPEL process with an event handler, its WSDL, a scenario, a settings file, their JSON Schemas and a README
into the folder NAME, which may be a path. The folder must be absent, or hold only hidden files such as .git.
The process is named after the folder, so my-order gives MyOrder.`,
		Example: "  bpelrun new my-order\n  bpelrun run my-order",
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := args[0]
			process, err := starter.Write(folder)
			if err != nil {
				return err
			}
			if strings.HasPrefix(folder, "-") { // The next command would take it for a flag.
				folder = "./" + folder
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote the process %s; now try: bpelrun run %s\n", process, escapeLine(shellQuote(folder)))
			return err
		},
	}
}
