package bpelxtest

import (
	"bytes"
	"maps"
	"os"
	"testing"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/lang/source"
)

const faults = "subLanguageExecutionFault"

const cities = `<dvm xmlns="http://xmlns.oracle.com/dvm" name="cities">
<columns><column name="code"/><column name="country" qualifier="true" order="2"/><column name="state" qualifier="true" order="1"/><column name="name"/></columns>
<rows><row><cell>K</cell><cell>US</cell><cell>NH</cell><cell>in NH</cell></row><row><cell>K</cell><cell>US</cell><cell/><cell>in US</cell></row></rows></dvm>`

func stylesheet(version, declarations, expression string) string {
	return `<?oracle-xsl-mapper <mapSources/> ?><xsl:stylesheet version="` + version + `" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"` + prefixes +
		` xmlns:mapper="http://www.oracle.com/xsl/mapper/schemas"><mapper:schema/>` + declarations +
		`<xsl:template match="/"><t:m><xsl:value-of select="` + expression + `"/></t:m></xsl:template></xsl:stylesheet>`
}

var mappings = map[string]string{
	"DVM/cities.dvm": cities,
	"xsl/clock.xsl":  stylesheet("1.0", "", "concat(xp20:upper-case(/t:m/t:id), xp20:current-date(), function-available('xp20:abs'))"),
	"xsl/second.xsl": stylesheet("2.0", `<xsl:param name="in.body"/><xsl:param name="word"/>`, "concat(upper-case($in.body/t:m/t:i), $word)"),
	"xsl/lookup.xsl": stylesheet("1.0", `<xsl:variable name="map" select="'DVM/cities.dvm'"/>`, "dvm:lookupValue($map, 'code', 'K', 'name', '')"),
}

func TestFunctions(t *testing.T) {
	const moment = "'2013-04-02T15:04:05.678+02:00'"
	var samples []sample
	for expression, want := range map[string]string{
		"xp20:current-dateTime()": "2000-01-01T00:00:00.000Z",
		"xp20:add-dayTimeDuration-to-dateTime(" + moment + ", 'PT10H')":                       "2013-04-03T01:04:05.678+02:00",
		"xp20:add-dayTimeDuration-to-dateTime('2013-12-31', 'P1D')":                           "2014-01-01T00:00:00",
		"xp20:subtract-dayTimeDuration-from-dateTime('2013-03-01T00:00:00Z', 'P1D')":          "2013-02-28T00:00:00Z",
		"xp20:add-dayTimeDuration-to-dateTime('today', 'P1D')":                                faults,
		"xp20:format-dateTime(" + moment + ", '[Y001] [Y01] [M] [D01] [h01]:[m]:[s].[f001]')": "2013 13 4 02 03:04:05.678",
		"xp20:format-dateTime(" + moment + ", '[FNn], [MNn,*-3] [D1o] [PN] [Z] [[D01]]')":     "Tuesday, Apr 2nd PM +02:00 [D01]",
		"xp20:format-dateTime('', '[Y]')":                                                     "",
		"xp20:format-dateTime(" + moment + ", '[Y')":                                          faults,
		"xp20:hours-from-dateTime(" + moment + ") + xp20:year-from-dateTime('2000-01-01')":    "2015",
		"xp20:timezone-from-dateTime(" + moment + ")":                                         "+02:00",
		`ora:formatDate(` + moment + `, "EEE d MMM yy 'o''clock' HH:mm:ss.SSSZ")`:             "Tue 2 Apr 13 o'clock 15:04:05.678+0200",
		"ora:getCurrentDate('dd.MM.yyyy')":                                                    "01.01.2000",

		"concat(xp20:compare('a', 'b'), oraext:compare-ignore-case('a', 'A'), xp20:abs(-2), xp20:matches(12, '^1'))": "-102true",
		"concat(oraext:index-within-string('äbab', 'b'), oraext:last-index-within-string('äbab', 'b'))":              "13",
		"concat('[', oraext:left-trim(' a '), oraext:right-trim(' b '), ']')":                                        "[a  b]",
		`oraext:format-string("{1} isn''t '{0}' {0}{2}", 'a', 2)`:                                                    "2 isn't {0} a{2}",
		"oraext:decodeBase64(oraext:encodeBase64('ä'))":                                                              "ä",
		"oraext:decodeBase64('AA==')":                                                                                faults,
		"concat(ora:integer('2.7'), ora:addQuotes(ora:getNodeValue($in.body/t:id)), oraext:square-root(9))":          "2'a'3",
		"concat(string-length(ora:generateGUID()), ora:generateGUID() = oraext:generate-guid())":                     "32false",
		"concat(ora:getCompositeName(), ora:getPreference('unset'), ora:getFaultName())":                             "P",

		"ora:countNodes('in', 'body', '/t:m/t:absent')":                                              "0",
		"ora:countNodes('in', 'body', concat('/t:m/', 't:i'))":                                       "3",
		"ora:countNodes($in.body/t:i)":                                                               "3",
		"ora:getElement('in', 'body', '/t:m/t:i', 1 + 1)":                                            "y",
		"ora:getElement('in', 'body', '/t:m/t:i', 4)":                                                "selectionFailure",
		"ora:addChildNode($in.body, $in.body/t:id)":                                                  "a2xyza",
		"ora:mergeChildNodes($in.body, $in.body)":                                                    "a2xyza2xyz",
		"ora:getChildElement($in.body, 2)":                                                           "2",
		"count(ora:genEmptyElem('t:i', 3))":                                                          "3",
		"oraext:create-nodeset-from-delimited-string('{urn:t}i', 'a;b;c', ';')[2]/self::t:i":         "b",
		"oraext:create-nodeset-from-delimited-string('a b', 'a', ';')":                               faults,
		"oraext:max-value-among-nodeset(oraext:parseXML('&lt;a x=\"9.5\" y=\"12\"/>')/@*)":           "12",
		"dvm:lookupValue('DVM/cities.dvm', 'code', 'K', 'name', '', 'country', 'US', 'state', 'NH')": "in NH",
		"dvm:lookupValue('DVM/cities.dvm', 'code', 'K', 'name', '', 'country', 'US', 'state', 'MN')": "in US",
		"dvm:lookupValue('DVM/cities.dvm', 'code', 'L', 'name', 'none')":                             "none",
		"dvm:lookupValue('DVM/cities.dvm', 'zip', 'K', 'name', '')":                                  faults,

		"ora:doXSLTransformForDoc('xsl/clock.xsl', $in.body)":                                   "A2000-01-01true",
		"bpel:doXslTransform('xsl/clock.xsl', $in.body)":                                        "A2000-01-01true",
		"ora:processXSLT(concat('xsl/', 'lookup.xsl'), $in.body)":                               "in NH",
		"ora:processXSLT(concat('xsl/', 'absent.xsl'), $in.body)":                               faults,
		"ora:doXSLTransformForDoc('xsl/second.xsl', $in.body, 'in.body', $in.body, 'word', 12)": "X12",
	} {
		samples = append(samples, sample{name: expression, activities: result(expression), want: want, files: mappings})
	}
	runAll(t, samples)
}

