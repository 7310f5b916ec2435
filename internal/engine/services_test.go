package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
)

const (
	servicePorts = `<definitions targetNamespace="urn:%[1]s" xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:t="urn:t" xmlns:p="urn:%[1]s" xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/">
<import namespace="urn:t" location="t.wsdl"/>
<binding name="Client" type="t:Client"><soap:binding/></binding><binding name="Partner" type="t:Partner"><soap:binding/></binding>
<service name="%[1]sService"><port name="Port" binding="p:Client"><soap:address location="http://old.test/ode/processes/shared"/></port></service>
<service name="Partner"><port name="Port" binding="p:Partner"><soap:address location="http://wsdl.test/"/></port></service></definitions>`
	descriptor = `<deploy xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:t="urn:t" xmlns:p="urn:%[1]s"><process name="t:%[1]s">%[2]s
<provide partnerLink="client"><service name="p:%[1]sService" port="Port"/></provide>
<invoke partnerLink="partner"><service name="p:Partner" port="Port">%[3]s</service></invoke></process></deploy>`
)

// project is a process with a deploy.xml, which has further entries for it and for its partner's service.
func project(name, body, entries, ofPartner string) fstest.MapFS {
	files := proctest.Named(name, body)
	files["ports.wsdl"] = &fstest.MapFile{Data: fmt.Appendf(nil, servicePorts, name)}
	files["deploy.xml"] = &fstest.MapFile{Data: fmt.Appendf(nil, descriptor, name, entries, ofPartner)}
	return files
}

func (r *rig) deployProject(files fstest.MapFS) (warnings string) {
	r.t.Helper()
	deployed, err := r.Deploy(r.ctx, source.Source{FS: files, Path: "."})
	r.must(err)
	for _, w := range deployed.Warnings {
		warnings += w.Message + "\n"
	}
	return warnings
}

func (r *rig) servedAt(path string) string {
	var processes []string
	for _, service := range r.Current().Services(catalog.AtPath(path)) {
		processes = append(processes, service.Process)
	}
	return strings.Join(processes, " ")
}

func TestProjectsThatClaimOnePath(t *testing.T) {
	r := newRig(t, engine.Config{}, proctest.Begin)
	equal(r, "the first", r.deployProject(project("A", proctest.Begin, "", "")), "")
	r.advance(time.Second)
	equal(r, "the second", r.deployProject(project("B", proctest.Begin, "", "")),
		"begin at /ode/processes/shared is also offered by A/client; a message that no running instance takes goes to B/client, "+
			"and this link alone answers at /soap/B/client\n")
	r.advance(time.Second)
	equal(r, "an inactive one", r.deployProject(project("C", proctest.Begin, "<active>false</active>", "")), "")
	equal(r, "the first again", r.deployProject(project("A", proctest.Begin, "", "")),
		"begin at /ode/processes/shared is also offered by B/client; a message that no running instance takes goes to B/client, "+
			"and this link alone answers at /soap/A/client\n")
	r.restart()
	equal(r, "the path", r.servedAt("/ode/processes/shared"), "B A C")
	equal(r, "WSO2's paths", r.servedAt("/services/AService/")+r.servedAt("/services/BService")+r.servedAt("/services/Partner"), "AB")
}

func TestRiftSawDescriptor(t *testing.T) {
	r, files := newRig(t, engine.Config{}, proctest.Begin), project("A", proctest.Begin, "", "")
	files["bpel-deploy.xml"] = files["deploy.xml"]
	delete(files, "deploy.xml")
	r.deployProject(files)
	r.restart()
	equal(r, "served", r.servedAt("/ode/processes/shared"), "A")
}

func TestPartnerAddressesFromFiles(t *testing.T) {
	const (
		endpoint  = `<endpoint xmlns="http://wso2.org/bps/bpel/endpoint/config" endpointReference="p.epr"/>`
		reference = `<a:EndpointReference xmlns:a="http://www.w3.org/2005/08/addressing"><a:Address> http://%sepr.test/ </a:Address>%s</a:EndpointReference>`
	)
	for name, c := range map[string]struct{ entry, file, content, want, warning string }{
		"ODE":              {"", "p.endpoint", "alias.p=urn:P\np.Partner.ode.address=http://file.test/\nmex.timeout=2000", "http://file.test/ 2s", ""},
		"WSO2":             {endpoint, "p.epr", fmt.Sprintf(reference, "", ""), "http://epr.test/ ", ""},
		"with a password":  {endpoint, "p.epr", fmt.Sprintf(reference, "", "<!-- <authorization-password>x</authorization-password> -->"), "http://wsdl.test/ ", "may hold credentials"},
		"with a user":      {endpoint, "p.epr", fmt.Sprintf(reference, "me:x@", ""), "http://wsdl.test/ ", "may hold credentials"},
		"in the registry":  {strings.Replace(endpoint, "p.epr", "conf:/p.epr", 1), "other", "", "http://wsdl.test/ ", "unless you set Options.Addresses"},
		"settings of Axis": {"", "Partner.axis2", "<service/>", "http://wsdl.test/ ", "Partner.axis2 has no effect"},
	} {
		t.Run(name, func(t *testing.T) {
			r, files := newRig(t, engine.Config{}, proctest.Begin), project("P", sequence(proctest.Begin, work), "", c.entry)
			files[c.file] = &fstest.MapFile{Data: []byte(c.content)}
			if warnings := r.deployProject(files); !strings.Contains(warnings, c.warning) || (warnings == "") != (c.warning == "") {
				t.Errorf("warnings: %q", warnings)
			}
			r.restart()
			r.post("begin", "a")
			if got := fmt.Sprint(r.calls[0].Address, " ", r.calls[0].Settings.Timeout); !strings.HasPrefix(got, c.want) {
				t.Errorf("the call: got %s, want %s", got, c.want)
			}
		})
	}
}

func TestALeadingSlashInAProjectOfODE(t *testing.T) {
	for _, slash := range []string{"/", "/t:m/", "//", "/*/", "/child::t:m/"} {
		t.Run(slash, func(t *testing.T) {
			r, files := newRig(t, engine.Config{}, proctest.Begin), project("P", sequence(proctest.Begin,
				`<assign><copy><from variable="in"><query>`+slash+`t:n</query></from><to variable="out"><query>`+slash+`t:n</query></to></copy></assign>`,
				proctest.Add(`$out/t:n + bpel:getVariableData('in', '`+slash+`t:n')`), proctest.Stop), "", "")
			files["t.wsdl"].Data = []byte(strings.Replace(string(files["t.wsdl"].Data), ">t:id<", ">"+slash+"t:id<", 1))
			r.deployProject(files)
			id := r.post("begin", `{"id":"a","n":4}`).Instance
			equal(r, "count", string(r.instance(id).Variables[2].Value), "8")
			equal(r, "correlated", r.post("stop", "a").Instance, id)
		})
	}
}
