package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/bpelrun/bpelrun/internal/test/pgtest"
)

const (
	packaging   = "../../packaging"
	adminSecret = "the-secret-of-the-administrator"
)

// servesAsPackaged runs a packaged command line with the packaged settings, and has the administrator use the server.
func servesAsPackaged(t *testing.T, args []string, variables ...string) {
	t.Helper()
	folder, err := filepath.Abs(filepath.Join(packaging, "settings"))
	must(t, err)
	for i := range args {
		args[i] = strings.Replace(args[i], "/etc/bpelrun", folder, 1)
	}
	cmd := program(t, append(args, "--listen", "127.0.0.1:0")...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Env, variables...)
	s := awaitServer(t, cmd)
	s.cli("processes").want(1, "BPELRUN_TOKEN")
	s.env = []string{"BPELRUN_TOKEN=" + adminSecret}
	s.cli("deploy", deskPath).want(0)
	if logged := s.reload(); !strings.Contains(logged, "were reloaded") {
		t.Errorf("a reload gave %s", logged)
	}
	s.cli("post", "Ticket", "open", `{"text":"t"}`).want(0)
	s.stop()
}

func TestTheCommandOfTheSystemdUnit(t *testing.T) {
	t.Parallel()
	unit, err := os.ReadFile(filepath.Join(packaging, "bpelrun.service"))
	must(t, err)
	arguments := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)$`).FindSubmatch(unit)[1]
	servesAsPackaged(t, strings.Fields(string(arguments)), "BPELRUN_ADMIN_TOKEN="+adminSecret)
}

func TestTheCommandOfTheComposeFile(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(filepath.Join(packaging, "compose.yaml"))
	must(t, err)
	var file struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
		}
	}
	must(t, yaml.Unmarshal(text, &file))
	service := file.Services["bpelrun"]
	var variables []string
	for name, value := range service.Environment {
		switch {
		case strings.HasPrefix(value, "${"):
			value = adminSecret
		case strings.HasPrefix(value, "postgres://"):
			value = pgtest.URL(t)
		}
		variables = append(variables, name+"="+value)
	}
	servesAsPackaged(t, service.Command, variables...)
}
