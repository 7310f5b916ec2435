package bpelrun_test

// oracleLanguageCases adds to standardCases.
func oracleLanguageCases() map[string]standardCase {
	return map[string]standardCase{
		"FirstWriteBuildsSkeleton": {
			files: resultProcess(copying("1", "$new/t:n", "1", "$result")),
			want:  "selectionFailure", engine: "oracle",
		},
		"UnsetComplexVariablesAreEmpty": {
			files: resultProcess(`<scope><variables><variable name="any" type="xsd:anyType"/></variables>` + setResult("count($any/*)") + `</scope>`),
			want:  "uninitializedVariable", engine: "oracle",
		},
		"UnsetPartsAreSentEmpty": {
			files: resultProcess(`<scope><variables><variable name="unset" element="t:m"/></variables><throw faultName="t:own" faultVariable="unset"/></scope>`),
			want:  "uninitializedVariable", engine: "oracle",
		},
		"VariableDataMayBeSeveralNodes": {
			files: resultProcess(setResult("count(bpel:getVariableData('in', 't:i'))")),
			want:  "selectionFailure", engine: "oracle",
		},
		"IgnoresMissingVariableData": {
			files: resultProcess(setResult("'kept'") +
				`<assign><copy ignoreMissingFromData="yes"><from>bpel:getVariableData('in', 't:absent')</from><to>$result</to></copy></assign>`),
			want: "selectionFailure", engine: "oracle",
		},
		"NumbersMayHaveExponents": {files: resultProcess(setResult("1.5e3")), want: "subLanguageExecutionFault", engine: "oracle"},
	}
}
