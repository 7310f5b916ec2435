package javatest

import (
	"encoding/xml"
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/ibm/ibmjava"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

func TestOnlyTheMapOfTheRealProjectsNeedsABinding(t *testing.T) {
	files := os.DirFS(sharedtest.Path(t, "dialects/ibm"))
	var running int
	var unbound []string
	must(t, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".bpel" {
			return err
		}
		data, err := fs.ReadFile(files, name)
		must(t, err)
		file, err := xmltree.ParseFile(name, data)
		must(t, err)
		for e, code := range javaIn(file) {
			if code.Run != nil {
				running++
			} else {
				unbound = append(unbound, syntax.Attr(e, "name")+": "+code.Obstacle)
			}
		}
		return nil
	}))
	want := []string{"DataMap: at line 16 of its Java, scripts cannot use the Java class com.ibm.wbiserver.map.MapService"}
	if running != 23 || !slices.Equal(unbound, want) {
		t.Errorf("%d run, and these do not: %q", running, unbound)
	}
}

// javaIn compiles the snippets and conditions of a file, each with all its variables in scope.
func javaIn(file *xmltree.File) map[*xmltree.Node]*model.Code {
	p := &dialect.Project{File: file, NumberImplied: func(_, _ *xmltree.Node) {}}
	draft.Dialect.Read(p)
	ibmjava.Rewrite(p, func(xml.Name) *xmltree.Node { return nil })
	variables := map[string]*model.Variable{}
	syntax.EachElement(file.Root, func(e *xmltree.Node) {
		if syntax.Is(e, "variable") {
			variables[syntax.Attr(e, "name")] = &model.Variable{Declaration: model.Declaration{Name: syntax.Attr(e, "name")}}
		}
	})
	found := map[*xmltree.Node]*model.Code{}
	syntax.EachElement(file.Root, func(e *xmltree.Node) {
		var source dialect.Snippet
		if embedded := p.AnnotationOf(e).Snippet; embedded != nil {
			source = *embedded
		}
		if syntax.Is(e, "condition") {
			source = dialect.Snippet{Text: syntax.OwnText(e), Language: p.LanguageOf(syntax.Attr(e, "expressionLanguage"))}
		}
		if source.Language != nil {
			found[e] = &model.Code{Text: source.Text, Visible: variables, Prefixes: e}
			source.Language(found[e])
		}
	})
	return found
}
