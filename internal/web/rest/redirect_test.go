package rest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/web/rest"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

func TestSeeOtherTakesNeitherFieldsNorACodingToAnotherServer(t *testing.T) {
	seen := make(chan string, 2)
	note := func(r *http.Request) {
		seen <- fmt.Sprintf("%s id=%s coding=%s", r.Method, r.Header.Get("Id"), r.Header.Get("Content-Encoding"))
	}
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { note(r) }))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note(r)
		http.Redirect(w, r, other.URL, http.StatusSeeOther)
	}))
	defer own.Close()
	client := outbound.NewClient(outbound.Options{Protocol: rest.Or(soap.WriteCall)})
	defer client.Close()
	r := exchange{settings: operation{Method: "POST", Headers: []string{"id"}}, input: `{"id": "key", "n": 1}`}.request(t, own.URL)
	r.Settings.Gzip = true
	client.Call(t.Context(), r, func(_ message.Answer, err error) {
		if err != nil {
			t.Fatal(err)
		}
	})
	for _, want := range []string{"POST id=key coding=gzip", "GET id= coding="} {
		if got := <-seen; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
