// Package bpel11 is the dialect of BPEL4WS 1.1, the language from which WS-BPEL 2.0 was made.
package bpel11

import (
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Dialect rewrites BPEL4WS 1.1 to WS-BPEL 2.0, finds its WSDL files, and switches on the rules by which it runs.
var Dialect = dialect.Dialect{Name: "bpel11", Since: dialect.SecondEdition, Namespace: wsdl.BPEL11Namespace, Read: read}

// code is that of the findings on what an older language means here.
const code = "BR112"

var faultNames = &model.FaultNames{Namespace: wsdl.BPEL11Namespace, Renamed: map[string]string{"missingRequest": "invalidReply"}}

// waived are the rules that came with 2.0.
var waived = []string{
	"SA00024", // A variable's name has no dot.
	"SA00046", // The correlations of a one-way invoke have no pattern.
	"SA00078", // The target of a compensate has a handler of its own.
	"SA00079", // The outermost scope of a handler has no compensation handler.
	"SA00082", // Peer scopes do not depend on each other.
	"SA00092", // Peer scopes have different names.
}

var words = model.Words{
	"if": "switch", "elseif": "case", "else": "otherwise", "exit": "terminate", "compensateScope": "compensate", "onEvent": "onMessage",
}

// phrases are the pieces of findings that name what 1.1 writes in another way, each followed by its replacement.
var phrases = []string{
	"the onEvent", "the onMessage",
	"this onEvent", "this onMessage",
	"a <condition>", "a condition",
	"<condition>", "the condition",
	"<transitionCondition>", "the transitionCondition",
	"a <joinCondition>", "a joinCondition",
	"<joinCondition>", "the joinCondition",
	"<query>", "query",
	"<for>", "the attribute for",
	"<until>", "the attribute until",
	"a <literal>", "a <from> with content",
	"<literal>", "content",
	"add it to <targets>", "add a <target> for it",
	" or <fromParts>", "",
	" or <toParts>", "",
	"<vprop:propertyAlias", "<propertyAlias",
	`isolated="yes"`, `variableAccessSerializable="yes"`,
	`pattern="request", "response" or "request-response"`, `pattern="out", "in" or "out-in"`,
	"import the file that defines it", "put the file that defines it beside the process",
	"no imported WSDL", "no WSDL file",
}

func wording() *strings.Replacer {
	var pairs []string
	for standard, own := range words {
		pairs = append(pairs, "<"+standard+">", "<"+own+">")
	}
	return strings.NewReplacer(append(pairs, phrases...)...)
}

func read(p *dialect.Project) {
	switchOnHabits(&p.Habits)
	p.Waived = waived
	p.Wording = wording()
	rewrite(p)
	readSuitcase(p)
	p.Lacking = FindDefinitions(p, nil)
	p.Finish = append(p.Finish, func(process *model.Process) {
		process.Words = words
		if p.Habits.CatchByNameTakesNoMessage { // An engine's dialect may have switched it off.
			checkCatches(p, process)
		}
	})
}

func switchOnHabits(h *model.Habits) {
	h.PartsMatchAnyNamespace = true
	h.FaultNames = faultNames
	h.CatchByNameTakesNoMessage = true
	h.TerminationIsAFault = true
	h.RepeatedCompensationFaults = true
	h.HandlersUseOuterVariables = true
	h.DefaultExchangesNest = true
	h.VariableDataIsANode = true
	h.QueriesMayBeComputed = true
	h.ConditionsReadText = true
	h.CreatesMissingTargets = true
	h.UnboundCallsUseRPC = true
	h.UsesEarlyAddressing = true
	h.AddressingNamespace = "http://schemas.xmlsoap.org/ws/2003/03/addressing"
}
