package peopletest

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/bpeltest"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/internal/tool/check"
)

func open(t *testing.T, dir string, options bpelrun.Options) *bpelrun.Engine {
	t.Helper()
	e, err := bpelrun.Open(t.Context(), dir, options)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

func send(t *testing.T, e *bpelrun.Engine, process, operation string, body bpelrun.Data) string {
	t.Helper()
	receipt, err := e.Send(t.Context(), bpelrun.Message{Process: process, Operation: operation, Body: body})
	must(t, err)
	return receipt.Instance
}

// awaitTask needs no wait, since a task is opened in the commit that causes it.
func awaitTask(t *testing.T, e *bpelrun.Engine) bpelrun.Task {
	t.Helper()
	tasks := all(t, e.Tasks(t.Context(), bpelrun.TaskFilter{}))
	if len(tasks) != 1 {
		t.Fatalf("there are %d tasks, not one", len(tasks))
	}
	return tasks[0]
}

// expected returns the XML messages of a project's expected.md, in order.
func expected(t *testing.T, name string) (dir string, messages []string) {
	t.Helper()
	dir = sharedtest.Path(t, "dialects/people/"+name)
	text, err := os.ReadFile(filepath.Join(dir, "expected.md"))
	must(t, err)
	for _, block := range strings.Split(string(text), "```xml")[1:] {
		message, _, _ := strings.Cut(block, "```")
		messages = append(messages, strings.TrimSpace(message))
	}
	return dir, messages
}

func TestClaims(t *testing.T) {
	for _, c := range []struct {
		project, amount string
		reminders       int
	}{{"claims", "2500", 0}, {"claims-deadline", "2500", 1}, {"claims-deadline", "10000", 0}, {"claims", "1000", 0}, {"claims-deadline", "1000", 0}} {
		t.Run(c.project+" "+c.amount, func(t *testing.T) {
			dir, messages := expected(t, c.project)
			e := bpeltest.New(t, os.DirFS(dir), bpelrun.Options{})
			r := rig{e, t, e.Post("ClaimsApprovalProcess", "claimsApprovalProcessOperation", strings.Replace(messages[0], "2500", c.amount, 1)).Instance}
			if c.amount != "1000" {
				task := r.task()
				equal(t, task.Name+offeredTo(task), "ApproveClaim|regionalClerksRole")
				equal(t, task.Priority, 3)
				equal(t, task.Title, "Approve the insurance claim for €"+c.amount+" on behalf of A B")
				r.Advance(59 * time.Second)
				equal(t, len(r.notifications()), 0)
				r.Restart(time.Second)
				must(t, r.CompleteTask(t.Context(), r.task().ID, "clerk", bpelrun.XML(messages[1])))
			}
			equal(t, len(r.notifications()), c.reminders)
			for _, n := range r.notifications() {
				equal(t, n.Title+offeredTo(n), "Claim approval for A, B is overdue.|regionalClerksRole")
			}
			equal(t, r.Inspect(r.id).State, bpelrun.Completed)
			equal(t, r.Count("invoked"), 0)
			if got := r.variable("dummyVar"); !strings.Contains(got, "true") {
				t.Errorf("dummyVar is %s", got)
			}
		})
	}
}

func zipOf(t *testing.T, dir string) string {
	t.Helper()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	must(t, w.AddFS(os.DirFS(dir)))
	must(t, w.Close())
	name := dir + ".zip"
	must(t, os.WriteFile(name, packed.Bytes(), 0o600))
	return name
}

// layouts deploy a project's two packages in each way that users have.
var layouts = map[string]func(t *testing.T, e *bpelrun.Engine, dir string) error{
	"one folder": func(t *testing.T, e *bpelrun.Engine, dir string) error {
		_, err := e.DeployPath(t.Context(), dir)
		return err
	},
	"two folders": func(t *testing.T, e *bpelrun.Engine, dir string) error {
		_, err := e.DeployPath(t.Context(), dir+"/task", dir+"/process")
		return err
	},
	"two zips": func(t *testing.T, e *bpelrun.Engine, dir string) error {
		_, err := e.DeployPath(t.Context(), zipOf(t, dir+"/process"), zipOf(t, dir+"/task"))
		return err
	},
	"upload of two zips": func(t *testing.T, e *bpelrun.Engine, dir string) error {
		sources, err := source.OpenAll([]string{zipOf(t, dir+"/process"), zipOf(t, dir+"/task")})
		must(t, err)
		var packed bytes.Buffer
		must(t, sources[0].Pack(&packed))
		files, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
		must(t, err)
		_, err = e.Deploy(t.Context(), files)
		return err
	},
}

func TestAPIManager(t *testing.T) {
	for _, c := range []struct{ project, process, link, task, title string }{
		{"apim-user-signup", "UserSignupProcess", "responsePTL", "ApproveUser", "Approve APIStore signup request done by u1 from the tenant domain t1"},
		{
			"apim-application", "ApplicationApprovalWorkFlowProcess", "CBPL", "ApproveApplication",
			"Approve application [ app ] creation request from application creator - u1 with throttling tier - Gold",
		},
	} {
		for layout, deploy := range layouts {
			t.Run(c.project+" "+layout, func(t *testing.T) {
				original, messages := expected(t, c.project)
				calls := make(chan string, 1)
				mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					calls <- string(body)
					w.WriteHeader(http.StatusAccepted)
				}))
				defer mock.Close()
				options := bpelrun.Options{Addresses: map[string]string{c.link: mock.URL}, PartnerHosts: []string{mock.Listener.Addr().String()}}
				dir, data := filepath.Join(t.TempDir(), "project"), t.TempDir()
				must(t, os.CopyFS(dir, os.DirFS(original)))
				e := open(t, data, options)
				must(t, deploy(t, e, dir))
				must(t, e.Close())
				must(t, os.RemoveAll(dir))

				e = open(t, data, options)
				send(t, e, c.process, "initiate", bpelrun.XML(messages[0]))
				task := awaitTask(t, e)
				equal(t, task.Name+offeredTo(task), c.task+"|admin")
				equal(t, task.Title, c.title)
				equal(t, task.Priority, 5)
				must(t, e.CompleteTask(t.Context(), task.ID, "boss", bpelrun.XML(messages[1])))
				call := <-calls
				for _, want := range []string{"resumeEvent", "workflowReference>r1<", "status>APPROVED<", "description>ok<"} {
					if !strings.Contains(call, want) {
						t.Errorf("the call lacks %s: %s", want, call)
					}
				}

				id := send(t, e, c.process, "initiate", bpelrun.XML(strings.ReplaceAll(messages[0], "r1", "r2")))
				awaitTask(t, e)
				send(t, e, c.process, "cancel", bpelrun.JSON(`{"workflowRef": "r2"}`))
				instance, err := e.Instance(t.Context(), id)
				must(t, err)
				equal(t, instance.State, bpelrun.Exited)
				equal(t, len(all(t, e.Tasks(t.Context(), bpelrun.TaskFilter{}))), 0)
			})
		}
	}
}