// storedSample has a process in the layout of 12c, which uses each kind of file.
func storedSample(t *testing.T) (dir string) {
	t.Helper()
	s := sample{activities: result("concat(ora:processXSLT('../xsl/lookup.xsl', $in.body), dvm:lookupValue('DVM/cities.dvm', 'code', 'K', 'state', ''))") +
		call("t:Exclaim", byReference("result")), files: maps.Clone(mappings)}
	maps.Copy(s.files, exclaimFiles)
	files := s.project()
	for _, name := range []string{"P.bpel", "t.wsdl"} {
		files["BPEL/"+name] = files[name]
		delete(files, name)
	}
	dir = t.TempDir()
	must(t, os.CopyFS(dir, files))
	return dir
}

func TestAVersionRunsAfterARestartWithoutItsSources(t *testing.T) {
	sources, data := storedSample(t), t.TempDir()
	e, err := bpelrun.Open(t.Context(), data, bpelrun.Options{Pedantic: true})
	must(t, err)
	_, err = e.DeployPath(t.Context(), sources)
	must(t, err)
	must(t, e.Close())
	must(t, os.RemoveAll(sources))

	e, err = bpelrun.Open(t.Context(), data, bpelrun.Options{})
	must(t, err)
	defer e.Close()
	equal(t, resultOf(t, e), "in NHNH!")
}

func TestAnUploadHasEveryFile(t *testing.T) {
	var packed bytes.Buffer
	must(t, source.Pack(storedSample(t), "", &packed))
	upload, err := source.Zip(packed.Bytes(), 1<<20)
	must(t, err)
	units, err := upload.Compile()
	must(t, err)
	_, files := units[0].Bundle()
	for _, name := range []string{"DVM/cities.dvm", "xsl/lookup.xsl", "sub/Exclaim.sbpel", "sub/own.xsd"} {
		if files[name] == nil {
			t.Errorf("%s is not stored; the findings are %v", name, units[0].Diagnostics)
		}
	}
}
