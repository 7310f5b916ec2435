package bpelxtest

import (
	"strings"
	"testing"
)

func exec(content string) string {
	return extension(`<bpelx:exec language="java">` + content + `<![CDATA[setVariableData("result", getVariableData("result") + "j");]]></bpelx:exec>`)
}

func TestJavaInSubprocesses(t *testing.T) {
	standalone := map[string]string{
		"sub/Code.sbpel": `<bpelx:subProcess name="Code" targetNamespace="urn:t" xmlns="` + bpel20 + `"` + prefixes + `>` +
			`<import location="java.util.ArrayList" importType="http://schemas.oracle.com/bpel/extension/java"/>` + word +
			extension(`<bpelx:exec>setVariableData("word", "size " + new ArrayList().size());</bpelx:exec>`) + `</bpelx:subProcess>`,
	}
	runAll(t, []sample{
		{name: "inline", subprocesses: inline("Code", exec("")), activities: begin + call("Code") + call("Code"), want: "jj"},
		{name: "standalone", files: standalone, activities: call("t:Code", byReference("result")), want: "size 0"},
		{name: "skipped", activities: begin + exec(skipping) + exec(strings.Replace(skipping, "true", "false", 1)), want: "j"},
		{name: "skipped in 1.1", is11: true, activities: result11("'kept'") + `<bpelx:exec bpelx:skipCondition="true()">setVariableData("result", "j");</bpelx:exec>`, want: "kept"},
	})
}

