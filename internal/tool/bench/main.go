// Command bench measures bpelrun with fsync and history on, verifies every result, and prints a line of JSON.
// Run it from the root of the repository, on Linux. docs/performance.md describes the workloads.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"
)

type config struct {
	dir, binary       string
	embedded, soap    bool
	profile           string // the file for a CPU profile of the engine, or empty
	clients, n, nodes int
	serveFlags        []string  // that a workload adds to those of serve
	store             string    // a PostgreSQL URL, or empty
	database          *database // this run's schema there
}

// figures are a run's results by name.
type figures map[string]float64

var workloads = map[string]func(context.Context, config) (figures, error){
	"review": func(ctx context.Context, c config) (figures, error) { return throughput(ctx, c, review) },
	"echo":   func(ctx context.Context, c config) (figures, error) { return throughput(ctx, c, echo) },
	"idle":   idle, "fanout": fanOut, "alarms": alarms, "neighbours": neighbours, "overload": overload, "kill": kill,
	"large": large, "herd": herd, "move": moveAll,
	"lists": lists, "inbox": inbox, "versions": versions, "pauses": pauses,
}

func main() {
	var c config
	names := strings.Join(slices.Sorted(maps.Keys(workloads)), ", ")
	workload := flag.String("workload", "review", names)
	flag.StringVar(&c.profile, "profile", "", "write a CPU profile of the server to a `file`, or with -embedded one of this program")
	flag.BoolVar(&c.soap, "soap", false, "send the messages of review and echo as SOAP, not as JSON")
	timeout := flag.Duration("timeout", 20*time.Minute, "fail if the run takes longer")
	flag.StringVar(&c.dir, "dir", "", "where to make the temporary data folder; not a tmpfs")
	flag.StringVar(&c.binary, "bin", "", "the bpelrun to start; built if not given")
	flag.BoolVar(&c.embedded, "embedded", false, "call the engine in this program, not a server over HTTP")
	flag.StringVar(&c.store, "store", "", "postgres:// `URL` of a database in which to make a temporary schema, in place of the data folder")
	flag.IntVar(&c.nodes, "nodes", 1, "servers on the -store, for review and echo; each message goes to any of them")
	flag.IntVar(&c.clients, "clients", 64, "concurrent clients")
	flag.IntVar(&c.n, "n", 5000, "instances, branches, alarms or kills")
	flag.Parse()
	if workloads[*workload] == nil || c.clients < 1 || c.n < 1 {
		fmt.Fprintln(os.Stderr, "bench: -clients and -n must be positive, and -workload one of", names)
		os.Exit(2)
	}
	suitsCluster := c.store != "" && !c.embedded && (*workload == "review" || *workload == "echo")
	if c.nodes < 1 || (c.nodes > 1 && !suitsCluster) {
		fmt.Fprintln(os.Stderr, "bench: -nodes must be positive, and needs -store and the workload review or echo over HTTP")
		os.Exit(2)
	}
	if c.soap && c.embedded {
		fmt.Fprintln(os.Stderr, "bench: -soap needs a server; leave out -embedded")
		os.Exit(2)
	}
	if err := run(*workload, *timeout, c); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(workload string, timeout time.Duration, c config) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c.dir, err = os.MkdirTemp(c.dir, "bpelrun-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(c.dir)
	if err := prepare(ctx, &c); err != nil {
		return err
	}
	if c.store != "" {
		c.database, err = openDatabase(ctx, c.store)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, c.database.drop(context.WithoutCancel(ctx))) }()
	}
	if c.profile != "" && c.embedded {
		stopProfile, startErr := profileSelf(c.profile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stopProfile()) }()
	}
	result, err := workloads[workload](ctx, c)
	if err != nil {
		return err
	}
	for name, value := range result {
		result[name] = float64(int64(value*1000+0.5)) / 1000
	}
	result["clients"] = float64(c.clients)
	result["n"] = float64(c.n)
	return json.NewEncoder(os.Stdout).Encode(map[string]figures{workload: result})
}
