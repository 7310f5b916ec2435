package function

import (
	"encoding/xml"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xslt"
)

// Stylesheet is a compiled stylesheet with the functions of libraries that it calls.
type Stylesheet struct {
	Compiled *xslt.Stylesheet
	// Calls is by the slots of xslt.Host.Bind.
	Calls []StylesheetCall
}

// StylesheetCall is one call in a stylesheet.
type StylesheetCall struct {
	Name     string
	Function Function
	// Element is the one that has the call.
	Element *xmltree.Node
}

// Transform is xslt.Stylesheet.Transform. The functions get the context of the expression that asks for it.
func (s *Stylesheet) Transform(c Context, source *xmltree.Node, parameters map[xml.Name]xpath.Value) (*xmltree.Node, error) {
	caller := func(slot int, args []xpath.Value) (xpath.Value, error) {
		call := s.Calls[slot]
		c.Prefixes = call.Element
		result, err := call.Function.Call(c, args)
		if err != nil {
			return nil, fmt.Errorf("%s(): %w", call.Name, err)
		}
		return xpath.Plain(result), nil
	}
	return s.Compiled.TransformWith(xslt.Caller{Call: caller, Now: c.Now}, source, parameters, c.Account)
}
