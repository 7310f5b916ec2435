package xslt

import (
	"encoding/xml"
	"fmt"
	"time"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Host is what a program offers to its stylesheets. Any field may be nil.
type Host struct {
	// Locate returns the path of the file that the host knows by an href, or "".
	Locate func(href string) string
	// Bind is asked for each call of a function that XSLT 1.0 lacks. If it fails, the call fails when it is reached. So it is for
	// the host to report that, which lets it report every such call.
	Bind func(HostCall) (slot int, err error)
	// Has answers function-available().
	Has func(xml.Name) bool
	// OffersXPath2 lets a stylesheet of a later version have expressions that only XPath 2.0 can evaluate.
	OffersXPath2 bool
}

// HostCall is a call as it stands in a stylesheet.
type HostCall struct {
	Name      xml.Name
	Arguments []xpath.Argument
	Element   *xmltree.Node
	Pos       xmltree.Pos
	// IsGuarded means that the stylesheet first tests what the processor offers.
	IsGuarded bool
}

// Caller is the host during one transformation.
type Caller struct {
	// Call calls the function for which Host.Bind has given a slot.
	Call func(slot int, args []xpath.Value) (xpath.Value, error)
	Now  time.Time
}

// Now makes a run an xpath.Clock.
func (r *run) Now() time.Time { return r.caller.Now }

// needsXPath2 tells whether an expression is to be compiled as XPath 2.0. It has syntax or a function that 1.0 lacks here.
func (c *compiler) needsXPath2(n *xmltree.Node, text string) bool {
	if !c.host.OffersXPath2 || !forwards(n) {
		return false
	}
	var callsUnknown bool
	trial := c.static(n)
	trial.Variable = func(xml.Name) (int, error) { return 0, nil }
	trial.Function = func(name xml.Name, _ []xpath.Argument) (int, error) {
		callsUnknown = callsUnknown || !isAvailable(name, c.host.Has)
		return 0, nil
	}
	_, err := xpath.Compile(text, trial)
	return err != nil || callsUnknown
}

func (c *compiler) hostCall(n *xmltree.Node, name xml.Name, args []xpath.Argument) call {
	slot, err := c.host.Bind(HostCall{Name: name, Arguments: args, Element: n, Pos: c.file.Pos(n), IsGuarded: c.guarded})
	return func(s *state, _ xpath.Context, values []xpath.Value) (xpath.Value, error) {
		if err != nil {
			return nil, fmt.Errorf("%s(): %w", name.Local, err)
		}
		return s.caller.Call(slot, values)
	}
}
