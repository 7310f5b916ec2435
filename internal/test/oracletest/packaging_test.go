package oracletest

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

func (r *rig) contains(text, want string) {
	r.Helper()
	if !strings.Contains(text, want) {
		r.Errorf("%q is not in:\n%s", want, text)
	}
}

func (r *rig) zipOf(f files) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	r.must(archive.AddFS(f.fs()))
	r.must(archive.Close())
	return data.String()
}

func (r *rig) deployZip(data string) bpelrun.Deployment {
	r.Helper()
	name := filepath.Join(r.TempDir(), "all.zip")
	r.must(os.WriteFile(name, []byte(data), 0o600))
	r.start()
	deployed, err := r.engine.DeployPath(r.Context(), name)
	r.must(err)
	return deployed
}

// findings returns the code, the line and the message of each finding on the process of a project.
func findings(f files, process string) string {
	_, diagnostics := bpel.Compile(f.fs(), process)
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, fmt.Sprintf("%s %s:%d %s", d.Code, d.File, d.Line, d.Message))
	}
	return strings.Join(lines, "\n")
}

func TestAServiceIsAtItsOldAddresses(t *testing.T) {
	run(t, func(r *rig) {
		r.deploy(project("Shop", begin+finish).fs())
		paths := []string{services + "Shop/entry", "/soa-infra/services/sales/Shop!1.0/entry/", services + "Shop!1.0*soa_1f/entry"}
		for _, at := range paths {
			r.post(at, r.replyTo(addressing2005, at), note("hi"))
			r.contains(r.request(http.MethodGet, at+"?WSDL", "", "").Body.String(), `style="document"`)
		}
		r.callsOf("caller", len(paths))
		r.equal("another service", r.request(http.MethodGet, services+"Shop/other?wsdl", "", "").Result().Status, "404 Not Found")
	})
}

// twoComposites has two processes of one name and namespace. The first calls the second on a host that is not there.
func (r *rig) twoComposites() files {
	shop := project("Shop", begin+delegate+finish).calling("worker", r.url+"/soa-infra/services/old/Mill!2.0/entry")
	return shop.below("Shop").with(project("Mill", begin+set(`concat($in.payload, ' milled')`)+finish).below("Mill"))
}

func TestAReferenceReachesTheDeployedComposite(t *testing.T) {
	run(t, func(r *rig) {
		r.deploy(r.twoComposites().fs())
		r.order("oats")
		r.equal("the result", r.result(), "oats milled")
		r.callsOf("entry", 0)
	})
}

func TestAComputedAddressIsNeitherLocalNorAllowedByItsPath(t *testing.T) {
	run(t, func(r *rig) {
		r.options.PartnerHosts = nil
		redirect := `<assign><copy><from>string($in.payload)</from><to partnerLink="worker"/></copy></assign>`
		r.deploy(project("Shop", begin+redirect+delegate).below("Shop").with(project("Mill", begin).below("Mill")).fs())
		r.order(r.url + services + "Mill/entry")
		r.contains(r.onlyIncident().Cause, "which the deployment does not name")
		r.equal("the instances", r.states(), "running")
	})
}

func TestArchivesAndBuiltCopies(t *testing.T) {
	for name, pack := range map[string]func(*rig) files{
		"archives in a zip": func(r *rig) files {
			archives := files{}
			for _, name := range []string{"Shop", "Mill"} {
				inner := files{}
				for file, text := range r.twoComposites() {
					if rest, isInside := strings.CutPrefix(file, name+"/"); isInside {
						inner[rest] = text
					}
				}
				archives["sca_"+name+"_rev1.0.jar"] = r.zipOf(inner.with(inner.below("SCA-INF/classes")))
			}
			return archives
		},
		"copies beside the sources": func(r *rig) files {
			stale := project("Shop", begin)
			return r.twoComposites().with(stale.below("Shop/SCA-INF/classes")).with(stale.below("Shop/output")).with(stale.below("Shop/.data")).
				with(files{"Shop/deploy/sca_Shop_rev1.0.jar": r.zipOf(stale)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(r *rig) {
				r.equal("the number of processes", fmt.Sprint(len(r.deployZip(r.zipOf(pack(r))).Processes)), "2")
				r.order("oats")
				r.equal("the result", r.result(), "oats milled")
			})
		})
	}
}

