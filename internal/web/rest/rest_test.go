package rest_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/limit/memory"
	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/web/rest"
	"github.com/bpelrun/bpelrun/internal/web/soap"
)

const process = `<process name="P" targetNamespace="urn:p" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable" xmlns:t="urn:t">
<import namespace="urn:t" location="t.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>
<partnerLinks><partnerLink name="api" partnerLinkType="t:L" myRole="r" partnerRole="r"/></partnerLinks>
<variables><variable name="in" messageType="t:in"/><variable name="out" messageType="t:out"/></variables>
<sequence><receive partnerLink="api" operation="tell" variable="in" createInstance="yes"/>
<invoke partnerLink="api" operation="ask" inputVariable="in" outputVariable="out"/>
<invoke partnerLink="api" operation="tell" inputVariable="in"/></sequence></process>`

const definitions = `<definitions targetNamespace="urn:t" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t" xmlns:x="http://www.w3.org/2001/XMLSchema"
 xmlns:h="http://schemas.xmlsoap.org/wsdl/http/" xmlns:m="http://schemas.xmlsoap.org/wsdl/mime/" xmlns:l="http://docs.oasis-open.org/wsbpel/2.0/plnktype">
<types><x:schema targetNamespace="urn:t">
 <x:complexType name="List"><x:sequence><x:element name="_item" type="x:decimal" minOccurs="0" maxOccurs="unbounded"/></x:sequence></x:complexType>
 <x:complexType name="Data"><x:sequence>
  <x:element name="id" type="x:string" minOccurs="0" nillable="true"/><x:element name="n" type="x:decimal" minOccurs="0"/>
  <x:element name="_x0040_a_x0020_b" type="x:string" minOccurs="0"/><x:element name="list" type="t:List" minOccurs="0"/>
  <x:element name="in" type="t:Data" minOccurs="0"/><x:element name="any" minOccurs="0"/>
  <x:element name="map" minOccurs="0"><x:complexType><x:sequence><x:element name="_entry" minOccurs="0" maxOccurs="unbounded">
   <x:complexType><x:sequence><x:element name="key" type="x:string"/><x:element name="value" type="x:int"/></x:sequence></x:complexType>
  </x:element></x:sequence></x:complexType></x:element>
 </x:sequence></x:complexType>
 <x:element name="data" type="t:Data"/>
 <x:element name="tags"><x:complexType><x:sequence><x:element name="tag" type="x:string" maxOccurs="unbounded"/></x:sequence></x:complexType></x:element>
 <x:element name="problem"><x:complexType><x:sequence><x:element name="title" type="x:string"/></x:sequence></x:complexType></x:element>
</x:schema></types>
<message name="in">%s</message><message name="out">%s</message><message name="problem"><part name="p" element="t:problem"/></message>
<portType name="T"><operation name="tell"><input message="t:in"/></operation>
 <operation name="ask"><input message="t:in"/><output message="t:out"/><fault name="no" message="t:problem"/></operation></portType>
<l:partnerLinkType name="L"><l:role name="r" portType="t:T"/></l:partnerLinkType>%s</definitions>`

const (
	dataPart = `<part name="p" element="t:data"/>`
	tagsPart = `<part name="p" element="t:tags"/>`
	textPart = `<part name="p" type="x:string"/>`
	twoParts = `<part name="a" type="x:string"/><part name="b" type="x:int"/>`
)

type plenty struct{}

func (plenty) Printed(int)                    {}
func (plenty) Texts() *memory.Pool            { return nil }
func (plenty) AdmitAnswer([]byte, bool) error { return nil }

type operation = partner.HTTPOperation

// exchange is a call, with what the partner answers, and what is wanted of both.
type exchange struct {
	in, out, binding string // These are pieces of the WSDL.
	oneWay           bool
	settings         operation
	input            string
	status           int
	answer           string
	wantSent, want   string
}

