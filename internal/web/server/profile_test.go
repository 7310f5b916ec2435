package server_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/web/server"
)

func TestProfiles(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{})
	for name, sampleType := range map[string]string{
		"cpu?seconds=1": "nanoseconds", "mutex?seconds=1": "contentions", "heap": "inuse_space", "allocs": "alloc_space", "goroutine": "goroutine",
	} {
		unpacked, err := gzip.NewReader(strings.NewReader(d.get("/v1/profiles/" + name).want(200).body))
		must(t, err)
		profile, err := io.ReadAll(unpacked)
		must(t, err)
		if !strings.Contains(string(profile), sampleType) {
			t.Errorf("the profile %s does not count %s", name, sampleType)
		}
	}
	if rate := runtime.SetMutexProfileFraction(-1); rate != 0 {
		t.Errorf("mutexes are still sampled, at the rate %d", rate)
	}
	if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequestWithContext(t.Context(), "GET", "/debug/pprof/", nil)); pattern != "" {
		t.Errorf("the default mux serves %s", pattern)
	}
}

func TestProfilesThatAreRefused(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{})
	d.get("/v1/profiles/disk").wantProblem(404, "there are: cpu")
	d.get("/v1/profiles/cpu?seconds=601").wantProblem(400, "from 1 to 600")
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	d.get("/v1/profiles/cpu").wantProblem(409, "only one at a time")
}