func TestAnUploadHasNoPasswordAndSurvivesARestart(t *testing.T) {
	run(t, func(r *rig) {
		const password = `<property name="oracle.webservices.auth.password">sesame</property>`
		r.answer("desk", down, note("answered"))
		shop := withPolicy(project("Shop", begin+delegate+askDesk+finish), on("bpelx:remoteFault", "", "retry")).calling("desk", r.url+"/desk").
			edited("composite.xml", `<binding.ws id="worker"/>`, `<binding.ws location="`+r.url+`/worker?wsdl">`+password+`</binding.ws>`)
		folder, data := r.TempDir(), r.TempDir()
		r.must(os.CopyFS(folder, shop.fs()))
		var packed bytes.Buffer
		r.must(source.Pack(folder, "", &packed))
		r.must(os.RemoveAll(folder))
		r.restart(data)
		r.deployZip(packed.String())
		r.order("oats")
		work := r.callsOf("worker", 1)[0]
		r.restart(data)
		r.callBack(work, note("worked"))
		r.callsOf("desk", 1)
		r.restart(data)
		r.pass(2)
		r.equal("the result", r.result(), "answered")

		units, err := source.Source{FS: shop.fs(), Path: "."}.Compile()
		r.must(err)
		_, stored := units[0].Bundle()
		if text := string(stored["composite.xml"]); text == "" || strings.Contains(text, "sesame") {
			r.Errorf("the stored composite is %q", text)
		}
	})
}

func TestPreferencesAndNamesAreProperties(t *testing.T) {
	run(t, func(r *rig) {
		shop := project("Shop", begin).edited("composite.xml", `</component>`, `<property name="bpel.preference.limit"> 5 </property></component>`)
		process, _ := bpel.Compile(shop.fs(), processFile)
		properties := process.Tree().Properties
		r.equal("the preference", properties[xml.Name{Local: "limit"}].InnerText(), "5")
		r.equal("the composite", properties[xml.Name{Space: "http://schemas.oracle.com/bpel/extension", Local: "compositeName"}].InnerText(), "Shop")
	})
}

func TestWhatDoesNotRunBecomesALinkToBind(t *testing.T) {
	shop := project("Shop", begin+askDesk+finish).edited("composite.xml",
		`<binding.ws id="desk"/>`, `<binding.jca config="desk_db.jca"/>`,
		`<binding.ws port="urn:notes#wsdl.endpoint(entry/Worker_pt)"/>`, `<binding.jca config="inbox_file.jca"/>`)
	run(t, func(r *rig) {
		r.contains(findings(shop, processFile), `BR161 BPEL/Main.bpel:3 partner link "client" gets messages from the adapter "entry"`)
		data := r.TempDir()
		r.restart(data)
		var aboutDesk []string
		for _, warning := range r.deploy(shop.fs()).Warnings {
			if strings.Contains(strings.ToLower(warning.Message), "desk") {
				aboutDesk = append(aboutDesk, warning.Code)
				r.contains(warning.Message, "Main/desk")
			}
		}
		r.equal("the findings on the adapter", strings.Join(aboutDesk, " "), "BR160")
		r.order("oats")
		incident := r.onlyIncident()
		r.contains(incident.Cause, `it stands for the adapter "Desk"`)
		r.bind("desk", note("bound"))
		r.restart(data)
		r.must(r.engine.Resolve(r.Context(), incident.ID, bpelrun.Retry))
		r.equal("the result", r.result(), "bound")
	})
}

func TestAHumanTaskIsALinkToBind(t *testing.T) {
	run(t, func(r *rig) {
		const link = `<partnerLink xmlns:w="http://xmlns.oracle.com/bpel/workflow/taskService" name="worker" partnerLinkType="w:TaskService" ` +
			`partnerRole="TaskService" myRole="TaskServiceCallbackListener"/>`
		shop := project("Shop", begin).edited(processFile, workerLink, link).edited("composite.xml",
			`<reference name="Worker"><binding.ws id="worker"/></reference>`, `<component name="Approve"><implementation.workflow src="Approve.task"/></component>`+
				`<import location="oramds:/soa/shared/workflow/TaskServiceInterface.wsdl"/>`,
			`<target.uri>Worker<`, `<target.uri>Approve/TaskService<`)
		r.contains(findings(shop, processFile), `BR160 BPEL/Main.bpel:5 partner link "worker" calls the human task "Approve"`)
		r.deploy(shop.fs())
	})
}

