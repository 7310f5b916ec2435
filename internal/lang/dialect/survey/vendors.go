package survey

import (
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
)

// vendor is the maker of an engine.
type vendor struct {
	name string
	// namespaces has the beginnings of its namespaces, of activities, functions and bindings alike.
	namespaces []string
	// dialect has the engine's habits.
	dialect              string
	dialectNamesAdapters bool
}

var ibm = &vendor{name: "IBM", dialect: "ibm", namespaces: []string{"http://www.ibm.com/xmlns/prod/websphere/"}}

// vendors is sorted by name.
var vendors = []*vendor{
	ibm,
	{name: "OpenESB", dialect: "openesb", namespaces: []string{"http://www.sun.com/wsbpel/", "http://schemas.sun.com/jbi/"}},
	{
		name: "Oracle", dialect: "oracle", dialectNamesAdapters: true,
		namespaces: []string{"http://schemas.oracle.com/", "http://www.oracle.com/XSL/", "http://xmlns.oracle.com/bpel/", "http://xmlns.oracle.com/pcbpel/"},
	},
	{name: "WSO2", dialect: "ode", namespaces: []string{"http://ode.apache.org/extensions/e4x"}},
}

// vendorOf returns nil for a namespace of no known vendor.
func vendorOf(namespace string) *vendor {
	for _, v := range vendors {
		if slices.ContainsFunc(v.namespaces, func(beginning string) bool { return strings.HasPrefix(namespace, beginning) }) {
			return v
		}
	}
	return nil
}

// feature is a kind of thing that only a vendor's engine runs.
type feature struct {
	code, what, instead string
	// weight is Refused if the process would otherwise run with some of its work left out.
	weight finding.Weight
}

var (
	embeddedCode    = feature{"BR201", "embedded code", "write it as an <assign>, as a Go function behind <run:go>, or as a service to invoke", finding.Refused}
	adapter         = feature{"BR202", "an adapter", "put a SOAP service in front of the resource, or bind the partner link to Go code in an embedding program", finding.Suspect}
	humanTask       = feature{"BR203", "a human task", "use <run:task>, which is listed and completed through the console and the API", finding.Refused}
	privateFunction = feature{"BR204", "a private function", "use a function of XPath 2.0, or bind one of that name in an embedding program", finding.Suspect}
	privateAssign   = feature{"BR205", "a private assign operation", "use a <copy> with ode:insert-as-last-into, ode:insert-before, ode:insert-after, ode:delete or ode:rename", finding.Refused}
	otherExtension  = feature{"BR206", "a private extension", "write what it does with standard activities", finding.Suspect}
	otherWork       = feature{"BR206", "a private extension", "write what it does with standard activities", finding.Refused}
)

func (f feature) with(instead string) feature { return feature{f.code, f.what, instead, f.weight} }

// harmless is for a use of a feature that leaves none of the process's own work undone.
func (f feature) harmless() feature { return feature{f.code, f.what, f.instead, finding.Suspect} }

// vendorFeatures has advice for what no dialect has taken, because it has no such feature, not in that place, or is not the
// process's dialect. It is keyed by the local name of an element or attribute. Vendors' names do not clash.
var vendorFeatures = map[string]feature{
	"exec": embeddedCode, "script": embeddedCode, "javaCode": embeddedCode, "javaGlobals": embeddedCode.harmless(), "snippet": embeddedCode, "Expression": embeddedCode,
	"task": humanTask, "staff": humanTask, "adminTask": humanTask.harmless(), "activityAdminTask": humanTask.harmless(),

	"flow":            otherWork.with("use a <flow>, with a <while> for each cycle of links"),
	"assert":          otherWork.with("use an <if> with a <throw>"),
	"preAssert":       otherWork.with("use an <if> with a <throw>"),
	"postAssert":      otherWork.with("use an <if> with a <throw>"),
	"skipCondition":   otherWork.with("put an <if> around the activity"),
	"signal":          otherWork.with("use an <invoke> of the other process, with a correlation set"),
	"receiveSignal":   otherWork.with("use a <receive> with a correlation set"),
	"expiration":      otherWork.with("put a scope with an <onAlarm> around the activity"),
	"undo":            otherWork.with("use a <compensationHandler>"),
	"input":           otherWork.with("use a message variable, and an <assign> that fills it"),
	"output":          otherWork.with("use a message variable, and an <assign> that reads it"),
	"continueOnError": otherExtension.with("a fault that nothing catches ends the instance, so catch those that must not"),
	"trace":           otherExtension.with("remove it; the history of an instance records each activity"),
	"atomic":          otherExtension.with("remove it; no transaction spans a partner, so undo its work in a <compensationHandler>"),

	"headerVariable": headerAccess, "inputHeaderVariable": headerAccess, "outputHeaderVariable": headerAccess, "nmProperty": headerAccess,
}

var headerAccess = otherWork.with(`for a SOAP header, write header="Name" on <from> or <to>`)

// decorative names what editors write for themselves, and what this engine honours.
var decorative = []string{
	"annotation", "description", "documentation", "editor", "displayName", "id", "businessRelevant", "validFrom", "executionMode",
	"version", "autoDelete", "autonomy", "customProperty", "transactionalBehavior",
}
