package soap

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/partner/httpurl"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

const testMaxAnswer = 4000

func newRequest(t *testing.T, v *outline.Process, operation, address string) *partner.Request {
	t.Helper()
	role := *v.Endpoints[0].Link.MyRole
	body, err := v.Endpoints[0].Operation.Input.FromJSON([]byte(`{"text":"hi"}`))
	must(t, err)
	link := &outline.Link{Name: "desk", PartnerRole: &role}
	return &partner.Request{
		Process: v, Call: &outline.Call{Link: link, Operation: role.Operation(operation)}, Memory: anyMemory{},
		Address: address, Body: body, IdempotencyKey: "key-1",
	}
}

// call calls an operation of Echo's port type, and describes the outcome.
func call(t *testing.T, v *outline.Process, operation, address string) string {
	t.Helper()
	return attempt(t, outbound.NewClient(outbound.Options{Protocol: WriteCall, MaxAnswer: testMaxAnswer}), newRequest(t, v, operation, address))
}

func attempt(t *testing.T, client *outbound.Client, r *partner.Request) (outcome string) {
	defer client.Close()
	client.Call(t.Context(), r, func(a message.Answer, err error) {
		failed, judged := errors.AsType[*partner.Error](err)
		switch {
		case judged && failed.Permanent:
			outcome = "permanent: " + err.Error()
		case judged && failed.RetryAfter != 0:
			outcome = "retry after " + failed.RetryAfter.String() + ": " + err.Error()
		case err != nil:
			outcome = "retry: " + err.Error()
		case a.Fault != nil:
			outcome = "fault " + a.Fault.Name + " type=" + a.Fault.MessageType + " data=" + texts(a.Fault.Data) + " " + a.Fault.Reason
		default:
			outcome = "reply " + texts(a.Body)
		}
	})
	return outcome
}

func texts(body message.Body) (text string) {
	for _, part := range body {
		text += xmltree.Text(part)
	}
	return text
}

func wantOutcome(t *testing.T, got, start, within string) {
	t.Helper()
	if !strings.HasPrefix(got, start) || !strings.Contains(got, within) || strings.Contains(got, "secret") {
		t.Errorf("got %q, want %q with %q and no credentials", got, start, within)
	}
}

func withCredentials(address string) string {
	return strings.Replace(address, "//", "//secret:secret@", 1) + "/?token=secret"
}

func TestAnswers(t *testing.T) {
	fault := func(code, text, detail string) string {
		return wrapped("<e:Fault><faultcode>" + code + "</faultcode><faultstring>" + text + "</faultstring><detail>" + detail + "</detail></e:Fault>")
	}
	const complaint = "<d:complaint>why</d:complaint>"
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	for _, c := range []struct {
		name, operation string
		status          int
		body            string
		start, within   string
	}{
		{"reply", "echo", 200, wrapped("<d:said>yes</d:said>"), "reply yes", ""},
		{"one-way", "ping", 200, "thanks", "reply", ""},
		{"declared", "echo", 500, fault("e:Server", "no", complaint), "fault {urn:desk}tooLate type={urn:desk}Complaint data=why", ""},
		{"chosen by code", "echo", 500, fault("d:tooRude", "not tooLate", complaint), "fault {urn:desk}tooRude", ""},
		{"chosen by text", "echo", 200, fault("e:Server", "tooRude: go", complaint), "fault {urn:desk}tooRude", ""},
		{"undeclared", "echo", 500, fault("e:Server", "no", "<d:oops>1</d:oops><d:more/>"), "fault {urn:desk}oops type= data=1 no", ""},
		{"no detail", "ping", 503, fault("d:closed", "no", ""), "fault {urn:desk}closed type= data= no", ""},
		{"unavailable", "echo", 503, "<html/>", "retry", "503"},
		{"too many", "ping", 429, "", "retry", "429"},
		{"time-out", "echo", 408, "", "retry", "408"},
		{"not found", "ping", 404, "", "permanent", "404"},
		{"unauthorized", "echo", 401, "who?", "permanent", "401 Unauthorized"},
		{"see other", "echo", 303, "", "permanent", "303"},
		{"redirect, with nothing allowed", "echo", 307, "", "permanent", "Options.PartnerHosts"},
		{"no reply", "echo", 202, "", "permanent", "without a reply"},
		{"not SOAP", "echo", 200, "<html/>", "permanent", "not a SOAP envelope"},
		{"wrong element", "echo", 200, wrapped(complaint), "permanent", "{urn:desk}said"},
		{"too large", "echo", 200, strings.Repeat(" ", testMaxAnswer+1), "permanent", "4000 bytes; raise Limits.MessageBytes"},
		{"just small enough", "echo", 200, fmt.Sprintf("%-*s", testMaxAnswer, wrapped("<d:said>yes</d:said>")), "reply yes", ""},
		{"large error page", "echo", 502, strings.Repeat(" ", testMaxAnswer+1), "retry", "502"},
	} {
		t.Run(c.name, func(t *testing.T) {
			partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			defer partner.Close()
			wantOutcome(t, call(t, v, c.operation, withCredentials(partner.URL)), c.start, c.within)
		})
	}
}

