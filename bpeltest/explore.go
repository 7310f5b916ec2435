package bpeltest

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
)

// seedVariable names the environment variable that limits an exploration to one order.
const seedVariable = "BPELTEST_SEED"

// Explore runs body once for each of a number of orders, each time on a new engine as [New] makes it. An order decides
// among the things that could happen next, such as parallel branches and all that is in [Engine.Together].
// The orders are those of the seeds from 0 on, and seed 0 is the engine's own order.
//
// Explore stops at the first order in which t fails, and logs its seed. With that seed in the environment variable
// BPELTEST_SEED, it runs only that order.
func Explore(t testing.TB, files fs.FS, options bpelrun.Options, orders int, body func(e *Engine)) {
	t.Helper()
	if t.Failed() {
		t.Fatalf("the test has failed before Explore, which so cannot tell what order fails it")
	}
	first, orders := seeds(t, orders)
	for i := 0; i < orders && !t.Failed(); i++ {
		tryOrder(t, files, options, first+uint64(i), body)
	}
}

func tryOrder(t testing.TB, files fs.FS, options bpelrun.Options, seed uint64, body func(e *Engine)) {
	t.Helper()
	returned := false
	defer func() { // This also runs after Fatal and in a panic.
		t.Helper()
		if t.Failed() || (!returned && !t.Skipped()) {
			t.Logf("this happened with seed %d; %s", seed, howToRepeat(t, seed))
		}
	}()
	e := newEngine(t, options, seed)
	e.open()
	defer e.finish()
	e.deploy(files)
	body(e)
	returned = true
}

// seeds returns the first seed to try, and how many.
func seeds(t testing.TB, orders int) (first uint64, count int) {
	t.Helper()
	if orders < 1 {
		t.Fatalf("the number of orders must be at least 1, not %d", orders)
	}
	text := os.Getenv(seedVariable)
	if text == "" {
		return 0, orders
	}
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		t.Fatalf("%s must be a whole number that is not negative, not %q", seedVariable, text)
	}
	return seed, 1
}

func howToRepeat(t testing.TB, seed uint64) string {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	return "to repeat only that order: " + seedVariable + "=" + strconv.FormatUint(seed, 10) + " go test -run '" + strings.ReplaceAll(pattern, "'", `'\''`) + "'"
}

// moment is what is to happen together.
type moment struct {
	actions []func()
	refusal error
}

// Together makes the posts, requests and answers to calls that things gives happen at the same moment, so that [Explore]
// can change their order. They take place once things has returned, so Post returns an empty receipt there.
// After an Advance in things, the alarms that are due at its end race with them.
//
// Restart, and the methods of the embedded [bpelrun.Engine], cannot be part of it.
func (e *Engine) Together(things func()) {
	e.t.Helper()
	e.checkAlone("Together")
	gathered := &moment{}
	e.together = gathered
	things()
	e.together = nil
	for _, action := range gathered.actions {
		e.stepper.At(e.Now(), action) // Each is a task of its own, so that a seed can change their order.
	}
	e.settle()
	e.check(gathered.refusal)
}

func (e *Engine) checkAlone(method string) {
	e.t.Helper()
	if e.together != nil {
		e.check(errors.New(method + " cannot be called inside Together; call it before or after"))
	}
}

// act does something and lets the engine settle, or inside Together keeps it for later.
func (e *Engine) act(action func()) {
	e.t.Helper()
	if e.together != nil {
		e.together.actions = append(e.together.actions, action)
		return
	}
	action()
	e.settle()
}
