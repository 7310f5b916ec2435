package xslt

import (
	"encoding/xml"
	"fmt"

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

// Caller calls the function for which Host.Bind has given a slot.
type Caller func(slot int, args []xpath.Value) (xpath.Value, error)

func (c *compiler) hostCall(n *xmltree.Node, name xml.Name, args []xpath.Argument) call {
	slot, err := c.host.Bind(HostCall{Name: name, Arguments: args, Element: n, Pos: c.file.Pos(n), IsGuarded: c.guarded})
	return func(s *state, _ xpath.Context, values []xpath.Value) (xpath.Value, error) {
		if err != nil {
			return nil, fmt.Errorf("%s(): %w", name.Local, err)
		}
		return s.caller(slot, values)
	}
}
