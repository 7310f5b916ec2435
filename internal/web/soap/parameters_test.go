package soap

import (
	"encoding/xml"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// echoed lists the headers in the namespace urn:desk with their texts, and marks the reference parameters with a star.
func echoed(t *testing.T, data []byte) string {
	t.Helper()
	e, refused := open(data, "")
	if refused != nil {
		t.Fatal(refused)
	}
	var entries []string
	for _, entry := range e.headers {
		if entry.NamespaceURI == "urn:desk" {
			marked, _ := xmltree.Attr(entry, addressingNamespace, "IsReferenceParameter")
			entries = append(entries, entry.Data+"="+textOf(entry)+map[string]string{"true": "*"}[marked])
		}
	}
	return strings.Join(entries, " ")
}

func reference(name, space, content string) string {
	return `<w:` + name + ` xmlns:w="` + space + `"><w:Address>` + anonymous[space] + `</w:Address>` + content + `</w:` + name + `>`
}

func TestAnAnswerEchoesReferenceParameters(t *testing.T) {
	const (
		parameters = `<w:ReferenceParameters><d:a>1</d:a><d:a>2</d:a></w:ReferenceParameters>`
		properties = `<w:ReferenceProperties><d:p>3</d:p></w:ReferenceProperties>`
		ofFault    = `<w:ReferenceParameters><d:f>4</d:f></w:ReferenceParameters>`
	)
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	replyTo := reference("ReplyTo", addressingNamespace, properties+parameters)
	for name, c := range map[string]struct{ header, reply, fault string }{
		"ReplyTo":          {replyTo, "a=1* a=2*", "a=1* a=2*"},
		"with FaultTo":     {replyTo + reference("FaultTo", addressingNamespace, ofFault), "a=1* a=2*", "f=4*"},
		"an empty FaultTo": {replyTo + reference("FaultTo", addressingNamespace, ""), "a=1* a=2*", ""},
		"2004/08":          {reference("ReplyTo", addressing2004, properties+parameters), "p=3 a=1 a=2", "p=3 a=1 a=2"},
	} {
		r := readEcho(t, v, withHeader(c.header, "<d:say/>"))
		reply := echoed(t, r.Reply(message.Body{leaf("urn:desk", "said", "")}).Data)
		fault := echoed(t, r.Fault(refusal(codeServer, "no")).Data)
		if reply != c.reply || fault != c.fault {
			t.Errorf("%s: the reply has %q, and the fault %q", name, reply, fault)
		}
		if len(r.Body) != len(r.Body.Parts()) {
			t.Errorf("%s: the parameters of an anonymous address are kept with the message", name)
		}
	}
}

func TestAnEchoedParameterKeepsItsPrefixesAndReplacesNoAddressingHeader(t *testing.T) {
	header := reference("ReplyTo", addressingNamespace, `<w:ReferenceParameters xmlns:q="urn:q"><d:a>q:name</d:a><w:Action>other</w:Action></w:ReferenceParameters>`)
	r := readEcho(t, compileEcho(t, deskFile(t, "desk.wsdl")), withHeader(header, "<d:say/>"))
	e, _ := open(r.Reply(message.Body{leaf("urn:desk", "said", "")}).Data, "")
	name, err := xmltree.ResolveQName(e.header("a", []string{"urn:desk"}), "q:name")
	if err != nil || name.Space != "urn:q" || textOf(e.header("Action", addressingSpaces)) != r.binding.outputAction() {
		t.Errorf("got %s", e.print())
	}
}

func TestAMandatoryHeaderIsCheckedBeforeTheBody(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	v.WSDL.Headers = []xml.Name{{Local: "known"}}
	for _, version := range []*version{soap11, soap12} {
		read := func(header, body string) (*Request, *message.Fault) {
			data := strings.ReplaceAll(string(withHeader(header, body)), namespace, version.namespace)
			return Service{Endpoints: v.Endpoints}.Read([]byte(data), http.Header{})
		}
		for _, body := range []string{"<d:unknown/>", "<d:say/>", "<d:say/><d:say/>"} {
			r, refused := read(`<d:one e:mustUnderstand="1"/><d:known e:mustUnderstand="1"/><two e:mustUnderstand="true"/>`, body)
			if refused == nil || refused.QName().Local != codeMustUnderstand {
				t.Fatalf("%s: got %v", body, refused)
			}
			response := r.Fault(refused)
			e, _ := open(response.Data, "")
			var listed string
			for _, entry := range e.headers {
				name, _ := xmltree.ResolveQName(entry, attr(entry, "qname"))
				listed += entry.Data + " " + xmltree.Clark(name) + ";"
			}
			want := map[bool]string{true: "NotUnderstood {urn:desk}one;NotUnderstood two;"}[version == soap12]
			if listed != want || response.Status != http.StatusInternalServerError {
				t.Errorf("got %d %s", response.Status, response.Data)
			}
		}
		if _, refused := read(`<d:known e:mustUnderstand="1"/>`, "<d:unknown/>"); refused == nil || refused.QName().Local != codeClient {
			t.Errorf("with a header that is understood: got %v", refused)
		}
	}
}

func TestTheActionOfACall(t *testing.T) {
	bound := boundWSDL(t, "document", bindingNamespace)
	empty := strings.Replace(bound, "urn:do-echo", "", 1)
	twins := strings.Replace(empty, "</binding>", `<operation name="shout"/></binding>`, 1)
	for name, c := range map[string]struct{ wsdl, want string }{
		"without a binding":       {deskFile(t, "desk.wsdl"), `"echo"`},
		"bound":                   {bound, `"urn:do-echo"`},
		"bound as empty":          {empty, `""`},
		"empty, as its twin's is": {twins, `"echo"`},
	} {
		r := newRequest(t, compileEcho(t, c.wsdl), "echo", "http://127.0.0.1/")
		r.SupplyAction = true
		p, err := written(r)
		must(t, err)
		if got := p.Header.Get("Soapaction"); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnEmptyActionChoosesTheOperationThatIsBoundToIt(t *testing.T) {
	v := compileEcho(t, strings.Replace(boundWSDL(t, "document", bindingNamespace), "</binding>", `<operation name="shout"/></binding>`, 1))
	r, refused := Service{Endpoints: v.Endpoints}.Read([]byte(wrapped("<d:say/>")), http.Header{"Soapaction": {`""`}})
	if refused != nil || r.Endpoint.Operation.Name != "shout" {
		t.Errorf("got %v, %v", r.Endpoint, refused)
	}
}

func TestAnAnswerIsNeverManyTimesTheSizeOfItsRequest(t *testing.T) {
	v := compileEcho(t, deskFile(t, "desk.wsdl"))
	declaration := ` xmlns:q="urn:` + strings.Repeat("x", 100_000) + `"`
	many := func(element string) string { return strings.Repeat(element, 100) }
	listed := func(parameters string) string {
		return `<w:ReferenceParameters` + declaration + `>` + parameters + `</w:ReferenceParameters>`
	}
	replyTo := func(parameters string) string { return reference("ReplyTo", addressingNamespace, listed(parameters)) }
	for name, c := range map[string]struct{ header, code string }{
		"elements":           {replyTo(many("<q:a/>")), codeClient},
		"nested elements":    {replyTo("<a>" + many("<q:a/>") + "</a>"), codeClient},
		"attributes":         {replyTo(many(`<a q:b=""/>`)), codeClient},
		"mentioned prefixes": {replyTo(many("<a>q:b</a>")), codeClient},
		"FaultTo":            {reference("FaultTo", addressing2004, listed(many("<q:a/>"))), codeClient},
		"a callback": {
			`<callback xmlns="` + sessionSpaces[0] + `" xmlns:w="` + addressingNamespace + `">` + listed(many("<q:a/>")) + `</callback>`, codeClient,
		},
		"with a mandatory header": {replyTo(many("<q:a/>")) + `<a e:mustUnderstand="1"/>`, codeMustUnderstand},
		"long mandatory names":    {many(`<q:a e:mustUnderstand="1"/>`), codeMustUnderstand},
		"many mandatory headers":  {strings.Repeat(`<a e:mustUnderstand="1"/>`, 50_000), codeMustUnderstand},
	} {
		data := strings.ReplaceAll(string(withHeader(c.header, "<d:say/>")), namespace, namespace12)
		data = strings.Replace(data, "<e:Header", "<e:Header"+declaration, 1)
		r, refused := Service{Endpoints: v.Endpoints}.Read([]byte(data), http.Header{})
		if refused == nil || refused.QName().Local != c.code || (c.code == codeClient && !strings.Contains(refused.Reason, "too large")) {
			t.Errorf("%s: got %.200v", name, refused)
		} else if size := len(r.Fault(refused).Data); size > 2*maxEchoed {
			t.Errorf("%s: the fault has %d bytes", name, size)
		}
	}
	readEcho(t, v, withHeader(replyTo("<q:a/><q:b/>"), "<d:say/>"))
}

func TestACallAndItsAnswerHaveNoLargeReferenceParameters(t *testing.T) {
	replyTo := reference("ReplyTo", addressingNamespace, `<w:ReferenceParameters><a>`+strings.Repeat("x", maxEchoed)+`</a></w:ReferenceParameters>`)
	answer := withHeader(replyTo, "<d:said/>")
	r := newRequest(t, compileEcho(t, deskFile(t, "desk.wsdl")), "echo", "http://127.0.0.1/")
	p, err := written(r)
	must(t, err)
	if _, err := p.Read(answered(http.StatusOK, answer)); !errors.Is(err, errLargeParameters) {
		t.Errorf("the answer: got %v", err)
	}
	e, _ := open(answer, "")
	r.Body = r.Body.WithHeaders(message.Headers{Parameters: parametersOf(e.headers[0])})
	if _, err := written(r); !errors.Is(err, errLargeParameters) {
		t.Errorf("the call: got %v", err)
	}
}
