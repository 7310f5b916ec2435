package oracletest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/bpel"
)

func TestAProcessStaysOneWhenItsCompositeIsFirstRead(t *testing.T) {
	run(t, func(r *rig) {
		versionOf := func(f files) string { return fmt.Sprint(r.deploy(f.fs()).Processes[0].Version) }
		alone := project("Shop", begin)
		delete(alone, "composite.xml")
		r.equal("the version without the composite", versionOf(alone), "1")
		r.equal("the version with it", versionOf(project("Shop", begin)), "2")
		r.equal("the version in another composite", versionOf(project("Mill", begin)), "1")
		r.equal("the next version", versionOf(project("Shop", begin+finish)), "3")
	})
}

func TestASubprocessHasItsOwnWires(t *testing.T) {
	run(t, func(r *rig) {
		const subprocess = `<bpelx:subProcess name="Ask" xmlns="http://docs.oasis-open.org/wsbpel/2.0/process/executable"
 xmlns:bpelx="http://schemas.oracle.com/bpel/extension" xmlns:t="urn:notes">
<partnerLinks><partnerLink name="desk" partnerLinkType="t:DeskLink" partnerRole="desk"/></partnerLinks>
<variables><variable name="in" messageType="t:Note"/></variables>` + askDesk + `</bpelx:subProcess>`
		const call = `<extensionActivity><bpelx:call target="Ask"><bpelx:param name="in" variable="in"/></bpelx:call></extensionActivity>`
		r.answer("annex", note("from the annex"))
		r.deploy(project("Shop", begin+call+call+finish).calling("desk", r.url+"/desk").with(files{"BPEL/Ask.sbpel": subprocess}).
			edited("composite.xml", `</composite>`, `<component name="Ask"><implementation.sbpel src="BPEL/Ask.sbpel"/></component>
<reference name="Annex"><binding.ws location="`+r.url+`/annex?wsdl"/></reference>
<wire><source.uri>Ask/desk</source.uri><target.uri>Annex</target.uri></wire></composite>`).fs())
		r.order("oats")
		r.equal("the result", r.result(), "from the annex")
		r.callsOf("annex", 2)
	})
}

func TestAnAddressWithTokensReachesTheDeployedComposite(t *testing.T) {
	for _, server := range []string{"http://${host}:8001", "${protocol}://${host}:${port}"} {
		run(t, func(r *rig) {
			r.deploy(r.twoComposites().edited("Shop/composite.xml", r.url, server).fs())
			r.order("oats")
			r.equal("the result", r.result(), "oats milled")
		})
	}
}

func TestAConversationIDIsTheMessageID(t *testing.T) {
	run(t, func(r *rig) {
		r.answer("desk", note("answered"))
		r.deploy(project("Shop", begin+strings.Replace(askDesk, "/>", ` bpelx:conversationId="concat('urn:', $in.payload)"/>`, 1)).calling("desk", r.url+"/desk").fs())
		r.order("rye")
		r.want(r.callsOf("desk", 1)[0].document, "Header/MessageID", "urn:rye")
	})
}

func TestAProcessOf20TakesTheDefinitionsOf11(t *testing.T) {
	run(t, func(r *rig) {
		const (
			alias = `<b:property name="id" type="x:string"/><b:propertyAlias propertyName="t:id" messageType="t:Note" part="payload" query="/t:note"/>`
			set   = `<correlationSets><correlationSet name="id" properties="t:id"/></correlationSets>`
		)
		start := strings.Replace(begin, "/>", `><correlations><correlation set="id" initiate="yes"/></correlations></receive>`, 1)
		shop := project("Shop", start+finish).edited(processFile, "</variables>", "</variables>"+set)
		shop["WSDLs/notes.wsdl"] = regexp.MustCompile(`(<plnk:role name="\w+") portType=("[^"]+")/>`).ReplaceAllString(notesWSDL, `$1><plnk:portType name=$2/></plnk:role>`)
		r.deploy(shop.edited("WSDLs/notes.wsdl", `"http://docs.oasis-open.org/wsbpel/2.0/plnktype"`, `"http://schemas.xmlsoap.org/ws/2003/05/partner-link/"
 xmlns:b="http://schemas.xmlsoap.org/ws/2003/03/business-process/" xmlns:x="http://www.w3.org/2001/XMLSchema"`, "</definitions>", alias+"</definitions>").fs())
		r.order("oats")
		r.equal("the result", r.result(), "oats")
	})
}

