package engine_test

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/addresses"
	"github.com/bpelrun/bpelrun/internal/engine/catalog"
	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/store"
)

// answering is a process that begins, and then answers one ask with a number.
func answering(n int) string {
	return sequence(proctest.Begin, proctest.Add(fmt.Sprint(n)), proctest.Ask, proctest.Reply("ask"))
}

func namesake(name, namespace string, n int) fstest.MapFS {
	return proctest.MoveProcess(proctest.Named(name, answering(n)), namespace)
}

func qualified(name, namespace string) string {
	return outline.QualifiedName(xml.Name{Space: namespace, Local: name})
}

// inFolders puts each project into a folder of its own.
func inFolders(projects ...fstest.MapFS) fstest.MapFS {
	all := fstest.MapFS{}
	for i, files := range projects {
		for name, file := range files {
			all[fmt.Sprintf("project%d/%s", i, name)] = file
		}
	}
	return all
}

// askOf returns the reply to an ask that is sent to a process.
func (r *rig) askOf(process, id, key string) string {
	r.t.Helper()
	outcome, err := r.sendText(process, "ask", `{"id":"`+id+`"}`, key)
	r.must(err)
	if fault := outcome.Answer.Fault; fault != nil {
		return fault.QName().Local
	}
	return string(outcome.Endpoint.Operation.Output.JSON(outcome.Answer.Body))
}

func TestAQualifiedNameIsTheSameInEveryRelease(t *testing.T) {
	if got := qualified("P", "urn:t"); got != "P~00d708" || outline.ShortName(got) != "P" || outline.ShortName("a~b") != "a~b" {
		t.Errorf("got %s", got)
	}
}

func TestNamesakesAreSeparateProcessesInAnyOrder(t *testing.T) {
	a, b := namesake("N", "urn:a", 1), namesake("N", "urn:b", 2)
	nameA, nameB := qualified("N", "urn:a"), qualified("N", "urn:b")
	for order, deployments := range map[string][]fstest.MapFS{
		"a, then b": {a, b}, "b, then a": {b, a}, "a with b": {inFolders(a, b)}, "b with a": {inFolders(b, a)}, "b, then both": {b, inFolders(a, b)},
	} {
		t.Run(order, func(t *testing.T) {
			r := newRig(t, engine.Config{}, proctest.Begin)
			for _, files := range deployments {
				r.deployFiles(files)
			}
			first, err := r.sendText(nameA, "begin", `{"id":"x"}`, "key")
			r.must(err)
			second, err := r.sendText(nameB, "begin", `{"id":"x"}`, "key")
			r.must(err)
			r.restart()
			for _, v := range r.deployFiles(inFolders(a, b)).Versions {
				equal(r, "the version of unchanged files", v.Number, 1)
			}
			equal(r, "the instances of a", r.find(queries.InstanceFilter{Process: nameA}), first.Receipt.Instance)
			equal(r, "the instances of b", r.find(queries.InstanceFilter{Process: nameB}), second.Receipt.Instance)
			equal(r, "the name that is shown", r.instance(first.Receipt.Instance).Process, nameA)
			equal(r, "b's answer", r.askOf(nameB, "x", ""), `{"id":"x","n":2}`)
			equal(r, "a's answer", r.askOf(nameA, "x", ""), `{"id":"x","n":1}`)
			_, err = r.Endpoint("N", "", "begin")
			r.refused(err, errkind.Invalid, nameA+" (urn:a)")
			r.refused(r.SetRetired(r.ctx, "N", true), errkind.Invalid, nameB+" (urn:b)")
		})
	}
}

func TestTwoProcessesOfOneNameAndNamespaceAreRefused(t *testing.T) {
	r := newRig(t, engine.Config{}, proctest.Begin)
	for _, files := range []fs.FS{
		inFolders(namesake("N", "urn:a", 1), namesake("N", "urn:b", 2), namesake("N", "urn:a", 3)),
		inFolders(namesake("N", "urn:a", 1), jpdl("N", `<state name="m"><transition to="end"/></state>`)),
	} {
		_, err := r.Deploy(r.ctx, source.Source{FS: files, Path: "."})
		r.refused(err, errkind.Invalid, `has a process named "N" too`)
	}
}

