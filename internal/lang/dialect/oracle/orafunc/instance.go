package orafunc

import (
	"encoding/hex"
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// ExtensionNamespace is that of Oracle's extensions to BPEL. The properties that name the composite and the component are in it.
const ExtensionNamespace = "http://schemas.oracle.com/bpel/extension"

// newGUID returns 32 hexadecimal digits.
func newGUID(c function.Context, _ []xpath.Value) (xpath.Value, error) {
	id, err := c.UniqueBytes()
	if err != nil {
		return nil, err
	}
	return xpath.String(hex.EncodeToString(id)), nil
}

// preference gives "" for one that is not set.
func preference(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return property(c, xml.Name{Local: c.Text(args[0])}, ""), nil
}

func deployedName(local string) function.Function {
	return func(c function.Context, _ []xpath.Value) (xpath.Value, error) {
		return property(c, xml.Name{Space: ExtensionNamespace, Local: local}, c.Process.Local), nil
	}
}

func property(c function.Context, name xml.Name, otherwise string) xpath.String {
	if holder := c.Properties[name]; holder != nil {
		return xpath.String(c.Account.Text(holder))
	}
	return xpath.String(otherwise)
}

func handledFault(c function.Context) (function.Fault, bool) {
	if c.Faults == nil {
		return function.Fault{}, false
	}
	return c.Faults.HandledFault()
}

// faultName gives {namespace}name, or "" outside a fault handler.
func faultName(c function.Context, _ []xpath.Value) (xpath.Value, error) {
	fault, _ := handledFault(c)
	return xpath.String(xmltree.Clark(fault.Name)), nil
}

// faultAsString gives the name, the reason and the data of the fault, each on a line.
func faultAsString(c function.Context, _ []xpath.Value) (xpath.Value, error) {
	fault, isHandled := handledFault(c)
	if !isHandled {
		return xpath.String(""), nil
	}
	lines := []string{"faultName: " + xmltree.Clark(fault.Name)}
	if fault.Reason != "" {
		lines = append(lines, fault.Reason)
	}
	for _, part := range fault.Data {
		if part != nil {
			lines = append(lines, c.Account.Print(part, xmltree.String))
		}
	}
	return xpath.String(c.Account.Join(lines, "\n")), nil
}
