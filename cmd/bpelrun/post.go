package main

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/internal/web/client"
)

func newPostCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "post PROCESS OPERATION [BODY | @FILE | -]",
		Short: "Send a message to a process, and print the answer",
		Long: `Send a message as JSON or XML to a running server. A request waits for its reply.
The exit status is 1 if the answer is a fault. 'bpelrun processes' shows an example of each message.`,
		Example: `  bpelrun post Review getResult '{"documentId": "doc-1"}'
  bpelrun post Review review @review.xml --idempotency-key doc-1`,
		Args: cobra.RangeArgs(2, 3),
	}
	server := newRemote(cmd)
	server.offerActingFor(cmd)
	key := cmd.Flags().String("idempotency-key", "", "`KEY` that makes it safe to send the message again")
	link := cmd.Flags().String("partner-link", "", "`LINK` to send on, if several offer the operation")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := postRequest(cmd, args[2:])
		if err != nil {
			return err
		}
		request.Path = []string{"processes", args[0], "operations", args[1]}
		request.Query = map[string]string{"partnerLink": *link}
		if *key != "" {
			request.Header.Set("Idempotency-Key", *key)
		}
		if server.asJSON {
			request.Header.Set("Accept", "application/json")
		}
		reminder := time.AfterFunc(3*time.Second, func() {
			fmt.Fprintln(cmd.ErrOrStderr(), "still waiting for an answer; `bpelrun messages` lists the request if no instance has its key")
		})
		response, err := server.do(cmd, request)
		reminder.Stop()
		switch w := cmd.OutOrStdout(); {
		case err != nil:
			return err
		case response.IsXML:
			_, err = fmt.Fprintln(w, escapeXMLText(string(response.Body)))
			return err
		case response.Status == http.StatusAccepted && !server.asJSON:
			receipt, err := client.Decode[api.Receipt](response)
			if err == nil {
				printReceipt(w, receipt)
			}
			return err
		default:
			return printJSON(w, response.Body)
		}
	}
	return cmd
}

func printReceipt(w io.Writer, r api.Receipt) {
	text := "held until an instance can take it; see 'bpelrun messages'"
	switch {
	case r.DeadLetter:
		text = "held as a dead letter, which no instance will take; see 'bpelrun messages'"
	case r.Status == api.Delivered:
		text = "delivered to instance " + r.Instance
	case r.Instance != "":
		text = "held for instance " + r.Instance
	}
	fmt.Fprintln(w, escapeLine(text))
}