func TestAHumanTaskOf10gIsNamedOnce(t *testing.T) {
	run(t, func(r *rig) {
		const link = `<partnerLink xmlns:w="http://xmlns.oracle.com/bpel/workflow/taskService" name="worker" partnerLinkType="w:TaskService" ` +
			`partnerRole="TaskService" myRole="TaskServiceCallbackListener"/>`
		shop := suitcase("Shop", begin, "").edited("Shop/bpel/Shop.bpel", workerLink, link,
			`<process `, `<process xmlns:w="http://xmlns.oracle.com/bpel/workflow/taskService" `)
		found := findings(shop, "Shop/bpel/Shop.bpel")
		r.contains(found, `BR160 Shop/bpel/Shop.bpel:2 partner link "worker" calls Oracle's service for human tasks`)
		r.equal("the number of findings", fmt.Sprint(strings.Count(found, "\n")+1), "1")
	})
}

func TestNoObstacleHidesAnother(t *testing.T) {
	activities := []string{
		`<scope><bpelx:annotation><bpelx:pattern patternName="bpelx:workflow"/></bpelx:annotation><sequence>` + delegate + `</sequence></scope>`,
		`<scope><bpelx:signal label="done" to="master"/></scope>`,
		`<invoke bpelx:eventName="t:Event" inputVariable="in"/>`,
		`<extensionActivity><bpelx:call target="Absent"/></extensionActivity>`,
		`<extensionActivity><bpelx:translate/></extensionActivity>`,
		set(`ora:processXQuery10('a.xqy')`),
		set(`ora:doXSLTransformForDoc('../a.xsl', $in.payload)`),
		`<receive partnerLink="worker" operation="done" variable="in" bpelx:conversationId="'a'"/>` + askDesk,
	}
	shop := project("Shop", begin+"\n"+strings.Join(activities, "\n")).
		edited(processFile, `<process `, `<process xmlns:ora="http://schemas.oracle.com/xpath/extension" `).
		calling("desk", "http://${host}/desk").
		edited("composite.xml", `port="urn:notes#wsdl.endpoint(entry/Worker_pt)"`, `supports="http"`, `<target.uri>Worker<`, `<target.uri>Approve/TaskService<`,
			`</composite>`, `<component name="Approve"><implementation.workflow src="Approve.task"/></component></composite>`).
		with(files{"a.xsl": `<stylesheet version="2.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:own="urn:own">
<template match="/"><for-each-group select="*" group-by="."/></template>
<template match="a"><value-of select="own:function()"/></template>
<template match="b"><value-of select="$undeclared"/></template></stylesheet>`})
	run(t, func(r *rig) {
		_, diagnostics := bpel.Compile(shop.fs(), processFile)
		var got []string
		for _, d := range diagnostics {
			got = append(got, fmt.Sprintf("%s:%02d %s", strings.TrimPrefix(d.File, "BPEL/"), d.Line, d.Code))
		}
		slices.Sort(got)
		r.equal("the findings", strings.Join(got, ", "), "Main.bpel:03 BR161, Main.bpel:05 BR160, Main.bpel:09 BR206, Main.bpel:10 BR170, "+
			"Main.bpel:11 BR173, Main.bpel:12 BR206, Main.bpel:13 BR204, Main.bpel:14 BR171, Main.bpel:15 BR163, a.xsl:03 BR172, a.xsl:04 BR171, composite.xml:04 BR164")
	})
}
