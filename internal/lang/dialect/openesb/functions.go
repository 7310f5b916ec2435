package openesb

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
	"github.com/bpelrun/bpelrun/internal/xml/xslt"
)

// definition is a function with the number of arguments that it takes.
type definition struct {
	arguments int
	body      function.Function
}

var functions = map[string]definition{
	"current-date":       {0, current("2006-01-02-07:00")},
	"current-time":       {0, current("15:04:05.00-07:00")},
	"current-dateTime":   {0, current("2006-01-02T15:04:05.00-07:00")},
	"date-less-than":     {2, lessThan(xsdtime.Date, xsdtime.DateTime)},
	"time-less-than":     {2, lessThan(xsdtime.Time)},
	"dateTime-less-than": {2, lessThan(xsdtime.DateTime, xsdtime.Date)},
	"doMarshal":          {1, marshal},
	"doUnMarshal":        {1, function.ParseXML},
	"getBPId":            {0, function.InstanceID},
	"getGUID":            {0, newGUID},
	"format-number":      {2, formatNumber},
}

// offerFunctions offers each also without a prefix, since OpenESB finds a function by its local name.
func (r *reader) offerFunctions() {
	r.Libraries[functionNamespace] = function.Library{Find: findFunction}
	r.Libraries[""] = function.Library{Find: findFunction}
}

func findFunction(name string, arguments int) (function.Function, error) {
	f, found := functions[name]
	switch {
	case !found:
		return nil, fmt.Errorf("there is no function %s() in XPath 1.0, or among those of OpenESB: %v", name, slices.Sorted(maps.Keys(functions)))
	case arguments != f.arguments:
		return nil, fmt.Errorf("%s() takes %d arguments; here it has %d", name, f.arguments, arguments)
	}
	return f.body, nil
}

func current(format string) function.Function {
	return func(c function.Context, _ []xpath.Value) (xpath.Value, error) {
		return xpath.String(c.Now.UTC().Format(format)), nil
	}
}

// lessThan compares two values that have any of some layouts. One without a zone is in UTC.
func lessThan(layouts ...xsdtime.Layout) function.Function {
	parse := func(text string) (time.Time, error) {
		for _, layout := range layouts {
			if moment, ok := layout.Parse(xmltree.TrimSpace(text)); ok {
				return moment.Time(), nil
			}
		}
		return time.Time{}, fmt.Errorf("%.40q does not have the form %s", text, layouts[0])
	}
	return func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		first, firstErr := parse(c.Text(args[0]))
		second, secondErr := parse(c.Text(args[1]))
		return xpath.Boolean(first.Before(second)), cmp.Or(firstErr, secondErr)
	}
}

func marshal(c function.Context, args []xpath.Value) (xpath.Value, error) {
	nodes, _ := args[0].(xpath.NodeSet)
	if len(nodes) == 0 || nodes[0].Kind() != xpath.ElementNode {
		return nil, errors.New("its argument must be an element")
	}
	const declaration = `<?xml version="1.0" encoding="UTF-8"?>`
	return xpath.String(c.Account.Print(nodes[0].Tree, func(n *xmltree.Node) string {
		return string(xmltree.AppendXML([]byte(declaration), n))
	})), nil
}

// newGUID returns a UUID of version 8.
func newGUID(c function.Context, _ []xpath.Value) (xpath.Value, error) {
	id, err := c.UniqueBytes()
	if err != nil {
		return nil, err
	}
	const version, variant = 0x80, 0x80
	id[6] = id[6]&0x0f | version
	id[8] = id[8]&0x3f | variant
	return xpath.String(fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16])), nil
}

func formatNumber(c function.Context, args []xpath.Value) (xpath.Value, error) {
	return xslt.FormatNumber(args[0], args[1], c.Account)
}
