package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export", Short: "Write the event log for an analysis tool, as CSV, XES or BPAF", Args: cobra.NoArgs,
		Example: "  bpelrun export --process loan-application --since 30d --format xes -o loans.xes",
	}
	server := newRemote(cmd)
	cmd.PersistentFlags().Lookup("json").Hidden = true
	byInstance := listFilter{name: "instance", usage: "only the instance `ID`"}
	query := defineFilters(cmd, append(slices.Clone(instanceFilters), byInstance))
	format := cmd.Flags().String("format", "csv", "`FORMAT` of the log: csv, xes or bpaf")
	output := cmd.Flags().StringP("output", "o", "", "write to this `FILE`, which appears only once the log is whole")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if server.asJSON {
			return usageError{errors.New("the log is csv, xes or bpaf; 'bpelrun instances history ID --json' prints JSON")}
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		query["format"] = *format
		request := client.Request{Path: []string{"events"}, Query: query}
		if *output != "" && *output != "-" {
			if _, err := server.download(ctx, request, *output); err != nil {
				return fmt.Errorf("no log was written: %w", err)
			}
			return nil
		}
		c, err := server.connect()
		if err != nil {
			return err
		}
		return c.Stream(ctx, request, func(response *http.Response) error {
			return copyLines(cmd.OutOrStdout(), response.Body)
		})
	}
	return cmd
}

// copyLines copies text that may go to a terminal.
func copyLines(w io.Writer, r io.Reader) error {
	in, out := bufio.NewReader(r), bufio.NewWriter(w)
	for {
		line, err := in.ReadString('\n')
		_, writeErr := out.WriteString(escapeText(line))
		if writeErr != nil || errors.Is(err, io.EOF) {
			return out.Flush() // Flush repeats the error of a failed write.
		}
		if err != nil {
			return err
		}
	}
}