func TestWhatTheDesignerWrites(t *testing.T) {
	const mapperSheet = `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:mapper="http://www.oracle.com/xsl/mapper/schemas"
 exclude-result-prefixes="xsl mapper"><mapper:schema><mapper:mapSources/></mapper:schema><xsl:param name="word"/>
<xsl:template match="/"><r><xsl:value-of select="concat($word, $word = '')"/></r></xsl:template></xsl:stylesheet>`
	runAll(t, []sample{
		{name: "xml:id", activities: `<assign xml:id="a"><copy xml:id="b"><from xml:id="c"><literal xml:id="d">x</literal></from><to xml:id="e">$result</to></copy></assign>`, want: "x"},
		{name: "a name with spaces", activities: `<if name="Is it == X?"><documentation>yes</documentation><condition>true()</condition>` + result("'x'") + `</if>`, want: "x"},
		{name: "a literal in the namespace of BPEL", activities: assign(copyOf(`<literal><trip><from>$a</from><to>b</to><links/></trip></literal>`, "$new")) + result("concat($new, count($new/*))"), want: "$ab3"},
		{name: "a bare catch", is11: true, activities: result11("'x'") + `<scope variableAccessSerializable="no"><faultHandlers><catch/></faultHandlers></scope>`, want: "x"},
		{name: "a path after getVariableData", is11: true, activities: result11("bpel:getVariableData('in', 'body')/t:i[2]"), want: "y"},
		{name: "a relative query", activities: result("ora:countNodes('in', 'body', './t:i')"), want: "3"},
		{name: "a query of an element variable", is11: true, activities: `<assign><copy><from variable="in" part="body" query="/t:m"/><to variable="new" query="/t:m"/></copy></assign>` + result11("ora:countNodes('new', '', '/t:m/t:i')"), want: "3"},
		{name: "a query without a part", is11: true, activities: `<assign><copy><from variable="in" part="body"/><to variable="new"/></copy></assign>` + result11("concat(ora:countNodes('new', '/t:m/t:i'), bpel:getVariableData('new', '/t:m/t:id'), bpel:getVariableData('new', '', '/t:m/t:n'))"), want: "3a2"},
		{name: "the content of nothing", is11: true, activities: result11("'x'") + `<assign><copy bpelx:ignoreMissingFromData="yes"><from expression="oraext:get-content-as-string(bpel:getVariableData('in', 'body', '/t:m/t:absent'))"/><to variable="result"/></copy></assign>`, want: "x"},
		{name: "a time from parts", activities: result("xp20:add-dayTimeDuration-to-dateTime(concat(substring(xp20:current-dateTime(), 1, 16), ':00'), '-P1DT12H')"), want: "1999-12-30T12:00:00"},
		{name: "a stylesheet of the mapper", files: map[string]string{"m.xsl": mapperSheet}, activities: begin + result(`ora:doXSLTransformForDoc("m.xsl", $in.body, "word", $result)`), want: "true"},
		{name: "a document", files: map[string]string{"lib/rules.sch": `<rules><rule>r</rule></rules>`}, activities: result("ora:doc('/orabpel/xmllib/lib/rules.sch')/rule"), want: "r"},
		{name: "a catch hides a variable", activities: `<scope><variables><variable name="f" messageType="bpelx:RuntimeFaultMessage"/></variables><faultHandlers><catch faultName="bpel:invalidVariables" faultVariable="f" faultMessageType="bpelx:RuntimeFaultMessage">` + result("$f.code") + `</catch></faultHandlers><sequence>` + assign(copyOf("'x'", "$in.body/t:n")) + `<validate variables="in"/></sequence></scope>`, want: "invalidVariables"},
		{name: "an unset reply", activities: `<reply partnerLink="client" operation="start" variable="out"/><exit/>`, want: ""},
		{name: "an unset fault", activities: `<throw faultName="t:own" faultVariable="out"/>`, want: "own"},
		{name: "an append to a whole variable builds no tree", activities: assign(operation("append", item, "$new")) + result("count($new/*)"), want: "1"},
		{name: "a while in 1.1 on a number", is11: true, activities: result11("1") + `<while condition="bpel:getVariableData('result') &lt; 3">` + result11("bpel:getVariableData('result') + 1") + `</while>`, want: "3"},
		{name: "the prefix of 1.1 in 2.0", activities: `<assign xmlns:bpws="` + bpel11 + `">` + copyOf("bpws:getVariableData('in', 'body', '/t:m/t:id')", "$result") + `</assign>`, want: "a"},
		{name: "an absolute query in 2.0", activities: assign(`<copy><from variable="in" part="body"><query>/t:m/t:id</query></from><to variable="result"/></copy>`), want: "a"},
		{name: "an initial value in 1.1", is11: true, activities: `<scope><variables><variable name="v" type="xsd:int"><from expression="4"/></variable></variables>` + result11("$v") + `</scope>`, want: "4"},
		{name: "the title", activities: result("ora:setCompositeInstanceTitle(concat('Order ', $in.body/t:id))"), want: "Order a"},
	})
}

func TestXPath2InAStylesheetOfVersion2(t *testing.T) {
	var samples []sample
	for expression, want := range map[string]string{
		"xsd:dateTime('2000-01-01T00:01:30Z') - xsd:dateTime(xp20:current-dateTime())": "PT1M30S",
		"current-dateTime() + xsd:dayTimeDuration('P1D')":                              "2000-01-02T00:00:00Z",
		"if (/t:m/t:n = $two) then upper-case(/t:m/t:id) else 'no'":                    "A",
		"format-number(xsd:decimal(/t:m/t:n), '0.0')":                                  "2.0",
		"format-dateTime(xsd:dateTime('2001-02-03T00:00:00'), '[D]')":                  "3",
		"count(distinct-values(/t:m/t:i))":                                             "3",
		"/t:m/t:absent + 1":                                                            "NaN",
		"tokenize('a b', ' ')":                                                         "subLanguageExecutionFault",
	} {
		sheet := `<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"` + prefixes + `><xsl:variable name="two" select="2"/>` +
			`<xsl:template match="/"><r><xsl:value-of select="` + expression + `"/></r></xsl:template></xsl:stylesheet>`
		samples = append(samples, sample{name: expression, files: map[string]string{"s.xsl": sheet}, activities: result("ora:processXSLT('s.xsl', $in.body)"), want: want})
	}
	runAll(t, samples)
}
