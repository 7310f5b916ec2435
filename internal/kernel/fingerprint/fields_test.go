package fingerprint

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const reviewedFile = "testdata/reviewed.txt"

// Value covers a new stored field by itself. Other state is written by hand, so someone has to decide about each addition.
func TestSomeoneHasDecidedAboutEachFieldAndTable(t *testing.T) {
	list, err := os.ReadFile(reviewedFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		folder, owner, reviewed := words[0], words[1], words[2:]
		declared := namesOf(t, folder, owner)
		for _, name := range declared {
			if !slices.Contains(reviewed, name) {
				t.Errorf("%s: %s has the new %s. If the rest of a run can depend on it, describe it to the fingerprint, "+
					"or explore --all will skip orders. Then add it to %s.", folder, owner, name, reviewedFile)
			}
		}
		for _, name := range reviewed {
			if !slices.Contains(declared, name) {
				t.Errorf("%s: %s no longer has %s; remove it from %s", folder, owner, name, reviewedFile)
			}
		}
	}
}

// namesOf returns the fields of a struct that are not stored, or else the constants of a type, in a folder of internal.
func namesOf(t *testing.T, folder, owner string) (names []string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("..", "..", folder, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(parsed) {
			switch spec := node.(type) {
			case *ast.TypeSpec:
				if structure, isStruct := spec.Type.(*ast.StructType); isStruct && spec.Name.Name == owner {
					names = append(names, unstoredFields(structure)...)
				}
			case *ast.ValueSpec:
				if spec.Values != nil && spec.Type != nil && types.ExprString(spec.Type) == owner {
					names = append(names, spec.Names[0].Name)
				}
			}
		}
	}
	return names
}

func unstoredFields(structure *ast.StructType) (names []string) {
	for _, field := range structure.Fields.List {
		if field.Tag != nil && strings.Contains(field.Tag.Value, "keyasint") {
			continue
		}
		if field.Names == nil {
			names = append(names, types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}
