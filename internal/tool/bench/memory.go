package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

const countItems = `<assign><copy><from>count($in/t:i)</from><to variable="count"/></copy></assign>`

var oneGiB = []string{"--max-memory=1GiB"}

// listProcesses take messages that also have any number of elements i.
var listProcesses = map[string]string{
	"Count": `<sequence><receive partnerLink="client" operation="start" variable="in" createInstance="yes"/>` + countItems +
		proctest.Reply("start") + `</sequence>`,
	// Nightly keeps its list until an event tells it when to count the items.
	"Nightly": `<sequence>` + proctest.Begin + `<receive partnerLink="client" operation="event" variable="out">{match}</receive>
<wait><until>$out/t:text</until></wait>` + countItems + proctest.Ask + proctest.Reply("ask") + `</sequence>`,
}

func writeListProcesses(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	for process, body := range listProcesses {
		for name, file := range proctest.WithItems(proctest.Named(process, body)) {
			if err := os.WriteFile(filepath.Join(folder, name), file.Data, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func xmlList(id, item string, items int) string {
	return `<m xmlns="urn:t"><id>` + id + `</id>` + strings.Repeat("<i>"+item+"</i>", items) + `</m>`
}

// large has each client send one message of 15 MB, all at once, first as JSON and then as XML. Each has 1.9 million
// nodes, which is nearly all that a message may have. A client that gets 503 sends its message again.
func large(ctx context.Context, c config) (figures, error) {
	const items = 937_500 // Each has 16 bytes.
	c.serveFlags = oneGiB
	result := figures{}
	for format, body := range map[string]string{
		"json": `{"id":"a","i":[` + strings.Repeat(`"1234567890123",`, items-1) + `"1234567890123"]}`,
		"xml":  xmlList("a", "123456789", items),
	} {
		s, err := startServer(ctx, c)
		if err != nil {
			return nil, err
		}
		var refused atomic.Int64
		err = s.watch(ctx, result, format+"_", func() error {
			return each(ctx, c.clients, c.clients, func(ctx context.Context, _ int) error {
				reply, err := s.sendUntilAdmitted(ctx, post{process: "Count", operation: "start", body: body, xml: format == "xml"}, &refused)
				if err == nil && !bytes.Contains(reply, []byte(strconv.Itoa(items))) {
					return fmt.Errorf("%d items were counted as %s", items, reply)
				}
				return err
			})
		})
		s.close()
		if err != nil {
			return nil, err
		}
		result[format+"_refused"] = float64(refused.Load())
	}
	return result, nil
}

// herd makes n instances that each keep 1 MB of XML with 250,000 nodes. Their alarms are due at one moment, for which the
// server is down, so its next start finds them all due.
func herd(ctx context.Context, c config) (figures, error) {
	const items = 125_000 // Each has 8 bytes.
	c.serveFlags = oneGiB
	s, err := startServer(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	result := figures{}
	var refused atomic.Int64
	err = s.watch(ctx, result, "fill_", func() error {
		return each(ctx, c.clients, c.n, func(ctx context.Context, i int) error {
			_, err := s.sendUntilAdmitted(ctx, post{process: "Nightly", operation: "begin", body: xmlList(strconv.Itoa(i), "0", items), xml: true}, &refused)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	result["fill_refused"] = float64(refused.Load())
	due := time.Now().Add(2*time.Second + time.Duration(c.n)*20*time.Millisecond)
	err = each(ctx, c.clients, c.n, func(ctx context.Context, i int) error {
		_, err := s.send(ctx, post{process: "Nightly", operation: "event", body: fmt.Sprintf(`{"id":"%d","n":0,"text":%q}`, i, due.UTC().Format(time.RFC3339Nano))})
		return err
	})
	if err != nil || time.Now().After(due) {
		return nil, errors.Join(errors.New("the alarms were not all set in time"), err)
	}
	s.close()
	time.Sleep(time.Until(due))
	if err := s.launch(ctx); err != nil {
		return nil, err
	}
	return result, s.watch(ctx, result, "wake_", func() error {
		return each(ctx, c.clients, c.n, func(ctx context.Context, i int) error {
			return expectCount(ctx, s, "Nightly", strconv.Itoa(i), items)
		})
	})
}

// sendUntilAdmitted sends a message again after each 503, and counts those.
func (s *server) sendUntilAdmitted(ctx context.Context, p post, refused *atomic.Int64) ([]byte, error) {
	for {
		reply, err := s.send(ctx, p)
		if !errors.Is(err, errOverloaded) {
			return reply, err
		}
		refused.Add(1)
	}
}

// watch runs some work. Meanwhile it sends an echo and reads the server's memory every 20 ms, and then adds to the figures.
func (s *server) watch(ctx context.Context, result figures, prefix string, work func() error) error {
	began, done := time.Now(), make(chan error, 1)
	go func() { done <- work() }()
	var peak float64
	var echoes []float64
	for {
		select {
		case err := <-done:
			if err != nil || len(echoes) == 0 {
				return err
			}
			slices.Sort(echoes)
			result[prefix+"s"] = time.Since(began).Seconds()
			result[prefix+"anonymous_mb"] = peak
			result[prefix+"resident_mb"] = s.status("VmHWM")
			result[prefix+"median_echo_ms"] = echoes[len(echoes)/2]
			result[prefix+"slowest_echo_ms"] = echoes[len(echoes)-1]
			return nil
		case <-time.After(20 * time.Millisecond):
		}
		sent := time.Now()
		if err := echo(ctx, s, s.config.wire(), "x", 0); err != nil {
			return err
		}
		echoes = append(echoes, ms(time.Since(sent)))
		peak = max(peak, s.memory())
	}
}
