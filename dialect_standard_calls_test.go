package bpelrun_test

import "github.com/bpelrun/bpelrun/internal/test/proctest"

// standardCasesOfCalls are the standardCases for the habits of callbacks and fault policies.
func standardCasesOfCalls() map[string]standardCase {
	const namedService = `<from><literal><t:m><t:ServiceName>Elsewhere</t:ServiceName></t:m></literal></from>`
	const service = `<binding name="B" type="t:Partner"><binding xmlns="http://schemas.xmlsoap.org/wsdl/soap/"/></binding><service name="Elsewhere">` +
		`<port name="P" binding="t:B"><address xmlns="http://schemas.xmlsoap.org/wsdl/soap/" location="http://localhost/never"/></port></service>`
	redirecting := resultProcess(copying(namedService, `<to partnerLink="partner"/>`) + setResult("'redirected'"))
	return map[string]standardCase{
		"ConversationNamespace": {
			files: proctest.EditWSDL(redirecting, `<portType name="Partner">`, service+`<portType name="Partner">`),
			want:  "unsupportedReference", engine: "oracle",
		},
	}
}
