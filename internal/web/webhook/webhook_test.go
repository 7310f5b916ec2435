package webhook_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine/webhooks"
	"github.com/bpelrun/bpelrun/internal/web/webhook"
)

func TestAnAnswerThatNeverEndsIsJudgedByItsStatus(t *testing.T) {
	for head, isDelivered := range map[string]bool{
		"200 OK": true,
		"101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket": false,
		"307 Temporary Redirect\r\nLocation: /elsewhere":                       false,
	} {
		t.Run(head[:3], func(t *testing.T) {
			t.Parallel()
			receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				connection, _, _ := http.NewResponseController(w).Hijack()
				defer connection.Close()
				_, _ = io.WriteString(connection, "HTTP/1.1 "+head+"\r\n\r\n")
				_, _ = io.Copy(io.Discard, connection)
			}))
			defer receiver.Close()
			endpoint, err := webhook.New(receiver.URL, []string{strings.Repeat("a", 32)}, nil, nil)
			if err != nil {
				t.Fatal(err)
			}
			err = endpoint.Post(t.Context(), webhooks.Event{ID: "1"})
			if (err == nil) != isDelivered || (err != nil && !strings.Contains(err.Error(), head[:3])) {
				t.Errorf("the attempt gave %v", err)
			}
		})
	}
}

func TestAnAttemptAfterCloseKeepsNoConnection(t *testing.T) {
	closed := make(chan struct{})
	receiver := httptest.NewUnstartedServer(http.NotFoundHandler())
	receiver.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			close(closed)
		}
	}
	receiver.Start()
	defer receiver.Close()
	endpoint, err := webhook.New(receiver.URL, []string{strings.Repeat("a", 32)}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	endpoint.Close()
	_ = endpoint.Post(t.Context(), webhooks.Event{ID: "1"})
	select {
	case <-closed:
	case <-time.After(20 * time.Second):
		t.Error("the connection is still open")
	}
}
