package script

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"

	"github.com/bpelrun/bpelrun/internal/test/sharedtest"
)

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []element  `xml:",any"`
}

func (e element) walk(visit func(element)) {
	visit(e)
	for _, child := range e.Children {
		child.walk(visit)
	}
}

func TestSamplesCompile(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(sharedtest.Path(t, "graph/files/jpdl"), "*.xml"))
	var templates, scripts int
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var root element
		d := xml.NewDecoder(strings.NewReader(string(data)))
		d.CharsetReader = charset.NewReaderLabel
		if err := d.Decode(&root); err != nil {
			t.Fatal(file, err)
		}
		root.walk(func(e element) {
			texts := []string{e.Text}
			for _, a := range e.Attrs {
				texts = append(texts, a.Value)
			}
			for _, text := range texts {
				if template, err := CompileTemplate(text); err != nil {
					t.Errorf("%s: %s: %v", file, text, err)
				} else if !template.Literal() {
					templates++
				}
			}
			if slices.Contains([]string{"script", "expression"}, e.XMLName.Local) && strings.TrimSpace(e.Text) != "" {
				scripts++
				if _, err := CompileBeanShell(e.Text, []string{"getVariable", "setVariable"}); err != nil {
					t.Errorf("%s: %s: %v", file, e.Text, err)
				}
			}
		})
	}
	if t.Logf("%d templates, %d scripts", templates, scripts); templates == 0 || scripts == 0 {
		t.Error("the samples were not found")
	}
}
