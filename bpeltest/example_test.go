package bpeltest_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpeltest"
)

// exampleT stands for the *testing.T of a test, which an example does not have.
type exampleT struct {
	testing.TB
	messages []string
	failed   bool
}

// fatal is the panic by which an exampleT ends a test.
type fatal struct{}

func (*exampleT) Helper()                  {}
func (*exampleT) Cleanup(func())           {}
func (*exampleT) Name() string             { return "TestCounter" }
func (*exampleT) Context() context.Context { return context.Background() }
func (*exampleT) Skipped() bool            { return false }
func (t *exampleT) Failed() bool           { return t.failed }
func (t *exampleT) String() string         { return strings.Join(t.messages, "\n") }

func (t *exampleT) Logf(format string, args ...any) {
	t.messages = append(t.messages, fmt.Sprintf(format, args...))
}

func (t *exampleT) Errorf(format string, args ...any) {
	t.failed = true
	t.Logf(format, args...)
}

func (t *exampleT) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	panic(fatal{})
}

// The test takes for granted that two requests keep their order, and some seed shows that they need not.
func ExampleExplore() {
	t := &exampleT{}
	bpeltest.Explore(t, impatient, bpelrun.Options{}, 100, func(e *bpeltest.Engine) {
		e.Together(func() {
			e.Request("P", "start", `{"id":"a"}`)
			e.Request("P", "start", `{"id":"b"}`)
		})
		if first := e.Calls("partner", "work")[0].Body.String(); first != `{"id":"a"}` {
			t.Errorf("the first call is %s", first)
		}
	})
	fmt.Println(t)
	// Output:
	// the first call is {"id":"b"}
	// this happened with seed 2; to repeat only that order: BPELTEST_SEED=2 go test -run '^TestCounter$'
}

func ExampleEngine_Together() {
	e := bpeltest.New(&exampleT{}, os.DirFS("../samples/review"), bpelrun.Options{})
	defer e.Close()
	e.Post("Review", "review", `{"documentId": "D-1", "document": "A contract", "reviewer": ["legal", "sales"]}`)
	e.Together(func() {
		e.Post("Review", "submitReview", `{"documentId": "D-1", "reviewer": "legal", "accept": true}`)
		e.Post("Review", "submitReview", `{"documentId": "D-1", "reviewer": "sales", "accept": true}`)
	})
	fmt.Println(e.Count("received submitReview"))
	// Output: 2
}

func ExampleEngine_Reload() {
	e := bpeltest.New(&exampleT{}, impatient, bpelrun.Options{})
	fmt.Println(e.Reload(bpelrun.Options{Calls: map[string]bpelrun.Calls{"partner": {Attempts: 1}}}))
	e.Restart(0)
	defer e.Close()
	e.Request("P", "start", `{"id":"a"}`)
	e.Calls("partner", "work")[0].Fail("down")
	fmt.Println(e.Count("incident"), "incident after one attempt")
	// Output:
	// <nil>
	// 1 incident after one attempt
}