func TestCheckNamesTheDialectAndAMissingPackage(t *testing.T) {
	dir, _ := expected(t, "claims")
	report, err := check.Paths([]string{dir + "/process", dir + "/task"}, "", nil)
	must(t, err)
	equal(t, strings.Join(report.Verdicts[0].Dialects, " "), "ode people")

	report, err = check.Paths([]string{dir + "/process"}, "", nil)
	must(t, err)
	fatal := slices.DeleteFunc(report.Diagnostics, func(d bpel.Diagnostic) bool { return !d.Fatal })
	if len(fatal) != 1 || fatal[0].Code != "BR140" || !strings.Contains(fatal[0].Message, "name the package beside the process") {
		t.Errorf("the findings are %v", fatal)
	}
	_, err = check.Paths([]string{dir + "/task"}, "", nil)
	refused(t, err, "is a task package")
}

func TestTheAddressOfATaskLinkDoesNotMatter(t *testing.T) {
	dir, _ := expected(t, "apim-application")
	findings, err := bpelrun.Check(dir)
	must(t, err)
	mentions := func(link string) bool {
		return slices.ContainsFunc(findings, func(d bpel.Diagnostic) bool { return strings.Contains(d.Message, link) })
	}
	equal(t, mentions("AAPL"), false)
	equal(t, mentions("CBPL"), true)
}

func TestTwoPackagesMustNotPublishOnePort(t *testing.T) {
	dir, _ := expected(t, "claims")
	_, err := open(t, t.TempDir(), bpelrun.Options{}).DeployPath(t.Context(), dir+"/process", dir+"/task", dir+"-deadline/task")
	refused(t, err, "deploy only one of them")
}
