package ibmtest

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

func open(t *testing.T, folder string, options bpelrun.Options) *bpelrun.Engine {
	t.Helper()
	e, err := bpelrun.Open(t.Context(), folder, options)
	must(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func serve(e *bpelrun.Engine, method, path, contentType, body string) string {
	request := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	response := httptest.NewRecorder()
	e.Handler().ServeHTTP(response, request)
	return response.Body.String()
}

func envelope(body string) string {
	return `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>` + body + `</e:Body></e:Envelope>`
}

const (
	orderAsXML = `<s:order xmlns:s="urn:shop"><id>7</id><item/></s:order>`
	toBack     = `<esbBinding xsi:type="scdl:SCAImportBinding" module="Back" export="Out"/>`
	webExport  = `<esbBinding xsi:type="s:JaxWsExportBinding" service="b:S" port="b:P"/>`
)

// wired has three processes with one port type.
func wired() workspace {
	w := front("", invoke("", "")).withImport("Front", toBack).withExport("Front", webExport)
	return w.withModule("Back", "", "", setText("back")).withModule("Decoy", "", "", setText("decoy"))
}

func TestWiringSurvivesAnUploadAndARestart(t *testing.T) {
	sources, data := filepath.Join(t.TempDir(), "workspace"), t.TempDir()
	must(t, os.CopyFS(sources, fstest.MapFS(wired())))
	var packed bytes.Buffer
	must(t, source.Pack(sources, "", &packed))
	must(t, os.RemoveAll(sources))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	must(t, err)
	e := open(t, data, bpelrun.Options{})
	deployed, err := e.Deploy(t.Context(), archive)
	must(t, err)
	if len(deployed.Warnings) > 0 {
		t.Errorf("the warnings are %v, want none", deployed.Warnings)
	}
	must(t, e.Close())

	e = open(t, data, bpelrun.Options{})
	contains(t, serve(e, "POST", "/FrontWeb/sca/Out", "text/xml", envelope(orderAsXML)), ">back<")
	contains(t, serve(e, "POST", "/soap/Decoy/Client", "text/xml", envelope(orderAsXML)), ">decoy<")
	contains(t, serve(e, "POST", "/v1/processes/Decoy/operations/order", "application/xml", orderAsXML), "decoy")
}

func TestAProcessDoesNotCallItselfByAccident(t *testing.T) {
	withoutComponent := front("", invoke("", ""))
	delete(withoutComponent, "Front/Flow.component")
	for want, w := range map[string]workspace{
		"bound to nothing":     front("", invoke("", "")).withExport("Front", webExport),
		"must be deployed too": front("", invoke("", "")).withImport("Front", toBack).withExport("Front", webExport),
		"an adapter":           front("", invoke("", "")).withImport("Front", `<esbBinding xsi:type="s:EISImportBinding"/>`),
		"no .component file":   withoutComponent,
	} {
		findings := w.findings()
		if len(findings) != 1 {
			t.Fatalf("the findings are %q, want one", findings)
		}
		contains(t, findings[0], "BR151", want)
		e := w.start(t)
		e.Request("Front", "order", anOrder)
		onlyCall(t, e, "order")
	}
}

func TestAnImportCallsAWebService(t *testing.T) {
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !regexp.MustCompile(`>7</id><item`).Match(body) {
			t.Errorf("the call is %s, want the parameters in the order of the schema", body)
		}
		w.Header().Set("Content-Type", "text/xml")
		_, _ = io.WriteString(w, envelope(`<s:orderResponse xmlns:s="urn:shop"><result>`+r.Header.Get("SOAPAction")+`</result></s:orderResponse>`))
	}))
	defer partner.Close()
	address := strings.Replace(partner.URL, "//", "//user:hunter2@", 1)
	w := front("", invoke("", "")).withImport("Front",
		`<esbBinding xsi:type="s:WebServiceImportBinding" endpoint="`+address+`" service="b:S" port="b:P"><password>hunter2</password></esbBinding>`)
	data := t.TempDir()
	e := open(t, data, bpelrun.Options{})
	_, err := e.Deploy(t.Context(), fstest.MapFS(w))
	must(t, err)
	contains(t, serve(e, "POST", "/soap/Front/Client", "text/xml", envelope(orderAsXML)), "buy")
	var stored bytes.Buffer
	must(t, e.Backup(t.Context(), &stored))
	if text := stored.String(); strings.Contains(text, "hunter2") || !strings.Contains(text, "WebServiceImportBinding") {
		t.Error("the store should have the import without its password")
	}
}

func TestLibraries(t *testing.T) {
	rival := strings.Replace(shopInterface, `name="result"`, `name="outcome"`, 1)
	listed := front("", "").with("Archive/api/Shop.wsdl", rival)
	unlisted := front("", "")
	delete(unlisted, "Front/.classpath")
	for _, w := range []workspace{listed, unlisted} {
		if findings := w.findings(); findings != nil {
			t.Errorf("the findings are %q, want none", findings)
		}
	}

	missing := front("", "")
	maps.DeleteFunc(missing, func(name string, _ *fstest.MapFile) bool { return strings.HasPrefix(name, "Library/") })
	findings := missing.findings()
	if len(findings) == 0 {
		t.Fatal("a missing library is not reported")
	}
	if len(findings) > 1 {
		t.Errorf("the findings are %q, want one", findings)
	}
	contains(t, findings[0], "BR150", "library Library")
}

func TestAWireLeadsToAComponentOfTheModule(t *testing.T) {
	callsItself := `<invoke partnerLink="Supplier" operation="amend">` + inputs + `</invoke>`
	w := front("", "").withModule("Front", "", amendments, callsItself).withModule("Decoy", "", amendments, "")
	w.with("Front/Flow.component", strings.Replace(string(w["Front/Flow.component"].Data), `target="In"`, `target="Flow"`, 1))
	if findings := w.findings(); findings != nil {
		t.Errorf("the findings are %q, want none", findings)
	}
	contains(t, outcome(w.start(t).Request("Front", "order", anOrder)), `"tea"`)
}

func TestADeploymentNamesAnUnwiredLinkOnceUnlessItIsBound(t *testing.T) {
	for want, addresses := range []map[string]string{{"Supplier": "http://127.0.0.1:9/"}, nil} {
		deployed, err := open(t, t.TempDir(), bpelrun.Options{Addresses: addresses}).Deploy(t.Context(), fstest.MapFS(front("", invoke("", ""))))
		must(t, err)
		if len(deployed.Warnings) != want {
			t.Errorf("with the addresses %v the warnings are %v", addresses, deployed.Warnings)
		}
	}
}