func TestNamespacesWithOneTagAreRefused(t *testing.T) {
	r := newRig(t, engine.Config{}, proctest.Begin)
	byName := map[string]string{}
	for i := 0; ; i++ {
		namespace := fmt.Sprint("urn:", i)
		name := qualified("N", namespace)
		if other := byName[name]; other != "" {
			r.deployFiles(namesake("N", other, 1))
			_, err := r.Deploy(r.ctx, source.Source{FS: namesake("N", namespace, 2), Path: "."})
			r.refused(err, errkind.Invalid, "would both be known as "+name)
			return
		}
		byName[name] = namespace
	}
}

func TestARetiredNamesakeLeavesItsNameAndKeepsItsMessages(t *testing.T) {
	r := newRig(t, engine.Config{}, answering(1))
	oldName, newName := qualified("P", "urn:t"), qualified("P", "urn:new")
	before, err := r.sendText("P", "begin", `{"id":"old"}`, "begun")
	r.must(err)
	warnings := r.deployProject(namesake("P", "urn:new", 2))
	for _, words := range []string{"this process is " + newName, oldName + " (urn:t)", "retire the old one"} {
		equal(r, "the warning has "+words, strings.Contains(warnings, words), true)
	}
	r.must(r.SetRetired(r.ctx, oldName, true))
	r.restart()
	equal(r, "a warning at the next start", r.deployProject(namesake("P", "urn:new", 2)), "")

	after := r.begin("P", "begin", `{"id":"new"}`)
	equal(r, "the names", r.instance(before.Receipt.Instance).Process+" "+r.instance(after).Process, oldName+" P")
	repeat, err := r.sendText("P", "begin", `{"id":"old"}`, "begun")
	r.must(err)
	equal(r, "a repeat from before the change", repeat.Receipt, before.Receipt)
	equal(r, "the new instance", r.askOf("P", "new", ""), `{"id":"new","n":2}`)
	equal(r, "the old instance", r.askOf("P", "old", "asked"), `{"id":"old","n":1}`)
	equal(r, "a repeat after it has ended", r.askOf("P", "old", "asked"), `{"id":"old","n":1}`)
	equal(r, "a late message", r.askOf("P", "old", ""), r.askOf("P", "new", ""))
	equal(r, "its key starts a new instance", r.instance(r.begin("P", "begin", `{"id":"old"}`)).Process, "P")

	r.must(r.Activate(r.ctx, oldName, 0))
	r.must(r.SetRetired(r.ctx, newName, true))
	equal(r, "the way back", r.askOf("P", "old", ""), `{"id":"old","n":2}`)
}

func TestAFurtherProcessOutlivesTheFirst(t *testing.T) {
	r := newRig(t, engine.Config{}, answering(1))
	r.must(r.SetRetired(r.ctx, "P", true))
	equal(r, "the deployer is told", strings.Contains(r.deployProject(namesake("P", "urn:new", 2)), "the name P now means this process"), true)
	id := r.begin("P", "begin", `{"id":"x"}`)
	r.must(r.Remove(r.ctx, qualified("P", "urn:t"), 1))
	r.restart()
	equal(r, "the next version", r.deployFiles(namesake("P", "urn:new", 3)).Versions[0].Number, 2)
	equal(r, "the instances", r.find(queries.InstanceFilter{Process: "P"}), id)
	equal(r, "the answer", r.askOf("P", "x", ""), `{"id":"x","n":2}`)
}

// storeInFirstEdition stores a version of P as the first release did, whatever its namespace.
func (r *rig) storeInFirstEdition(number int, files fstest.MapFS) {
	record := struct {
		Process  string            `cbor:"1,keyasint"`
		Number   int               `cbor:"2,keyasint"`
		Language string            `cbor:"3,keyasint"`
		Main     string            `cbor:"4,keyasint"`
		Files    map[string][]byte `cbor:"5,keyasint"`
	}{"P", number, "bpel", "P.bpel", map[string][]byte{}}
	for name, file := range files {
		record.Files[name] = file.Data
	}
	var b store.Batch
	b.Put(records.Deployments, "P\x00\x00\x00\x00"+string(rune(number)), codec.Encode(record))
	_, err := r.config.Store.Commit(r.ctx, &b)
	r.must(err)
	r.pretendSummariesAreOf("")
	r.restart()
}

