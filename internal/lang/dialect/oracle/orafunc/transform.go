package orafunc

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// parameterReader makes the parameters of a stylesheet from the arguments after its source.
type parameterReader func(c function.Context, args []xpath.Value) (map[xml.Name]xpath.Value, error)

func bindTransform(readParameters parameterReader) binder {
	return func(f *files, site function.Site) (function.Binding, error) {
		choose, err := f.stylesheets.choose(f, site)
		return function.Binding{Function: func(c function.Context, args []xpath.Value) (xpath.Value, error) {
			sheet, err := choose(c, args[0])
			if err != nil {
				return nil, err
			}
			source, err := elementOf(args[1])
			if err != nil {
				return nil, err
			}
			parameters, err := readParameters(c, args[2:])
			if err != nil {
				return nil, err
			}
			result, err := sheet.Transform(c, source, parameters)
			return xpath.NodeSet{{Tree: result}}, err
		}}, err
	}
}

// pairedParameters reads names and values in turn. An element is passed as a document, so a path in it begins with its name.
func pairedParameters(c function.Context, args []xpath.Value) (map[xml.Name]xpath.Value, error) {
	if len(args)%2 != 0 {
		return nil, errors.New("the last name of a parameter has no value")
	}
	parameters := map[xml.Name]xpath.Value{}
	for pair := range slices.Chunk(args, 2) {
		value := xpath.Plain(pair[1])
		if element, err := elementOf(value); err == nil {
			document := &xmltree.Node{Type: xmlquery.DocumentNode}
			xmltree.Append(document, c.Account.Copy(element))
			value = xpath.NodeSet{{Tree: document}}
		}
		parameters[xml.Name{Local: c.Text(pair[0])}] = value
	}
	return parameters, nil
}

// listedParameters reads an element whose items each have a name and a value.
func listedParameters(c function.Context, args []xpath.Value) (map[xml.Name]xpath.Value, error) {
	parameters := map[xml.Name]xpath.Value{}
	if len(args) == 0 {
		return parameters, nil
	}
	list, err := elementOf(args[0])
	if err != nil {
		return nil, fmt.Errorf("for the parameters, %w", err)
	}
	for item := range xmltree.Elements(list) {
		c.Account.Hold(cost.MapEntrySize)
		names, values := syntax.Named(item, "name"), syntax.Named(item, "value")
		if len(names) > 0 && len(values) > 0 {
			parameters[xml.Name{Local: c.Account.Text(names[0])}] = xpath.String(c.Account.Text(values[0]))
		}
	}
	return parameters, nil
}
