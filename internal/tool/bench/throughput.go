package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// instance runs instance number i, whose id is given, to its end and verifies the result.
type instance func(ctx context.Context, t target, w wire, id string, i int) error

var reviewers = []string{"legal", "finance", "security", "sales", "support"}

type verdict struct {
	Reviewer string `json:"reviewer" xml:"reviewer"`
	Accept   bool   `json:"accept" xml:"accept"`
	Comment  string `json:"comment" xml:"comment"`
}

type reviewResult struct {
	DocumentID string    `json:"documentId" xml:"documentId"`
	Accepted   bool      `json:"accepted" xml:"accepted"`
	Review     []verdict `json:"review" xml:"review"`
}

// review starts a review, sends five verdicts, each acknowledged before the next, and asks for the result.
func review(ctx context.Context, t target, w wire, id string, i int) error {
	if _, err := t.send(ctx, w.review(id)); err != nil {
		return err
	}
	sent := make([]verdict, len(reviewers))
	for k, name := range reviewers {
		sent[k] = verdict{name, i>>k&1 == 1, name + " on " + id} // The verdicts differ, so a misrouted one shows.
		if _, err := t.send(ctx, w.verdict(id, sent[k])); err != nil {
			return err
		}
	}
	reply, err := t.send(ctx, w.getResult(id))
	if err != nil {
		return err
	}
	const everyVerdict = 1<<5 - 1 // Each of the five reviewers accepts if its bit of i is set.
	allAccepted := i&everyVerdict == everyVerdict
	got, err := w.readResult(reply)
	if err != nil || got.DocumentID != id || got.Accepted != allAccepted || !slices.Equal(got.Review, sent) {
		return fmt.Errorf("the result is %s, but the verdicts were %+v", reply, sent)
	}
	return nil
}

func echo(ctx context.Context, t target, w wire, id string, _ int) error {
	reply, err := t.send(ctx, w.echo(id))
	if want := "echo:" + strings.ToUpper(id); err == nil && !w.isEcho(reply, want) {
		return fmt.Errorf("the result is %s, but its id must be %s", reply, want)
	}
	return err
}

// each calls work for 0 to n-1 from a closed loop of clients, and stops at the first error.
func each(ctx context.Context, clients, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range clients {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := work(ctx, i); err != nil {
					return fmt.Errorf("number %d: %w", i, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// measure runs n instances after a warm-up. It also tells what each has cost in CPU time, and in the database if there is one.
func measure(ctx context.Context, t target, c config, n int, one instance) (figures, error) {
	if _, err := timed(ctx, t, c, 64, one); err != nil {
		return nil, err
	}
	before, err := usage(ctx, t, c)
	if err != nil {
		return nil, err
	}
	result, err := timed(ctx, t, c, n, one)
	if err != nil {
		return nil, err
	}
	after, err := usage(ctx, t, c)
	for name, total := range after {
		result[name+"_each"] = (total - before[name]) / float64(n)
	}
	return result, err
}

// usage is what has been used so far.
func usage(ctx context.Context, t target, c config) (figures, error) {
	used := cpuTimes(t)
	inDatabase, err := c.database.usage(ctx)
	maps.Copy(used, inDatabase)
	return used, err
}

func timed(ctx context.Context, t target, c config, n int, one instance) (figures, error) {
	began, latencies := time.Now(), make([]time.Duration, n)
	err := each(ctx, c.clients, n, func(ctx context.Context, i int) error {
		start := time.Now()
		err := one(ctx, t, c.wire(), fmt.Sprintf("doc-%x-%d", began.UnixNano(), i), i)
		latencies[i] = time.Since(start)
		return err
	})
	elapsed := time.Since(began)
	slices.Sort(latencies)
	return figures{"per_s": float64(n) / elapsed.Seconds(), "p50_ms": ms(latencies[n/2]), "p99_ms": ms(latencies[n*99/100])}, err
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func throughput(ctx context.Context, c config, one instance) (figures, error) {
	t, err := start(ctx, c)
	if err != nil {
		return nil, err
	}
	defer t.close()
	result, err := measure(ctx, t, c, c.n, one)
	if s, remote := t.(*server); remote && err == nil {
		result["server_mb"] = s.memory()
	}
	return result, err
}
