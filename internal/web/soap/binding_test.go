package soap

import (
	"regexp"
	"strings"
	"testing"
)

func TestUnsupportedBindingsAreNotCalled(t *testing.T) {
	encoded := strings.Replace(boundWSDL(t, "rpc", bindingNamespace), `do-echo"/>`, `do-echo"/><input><s:body use="encoded"/></input>`, 1)
	for wsdl, name := range map[string]string{encoded: "rpc/encoded", boundWSDL(t, "", "http://schemas.xmlsoap.org/wsdl/http/"): "HTTP binding"} {
		_, err := written(newRequest(t, compileEcho(t, wsdl), "echo", "http://127.0.0.1/"))
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
}

func TestInvokedPortChoosesTheBinding(t *testing.T) {
	both := strings.Replace(boundWSDL(t, "document", bindingNamespace), "</service>",
		`<port name="Q" binding="d:B"><address xmlns="`+binding12Namespace+`" location="http://127.0.0.1/new"/></port></service>`, 1)
	r := newRequest(t, compileEcho(t, both), "echo", "http://127.0.0.1/old")
	for i, want := range []*version{soap11, soap12} {
		r.Link.PartnerRole.Port = r.Link.PartnerRole.Ports()[i]
		p, err := written(r)
		must(t, err)
		got := p.Header.Get("Content-Type")
		if e, _ := open(p.Body, ""); e.version != want {
			t.Errorf("port %s is called with %s", r.Link.PartnerRole.Port.Name, got)
		}
	}
}

func TestBindingWithoutAService(t *testing.T) {
	v := compileEcho(t, regexp.MustCompile("<service.*").ReplaceAllString(boundWSDL(t, "rpc", binding12Namespace), ""))
	p, err := written(newRequest(t, v, "echo", "http://127.0.0.1/"))
	must(t, err)
	if got := string(p.Body); !strings.Contains(got, namespace12) || !strings.Contains(got, "<echo><body><") {
		t.Errorf("the call is %s", got)
	}
	if got := texts(readEcho(t, v, p.Body).Body); got != "hi" {
		t.Errorf("it reads as %q", got)
	}
	document, err := Service{Endpoints: v.Endpoints}.Publish("http://127.0.0.1/here").Document("")
	if err != nil || !strings.Contains(string(document), `binding="tns:B"`) || !strings.Contains(string(document), "<soap12:address") {
		t.Errorf("got %s, %v", document, err)
	}
}
