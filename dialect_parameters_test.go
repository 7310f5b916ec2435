package bpelrun_test

// parameterCases are the standardCases of the habits that go with parameter lists.
func parameterCases() map[string]standardCase {
	return map[string]standardCase{
		"PartsAreParameters": {
			files: resultProcess(`<invoke partnerLink="partner" operation="work" outputVariable="out"><toParts><toPart part="m" fromVariable="in"/></toParts></invoke>`),
			want:  "refused", engine: "ibm",
		},
		"DescriptionType": {
			files: resultProcess(scopeWithCatch(`faultVariable="f" wpc:faultType="wpc:StandardFaultType" `+
				`xmlns:wpc="http://www.ibm.com/xmlns/prod/websphere/business-process/6.0.0/"`, setResult("'caught'"), `<throw faultName="t:own"/>`)),
			want: "refused", engine: "ibm",
		},
		"UnsetIsNil":      {files: resultProcess(`<throw faultName="t:own" faultVariable="new"/>`), want: "uninitializedVariable", engine: "ibm"},
		"EvaluationFault": {files: resultProcess(setResult("count(1)")), want: "subLanguageExecutionFault", engine: "ibm"},
	}
}
