// Package datacheck follows the data of a compiled process through its schemas and its activities, and warns of what cannot
// work. It is silent wherever it cannot tell.
//
// It walks the process twice. The engine does not validate, so a copy can put into a variable what its schema does not
// foresee. The first walk learns of that, and of every write. The second one reports.
package datacheck

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// The codes of the warnings.
const (
	emptyStep      = "BR010"
	booleanNode    = "BR011"
	unsetRead      = "BR012"
	MissingTarget  = "BR013"
	misfit         = "BR014"
	uncallablePort = "BR015"
)

type checker struct {
	process  *model.Process
	habits   *model.Habits
	root     *xmltree.Node
	findings finding.List

	isLearning bool // It is the first walk.
	// undeclared has, by local name, the elements and attributes that the process itself puts where no schema has them.
	undeclared map[string][]xml.Name
	// copiedInto has, for a type, the other types whose content the process copies into an element of that type.
	copiedInto map[*xsd.Type][]*xsd.Type
	// valueIsRead has the Boolean nodes whose value some expression or copy uses.
	valueIsRead map[declaration]bool

	derived  map[*xsd.Type][]*xsd.Type
	contents map[view]*content
	aliases  map[*wsdl.Alias]*place

	timeline
}

// Run returns the warnings on a process that is not refused. The root is its element, whose prefixes the messages use.
func Run(process *model.Process, root *xmltree.Node) finding.List {
	c := &checker{
		process: process, habits: &process.Habits, root: root,
		undeclared: map[string][]xml.Name{}, copiedInto: map[*xsd.Type][]*xsd.Type{}, valueIsRead: map[declaration]bool{},
		derived:  map[*xsd.Type][]*xsd.Type{},
		timeline: newTimeline(),
	}
	for _, c.isLearning = range []bool{true, false} {
		c.contents, c.aliases = map[view]*content{}, map[*wsdl.Alias]*place{}
		c.activity(process.Root)
		for _, search := range process.Searches {
			c.tolerating(func() { c.value(search.Expr, nil) })
		}
	}
	c.reportUnset()
	c.reportPorts()
	return c.findings
}

func (c *checker) warn(pos xmltree.Pos, code, format string, args ...any) {
	if !c.isLearning {
		c.findings.Report(pos, finding.Suspect, code, format, args...)
	}
}
