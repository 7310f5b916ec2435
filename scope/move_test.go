package scope

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/move/movetest"
)

// storedRecords are the state of a frame and the values of cells.
var storedRecords = []any{state{}, loop{}, value{}, conversation{}, endpoint{}, keptSession{}, linkStatus{}, linkInstance{}}

func TestAMoveKnowsEveryStoredField(t *testing.T) {
	// Where a line has two texts, the first has the fields that a move changes. It leaves all others as they are.
	movetest.CheckFields(t, map[string]string{
		"state":        "Position Choice Joined CompensatedScopes Body Withdrawn EndedTasks " + "Fault Ending Loop Deferred Compensated Reserved Stop",
		"endedTask":    "Node " + "Ending User PotentialOwners Excluded Administrators Priority",
		"value":        "Parts " + "",
		"conversation": "Key " + "Awaiting",
		"linkStatus":   "Hidden Awaiting After " + "Known True",
		"linkInstance": "Link " + "Flow",
		"loop":         "Next Final Open Missing Met Counted Waived",
		"endpoint":     "Address Session Callback Parameters CallbackParameters Addressing",
		"keptSession":  "Session",
		"stop":         "Fault Stage Answer Compensable",
	}, storedRecords...)
}

// A new kind of cell is not reached from any known record, so this test looks for it in the source.
func TestAMoveKnowsEveryKindOfCell(t *testing.T) {
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	kinds := 0
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			method, isFunc := declaration.(*ast.FuncDecl)
			if !isFunc || method.Recv == nil || method.Name.Name != "Encode" || strings.HasSuffix(name, "_test.go") {
				continue
			}
			kinds++
			kind := method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name
			if !slices.ContainsFunc(storedRecords, func(record any) bool { return reflect.TypeOf(record).Name() == kind }) {
				t.Errorf("a move does not know the cells of type %s, and drops those whose slots are no declarations", kind)
			}
		}
	}
	if kinds == 0 {
		t.Fatal("no kind of cell was found")
	}
}