func TestWhatIsSent(t *testing.T) {
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		elements, _ := open(data, "")
		seen := []string{r.Header.Get("Content-Type"), r.Header.Get("Soapaction"), r.Header.Get("Idempotency-Key"), texts(elements.body)}
		_, _ = io.WriteString(w, wrapped("<d:said>"+strings.Join(seen, "|")+"</d:said>"))
	}))
	defer partner.Close()
	got := call(t, compileEcho(t, boundWSDL(t, "document", bindingNamespace)), "echo", partner.URL)
	wantOutcome(t, got, `reply text/xml; charset=utf-8|"urn:do-echo"|key-1|hi`, "")
}

func TestCallsThatGetNoAnswer(t *testing.T) {
	partner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer partner.Close()
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	wantOutcome(t, call(t, v, "echo", withCredentials(partner.URL)), "retry: "+partner.URL, "the connection closed")
	wantOutcome(t, call(t, v, "echo", "ENDPOINT_URL"), "permanent", "Options.Addresses")
}

func TestRetryAfter(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	for _, c := range []struct {
		status      int
		value, want string
	}{
		{429, "120", "retry after 2m0s"},
		{503, "Mon, 01 Jan 2001 00:00:30 GMT", "retry after 30s"},
		{503, "Sun, 31 Dec 2000 00:00:00 GMT", "retry:"},
		{503, "99999999999999999999999", "retry after 1193046h"},
		{503, "-1", "retry:"},
		{409, "5", "retry after 5s"},
		{409, "soon", "permanent"},
	} {
		partner := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", "Mon, 01 Jan 2001 00:00:00 GMT")
			w.Header().Set("Retry-After", c.value)
			w.WriteHeader(c.status)
		})
		wantOutcome(t, call(t, v, "echo", partner), c.want, fmt.Sprint(c.status))
	}
}

func serve(t *testing.T, handle http.HandlerFunc) (address string) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestTimeoutCoversTheWholeAnswer(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	for _, begun := range []bool{false, true} {
		r := newRequest(t, v, "echo", withCredentials(serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if begun {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})))
		r.Settings.Timeout = 30 * time.Millisecond
		wantOutcome(t, attempt(t, outbound.NewClient(outbound.Options{Protocol: WriteCall}), r), "retry: http", "no answer within 30ms (Calls.Timeout)")
	}
}

// written returns the message of a call.
func written(r *partner.Request) (*outbound.Message, error) {
	m := &outbound.Message{To: httpurl.Parse(r.Address), Header: http.Header{}}
	return m, WriteCall(r, m)
}

func answered(status int, body []byte) *outbound.Response {
	return &outbound.Response{Code: status, Body: body, Admit: anyMemory{}.AdmitAnswer}
}
