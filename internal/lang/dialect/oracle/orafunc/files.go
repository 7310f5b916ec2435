package orafunc

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// maxCandidates bounds the files that are read for a name that is computed.
const maxCandidates = 500

// files reads the stylesheets, maps and documents that calls name. It is used only while the process is compiled.
type files struct {
	*dialect.Project
	stylesheets kind[function.Stylesheet]
	valueMaps   kind[valueMap]
	documents   kind[xmltree.File]
}

// kind is the files of one kind.
type kind[T any] struct {
	extensions []string
	compile    func(path string) (*T, error)
	loaded     map[string]loaded[T]
}

type loaded[T any] struct {
	value *T
	err   error
}

func newFiles(p *dialect.Project) *files {
	f := &files{Project: p}
	f.stylesheets = kind[function.Stylesheet]{[]string{".xsl", ".xslt"}, p.CompileStylesheet, map[string]loaded[function.Stylesheet]{}}
	f.valueMaps = kind[valueMap]{[]string{".dvm"}, f.readValueMap, map[string]loaded[valueMap]{}}
	f.documents = kind[xmltree.File]{nil, p.Files.Parse, map[string]loaded[xmltree.File]{}}
	return f
}

func (k *kind[T]) load(path string) loaded[T] {
	l, isLoaded := k.loaded[path]
	if !isLoaded {
		l.value, l.err = k.compile(path)
		k.loaded[path] = l
	}
	return l
}

// chooser gives the file that the first argument of a call names.
type chooser[T any] func(c function.Context, name xpath.Value) (*T, error)

// choose reads the file that a call names, or all that it may name.
func (k *kind[T]) choose(f *files, site function.Site) (chooser[T], error) {
	name := site.Arguments[0]
	if !name.IsLiteral {
		return k.chooseLater(f)
	}
	l := k.loadNamed(f, name.Literal)
	if l.err != nil {
		f.Findings.Report(site.Pos, finding.Tolerated, "BR171", "%s() will raise subLanguageExecutionFault, as it cannot use %q: %v", site.Name, name.Literal, l.err)
	}
	f.ReportFurtherErrors(l.err, "BR171")
	return func(function.Context, xpath.Value) (*T, error) { return l.value, l.err }, nil
}

// loadNamed takes a location as relative to the process, or else to the project.
func (k *kind[T]) loadNamed(f *files, location string) loaded[T] {
	if located := f.Located(location); located != "" {
		return k.load(located)
	}
	beside, err := project.Resolve(f.File, location)
	if err != nil {
		return loaded[T]{err: err}
	}
	l := k.load(beside)
	if !errors.Is(l.err, fs.ErrNotExist) {
		return l
	}
	inProject, _ := project.Resolve(&xmltree.File{Path: path.Join(f.projectFolder(), "composite.xml")}, location) // It has resolved before.
	// A stored version keeps the name of the process's folder only if it has a file outside that.
	if strings.HasPrefix(inProject, path.Dir(f.File.Path)+"/") {
		return l
	}
	if other := k.load(inProject); !errors.Is(other.err, fs.ErrNotExist) {
		return other
	}
	return l
}

// projectFolder is the folder of the process, but for 12c, which keeps processes in a folder BPEL of the project.
func (f *files) projectFolder() string {
	own := path.Dir(f.File.Path)
	if path.Base(own) == "BPEL" {
		return path.Dir(own)
	}
	return own
}

// chooseLater reads every file of the kind in the project. A call then takes the one whose path ends most like the name.
func (k *kind[T]) chooseLater(f *files) (chooser[T], error) {
	folder := f.projectFolder()
	paths := slices.DeleteFunc(slices.Clone(f.Files.List()), func(name string) bool {
		isInProject := folder == "." || strings.HasPrefix(name, folder+"/")
		return !isInProject || !slices.Contains(k.extensions, strings.ToLower(path.Ext(name)))
	})
	if len(paths) > maxCandidates {
		return nil, fmt.Errorf("the name of the file is computed, and the project has more than %d that it could be; write it in quotes", maxCandidates)
	}
	byEnding := map[string]loaded[T]{}
	for _, name := range paths { // The listing has the shortest paths first, so they win.
		for ending := range endings(name) {
			if _, isTaken := byEnding[ending]; !isTaken {
				byEnding[ending] = k.load(name)
			}
		}
	}
	return func(c function.Context, name xpath.Value) (*T, error) {
		text := c.Text(name)
		for ending := range endings(strings.ReplaceAll(text, `\`, "/")) {
			c.Account.Scan(len(ending))
			if l, found := byEnding[ending]; found {
				return l.value, l.err
			}
		}
		return nil, fmt.Errorf("the project has no file %.200q", text)
	}, nil
}

// endings yields a path, and then what follows each slash in it.
func endings(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := name; rest != "" && yield(rest); {
			_, rest, _ = strings.Cut(rest, "/")
		}
	}
}
