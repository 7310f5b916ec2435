package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const (
	deskPath   = "../../testdata/desk"
	reviewPath = "../../samples/review"

	asProgram = "BPELRUN_TEST_AS_PROGRAM"
	patience  = time.Minute
)

// TestMain lets the test binary stand in for bpelrun.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	// A developer's own settings must not reach the programs under test.
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "BPELRUN_") && !strings.HasPrefix(name, "BPELRUN_TEST_") || strings.HasPrefix(name, "OTEL_") {
			os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func program(t *testing.T, args ...string) *exec.Cmd { return programFor(t, patience, args...) }

func programFor(t *testing.T, limit time.Duration, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

// finished is a command that has ended.
type finished struct {
	t              *testing.T
	status         int
	stdout, stderr string
}

// launch starts a command, and returns how to wait for it.
func launch(t *testing.T, cmd *exec.Cmd) func() finished {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(t, cmd.Start())
	return func() finished {
		_ = cmd.Wait() // the status tells
		return finished{t, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

func cli(t *testing.T, args ...string) finished { return launch(t, program(t, args...))() }

// want checks the exit status, and that each pattern matches what was printed.
func (f finished) want(status int, patterns ...string) finished {
	f.t.Helper()
	output := f.stdout + f.stderr
	if f.status != status {
		f.t.Fatalf("exit status %d, want %d:\n%s", f.status, status, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			f.t.Errorf("%s does not match:\n%s", pattern, output)
		}
	}
	return f
}

func printed[T any](f finished) (value T) {
	f.t.Helper()
	must(f.t, json.Unmarshal([]byte(f.want(0).stdout), &value))
	return value
}

// running is a serve process.
type running struct {
	t   *testing.T
	cmd *exec.Cmd
	url string
	env []string // of the commands that talk to it
	log sharedLog
}

// sharedLog may be read while it is written.
type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(data)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func startServer(t *testing.T, data string, args ...string) *running {
	t.Helper()
	if data != "" {
		args = append([]string{"--data", data}, args...)
	}
	return awaitServer(t, program(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...))
}

// awaitServer starts a serve command, and returns once it listens.
func awaitServer(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	s := &running{t: t, cmd: cmd}
	s.cmd.Stderr = io.MultiWriter(t.Output(), &s.log)
	stdout, err := s.cmd.StdoutPipe()
	must(t, err)
	must(t, s.cmd.Start())
	t.Cleanup(s.kill)
	for lines := bufio.NewScanner(stdout); s.url == "" && lines.Scan(); {
		s.url = regexp.MustCompile(`https?://[0-9.:]+`).FindString(lines.Text())
	}
	if s.url == "" {
		t.Fatal("serve ended without an address")
	}
	return s
}

// kill is kill -9.
func (s *running) kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()
}

// stop is SIGTERM.
func (s *running) stop() {
	s.t.Helper()
	must(s.t, s.cmd.Process.Signal(syscall.SIGTERM))
	must(s.t, s.cmd.Wait())
}

func (s *running) command(stdin io.Reader, args ...string) *exec.Cmd {
	cmd := program(s.t, args...)
	cmd.Env, cmd.Stdin = slices.Concat(cmd.Env, s.env, []string{"BPELRUN_SERVER=" + s.url}), stdin
	return cmd
}

func (s *running) cli(args ...string) finished { return launch(s.t, s.command(nil, args...))() }

// await repeats a command until it prints a text.
func (s *running) await(text string, args ...string) finished {
	s.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		f := s.cli(args...).want(0)
		if strings.Contains(f.stdout, text) {
			return f
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%v never printed %q:\n%s", args, text, f.stdout)
		}
	}
}
