package main

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/bpelrun/bpelrun/internal/tool/settings"
	"github.com/bpelrun/bpelrun/internal/web/client"
	"github.com/bpelrun/bpelrun/internal/web/pemfile"
)

// remote is the server that a command talks to, as the command's flags describe it.
type remote struct {
	address, tokenFile, caFile string
	asJSON                     bool
	// actFor is nil unless the command acts for a user.
	actFor       *string
	actForGroups []string
	// connect makes the client at its first use, by when the flags have been parsed.
	connect func() (*client.Client, error)
}

// newRemote gives a command, and those below it, the flags for reaching a server.
func newRemote(cmd *cobra.Command) *remote {
	r := &remote{}
	r.connect = sync.OnceValues(r.newClient)
	flags := cmd.PersistentFlags()
	flags.StringVar(&r.address, "server", "", "`URL` of the server (default: $BPELRUN_SERVER, or http://"+settings.DefaultListen+")")
	flags.StringVar(&r.tokenFile, "token-file", "", "`FILE` that holds a token's secret (default: the secret in $BPELRUN_TOKEN)")
	flags.StringVar(&r.caFile, "ca", "", "PEM `FILE` of the authority that signed the server's certificate (default: $BPELRUN_CA)")
	flags.BoolVar(&r.asJSON, "json", false, "print JSON")
	return r
}

// offerActingFor gives a command, and those below it, the flags for acting for a user.
func (r *remote) offerActingFor(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.Func("act-for", "act for this `USER`, with a token that has the role act-for", func(user string) error {
		r.actFor = &user
		return nil
	})
	flags.StringArrayVar(&r.actForGroups, "act-for-group", nil, "a `GROUP` of the user of --act-for; may be repeated")
}

func (r *remote) newClient() (*client.Client, error) {
	base, ok := client.ParseAddress(cmp.Or(r.address, os.Getenv("BPELRUN_SERVER"), settings.DefaultListen))
	if !ok {
		return nil, usageError{errors.New("the server must be an http or https URL, such as http://" + settings.DefaultListen)}
	}
	token, err := r.token()
	if err != nil {
		return nil, fmt.Errorf("the token cannot be read: %w", err)
	}
	var authorities *x509.CertPool
	if file := cmp.Or(r.caFile, os.Getenv("BPELRUN_CA")); file != "" {
		authorities, err = pemfile.ReadAuthorities(file)
		if err != nil {
			return nil, fmt.Errorf("--ca: %w", err)
		}
	}
	c := client.New(base, token, authorities)
	if r.actFor != nil {
		c.ActFor(*r.actFor, r.actForGroups)
	} else if len(r.actForGroups) > 0 {
		return nil, usageError{errors.New("--act-for-group needs --act-for")}
	}
	return c, nil
}

func (r *remote) token() (string, error) {
	switch {
	case r.tokenFile != "":
		return settings.ReadSecret(r.tokenFile)
	case os.Getenv("BPELRUN_TOKEN") != "":
		return settings.VariableSecret("BPELRUN_TOKEN")
	}
	return "", nil
}

func (r *remote) do(cmd *cobra.Command, request client.Request) (client.Response, error) {
	c, err := r.connect()
	if err != nil {
		return client.Response{}, err
	}
	return c.Do(cmd.Context(), request)
}

func (r *remote) download(ctx context.Context, request client.Request, file string) (size int64, err error) {
	c, err := r.connect()
	if err != nil {
		return 0, err
	}
	return c.Download(ctx, request, file)
}

func fetch[T any](cmd *cobra.Command, server *remote, request client.Request) (value T, err error) {
	c, err := server.connect()
	if err != nil {
		return value, err
	}
	return client.Fetch[T](cmd.Context(), c, request)
}

// show sends a request, and prints the response with a function, or as it is if the user asked for JSON.
func show[T any](cmd *cobra.Command, server *remote, request client.Request, print func(io.Writer, T)) error {
	if server.asJSON {
		return showJSON(cmd, server, request)
	}
	value, err := fetch[T](cmd, server, request)
	if err != nil {
		return err
	}
	print(cmd.OutOrStdout(), value)
	return nil
}

func showJSON(cmd *cobra.Command, server *remote, request client.Request) error {
	response, err := server.do(cmd, request)
	if err != nil {
		return err
	}
	return printJSON(cmd.OutOrStdout(), response.Body)
}

// printProblem prints the server's reason for refusing a request of the command.
func printProblem(cmd *cobra.Command, problem *client.ProblemError) {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		// The document has been parsed, and the exit status is 1 anyway.
		_ = printJSON(cmd.OutOrStdout(), problem.Document)
		return
	}
	stderr := cmd.ErrOrStderr()
	if problem.Fault != nil {
		printTable(stderr, "", faultRows(problem.Fault))
		return
	}
	fmt.Fprintln(stderr, "bpelrun:", escapeText(problem.Detail))
	if problem.Example != nil {
		fmt.Fprintln(stderr, "Example:", escapeLine(string(problem.Example)))
	}
	if problem.Status == http.StatusUnauthorized {
		fmt.Fprintln(stderr, "Give a token's secret in BPELRUN_TOKEN, or with --token-file FILE.")
	}
}
