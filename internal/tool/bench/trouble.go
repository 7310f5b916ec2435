package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// neighbours runs review alone, then beside a thousand calls to a partner that never answers, and then also beside
// four endless loops.
func neighbours(ctx context.Context, c config) (figures, error) {
	t, err := start(ctx, c)
	if err != nil {
		return nil, err
	}
	defer t.close()
	deaf, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer deaf.Close()
	result := figures{}
	for _, stage := range []struct {
		name, process string
		n             int
	}{{"alone_per_s", "", 0}, {"dead_partner_per_s", "Caller", 1000}, {"endless_loops_per_s", "Endless", 4}} {
		err := each(ctx, c.clients, stage.n, func(ctx context.Context, i int) error {
			_, err := t.send(ctx, post{process: stage.process, operation: "begin", body: fmt.Sprintf(`{"id":"%d","text":"http://%s/"}`, i, deaf.Addr())})
			return err
		})
		if err != nil {
			return nil, err
		}
		measured, err := measure(ctx, t, c, c.n, review)
		if err != nil {
			return nil, err
		}
		result[stage.name] = measured["per_s"]
	}
	return result, nil
}

// overload sends n events to one instance from very many clients, and checks that exactly those acknowledged count.
func overload(ctx context.Context, c config) (figures, error) {
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if _, err := s.send(ctx, small("Counter", "begin", "x", 0)); err != nil {
		return nil, err
	}
	var refused atomic.Int64
	err = each(ctx, c.clients, c.n, func(ctx context.Context, _ int) error {
		_, err := s.send(ctx, small("Counter", "event", "x", 1))
		if errors.Is(err, errOverloaded) {
			refused.Add(1)
			return nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return figures{"refused": float64(refused.Load()), "server_mb": s.memory()}, expectCount(ctx, s, "Counter", "x", c.n-int(refused.Load()))
}

// insisting is a client that repeats each message, with its key, until it has an answer. As an operator would, it retries
// an instance that three kills in a row have put in quarantine.
type insisting struct {
	*server
	keys, repeats, quarantines atomic.Int64
}

var quarantineIncident = regexp.MustCompile(`crashes in a row.* incident (\w+-0)`)

func (c *insisting) send(ctx context.Context, p post) ([]byte, error) {
	p.key = fmt.Sprint(c.keys.Add(1))
	for {
		reply, err := c.server.send(ctx, p)
		if incident := quarantineIncident.FindStringSubmatch(fmt.Sprint(err)); incident != nil {
			// If the retry fails, the next answer names the incident again.
			if _, err := c.do(ctx, http.MethodPost, "/v1/incidents/"+incident[1]+"/retry", post{}); err == nil {
				c.quarantines.Add(1)
			}
		} else if !errors.Is(err, errUnavailable) || ctx.Err() != nil {
			return reply, err
		}
		c.repeats.Add(1)
		time.Sleep(20 * time.Millisecond)
	}
}

// kill kills the server n times at random moments, under reviews that each also add one to a shared counter.
func kill(ctx context.Context, c config) (figures, error) {
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	client := &insisting{server: s}
	if _, err := client.send(ctx, small("Counter", "begin", "x", 0)); err != nil {
		return nil, err
	}
	var (
		reviews atomic.Int64
		enough  atomic.Bool
	)
	group, working := errgroup.WithContext(ctx)
	for range c.clients {
		group.Go(func() error {
			for !enough.Load() {
				i := int(reviews.Add(1))
				if err := review(working, client, c.wire(), fmt.Sprint("doc-", i), i); err != nil {
					return err
				}
				if _, err := client.send(working, small("Counter", "event", "x", 1)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer enough.Store(true)
		for range c.n {
			time.Sleep(rand.N(250 * time.Millisecond))
			s.close()
			if err := s.launch(ctx); err != nil || working.Err() != nil {
				return err
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	total := int(reviews.Load())
	counted := expectCount(ctx, client, "Counter", "x", total)
	result := figures{"reviews": float64(total), "repeated_messages": float64(client.repeats.Load()), "quarantines": float64(client.quarantines.Load())}
	return result, errors.Join(counted,
		s.expectItems(ctx, "/v1/instances?process=Review&state=completed", total),
		s.expectItems(ctx, "/v1/instances?process=Review", total),
		s.expectItems(ctx, "/v1/messages?", 0))
}
