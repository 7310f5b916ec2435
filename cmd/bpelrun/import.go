package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/openapi"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Make a partner of an API's description",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newImportOpenAPICommand())
	return cmd
}

func newImportOpenAPICommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "openapi FILE",
		Short: "Write the WSDL and the settings with which a process calls a JSON API",
		Long: `Read FILE, which is OpenAPI 2.0, 3.0 or 3.1 in JSON or YAML, and write NAME.wsdl and NAME.settings.yaml.
Print what to put into the process, and each thing that could not be mapped.
Nothing is fetched from the network, and no file outside the folder of FILE is read.`,
		Example: "  bpelrun import openapi supplier.yaml\n  bpelrun import openapi openapi.json --name shop --operation getOrder --out orders/",
		Args:    cobra.ExactArgs(1),
	}
	var options openapi.Options
	cmd.Flags().StringVar(&options.Name, "name", "", "`NAME` of the partner link and of the files (default: from that of FILE)")
	cmd.Flags().StringVar(&options.Address, "address", "", "`URL` of the API (default: the description's first server)")
	cmd.Flags().StringSliceVar(&options.Only, "operation", nil, "import only the operation of this `NAME`; may be repeated")
	folder := cmd.Flags().String("out", ".", "`DIR` to write the files to")
	force := cmd.Flags().Bool("force", false, "replace the files if they exist")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		partner, wsdl, err := openapi.Import(args[0], options)
		if err != nil {
			return err
		}
		stem := filepath.Join(*folder, partner.Name)
		result := importResult{
			WSDL: stem + ".wsdl", Settings: stem + ".settings.yaml", Operations: partner.Count(),
			Usage: partner.Usage(), Unmapped: append([]string{}, partner.Unmapped...),
		}
		if !*force {
			if err := errors.Join(refuseToReplace(result.WSDL), refuseToReplace(result.Settings)); err != nil {
				return err
			}
		}
		if err := os.MkdirAll(*folder, 0o755); err != nil {
			return err
		}
		if err := errors.Join(os.WriteFile(result.WSDL, wsdl, 0o644), os.WriteFile(result.Settings, partner.Settings(), 0o644)); err != nil {
			return err
		}
		if *asJSON {
			return printValue(cmd.OutOrStdout(), result)
		}
		result.print(cmd.OutOrStdout())
		return nil
	}
	return cmd
}

func refuseToReplace(file string) error {
	_, err := os.Lstat(file)
	switch {
	case err == nil:
		return fmt.Errorf("%s exists, so nothing was written; replace it with --force, or choose another --name or --out", file)
	case errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

type importResult struct {
	WSDL       string   `json:"wsdl"`
	Settings   string   `json:"settings"`
	Operations int      `json:"operations"`
	Usage      string   `json:"usage"`
	Unmapped   []string `json:"unmapped"`
}

func (r importResult) print(w io.Writer) {
	if len(r.Unmapped) > 0 {
		fmt.Fprintln(w, "Not mapped, or only in part:")
		for _, line := range r.Unmapped {
			fmt.Fprintln(w, " ", escapeLine(line))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "Wrote %s and %s. Operations: %d.\n\n", escapeLine(r.WSDL), escapeLine(r.Settings), r.Operations)
	fmt.Fprintf(w, "Put these into the process, here for the first operation:\n%s\n", r.Usage)
	fmt.Fprintf(w, "Then serve it with --config %s, or copy the partner into your settings file.\n", escapeLine(r.Settings))
}
