package server

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

const (
	defaultProfileSeconds = 10
	mostProfileSeconds    = 600
)

var bytesType = []string{bytesMedia}

// profile answers with a profile of the whole program, as go tool pprof reads it. It does not use net/http/pprof, because
// that registers its routes on the default mux of any program that imports it.
func (s *server) profile(c *call) error {
	seconds := cmp.Or(c.query.number("seconds"), defaultProfileSeconds)
	sampling, cancel := context.WithTimeout(c.ctx(), time.Duration(seconds)*time.Second)
	defer cancel()
	var profile bytes.Buffer
	var err error
	switch name := c.r.PathValue("profile"); name {
	case "cpu":
		err = sampleCPU(sampling, &profile)
	case "mutex":
		err = sampleMutexes(sampling, &profile)
	case "heap", "allocs", "goroutine":
		err = pprof.Lookup(name).WriteTo(&profile, 0)
	default:
		err = problemf(http.StatusNotFound, "there is no profile %q; there are: cpu, mutex, heap, allocs, goroutine", name)
	}
	if err == nil {
		c.send(http.StatusOK, bytesType, profile.Bytes())
	}
	return err
}

// sampleCPU samples until ctx ends.
func sampleCPU(ctx context.Context, to io.Writer) error {
	if pprof.StartCPUProfile(to) != nil {
		return alreadySampling("CPU")
	}
	<-ctx.Done()
	pprof.StopCPUProfile()
	return nil
}

// mutexSampling is held while the rate of the mutex profile is raised. That rate belongs to the program, not to one server.
var mutexSampling sync.Mutex

// sampleMutexes samples until ctx ends. The runtime adds the samples to those that it took before.
func sampleMutexes(ctx context.Context, to io.Writer) error {
	const oneInEvery = 5
	if !mutexSampling.TryLock() {
		return alreadySampling("mutex")
	}
	defer mutexSampling.Unlock()
	rateBefore := runtime.SetMutexProfileFraction(oneInEvery)
	<-ctx.Done()
	runtime.SetMutexProfileFraction(rateBefore)
	return pprof.Lookup("mutex").WriteTo(to, 0)
}

func alreadySampling(kind string) error {
	return problemf(http.StatusConflict, "another %s profile is being taken, and there can be only one at a time; ask again when it has ended", kind)
}