func (e exchange) request(t *testing.T, address string) *partner.Request {
	wsdl := fmt.Sprintf(definitions, cmp.Or(e.in, dataPart), cmp.Or(e.out, dataPart), e.binding)
	units, err := source.Source{Path: ".", FS: fstest.MapFS{"p.bpel": {Data: []byte(process)}, "t.wsdl": {Data: []byte(wsdl)}}}.Compile()
	if err != nil || units[0].Process == nil {
		t.Fatal(err, source.Diagnostics(units))
	}
	r := &partner.Request{Process: units[0].Process.Process, Address: address, Memory: plenty{}, Allowed: func(*url.URL) bool { return true }}
	for _, call := range r.Process.Calls {
		if call.Operation.OneWay == e.oneWay {
			r.Call = call
		}
	}
	if e.binding == "" {
		r.Settings.Operations = map[string]operation{r.Operation.Name: e.settings}
	}
	r.Body, err = r.Operation.Input.FromJSON([]byte(e.input))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (e exchange) run(t *testing.T) {
	requests := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, r.Header.Get("Id"), string(body))), " ")
		if r.URL.Path != "/moved" {
			w.Header().Set("Location", "/moved")
			w.WriteHeader(cmp.Or(e.status, http.StatusOK))
		}
		fmt.Fprint(w, e.answer)
	}))
	defer server.Close()
	client := outbound.NewClient(outbound.Options{Protocol: rest.Or(soap.WriteCall)})
	defer client.Close()
	r := e.request(t, server.URL+"/v1/?k=1")
	client.Call(context.Background(), r, func(answer message.Answer, err error) {
		got := fmt.Sprint("error: ", err)
		if fault := answer.Fault; fault != nil {
			got = fmt.Sprintf("%s %s %s", fault.Name, r.Process.FaultShape(fault).JSON(fault.Data), fault.Reason)
		} else if err == nil {
			got = "ok " + string(r.Operation.Output.JSON(answer.Body))
		}
		if !strings.Contains(got, cmp.Or(e.want, "ok ")) {
			t.Errorf("%+v: got %s, want %s", e.settings, got, e.want)
		}
	})
	var sent []string
	for len(requests) > 0 {
		sent = append(sent, <-requests)
	}
	if got := cmp.Or(strings.Join(sent, "; "), "nothing"); e.wantSent != "" && got != e.wantSent {
		t.Errorf("sent %s, want %s", got, e.wantSent)
	}
}

func runAll(t *testing.T, exchanges []exchange) {
	for i, e := range exchanges {
		t.Run(fmt.Sprint(i), e.run)
	}
}

var get, post = operation{Method: "GET"}, operation{Method: "POST"}

func TestFieldsGoToTheirPlaces(t *testing.T) {
	item := operation{Method: "GET", Path: "/é s/{id}"}
	exchanges := []exchange{
		{settings: item, input: `{"id": "a/b?c#d %:;"}`, wantSent: "GET /v1/%C3%A9%20s/a%2Fb%3Fc%23d%20%25%3A%3B?k=1"},
		{settings: operation{Method: "HEAD", Path: "/x?q={id}"}, input: `{"id": "&", "n": 1}`, wantSent: "HEAD /v1/x?k=1&q=%26&n=1"},
		{settings: operation{Method: "GET", Path: "/x?n=2"}, input: `{"n": 1}`, wantSent: "nothing", want: "would repeat"},
		{settings: get, input: `{"id": null, "list": {"_item": [1, 2]}, "in": {"n": 3}}`, wantSent: "GET /v1/?k=1&list=1&list=2&in%5Bn%5D=3"},
		{settings: get, in: tagsPart, input: `{"tag": ["a", "b"]}`, wantSent: "GET /v1/?k=1&tag=a&tag=b"},
		{
			settings: post, input: `{"id": null, "n": 123456789012345678901234567890.10, "_x0040_a_x0020_b": "x", "list": {}, "map": {"_entry": [{"key": "a b", "value": 1}]}}`,
			wantSent: `POST /v1/?k=1 {"id":null,"n":123456789012345678901234567890.10,"@a b":"x","list":[],"map":{"a b":1}}`,
		},
		{settings: operation{Method: "PUT", Headers: []string{"id"}, Query: []string{"n"}}, input: `{"id": "h", "n": 1, "in": {}}`, wantSent: `PUT /v1/?k=1&n=1 h {"in":{}}`},
		{settings: operation{Method: "PUT", Headers: []string{"id"}}, input: `{"id": "a\nb"}`, wantSent: "nothing", want: "cannot be a header"},
		{settings: operation{Method: "DELETE", Body: "list"}, input: `{"n": 1, "list": {"_item": [5]}}`, wantSent: "DELETE /v1/?k=1&n=1 [5]"},
		{settings: operation{Method: "POST", ContentType: "application/x-www-form-urlencoded"}, input: `{"id": "a b", "n": 1}`, wantSent: "POST /v1/?k=1 id=a%20b&n=1"},
		{settings: post, in: textPart, input: `"hi"`, wantSent: `POST /v1/?k=1 "hi"`},
		{settings: operation{Method: "POST", Path: "/{a}"}, in: twoParts, input: `{"a": "x", "b": 2}`, wantSent: `POST /v1/x?k=1 {"b":2}`},
		{settings: operation{Method: "GET", Path: "/{nope}"}, wantSent: "nothing", want: `the settings are wrong: operation ask of partner api: path names the field "nope"`},
	}
	for _, unsafe := range []string{`{"id": ""}`, `{"id": "."}`, `{"id": ".."}`, `{"id": "/"}`, `{"id": "a/../b"}`, `{"id": "..\\b"}`, `{"id": null}`, `{}`} {
		exchanges = append(exchanges, exchange{settings: item, input: unsafe, wantSent: "nothing", want: "the path"})
	}
	runAll(t, exchanges)
}

