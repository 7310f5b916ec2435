package settings

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/web/rest"
)

const operationsKey = "operations"

// Operations are the settings of JSON partners in a file, with the line of each.
type Operations struct {
	File  string
	calls map[string]bpelrun.Calls
	lines map[place]int
}

// place is where a rest.Mistake can be. Its key, or its operation too, may be empty.
type place struct{ partner, operation, key string }

// ReadOperations reads only the operations of the partners, and no secret. No file has none.
func ReadOperations(file string) (*Operations, error) {
	o := &Operations{}
	if file == "" {
		return o, nil
	}
	top, err := readDocument(file)
	if err != nil {
		return nil, err
	}
	return o, top.only(partnersKey, func(partners node) error {
		return partners.eachKey(func(link, n node) error { return n.only(operationsKey, o.reader(link.key, &bpelrun.Calls{})) })
	})
}

// only reads one key of a mapping, if it is there.
func (n node) only(name string, read func(node) error) error {
	return n.eachKey(func(key, value node) error {
		if key.key != name {
			return nil
		}
		return read(value)
	})
}

// reader reads the operations of one partner into its calls.
func (o *Operations) reader(partner string, calls *bpelrun.Calls) func(node) error {
	return func(n node) error {
		if o.lines == nil {
			o.File, o.lines, o.calls = n.file, map[place]int{}, map[string]bpelrun.Calls{}
		}
		o.lines[place{partner: partner}] = n.Line
		calls.Operations = map[string]bpelrun.HTTPOperation{}
		o.calls[partner] = bpelrun.Calls{Operations: calls.Operations}
		err := n.eachKey(func(name, n node) (err error) {
			note := func(key string, line int) { o.lines[place{partner, name.key, key}] = line }
			note("", name.Line)
			calls.Operations[name.key], err = readOperation(n, note)
			return err
		})
		if err != nil {
			return err
		}
		return o.Locate(rest.CheckForm(partner, calls.Operations))
	}
}

func readOperation(n node, note func(key string, line int)) (o bpelrun.HTTPOperation, err error) {
	err = n.fields(readers{
		"method": into(&o.Method, node.text), "path": into(&o.Path, node.text),
		"query": appending(&o.Query, asWritten), "headers": appending(&o.Headers, asWritten),
		"body": into(&o.Body, node.text), "content-type": into(&o.ContentType, node.text),
		"faults": func(n node) error {
			o.Faults = map[string]string{}
			return n.eachKey(func(status, fault node) (err error) {
				note("faults/"+status.key, status.Line)
				o.Faults[status.key], err = fault.text()
				return err
			})
		},
	})
	if err != nil {
		return o, err
	}
	o.Method = strings.ToUpper(o.Method)
	return o, n.eachKey(func(key, _ node) error {
		note(key.key, key.Line)
		return nil
	})
}

// Check holds the operations against a process.
func (o *Operations) Check(process *outline.Process) []*rest.Mistake {
	return rest.Check(process, []string{outline.QualifiedName(process.Name), process.Name.Local}, o.calls)
}

// Line returns the line of a mistake, or of the nearest thing that the file has.
func (o *Operations) Line(m *rest.Mistake) int {
	return cmp.Or(o.lines[place{m.Partner, m.Operation, m.Key}], o.lines[place{m.Partner, m.Operation, ""}], o.lines[place{partner: m.Partner}])
}

// Locate puts the file and the line before an error that is a mistake in the operations.
func (o *Operations) Locate(err error) error {
	if mistake, found := errors.AsType[*rest.Mistake](err); found {
		return fmt.Errorf("%s:%d: %w", o.File, o.Line(mistake), mistake)
	}
	return err
}
