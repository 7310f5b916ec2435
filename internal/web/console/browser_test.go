package console_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

var screenshots = flag.String("screenshots", "", "a folder for pictures of the pages; docs/console.png is the top of stuck.png, and docs/jpdl.png that of jpdl.png")

//go:embed testdata/find.js
var finder string

// patience is how long a step may take on a busy machine before it counts as never happening.
const patience = 90 * time.Second

type browser struct {
	t   *testing.T
	ctx context.Context
	url string
	// isOnPostgres makes serve use PostgreSQL in place of bbolt.
	isOnPostgres bool
}

// newBrowser starts Chromium. The test fails if the page logs anything, as it does for an exception or a breach of its
// policy, but for answers with one of the expected statuses.
func newBrowser(t *testing.T, expected ...int) *browser {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a browser")
	}
	t.Parallel()
	return launch(t, expected)
}

// colleague starts a browser for a second user of the same server. It closes before the server does.
func (b *browser) colleague(expected ...int) *browser {
	b.t.Helper()
	other := launch(b.t, expected)
	other.url = b.url
	return other
}

func launch(t *testing.T, expected []int) *browser {
	t.Helper()
	// chromedp adds --no-sandbox by itself, and only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(sharedtest.Program(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-lcd-text", true), chromedp.StartTimeout(patience))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			isExpected := func(status int) bool { return strings.Contains(m.Text, fmt.Sprintf("status of %d", status)) }
			if m.Source != "network" || !slices.ContainsFunc(expected, isExpected) {
				t.Errorf("the page logged: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		<-done
	})
	b := &browser{t: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1440, 1000))
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.must(chromedp.Do(ctx, steps...))
}

// script fills the verbs of JavaScript with quoted strings, and lets it use find.js as "find".
func script(code string, texts ...string) string {
	var quoted []any
	for _, text := range texts {
		q, _ := json.Marshal(text)
		quoted = append(quoted, q)
	}
	return fmt.Sprintf("(async (find) => (%s))(\n%s)", fmt.Sprintf(code, quoted...), finder)
}

func evaluate[T any](b *browser, code string, texts ...string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script(code, texts...), chromedp.EvalAwaitPromise))
	b.must(err)
	return result
}

// wait polls, since a browser has no virtual clock that the engine could share.
func (b *browser) wait(what string, happened func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.picture("failure-" + b.t.Name())
			b.t.Fatalf("waited in vain for %s\nThe page says: %.3000s", what, b.text("body"))
		}
	}
}

// until waits for a script to give something true.
func (b *browser) until(code string, texts ...string) {
	b.t.Helper()
	b.wait(fmt.Sprintf("%s %q", code, texts), func() bool { return evaluate[bool](b, "Boolean("+code+")", texts...) })
}

func (b *browser) open(page string) {
	b.t.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(b.url+"#"+page))
}

func (b *browser) text(selector string) string {
	b.t.Helper()
	return evaluate[string](b, "find.text(%s)", selector)
}

func (b *browser) sees(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until("find.text(%s).includes(%s)", selector, text)
	}
}

func (b *browser) lacks(selector string) {
	b.t.Helper()
	b.until("!document.querySelector(%s)", selector)
}

func (b *browser) offersNot(names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.until("!find.control(%s)", name)
	}
}

func (b *browser) click(names ...string) {
	b.t.Helper()
	for _, name := range names {
		b.until("find.click(%s)", name)
	}
}

func (b *browser) fill(name, text string) {
	b.t.Helper()
	b.until("find.focus(%s) && !document.activeElement.select()", name)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.must(err)
}

func (b *browser) choose(name, option string) {
	b.t.Helper()
	b.until("find.choose(%s, %s)", name, option)
}

func (b *browser) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until a control has the focus, and shows that it has.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	b.until("find.control(%s)", name)
	for range 200 {
		if evaluate[bool](b, `find.name(document.activeElement) === %s && getComputedStyle(document.activeElement).outlineStyle !== "none"`, name) {
			return
		}
		b.press(kb.Tab)
	}
	b.t.Fatalf("Tab never gives %q a visible focus", name)
}

func (b *browser) picture(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	for _, scheme := range []struct{ name, suffix string }{{"dark", "-dark.png"}, {"light", ".png"}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme.name}},
		})
		b.must(err)
		png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.must(err)
		b.must(os.WriteFile(filepath.Join(*screenshots, name+scheme.suffix), png, 0o644))
	}
}

// in selects the panel with a title.
func in(title string) string { return fmt.Sprintf("section[aria-label=%q]", title) }
