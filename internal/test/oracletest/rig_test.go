package oracletest

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/tool/memstore"
)

const (
	addressing2003 = "http://schemas.xmlsoap.org/ws/2003/03/addressing"
	addressing2005 = "http://www.w3.org/2005/08/addressing"
	// base is the engine's own address. Requests to it are handed to its handler, and take no socket.
	base     = "http://engine.invalid"
	services = "/soa-infra/services/default/"
)

// call is a request that a partner has got.
type call struct {
	document
	key string
}

// partners is a SOAP server on loopback. The last segment of a path names a partner.
type partners struct {
	url   string
	mutex sync.Mutex
	// answers has the bodies that each partner gives in turn, the last one for good. Without any, it answers 202.
	answers map[string][]string
	calls   map[string][]call
}

// down is the answer of a partner that is not available.
const down = "down"

func (p *partners) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	name := path.Base(r.URL.Path)
	root, _ := xmlquery.Parse(r.Body) // A call that is no XML fails the test that reads it.
	p.calls[name] = append(p.calls[name], call{document: document{root}, key: r.Header.Get("Idempotency-Key")})
	w.Header().Set("Connection", "close") // The virtual clock stands still for as long as a connection is open.
	w.Header().Set("Content-Type", "text/xml")
	var answer string
	if left := p.answers[name]; len(left) > 0 {
		answer = left[0]
		p.answers[name] = left[min(1, len(left)-1):]
	}
	switch {
	case answer == "":
		w.WriteHeader(http.StatusAccepted)
		return
	case answer == down:
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	case strings.HasPrefix(answer, "<s:Fault"):
		w.WriteHeader(http.StatusInternalServerError)
	}
	_, _ = io.WriteString(w, envelope("", answer)) // The engine reports an answer that is cut short.
}

// rig is an engine on a virtual clock, with its partners.
type rig struct {
	*testing.T
	*partners
	engine  *bpelrun.Engine
	options bpelrun.Options
}

func run(t *testing.T, test func(*rig)) {
	t.Helper()
	p := &partners{answers: map[string][]string{}, calls: map[string][]call{}}
	server := httptest.NewServer(p)
	defer server.Close()
	p.url = server.URL
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, partners: p}
		r.options = bpelrun.Options{BaseURL: base, PartnerHosts: []string{strings.TrimPrefix(p.url, "http://")}, Addresses: map[string]string{}}
		defer r.stop()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what, got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("%s is %q, want %q", what, got, want)
	}
}

// bind gives a partner link the mock of its name. It comes before the engine starts.
func (r *rig) bind(link string, answers ...string) {
	r.options.Addresses[link] = r.url + "/" + link
	r.answer(link, answers...)
}

func (r *rig) answer(partner string, answers ...string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.answers[partner] = answers
}

func (r *rig) start() {
	r.Helper()
	if r.engine == nil {
		var err error
		r.engine, err = bpelrun.OpenStore(r.Context(), memstore.New(), r.options)
		r.must(err)
	}
}

// restart starts the engine anew, on a bbolt store.
func (r *rig) restart(dir string) {
	r.Helper()
	r.stop()
	var err error
	r.engine, err = bpelrun.Open(r.Context(), dir, r.options)
	r.must(err)
}

func (r *rig) stop() {
	if r.engine != nil {
		synctest.Wait()
		r.must(r.engine.Close())
		r.engine = nil
	}
}

func (r *rig) deploy(files fs.FS) bpelrun.Deployment {
	r.Helper()
	r.start()
	deployed, err := r.engine.Deploy(r.Context(), files)
	r.must(err)
	return deployed
}

func envelope(header, body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Header>` + header + `</s:Header><s:Body>` + body + `</s:Body></s:Envelope>`
}

func (r *rig) request(method, target, contentType, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(r.Context(), method, "http://localhost"+strings.TrimPrefix(target, base), strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	response := httptest.NewRecorder()
	r.engine.Handler().ServeHTTP(response, request)
	return response
}

// post sends an envelope that must be accepted, and returns the reply.
func (r *rig) post(target, header, body string) document {
	r.Helper()
	response := r.request(http.MethodPost, target, "text/xml", envelope(header, body))
	if response.Code/100 != 2 {
		r.Errorf("%s answered %d: %s", target, response.Code, response.Body)
	}
	root, _ := xmlquery.Parse(response.Body) // A one-way operation has no reply.
	return document{root}
}

// replyTo returns the headers that ask for a callback to the mock "caller".
func (r *rig) replyTo(version, id string) string {
	return `<MessageID xmlns="` + version + `">` + id + `</MessageID>` + reference(version, "ReplyTo", r.url+"/caller")
}

func reference(version, local, address string) string {
	return `<` + local + ` xmlns="` + version + `"><Address>` + address + `</Address></` + local + `>`
}

// callBack answers a call at its ReplyTo, relating to its MessageID.
func (r *rig) callBack(c call, body string) {
	r.Helper()
	r.post(c.text("Header/ReplyTo/Address"), `<RelatesTo xmlns="`+c.namespace("Header/MessageID")+`">`+c.text("Header/MessageID")+`</RelatesTo>`, body)
}

// callsOf returns those that a partner has got once the engine is idle. They must be so many.
func (r *rig) callsOf(partner string, count int) []call {
	r.Helper()
	synctest.Wait()
	r.mutex.Lock()
	calls := r.calls[partner]
	r.mutex.Unlock()
	if len(calls) != count {
		r.Fatalf("%s has %d calls, want %d; the instances are %q, and the incidents %v", partner, len(calls), count, r.states(), r.incidents())
	}
	return calls
}

func (r *rig) incidents() (all []bpelrun.Incident) {
	synctest.Wait()
	for incident, err := range r.engine.Incidents(r.Context()) {
		r.must(err)
		all = append(all, incident)
	}
	return all
}

func (r *rig) onlyIncident() bpelrun.Incident {
	r.Helper()
	all := r.incidents()
	if len(all) != 1 {
		r.Fatalf("the incidents are %v, want one; the instances are %q", all, r.states())
	}
	return all[0]
}

// states lists those of all instances, with the faults of those that have one.
func (r *rig) states() string {
	synctest.Wait()
	var states []string
	for summary, err := range r.engine.Instances(r.Context(), bpelrun.InstanceFilter{}) {
		r.must(err)
		states = append(states, string(summary.State))
		if summary.Fault != nil {
			states = append(states, summary.Fault.Error())
		}
	}
	return strings.Join(states, " ")
}

// want holds a document against pairs of a path and the result of text.
func (r *rig) want(d document, pairs ...string) {
	r.Helper()
	for i := 0; i < len(pairs); i += 2 {
		r.equal(pairs[i], d.text(pairs[i]), pairs[i+1])
	}
}

// document is an envelope. Its paths are local names, and may begin at any depth.
type document struct{ root *xmlquery.Node }

func (d document) find(steps string) []*xmlquery.Node {
	if d.root == nil {
		return nil
	}
	query := "/"
	for step := range strings.SplitSeq(steps, "/") {
		if strings.HasPrefix(step, "@") {
			query += "/" + step
		} else {
			query += "/*[local-name() = '" + step + "']"
		}
	}
	return xmlquery.Find(d.root, query)
}

// text joins the texts of all that a path selects, with commas.
func (d document) text(steps string) string {
	var texts []string
	for _, n := range d.find(steps) {
		texts = append(texts, strings.TrimSpace(n.InnerText()))
	}
	return strings.Join(texts, ",")
}

func (d document) namespace(steps string) string {
	for _, n := range d.find(steps) {
		return n.NamespaceURI
	}
	return ""
}
