package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/store/postgres"
)

// post is one message. Only a request gets a reply.
type post struct {
	process, operation, body, key string
	request, xml, soap            bool
}

func (p post) path() string {
	if p.soap {
		return "/soap/" + p.process + "/client"
	}
	return "/v1/processes/" + p.process + "/operations/" + p.operation
}

// target is an engine under load.
type target interface {
	send(ctx context.Context, p post) (reply []byte, err error)
	close()
}

func start(ctx context.Context, c config) (target, error) {
	if c.nodes > 1 {
		return startNodes(ctx, c)
	}
	if !c.embedded {
		return startServer(ctx, c)
	}
	e, err := openEngine(ctx, c)
	if err != nil {
		return nil, err
	}
	if _, err := e.DeployPath(ctx, c.paths()...); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return embedded{e}, nil
}

func openEngine(ctx context.Context, c config) (*bpelrun.Engine, error) {
	if c.database == nil {
		return bpelrun.Open(ctx, filepath.Join(c.dir, "data"), bpelrun.Options{})
	}
	shared, err := postgres.Open(ctx, c.database.url)
	if err != nil {
		return nil, err
	}
	return bpelrun.OpenStore(ctx, shared, bpelrun.Options{})
}

// nodes are servers behind a load balancer that knows nothing of instances.
type nodes []*server

func startNodes(ctx context.Context, c config) (all nodes, err error) {
	for range c.nodes {
		s, err := startServer(ctx, c)
		if err != nil {
			all.close()
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func (n nodes) send(ctx context.Context, p post) ([]byte, error) {
	return n[rand.N(len(n))].send(ctx, p)
}

func (n nodes) close() {
	for _, s := range n {
		s.close()
	}
}

type embedded struct{ *bpelrun.Engine }

func (e embedded) send(ctx context.Context, p post) ([]byte, error) {
	m := bpelrun.Message{Process: p.process, Operation: p.operation, Body: bpelrun.JSON(p.body), IdempotencyKey: p.key}
	if !p.request {
		_, err := e.Send(ctx, m)
		return nil, err
	}
	reply, err := e.Call(ctx, m)
	if err != nil {
		return nil, err
	}
	return reply.JSON()
}

func (e embedded) close() { _ = e.Close() }

// server is `bpelrun serve` as a process of its own, on a free loopback port.
type server struct {
	config  config
	process *exec.Cmd
	client  atomic.Pointer[connections]
	// stopProfile writes the profile of the process. It is nil if none is being taken.
	stopProfile func() error
}

var errUnavailable = errors.New("the server is not available")

// errOverloaded is a 503 that says when to come back.
var errOverloaded = fmt.Errorf("%w: it is overloaded", errUnavailable)

func startServer(ctx context.Context, c config) (*server, error) {
	if c.embedded {
		return nil, errors.New("this workload needs a server; leave out -embedded")
	}
	s := &server{config: c}
	return s, s.launch(ctx)
}

var listening = regexp.MustCompile(`listening on http://([0-9.:]+)`)

// launch returns once the server is ready.
func (s *server) launch(ctx context.Context) error {
	store := "--data=" + filepath.Join(s.config.dir, "data")
	if s.config.database != nil {
		store = "--store=" + s.config.database.url
	}
	args := append([]string{"serve", "--listen", "127.0.0.1:0", store}, s.config.paths()...)
	args = append(args, s.config.serveFlags...)
	var complaints bytes.Buffer
	s.process = exec.CommandContext(ctx, s.config.binary, args...)
	s.process.Stderr = &complaints
	output, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			s.client.Store(&connections{address: found[1]})
			_, err := s.do(ctx, http.MethodGet, "/readyz", post{})
			if err == nil && s.config.profile != "" {
				s.stopProfile, err = profileServer(ctx, s.client.Load(), s.config.profile)
			}
			return err
		}
	}
	return fmt.Errorf("the server did not start: %w: %s", s.process.Wait(), &complaints)
}

// close is kill -9. Of several servers, the last one to close leaves its profile.
func (s *server) close() {
	if s.stopProfile != nil {
		if err := s.stopProfile(); err != nil {
			fmt.Fprintln(os.Stderr, "bench: the server gave no profile:", err)
		}
		s.stopProfile = nil
	}
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
	s.client.Load().close()
}

func (s *server) send(ctx context.Context, p post) ([]byte, error) {
	return s.do(ctx, http.MethodPost, p.path(), p)
}

func (s *server) do(ctx context.Context, method, path string, p post) ([]byte, error) {
	r, err := s.client.Load().do(ctx, method, path, p)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errUnavailable, err)
	case r.status == http.StatusServiceUnavailable && r.retryAfter != "":
		return nil, errOverloaded
	case r.status > http.StatusNoContent:
		return nil, fmt.Errorf("%s: status %d: %s", path, r.status, r.body)
	}
	return r.body, nil
}

// memory is the server's anonymous memory in MB.
func (s *server) memory() float64 { return s.status("RssAnon") }

// status is a size in the kernel's account of the server, in MB.
func (s *server) status(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	found := regexp.MustCompile(field + `:\s+(\d+) kB`).FindSubmatch(status)
	if found == nil {
		return -1
	}
	kB, _ := strconv.ParseFloat(string(found[1]), 64)
	return kB * 1024 / 1e6
}
