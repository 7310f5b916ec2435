package main

import (
	"github.com/spf13/cobra"
)

func newSignalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "signal INSTANCE [VARIABLES | @FILE | -]",
		Short: "Move a token of a jPDL or XPDL instance on",
		Long: `Make a waiting token leave its node, after setting the variables of a JSON object, if there is one.
In XPDL, --transition names a signal, which reaches the events that wait for it.
To start an instance, post to the operation start of its process.`,
		Example: `  bpelrun signal ID
  bpelrun signal ID --token /shipping --transition late '{"days": 3}'`,
		Args: cobra.RangeArgs(1, 2),
	}
	server := newRemote(cmd)
	server.offerActingFor(cmd)
	token := cmd.Flags().String("token", "", "the token's `PATH` (default: the root token)")
	transition := cmd.Flags().String("transition", "", "the `NAME` of the transition, or in XPDL of the signal (default: the default transition)")
	user := cmd.Flags().String("user", "", "the `USER` who acts, on a server without tokens")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := postRequest(cmd, args[1:])
		if err != nil {
			return err
		}
		request.Path = []string{"instances", args[0], "signal"}
		request.Query = map[string]string{"token": *token, "transition": *transition, "user": *user}
		return server.act(cmd, request, outcome{args[0], "signalled", "instance"})
	}
	return cmd
}
