package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/fxamacker/cbor/v2"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/records"
	"github.com/bpelrun/bpelrun/internal/kernel/codec"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
	"github.com/bpelrun/bpelrun/store"
)

var untilStop = sequence(proctest.Begin, proctest.Stop)

func numberedVersion(number int) fstest.MapFS {
	files := proctest.Files(untilStop + fmt.Sprintf("<!--%d-->", number))
	return proctest.EditWSDL(files, "<types>", fmt.Sprintf("<!--%d--><types>", number))
}

// withVersions has twenty versions, and an instance of the first, whose key is "old".
func withVersions(t *testing.T) *rig {
	r := newRig(t, engine.Config{}, untilStop)
	r.post("begin", "old")
	for number := 2; number <= 20; number++ {
		r.deployFiles(numberedVersion(number))
	}
	return r
}

func (r *rig) listedVersions() string {
	text, err := json.Marshal(r.AllProcesses())
	r.must(err)
	return string(text)
}

// setField changes one field of a stored record.
func (r *rig) setField(record []byte, number int, value []byte) []byte {
	var fields map[int]cbor.RawMessage
	r.must(codec.Decode(record, &fields))
	fields[number] = value
	return codec.Encode(fields)
}

func (r *rig) pretendSummariesAreOf(release string) {
	register, err := r.config.Store.Get(r.ctx, records.Settings, "catalog")
	r.must(err)
	var b store.Batch
	b.Put(records.Settings, register.Key, r.setField(register.Value, 4, codec.Encode(release)))
	_, err = r.config.Store.Commit(r.ctx, &b)
	r.must(err)
}

func TestASupersededVersionIsCompiledWhenItIsUsed(t *testing.T) {
	r := withVersions(t)
	listed := r.listedVersions()
	read := r.countReads()
	equal(r, "the list", r.listedVersions(), listed)
	r.post("begin", "new")
	equal(r, "an ordinary message", r.post("stop", "new").Status, api.Delivered)
	r.deployFiles(numberedVersion(21))
	equal(r, "sources read so far", read[records.Deployments], 1)
	equal(r, "a message for the old instance", r.post("stop", "old").Status, api.Delivered)
	equal(r, "sources read for that", read[records.Deployments], 2)

	var users sync.WaitGroup
	for range 8 {
		users.Go(func() {
			if _, err := r.Named("P", 5); err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()
	equal(r, "sources read for eight users of one version", read[records.Deployments], 3)
}

func TestAVersionThatCorrelatesDifferentlyStillGetsItsMessages(t *testing.T) {
	for what, edit := range map[string][]string{
		"query": {">t:id</vprop:query>", ">t:text</vprop:query>"},
		"type":  {`<vprop:property name="id" type="xsd:string"/>`, `<vprop:property name="id" type="xsd:int"/>`},
	} {
		t.Run(what, func(t *testing.T) {
			r := newRig(t, engine.Config{}, untilStop)
			const body = `{"id":"007","text":"other"}`
			old := r.post("begin", body).Instance
			for number := 2; number <= 4; number++ {
				r.deployFiles(proctest.EditWSDL(numberedVersion(number), edit...))
			}
			r.restart()
			equal(r, "the receipt", r.post("stop", body), api.Receipt{Status: api.Delivered, Instance: old})
		})
	}
}

func TestTheSameAliasInAnotherDialectFindsOtherKeys(t *testing.T) {
	const openESB = `xmlns:sun="http://www.sun.com/wsbpel/2.0/process/executable/SUNExtension"`
	withLooseAlias := func(declaration string) fstest.MapFS {
		files := proctest.EditWSDL(proctest.Files(untilStop), ">t:id</vprop:query>", ">concat('key ', id)</vprop:query>")
		files["P.bpel"].Data = []byte(strings.Replace(string(files["P.bpel"].Data), "<process", "<process "+declaration, 1))
		return files
	}
	r := newRig(t, engine.Config{}, untilStop)
	r.deployFiles(withLooseAlias(openESB))
	old := r.post("begin", "a").Instance
	r.deployFiles(withLooseAlias(""))
	equal(r, "the receipt", r.post("stop", "a"), api.Receipt{Status: api.Delivered, Instance: old})
}

func TestFindingKeysNeedsNoSourceFromTheStore(t *testing.T) {
	r := newRig(t, engine.Config{}, untilStop)
	r.deployFiles(proctest.EditWSDL(numberedVersion(2), ">t:id</vprop:query>", ">t:text</vprop:query>"))
	read := r.countReads()
	clear(read)
	r.post("stop", `{"id":"a","text":"b"}`)
	equal(r, "sources read", read[records.Deployments], 0)
}

func TestTheFirstStartOfAReleaseCompilesAllVersions(t *testing.T) {
	for _, release := range []string{"", "another"} {
		r := withVersions(t)
		listed := r.listedVersions()
		for _, summary := range r.records(records.Summaries) {
			r.must(r.Records.Delete(r.ctx, records.Summaries, summary.Key))
		}
		r.pretendSummariesAreOf(release)
		equal(r, "sources read by the first start", r.countReads()[records.Deployments] >= 20, true)
		equal(r, "sources read by the second", r.countReads()[records.Deployments], 1)
		equal(r, "the list", r.listedVersions(), listed)

		stored := r.records(records.Deployments)[3]
		r.overwrite(records.Deployments, stored.Key, r.setField(stored.Value, 5, codec.Encode(map[string][]byte{"P.bpel": []byte("<")})))
		r.pretendSummariesAreOf(release)
		_, err := enginetest.Open(r.ctx, r.config)
		equal(r, "a start names the version", strings.Contains(fmt.Sprint(err), "version 4 of P cannot be compiled"), true)
	}
}

func TestADamagedSummaryOrDescriptionLosesNothing(t *testing.T) {
	r := withVersions(t)
	listed := r.listedVersions()
	r.overwrite(records.Summaries, r.records(records.Summaries)[0].Key, garbage)
	r.overwrite(records.Descriptions, r.records(records.Descriptions)[1].Key, garbage)
	r.restart()
	equal(r, "the list", r.listedVersions(), listed)
}

func TestALostVersionHidesNoneThatIsLikeIt(t *testing.T) {
	r := withVersions(t)
	r.deployFiles(proctest.EditWSDL(numberedVersion(21), ">t:id</vprop:query>", ">t:text</vprop:query>"))
	r.overwrite(records.Deployments, r.records(records.Deployments)[19].Key, garbage)
	r.restart()
	equal(r, "the message", r.post("stop", "old").Status, api.Delivered)
}
