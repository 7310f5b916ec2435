package orafunc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// valueMap is a domain value map: a table in a .dvm file.
type valueMap struct {
	path    string
	columns map[string]*column
}

type column struct {
	index int
	// order says when a qualifier is given up in the search for a row. The lowest goes first.
	order int
	// rows is keyed by the cell in this column. Each row has a cell for every column.
	rows map[string][][]string
}

func (f *files) readValueMap(path string) (*valueMap, error) {
	file, err := f.Files.Parse(path)
	if err != nil {
		return nil, err
	}
	declared := members(file.Root, "column")
	if len(declared) == 0 {
		return nil, fmt.Errorf("%s has no <columns>, so it is no domain value map", path)
	}
	m := &valueMap{path: path, columns: map[string]*column{}}
	for i, e := range declared {
		order, _ := strconv.Atoi(syntax.Attr(e, "order")) // Without one, the columns count in their own order.
		m.columns[syntax.Attr(e, "name")] = &column{index: i, order: order, rows: map[string][][]string{}}
	}
	for _, e := range members(file.Root, "row") {
		cells := syntax.Named(e, "cell")
		if len(cells) != len(declared) {
			return nil, fmt.Errorf("%s: the row has %d cells for %d columns", file.Pos(e), len(cells), len(declared))
		}
		row := make([]string, len(cells))
		for i, cell := range cells {
			row[i] = xmltree.Text(cell)
		}
		for _, c := range m.columns {
			c.rows[row[c.index]] = append(c.rows[row[c.index]], row)
		}
	}
	return m, nil
}

// members returns the elements of a name in those whose name is its plural.
func members(e *xmltree.Node, local string) (found []*xmltree.Node) {
	for _, wrapper := range syntax.Named(e, local+"s") {
		found = append(found, syntax.Named(wrapper, local)...)
	}
	return found
}

func (m *valueMap) column(name string) (*column, error) {
	if c := m.columns[name]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("%s has no column %.80q, only %s", m.path, name, finding.Quoted(slices.Collect(maps.Keys(m.columns))))
}

// condition asks for a value in a column.
type condition struct {
	*column
	value string
}

// conditions reads names of columns and values in turn.
func (m *valueMap) conditions(c function.Context, args []xpath.Value) (conditions []condition, err error) {
	for pair := range slices.Chunk(args, 2) {
		named, err := m.column(c.Text(pair[0]))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition{named, c.Text(pair[1])})
	}
	return conditions, nil
}

// findRow returns the first row that has the key and the qualifiers, or nil. If there is none, one qualifier after the other
// is taken to be empty.
func findRow(key condition, qualifiers []condition, account *cost.Account) []string {
	slices.SortFunc(qualifiers, func(a, b condition) int { return cmp.Or(cmp.Compare(a.order, b.order), cmp.Compare(a.index, b.index)) })
	for givenUp := 0; ; givenUp++ {
		for _, row := range key.rows[key.value] {
			account.Work(1 + len(qualifiers))
			if !slices.ContainsFunc(qualifiers, func(q condition) bool { return row[q.index] != q.value }) {
				return row
			}
		}
		if givenUp == len(qualifiers) {
			return nil
		}
		qualifiers[givenUp].value = ""
	}
}

// The places of the arguments of lookupValue. The file is the first.
const (
	keyArgument       = 1 // a column and its value
	targetArgument    = 3
	defaultArgument   = 4
	qualifierArgument = 5 // and all after it
)

func bindLookup(f *files, site function.Site) (function.Binding, error) {
	if len(site.Arguments[qualifierArgument:])%2 != 0 {
		return function.Binding{}, errors.New("the last qualifier of lookupValue() has no value")
	}
	choose, err := f.valueMaps.choose(f, site)
	return function.Binding{Function: func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		m, err := choose(c, args[0])
		if err != nil {
			return nil, err
		}
		return m.lookUp(c, args)
	}}, err
}

func (m *valueMap) lookUp(c function.Context, args []xpath.Value) (xpath.Value, error) {
	target, err := m.column(c.Text(args[targetArgument]))
	if err != nil {
		return nil, err
	}
	conditions, err := m.conditions(c, slices.Concat(args[keyArgument:targetArgument], args[qualifierArgument:]))
	if err != nil {
		return nil, err
	}
	if row := findRow(conditions[0], conditions[1:], c.Account); row != nil {
		return xpath.String(row[target.index]), nil
	}
	return xpath.String(c.Text(args[defaultArgument])), nil
}
