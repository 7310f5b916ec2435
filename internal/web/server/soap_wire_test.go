package server_test

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/internal/web/compression"
	"github.com/bpelrun/bpelrun/internal/web/server"
)

const (
	echoAddress = "/soap/Echo/client"
	echoAction  = "SOAPAction: echo"
	gzipCoding  = "Content-Encoding: gzip"
	mtomType    = `Content-Type: multipart/related; type="application/xop+xml"; boundary=b; start="<root>"; start-info="text/xml"`
	wss         = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
)

func gzipped(text string) string { return string(compression.Compress([]byte(text), http.Header{})) }

func include(id string) string {
	return `<xop:Include xmlns:xop="http://www.w3.org/2004/08/xop/include" href="cid:` + id + `"/>`
}

func part(id, content string) string {
	return "--b\r\nContent-ID: <" + id + ">\r\n\r\n" + content + "\r\n"
}

func mimePackage(parts ...string) string { return strings.Join(parts, "") + "--b--\r\n" }

func security(user, password, more string) string {
	return `<s:Security xmlns:s="` + wss + `wssecurity-secext-1.0.xsd" e:mustUnderstand="1">` + more +
		`<s:UsernameToken><s:Username>` + user + `</s:Username><s:Password>` + password + `</s:Password></s:UsernameToken></s:Security>`
}

func TestMTOMOfOtherStacks(t *testing.T) {
	d := newDesk(t, nil)
	for _, c := range []struct {
		stack, preamble, boundary, rootID, partID, href, startInfo string
		isSOAP12                                                   bool
	}{
		{"CXF", "\r\n", "uuid:5c1e", "root.message@cxf.apache.org", "7d-1@urn:desk", "7d-1@urn%3Adesk", "text/xml", false},
		{"Axis2", "", "MIMEBoundary_5c1e", "0.5c1e@apache.org", "1.5c1e@apache.org", "1.5c1e@apache.org", "text/xml", false},
		{"Metro", "", "uuid:5c1e", "rootpart*5c1e@example.jaxws.sun.com", "7d@example.jaxws.sun.com", "7d@example.jaxws.sun.com", "text/xml", false},
		{"WCF", "\r\n", "uuid:5c1e+id=1", "http://tempuri.org/0", "http://tempuri.org/1/63", "http%3A%2F%2Ftempuri.org%2F1%2F63", `application/soap+xml; action="echo"`, true},
	} {
		t.Run(c.stack, func(t *testing.T) {
			d.t = t
			root := envelope(say(include(c.href)))
			headers := []string{fmt.Sprintf(`Content-Type: multipart/related; type="application/xop+xml";start="<%s>";boundary=%q;start-info=%q`, c.rootID, c.boundary, c.startInfo)}
			if c.isSOAP12 {
				root = strings.Replace(root, "http://schemas.xmlsoap.org/soap/envelope/", "http://www.w3.org/2003/05/soap-envelope", 1)
			} else {
				headers = append(headers, echoAction)
			}
			body := fmt.Sprintf("%s--%s\r\nContent-Type: application/xop+xml;charset=utf-8;type=%q\r\nContent-Transfer-Encoding: 8bit\r\nContent-ID: <%s>\r\n\r\n%s\r\n"+
				"--%[2]s\r\nContent-Type: application/octet-stream\r\nContent-Transfer-Encoding: binary\r\nContent-ID: <%[6]s>\r\n\r\n\x00\xff\r\n\r\n--%[2]s--",
				c.preamble, c.boundary, c.startInfo, c.rootID, root, c.partID)
			d.post(echoAddress, body, headers...).want(200, "application/xop+xml", ">AP8NCg==<")
		})
	}
}

func TestBadPackagesAreRefused(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{MessageBytes: 100_000})
	root := part("root", envelope(say(include("a"))))
	d.post(echoAddress, mimePackage(part("a", "hi"), root), mtomType, echoAction).want(200, ">aGk=<")
	var many []string
	for i := range 1001 {
		many = append(many, part(fmt.Sprint(i), ""))
	}
	for reason, body := range map[string]string{
		"no attachment":        mimePackage(root),
		"lacks the part":       mimePackage(part("a", "hi")),
		"two parts":            mimePackage(root, part("a", "1"), part("a", "2")),
		"would be lost":        mimePackage(root, part("a", "1"), part("b", "2")),
		"cut short":            root + part("a", "hi"),
		"more than 1000 parts": mimePackage(many...),
		"all that its element": mimePackage(part("root", envelope(say("x"+include("a")))), part("a", "hi")),
	} {
		d.post(echoAddress, body, mtomType, echoAction).want(500, "soapenv:Client", reason)
	}
	repeated := part("root", envelope(strings.Repeat(say(include("a")), 100)))
	d.post(echoAddress, mimePackage(repeated, part("a", strings.Repeat("x", 10_000))), mtomType).wantProblem(413, "attachments as base64")
}

