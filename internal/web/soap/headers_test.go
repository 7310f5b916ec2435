package soap

import (
	"encoding/xml"
	"net/http"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/outbound"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func withHeader(header, body string) []byte {
	return []byte(strings.Replace(wrapped(body), "<e:Body>", `<e:Header xmlns:a="`+addressingNamespace+`">`+header+"</e:Header><e:Body>", 1))
}

func readEcho(t *testing.T, v *outline.Process, data []byte) *Request {
	t.Helper()
	r, refused := Service{Endpoints: v.Endpoints}.Read(data, http.Header{"Soapaction": {"echo"}})
	if refused != nil {
		t.Fatal(refused)
	}
	return r
}

func ends(h message.Headers) string {
	return h.Session + "|" + h.CallbackSession + "|" + h.CallbackAddress
}

func TestSessionHeadersAreRead(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	replyTo := func(address string) string { return "<a:ReplyTo><a:Address>" + address + "</a:Address></a:ReplyTo>" }
	cases := map[string]string{
		replyTo("http://127.0.0.1/back"):        "||http://127.0.0.1/back",
		replyTo(anonymous[addressingNamespace]): "||",
		replyTo(addressingNamespace + "/none"):  "||",
	}
	for _, space := range sessionSpaces {
		cases[`<session xmlns="`+space+`" e:mustUnderstand="1"> mine </session>`+replyTo("http://127.0.0.1/other")+
			`<callback xmlns="`+space+`"><a:Address>http://127.0.0.1/back</a:Address><session>yours</session></callback>`] = "mine|yours|http://127.0.0.1/back"
	}
	for header, want := range cases {
		if got := ends(readEcho(t, v, withHeader(header, "<d:say/>")).Body.Headers()); got != want {
			t.Errorf("%s: got %s, want %s", header, got, want)
		}
	}
}

func TestOnlyNamedHeadersAreKept(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	v.WSDL.Headers = []xml.Name{{Local: "anywhere"}, {Space: "urn:desk", Local: "here"}}
	r := readEcho(t, v, withHeader(`<d:anywhere e:mustUnderstand="1">1</d:anywhere><d:here>2</d:here><here>secret</here><d:password>secret</d:password>`, "<d:say/>"))
	if got := texts(r.Body); got != "12" {
		t.Errorf("the message holds %q", got)
	}
	reply, _ := open(r.Reply(r.Body).Data, "")
	if texts(reply.headers) != "12" || len(reply.body) != 1 {
		t.Errorf("the reply is %s", reply.print())
	}
}

func TestSessionTravelsWithACallAndItsReply(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	headers := message.Headers{Session: "yours", CallbackSession: "mine", CallbackAddress: "http://127.0.0.1/back"}
	sent := func(operation, key string) (*outbound.Message, envelope) {
		r := newRequest(t, v, operation, withCredentials("http://127.0.0.1"))
		r.Body = r.Body[:len(r.Operation.Input.Parts)].WithHeaders(headers)
		r.IdempotencyKey = key
		p, err := written(r)
		must(t, err)
		e, _ := open(p.Body, "")
		return p, e
	}
	p, e := sent("echo", "key-1")
	for _, space := range sessionSpaces {
		callback := e.header("callback", []string{space})
		if textOf(e.header("session", []string{space})) != "yours" || textOf(xmltree.Child(callback, xml.Name{Space: space, Local: "session"})) != "mine" {
			t.Errorf("no session of %s in %s", space, p.Body)
		}
	}
	if textOf(e.header("To", addressingSpaces)) != "http://127.0.0.1/" || addressIn(e.header("ReplyTo", addressingSpaces)) != "" {
		t.Errorf("wrong addresses in %s", p.Body)
	}
	_, again := sent("echo", "key-1")
	_, oneWay := sent("ping", "key-2")
	if e.relation() != again.relation() || e.relation() == oneWay.relation() || addressIn(oneWay.header("ReplyTo", addressingSpaces)) != headers.CallbackAddress {
		t.Errorf("got %s, then %s", again.print(), oneWay.print())
	}

	request := readEcho(t, v, p.Body)
	reply := request.Reply(message.Body{leaf("urn:desk", "said", "")}.WithHeaders(request.Body.Headers()))
	answer, err := p.Read(answered(reply.Status, reply.Data))
	if err != nil || ends(answer.Body.Headers()) != ends(headers) {
		t.Errorf("got %v, %v from %s", answer.Body.Headers(), err, reply.Data)
	}
}

func TestMandatoryHeaderInAnAnswer(t *testing.T) {
	r := newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", "")
	_, err := readAnswer(r, defaultBinding(r.Link.PartnerRole.PortType, r.Operation.WSDL),
		answered(http.StatusOK, withHeader(`<d:terms e:mustUnderstand="1"/>`, "<d:said/>")))
	if err == nil || !strings.Contains(err.Error(), "{urn:desk}terms is marked mustUnderstand") {
		t.Errorf("got %v", err)
	}
}