func TestAnswers(t *testing.T) {
	faults := operation{Method: "GET", Faults: map[string]string{"4xx": "no", "503": "no"}}
	runAll(t, []exchange{
		{settings: get, answer: "\uFEFF" + `{"new": [[1]], "@type": 1, "n": 1e3, "in": {"x y": {}, "n": null, "@a b": "c"}}`, want: `ok {"n":1000,"in":{"_x0040_a_x0020_b":"c"}}`},
		{settings: get, answer: `{"list": [1], "map": {"$": 2}}`, want: `ok {"list":{"_item":[1]},"map":{"_entry":[{"key":"$","value":2}]}}`},
		{settings: get, status: 204, want: "ok {}"},
		{settings: get, answer: "null", want: "ok {}"},
		{settings: get, out: tagsPart, answer: `["a", "b"]`, want: `ok {"tag":["a","b"]}`},
		{settings: get, out: tagsPart, status: 204, want: `the required field "tag" is missing`},
		{settings: get, out: textPart, answer: `"a"`, want: `ok "a"`},
		{settings: get, out: twoParts, answer: `{"a": "x", "b": 1, "c": 2}`, want: `ok {"a":"x","b":1}`},
		{settings: get, out: " ", answer: "done", want: "ok {}"},
		{settings: get, answer: "<html>", want: "cannot be read: wrong JSON"},
		{settings: get, answer: `{"n": "many"}`, want: "$.n"},
		{settings: get, status: 404, want: "answered 404"},
		{settings: faults, status: 409, answer: `{"title": "Taken", "status": 409}`, want: `{urn:t}no {"title":"Taken"} the partner answered 409 Conflict: "Taken"`},
		{settings: faults, status: 503, answer: "<html>", want: "{urn:t}no {} the partner answered 503 Service Unavailable; its body is not the fault's data"},
		{settings: faults, status: 429, want: "error: "},
		{settings: faults, status: 401, want: "error: "},
		{settings: post, oneWay: true, answer: "<html>"},
		{settings: post, oneWay: true, status: 400, want: "answered 400"},
	})
}

func TestRedirects(t *testing.T) {
	runAll(t, []exchange{
		{settings: get, status: 302, wantSent: "GET /v1/?k=1; GET /moved"},
		{settings: operation{Method: "DELETE"}, status: 301, wantSent: "DELETE /v1/?k=1; DELETE /moved"},
		{settings: operation{Method: "PATCH"}, status: 308, wantSent: "PATCH /v1/?k=1 {}; PATCH /moved {}"},
		{settings: post, status: 303, answer: `{"n": 1}`, wantSent: "POST /v1/?k=1 {}; GET /moved", want: `ok {"n":1}`},
		{settings: post, status: 303, oneWay: true, wantSent: "POST /v1/?k=1 {}"},
	})
}

func TestHTTPBinding(t *testing.T) {
	bind := func(verb, location, input, output string) string {
		return fmt.Sprintf(`<binding name="B" type="t:T"><h:binding verb=%q/><operation name="ask"><h:operation location=%q/><input>%s</input><output>%s</output></operation></binding>
<service name="S"><port name="P" binding="t:B"><h:address location="http://127.0.0.1:9/"/></port></service>`, verb, location, input, output)
	}
	const parts, xml, answer = `{"a": "x/y", "b": 2}`, "<m:mimeXml/>", `<t:data xmlns:t="urn:t"><n>1</n></t:data>`
	runAll(t, []exchange{
		{in: twoParts, binding: bind("GET", "o", "<h:urlEncoded/>", xml), input: parts, answer: answer, wantSent: "GET /v1/o?k=1&a=x%2Fy&b=2", want: `ok {"n":1}`},
		{in: twoParts, binding: bind("GET", "/o/(a)/B(b)", "<h:urlReplacement/>", xml), input: parts, answer: answer, wantSent: "GET /v1/o/x%2Fy/B2?k=1"},
		{in: twoParts, binding: bind("GET", "/(a)", "<h:urlReplacement/>", xml), input: `{"a": "..", "b": 2}`, wantSent: "nothing", want: "another resource"},
		{
			in: twoParts, out: textPart, binding: bind("POST", "o", `<m:content type="application/x-www-form-urlencoded"/>`, `<m:content type="text/plain"/>`),
			input: parts, answer: "a < b", wantSent: "POST /v1/o?k=1 a=x%2Fy&b=2", want: `ok "a < b"`,
		},
		{in: textPart, binding: bind("POST", "o", xml, `<m:content type="text/xml"/>`), input: `"hi"`, answer: answer, wantSent: "POST /v1/o?k=1 <p>hi</p>"},
		{out: textPart, binding: bind("POST", "o", `<m:content type="application/json"/>`, xml), input: `{"n": 1}`, answer: "<s>hi</s>", wantSent: `POST /v1/o?k=1 {"n":1}`, want: `ok "hi"`},
		{binding: bind("GET", "o", "", xml), answer: "<other/>", want: "is not the operation's output"},
		{binding: bind("GET", "o", "", "<m:multipartRelated/>"), wantSent: "nothing", want: "mime:multipartRelated"},
	})
}