func TestAStoredProcessKeepsItsVersionsInSeveralNamespaces(t *testing.T) {
	r := newRig(t, engine.Config{}, answering(1))
	r.post("begin", "old")
	r.storeInFirstEdition(2, namesake("P", "urn:new", 2))
	equal(r, "the old instance", r.askOf(qualified("P", "urn:new"), "old", ""), `{"id":"old","n":1}`)
	describe := func(d catalog.Deployed) (text string) {
		for _, v := range d.Versions {
			text += fmt.Sprint(v.DisplayName(), " ", v.Number, " ")
		}
		return text
	}
	equal(r, "either namespace", describe(r.deployFiles(namesake("P", "urn:t", 3))), "P 3 ")
	equal(r, "either namespace", describe(r.deployFiles(namesake("P", "urn:new", 4))), "P 4 ")
	both := inFolders(namesake("P", "urn:t", 5), namesake("P", "urn:new", 4))
	for range 2 {
		equal(r, "both at once", describe(r.deployFiles(both)), qualified("P", "urn:t")+" 1 "+qualified("P", "urn:new")+" 4 ")
	}
}

func TestSettingsTellNamesakesApart(t *testing.T) {
	nameB := qualified("P", "urn:b")
	calling := sequence(proctest.Begin, work, proctest.Stop)
	r := newRig(t, engine.Config{
		Calling:   addresses.Config{Addresses: map[string]string{"P/partner": "http://all.test/", nameB + "/partner": "http://b.test/"}},
		Processes: map[string]catalog.ProcessSettings{nameB: {RefuseUnknownKey: []string{"stop"}}},
	}, calling)
	r.deployFiles(proctest.MoveProcess(proctest.Files(calling), "urn:b"))
	r.deployFiles(proctest.MoveProcess(proctest.Files(calling), "urn:c"))
	for i, c := range []struct{ namespace, address string }{{"urn:t", "http://all.test/"}, {"urn:b", "http://b.test/"}, {"urn:c", "http://all.test/"}} {
		name := qualified("P", c.namespace)
		r.begin(name, "begin", `{"id":"x"}`)
		equal(r, "the call", r.calls[i].ProcessName+" "+r.calls[i].Address, name+" "+c.address)
		_, err := r.sendText(name, "stop", `{"id":"unknown"}`, "")
		equal(r, "an unknown key is refused", errors.Is(err, errkind.NotFound), name == nameB)
	}
}

func TestNodesAgreeOnNamesakes(t *testing.T) {
	nodes := newRig(t, engine.Config{}, proctest.Begin).nodes(2, nil)
	one, other := nodes[0], nodes[1]
	one.deployFiles(namesake("N", "urn:a", 1))
	other.deployFiles(namesake("N", "urn:b", 2))
	other.begin(qualified("N", "urn:a"), "begin", `{"id":"x"}`)
	one.begin(qualified("N", "urn:b"), "begin", `{"id":"y"}`)
	_, err := one.Endpoint("N", "", "begin")
	one.refused(err, errkind.Invalid, "several processes are named N")
	other.must(other.SetRetired(other.ctx, qualified("N", "urn:a"), true))
	equal(one, "the retired one", one.askOf("N", "x", ""), `{"id":"x","n":1}`)
	equal(one, "the active one", one.askOf("N", "y", ""), `{"id":"y","n":2}`)
}

// overtaken calls a function after each commit, before the committer hears of it.
type overtaken struct {
	store.Store
	meanwhile func()
}

func (s *overtaken) Commit(ctx context.Context, b *store.Batch) (store.Revision, error) {
	revision, err := s.Store.Commit(ctx, b)
	s.meanwhile()
	return revision, err
}

func TestADeploymentThatARefreshOvertakesHasItsWarningsAndIsActive(t *testing.T) {
	r := newRig(t, engine.Config{}, answering(1))
	racing := &overtaken{r.config.Store, func() {}}
	r.config.Store = racing
	r.restart()
	racing.meanwhile = func() { r.must(r.Refresh(r.ctx)) }
	deployed := r.deployFiles(namesake("P", "urn:new", 2))
	racing.meanwhile = func() {}
	equal(r, "the deployer is warned", strings.Contains(fmt.Sprint(deployed.Warnings), "retire the old one"), true)
	described := r.Describe(deployed.Versions[0])
	equal(r, "the version", described.State+" "+described.QualifiedName, "active "+qualified("P", "urn:new"))
}
