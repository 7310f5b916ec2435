package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"
)

func small(process, operation, id string, n int) post {
	return post{process: process, operation: operation, body: fmt.Sprintf(`{"id":%q,"n":%d}`, id, n), request: operation == "ask"}
}

// expectCount asks an instance for its count.
func expectCount(ctx context.Context, t target, process, id string, want int) error {
	reply, err := t.send(ctx, small(process, "ask", id, 0))
	var got struct{ N int }
	if err == nil && (json.Unmarshal(reply, &got) != nil || got.N != want) {
		return fmt.Errorf("%s %s answers %s, not %d", process, id, reply, want)
	}
	return err
}

// idle compares review on an empty store and on one with n waiting instances, after a kill -9.
func idle(ctx context.Context, c config) (figures, error) {
	const reviews = 5000
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	empty, err := measure(ctx, s, c, reviews, review)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	err = each(ctx, c.clients, c.n, func(ctx context.Context, i int) error {
		_, err := s.send(ctx, small("Idle", "begin", fmt.Sprint("idle-", i), 0))
		return err
	})
	if err != nil {
		return nil, err
	}
	result := figures{"empty_per_s": empty["per_s"], "fill_s": time.Since(began).Seconds(), "filled_mb": s.memory()}
	s.close()
	began = time.Now()
	if err := s.launch(ctx); err != nil {
		return nil, err
	}
	result["ready_s"] = time.Since(began).Seconds()
	full, err := measure(ctx, s, c, reviews, review)
	if err != nil {
		return nil, err
	}
	result["full_per_s"] = full["per_s"]
	result["full_mb"] = s.memory()
	if file, err := os.Stat(filepath.Join(c.dir, "data", "bpelrun.db")); err == nil {
		result["file_mb"] = float64(file.Size()) / 1e6
	}
	return result, each(ctx, c.clients, (c.n+999)/1000, func(ctx context.Context, i int) error {
		return expectCount(ctx, s, "Idle", fmt.Sprint("idle-", i*1000), 0)
	})
}

// fanOut times one instance with n live branches or handler instances, and with a tenth of that. Each waits for a
// message of its own. The time is the median of five.
func fanOut(ctx context.Context, c config) (figures, error) {
	t, err := start(ctx, c)
	if err != nil {
		return nil, err
	}
	defer t.close()
	result := figures{}
	for process, name := range map[string]string{"Branches": "branches", "Handlers": "handlers"} {
		for size, n := range map[string]int{"_tenth_ms": c.n / 10, "_ms": c.n} {
			var times []float64
			for round := range 5 {
				began := time.Now()
				if err := fanOutOnce(ctx, t, c.clients, process, fmt.Sprint(n, "-", round), n); err != nil {
					return nil, err
				}
				times = append(times, ms(time.Since(began)))
			}
			slices.Sort(times)
			result[name+size] = times[2]
		}
		result[name+"_ratio"] = result[name+"_ms"] / result[name+"_tenth_ms"]
	}
	return result, nil
}

func fanOutOnce(ctx context.Context, t target, clients int, process, id string, n int) error {
	if _, err := t.send(ctx, small(process, "begin", id, n)); err != nil {
		return err
	}
	operations := []string{"event", "stop"}
	if process == "Branches" {
		operations = operations[1:]
	}
	for _, operation := range operations {
		err := each(ctx, clients, n, func(ctx context.Context, i int) error {
			_, err := t.send(ctx, small(process, operation, id, i+1))
			return err
		})
		if err != nil {
			return err
		}
	}
	return expectCount(ctx, t, process, id, n)
}

// alarms makes n instances whose alarms are all due at one moment, and runs echo while they fire.
func alarms(ctx context.Context, c config) (figures, error) {
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	due := time.Now().Add(2*time.Second + time.Duration(c.n)*400*time.Microsecond)
	var last struct{ Instance string }
	arm := func(ctx context.Context, i int) ([]byte, error) {
		body := fmt.Sprintf(`{"id":"%d","text":%q}`, i, due.UTC().Format(time.RFC3339Nano))
		return s.send(ctx, post{process: "Alarm", operation: "begin", body: body})
	}
	armOne := func(ctx context.Context, i int) error {
		_, err := arm(ctx, i)
		return err
	}
	if err := each(ctx, c.clients, c.n-1, armOne); err != nil {
		return nil, err
	}
	if receipt, err := arm(ctx, c.n-1); err != nil || json.Unmarshal(receipt, &last) != nil || time.Now().After(due) {
		return nil, fmt.Errorf("the alarms were not all set in time: %s %w", receipt, err)
	}
	time.Sleep(time.Until(due))
	var answered, slowest float64
	for waits := 1; waits > 0; { // The youngest instance is the last on the agenda.
		began := time.Now()
		if err := echo(ctx, s, c.wire(), "x", 0); err != nil {
			return nil, err
		}
		answered = answered + 1
		slowest = max(slowest, ms(time.Since(began)))
		view, err := s.do(ctx, http.MethodGet, "/v1/instances/"+last.Instance, post{})
		var in struct{ Waits []struct{ For string } }
		if err != nil || json.Unmarshal(view, &in) != nil {
			return nil, fmt.Errorf("reading the last instance: %s %w", view, err)
		}
		waits = len(in.Waits) - 1
	}
	result := figures{"fired_s": time.Since(due).Seconds(), "echoes_meanwhile": answered, "slowest_echo_ms": slowest, "server_mb": s.memory()}
	return result, each(ctx, c.clients, c.n, func(ctx context.Context, i int) error { return expectCount(ctx, s, "Alarm", fmt.Sprint(i), 1) })
}
