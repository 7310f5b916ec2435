package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const tutorialURL = "http://127.0.0.1:8080"

var (
	// tutorialStep is a block of commands, a block of edits, or an address to open.
	tutorialStep = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```|<" + regexp.QuoteMeta(tutorialURL) + "([^>]*)>")
	shellPrompt  = regexp.MustCompile(`(?m)^\$ `)
	shellWord    = regexp.MustCompile(`'[^']*'|\S+`)
)

// tutorialReader does what the tutorial says.
type tutorialReader struct {
	t      *testing.T
	folder string
	server *watching
	url    string
}

func TestTutorial(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	must(t, err)
	reader := &tutorialReader{t: t, folder: t.TempDir()}
	for _, step := range tutorialStep.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r\n", "\n"), -1) {
		language, block, address := step[1], step[2], step[3]
		switch {
		case language == "console":
			for _, exchange := range shellPrompt.Split(block, -1)[1:] {
				command, shown, _ := strings.Cut(exchange, "\n")
				reader.enter(command, shown)
			}
		case language == "diff":
			reader.edit(block)
		case address != "":
			reader.browse(address)
		default:
			t.Fatalf("this block would go untested:\n%s", step[0])
		}
	}
	if reader.server == nil {
		t.Error("the tutorial has started no server")
	}
}

// enter runs a command, and compares what it prints with what the page shows.
func (r *tutorialReader) enter(command, shown string) {
	words := shellWord.FindAllString(command, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], "'")
	}
	var output string
	switch {
	case words[0] == "cd":
		r.folder = filepath.Join(r.folder, words[1])
	case command == "kill -9 PID":
		must(r.t, r.server.cmd.Process.Kill())
		_ = r.server.cmd.Wait() // It reports the signal.
	case words[0] != "bpelrun":
		r.t.Fatalf("the test does not know the command %q", command)
	case words[1] == "serve":
		r.server = startWatching(r.t, r.program(words[1:]))
		r.url = r.server.awaitURL()
		output = strings.ReplaceAll(r.server.output.String(), r.url, tutorialURL)
	default:
		result := launch(r.t, r.program(words[1:]))()
		output = result.stdout + result.stderr
		if failed := result.status != 0; failed != strings.Contains(shown, "FAIL") {
			r.t.Errorf("%s exits with %d", command, result.status)
		}
	}
	pattern := strings.NewReplacer(`\.\.\.`+"\n"+`\.\.\.`, ".*\n.*", `\.\.\.`+"\n", "(.*\n)?", `\.\.\.`, ".*").Replace(regexp.QuoteMeta(shown))
	if !regexp.MustCompile(`(?s)\A` + pattern + `\z`).MatchString(output) {
		r.t.Errorf("%s prints:\n%s\nbut the page shows:\n%s", command, output, shown)
	}
}

func (r *tutorialReader) program(args []string) *exec.Cmd {
	cmd := programIn(r.t, r.folder, args...)
	cmd.Env = append(cmd.Env, "BPELRUN_LISTEN=127.0.0.1:0", "BPELRUN_SERVER="+r.url)
	return cmd
}

// edit applies a diff whose first line names the file, and whose hunks are parted by @@.
func (r *tutorialReader) edit(diff string) {
	header, hunks, _ := strings.Cut(diff, "\n")
	file := filepath.Join(r.folder, strings.TrimPrefix(header, "--- "))
	for hunk := range strings.SplitSeq(hunks, "@@\n") {
		var before, after strings.Builder
		for line := range strings.Lines(hunk) {
			if line[0] != '+' {
				before.WriteString(line[1:])
			}
			if line[0] != '-' {
				after.WriteString(line[1:])
			}
		}
		replaceOnce(r.t, file, before.String(), after.String())
	}
}

func (r *tutorialReader) browse(path string) {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.url+path, nil)
	must(r.t, err)
	request.Header.Set("Accept", "text/html")
	response, err := http.DefaultClient.Do(request)
	must(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(r.t, err)
	if response.StatusCode != http.StatusOK || !strings.Contains(string(body), "<html") {
		r.t.Errorf("%s is no page: %s\n%s", path, response.Status, body)
	}
}
