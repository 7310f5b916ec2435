package main

import (
	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/schemas"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema scenario|settings",
		Short: "Print the JSON Schema of scenarios or of the settings file, for an editor",
		Example: `  bpelrun schema scenario > scenario.schema.json
  bpelrun schema settings > settings.schema.json`,
		ValidArgs: []string{"scenario", "settings"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			schema := schemas.Scenario
			if args[0] == "settings" {
				schema = schemas.Settings
			}
			_, err := cmd.OutOrStdout().Write(schema())
			return err
		},
	}
}