func suitcase(id, activities, workerWSDL string) files {
	return files{
		"notes.wsdl": notesWSDL,
		id + ".bpel": `<process name="` + id + `" targetNamespace="urn:main" xmlns="http://schemas.xmlsoap.org/ws/2003/03/business-process/" xmlns:t="urn:notes">
<partnerLinks><partnerLink name="client" partnerLinkType="t:WorkLink" myRole="worker" partnerRole="caller"/>` + workerLink + `</partnerLinks>
<variables><variable name="in" messageType="t:Note"/></variables><sequence>` + activities + `</sequence></process>`,
		"bpel.xml": `<BPELSuitcase><BPELProcess id="` + id + `" src="` + id + `.bpel"><partnerLinkBindings><partnerLinkBinding name="worker">` +
			`<property name="wsdlLocation">` + workerWSDL + `</property></partnerLinkBinding></partnerLinkBindings></BPELProcess></BPELSuitcase>`,
	}.below(id + "/bpel")
}

func TestSuitcasesCallEachOtherAfterARestart(t *testing.T) {
	run(t, func(r *rig) {
		data := r.TempDir()
		r.restart(data)
		r.deploy(suitcase("Shop", begin+delegate+finish, r.url+"/orabpel/default/Mill/Mill?wsdl").
			with(suitcase("Mill", begin+delegate+finish, r.url+"/worker?wsdl")).fs())
		r.restart(data)
		r.post("/orabpel/default/Shop/1.0", r.replyTo(addressing2003, "urn:1"), note("oats"))
		work := r.callsOf("worker", 1)[0]
		r.equal("the version", work.namespace("MessageID"), addressing2003)
		r.callBack(work, note("milled"))
		r.equal("the result", r.result(), "milled")
	})
}

func TestOnlyCopiesThatDifferAreReported(t *testing.T) {
	run(t, func(r *rig) {
		imports := `<import namespace="urn:notes" location="../WSDLs/notes.wsdl" importType="http://schemas.xmlsoap.org/wsdl/"/>`
		shop := project("Shop", begin).edited(processFile, "<partnerLinks>", imports+strings.Replace(imports, "notes.wsdl", "copy.wsdl", 1)+"<partnerLinks>").
			with(files{"WSDLs/copy.wsdl": notesWSDL})
		r.equal("the findings", findings(shop, processFile), "")
		r.contains(findings(shop.edited("WSDLs/copy.wsdl", `"ticket" type="string"`, `"ticket" type="int"`), processFile), "SA00014")
	})
}

func TestAnAdapterOf10gIsALinkToBind(t *testing.T) {
	run(t, func(r *rig) {
		const (
			binding = `<binding name="Files" type="t:Worker"><binding xmlns="http://xmlns.oracle.com/pcbpel/wsdl/jca/"/></binding></definitions>`
			write   = `<invoke partnerLink="worker" operation="work" inputVariable="in" xmlns:bpelx="http://schemas.oracle.com/bpel/extension">` +
				`<bpelx:inputProperty name="jca.file.FileName" variable="in" part="payload" query="/t:note"/></invoke>`
		)
		shop := suitcase("Shop", begin+write, "notes.wsdl").edited("Shop/bpel/notes.wsdl", "</definitions>", binding).
			edited("Shop/bpel/Shop.bpel", ` partnerRole="caller"`, "")
		r.contains(findings(shop, "Shop/bpel/Shop.bpel"), `BR160 Shop/bpel/Shop.bpel:2 partner link "worker" calls the adapter "Files"`)
		r.bind("worker")
		r.deploy(shop.fs())
		r.post("/orabpel/default/Shop", "", note("oats"))
		r.want(r.callsOf("worker", 1)[0].document, "Header/jca.file.FileName", "oats")
	})
}