func TestGzip(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{MessageBytes: 100_000})
	d.post(operation("Echo", "echo"), gzipped(`{"text":"hi"}`), gzipCoding).want(200, `"hi"`)
	d.post(echoAddress, gzipped(strings.Repeat(" ", 5_000_000)), gzipCoding).wantProblem(413, "larger than")
	d.post(echoAddress, envelope(""), gzipCoding).wantProblem(400, "marked as gzip")
	d.post(echoAddress, gzipped(envelope(""))[:30], gzipCoding).wantProblem(400, "cannot be read")
	d.post(echoAddress, "x", "Content-Encoding: br").wantProblem(415, "must be gzip")

	request := gzipped(envelope(say("hi")))
	d.post(echoAddress, request, gzipCoding, echoAction, "Accept-Encoding: gzip;q=0").want(200, ">hi<")
	a := d.post(echoAddress, request, gzipCoding, echoAction, "Accept-Encoding: deflate, gzip").want(200)
	unpacked, _, err := compression.Open(strings.NewReader(a.body), -1, a.header)
	must(t, err)
	if text, _ := io.ReadAll(unpacked); !compression.IsGzip(a.header) || !strings.Contains(string(text), ">hi<") {
		t.Errorf("the answer is %q, with %v", text, a.header)
	}
}

func TestUsernameToken(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t, token("shop", "send"), token("auditor", "read"))})
	secret := secretOf("shop")
	with := func(header string) string { return headedEnvelope(header, say("hi")) }
	expiring := func(at string) string {
		return with(security("shop", secret, `<Timestamp xmlns="`+wss+`wssecurity-utility-1.0.xsd"><Expires>`+at+`</Expires></Timestamp>`))
	}
	good := security("shop", secret, "")
	d.post(echoAddress, with(good), echoAction).want(200, ">hi<")
	d.as("shop").post(echoAddress, with(good), echoAction).want(200, ">hi<")
	d.post(echoAddress, expiring("2999-01-01T00:00:00Z"), echoAction).want(200)
	large := mimePackage(part("root", headedEnvelope(good, say(include("a")))), part("a", strings.Repeat("x", 100_000)))
	d.post(echoAddress, gzipped(large), mtomType, gzipCoding, echoAction).want(200, "eHh4")
	d.post(echoAddress, headedEnvelope(good, say(strings.Repeat("x", 100_000))), echoAction).want(200)

	d.post(echoAddress, expiring("2001-01-01T00:00:00Z")).want(500, ":MessageExpired<")
	d.post(echoAddress, with(security("shop", "wrong", ""))).want(500, "secext-1.0.xsd", ":FailedAuthentication<")
	d.post(echoAddress, with(security("auditor", secret, ""))).want(500, ":FailedAuthentication<")
	soap12 := strings.Replace(with(security("shop", "", "")), "http://schemas.xmlsoap.org/soap/envelope/", "http://www.w3.org/2003/05/soap-envelope", 1)
	d.post(echoAddress, soap12).want(400, "soapenv:Sender", ":FailedAuthentication<")
	d.post(echoAddress, with(security("shop", secret, "<Signature/>")), echoAction).want(500, "MustUnderstand")
	d.post(echoAddress, with(security("auditor", secretOf("auditor"), ""))).wantProblem(403, "role send")
	d.post(echoAddress, with(strings.Replace(good, "e:must", `e:actor="urn:other" e:must`, 1))).wantProblem(401, "needs a token")
	d.post(echoAddress, with(strings.Repeat("<a/>", 10_000)+good)).wantProblem(401, "needs a token")
	d.post(operation("Echo", "echo"), with(good)).wantProblem(401, "needs a token")
}

func TestZeepWithUsernameToken(t *testing.T) {
	d := openDesk(t, engine.Config{}, server.Options{Accounts: accounts(t, token("shop", "send"))})
	const script = `
import sys, zeep
from zeep.wsse.username import UsernameToken
address, secret = sys.argv[1:]
transport = zeep.Transport()
transport.session.trust_env = False
transport.session.auth = ("shop", secret)
client = zeep.Client(address + "?wsdl", transport=transport)
transport.session.auth = None
for token in UsernameToken("shop", secret), UsernameToken("shop", "wrong"), UsernameToken("shop", secret, use_digest=True):
    client.wsse = token
    try:
        print("hello" in str(client.service.echo("hello")))
    except zeep.exceptions.Fault as fault:
        print(fault.code, "PasswordText" in fault.message)
`
	output, err := exec.CommandContext(t.Context(), sharedtest.Python(t, "zeep"), "-c", script, d.URL+echoAddress, secretOf("shop")).CombinedOutput()
	if want := "True\nf:FailedAuthentication False\nf:FailedAuthentication True\n"; err != nil || string(output) != want {
		t.Errorf("got %s, %v; want %s", output, err, want)
	}
}
