package xpath_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// indexedWorld has one index for all its trees.
type indexedWorld struct {
	*world
	index xpath.Index
}

func (w *indexedWorld) IndexOf(*xmltree.Node) *xpath.Index { return &w.index }
func (*indexedWorld) IsSteady(int) bool                    { return false }

func TestAnIndexChangesNoResult(t *testing.T) {
	var items strings.Builder
	for i := range 50 {
		fmt.Fprintf(&items, `<e n="%d">%d</e> <f/>`, i%3, i)
	}
	w := &indexedWorld{world: newWorld(t)}
	w.variables["list"] = xpath.NodeSet{{Tree: xmltree.Copy(parse(t, "<list>"+items.String()+"</list>"))}}
	operands := []string{
		"0", "1", "40", "40.5", "51", "-1", "$i", "$s", "'40'", "' 40 '", "'4e1'", "''", "true()", "false()", "last()", "last() - $i", "last() + 1",
		"position()", "position() + 0", "@n", "$in.part/e[2]", "$in.part/e", "$in.part/none", "count($list/e)", "$broken", "0 div 0", "a:where()",
		"40.0000000000000000000001", "count($list/e[position() = 2])",
	}
	for _, version2 := range []bool{false, true} {
		static := w.static()
		static.Version2 = version2
		for _, operand := range operands {
			for _, predicate := range []string{"[%s]", "[position() = %s]", "[%s = position()]", "[position() != %s][2]", "[@n = 1][%s]"} {
				for _, path := range []string{"$list/e%s", "($list/*)%s/@n", "count($list/e%s)", "$list/none%s"} {
					text := fmt.Sprintf(path, fmt.Sprintf(predicate, operand))
					e, err := xpath.Compile(text, static)
					if err != nil {
						t.Fatalf("%s: %v", text, err)
					}
					want, wantErr := e.Eval(xpath.Context{}, w.world, nil)
					got, err := e.View(xpath.Context{}, w, nil)
					if !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
						t.Errorf("%s, in 2.0 %t: got %v and %v, want %v and %v", text, version2, got, err, want, wantErr)
					}
				}
			}
		}
	}
}
