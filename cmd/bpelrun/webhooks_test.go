//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/test/pgtest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

const signingSecret = "whsec_c2lnbi1zaWduLXNpZ24tc2lnbi1zaWduLXNpZ24h"

// eventSink is a receiver of webhooks that verifies them.
type eventSink struct {
	*httptest.Server
	mu       sync.Mutex
	requests int
	ids      map[string]string // by instance and type
}

func newEventSink(t *testing.T) *eventSink {
	sink := &eventSink{ids: map[string]string{}}
	verifier, err := standardwebhooks.NewWebhook(signingSecret)
	must(t, err)
	sink.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // The sender has been killed.
		}
		var event struct {
			ID, Type string
			Data     bpelrun.WebhookEvent
		}
		if json.Unmarshal(body, &event) != nil || verifier.Verify(body, r.Header) != nil {
			t.Errorf("this is no signed event: %s", body)
		}
		sink.mu.Lock()
		defer sink.mu.Unlock()
		key := event.Data.Instance + " " + event.Type
		if earlier := sink.ids[key]; earlier != "" && earlier != event.ID {
			t.Errorf("%s has the ids %s and %s", key, earlier, event.ID)
		}
		sink.ids[key] = event.ID
		sink.requests++
	}))
	t.Cleanup(sink.Close)
	return sink
}

func writeWebhookSettings(t *testing.T, folder, address string) string {
	file := filepath.Join(folder, "bpelrun.yaml")
	must(t, os.WriteFile(filepath.Join(folder, "secret"), []byte(signingSecret+"\r\n"), 0o600))
	must(t, os.WriteFile(file, []byte("webhooks:\n  - {name: sink, url: '"+address+"', secret: 'file:secret'}\n"), 0o600))
	return file
}

func TestWebhooksSurviveKillsUnderLoad(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills servers under load")
	}
	t.Run("bbolt", func(t *testing.T) { killUnderLoad(t, 1, "--data", t.TempDir()) })
	t.Run("PostgreSQL", func(t *testing.T) { killUnderLoad(t, 3, "--store", pgtest.New(t, pgtest.Options{}).URL()) })
}

// killUnderLoad sends messages without repeating any, so that a kill leaves some of them uncommitted. Then it compares
// the events with the instances that the store has.
func killUnderLoad(t *testing.T, nodes int, storeFlags ...string) {
	const kills, clients, messagesPerKill = 6, 32, 300
	sink, folder := newEventSink(t), t.TempDir()
	// The task is opened with the instance, and is withdrawn in the step that ends it.
	must(t, os.CopyFS(folder, proctest.Files(`<sequence>`+proctest.Begin+`<flow>
<extensionActivity><run:task name="Check" inputVariable="in" outputVariable="out"/></extensionActivity>
<sequence><wait><for>'PT0.1S'</for></wait><exit/></sequence></flow></sequence>`)))
	ctx, cancel := context.WithTimeout(t.Context(), clusterPatience)
	defer cancel()
	c := &cluster{
		t: t, ctx: ctx, nodes: make([]atomic.Pointer[running], nodes), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}},
		args: append(storeFlags, "--config", writeWebhookSettings(t, t.TempDir(), sink.URL), folder),
	}
	for i := range nodes {
		c.start(i)
	}
	var (
		load           sync.WaitGroup
		sent, accepted atomic.Int64
	)
	loading, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	for client := range clients {
		load.Go(func() {
			for loading.Err() == nil {
				if c.try(ctx, client%nodes, operationPath("P", "begin"), fmt.Sprintf(`{"id":"%d"}`, sent.Add(1)), "").status == http.StatusAccepted {
					accepted.Add(1)
				} else {
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	for kill := range kills {
		goal := accepted.Load() + messagesPerKill
		c.until(ctx, "there is load", func() bool { return accepted.Load() >= goal })
		c.kill(kill % nodes)
		c.start(kill % nodes)
	}
	stopLoad()
	load.Wait()
	c.until(ctx, "all instances have ended", func() bool { return c.count("/v1/instances?state=running") == 0 })
	c.until(ctx, "no event waits", func() bool { return strings.Contains(c.try(ctx, 0, "/v1/webhooks", "", "").body, `"waiting":0`) })

	instances := c.allInstances()
	sink.mu.Lock()
	defer sink.mu.Unlock()
	types := []string{"bpelrun.task.created", "bpelrun.task.ended", "bpelrun.instance.ended"}
	for _, instance := range instances {
		for _, eventType := range types {
			if sink.ids[instance.ID+" "+eventType] == "" {
				t.Errorf("%s of %s is lost", eventType, instance.ID)
			}
		}
	}
	if len(sink.ids) != len(types)*len(instances) || len(instances) < int(accepted.Load()) {
		t.Errorf("there are %d events for %d instances, of which %d were acknowledged", len(sink.ids), len(instances), accepted.Load())
	}
	t.Logf("%d kills, %d messages acknowledged, %d instances, %d events, %d repeats", kills, accepted.Load(), len(instances), len(sink.ids), sink.requests-len(sink.ids))
}

func (c *cluster) allInstances() (all []api.Summary) {
	for cursor := ""; ; {
		text, err := c.insist(c.ctx, "/v1/instances?limit=1000&cursor="+cursor, "", "")
		must(c.t, err)
		var page api.Page[api.Summary]
		must(c.t, json.Unmarshal([]byte(text), &page))
		all = append(all, page.Items...)
		cursor = page.Next
		if cursor == "" {
			return all
		}
	}
}

func TestWebhookBacklogIsShownRestoredAndSentToAReloadedAddress(t *testing.T) {
	t.Parallel()
	wrong := httptest.NewServer(http.NotFoundHandler())
	defer wrong.Close()
	sink, folder := newEventSink(t), t.TempDir()
	config := writeWebhookSettings(t, folder, wrong.URL+"/hush")
	s := startServer(t, t.TempDir(), "--config", config, deskPath)
	s.cli("post", "Ticket", "open", `{"text":"printer"}`).want(0)
	shown := s.await("404 Not Found", "webhooks").want(0, `sink +1 `)
	if strings.Contains(shown.stdout+s.log.String(), "hush") {
		t.Error("the path of the URL is shown")
	}
	backup, restored := filepath.Join(folder, "backup"), filepath.Join(folder, "restored")
	s.cli("backup", backup).want(0)
	s.stop()
	cli(t, "restore", backup, "--data", restored).want(0)

	s = startServer(t, restored, "--config", config)
	writeWebhookSettings(t, folder, sink.URL)
	must(t, s.cmd.Process.Signal(syscall.SIGHUP))
	s.await(`"waiting": 0`, "webhooks", "--json")
	sink.mu.Lock()
	defer sink.mu.Unlock()
	if len(sink.ids) != 1 {
		t.Errorf("the events are %v", sink.ids)
	}

	writeWebhookSettings(t, folder, "nowhere")
	cli(t, "serve", "--config", config).want(2, `bpelrun.yaml:2: a webhook needs an http or https URL`)
}
