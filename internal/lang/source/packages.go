package source

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/people"
)

// OpenAll opens the paths of one command line. A task package without a process is not a source of its own: it becomes a
// folder of each of the others, so that their processes find it as if it had come with them.
func OpenAll(names []string) ([]Source, error) {
	var sources, packages []Source
	for _, name := range names {
		s, err := Open(name)
		if err != nil {
			return nil, err
		}
		if len(names) > 1 && s.isTaskPackage() {
			packages = append(packages, s)
		} else {
			sources = append(sources, s)
		}
	}
	if sources == nil {
		return packages, nil // Compile says what is wrong with them.
	}
	for i := range sources {
		for number, taskPackage := range packages {
			sources[i] = sources[i].with(taskPackage, fmt.Sprintf("task-package-%d", number+1))
		}
	}
	return sources, nil
}

// isTaskPackage tells whether a folder or a zip has files of a task package, and no process.
func (s Source) isTaskPackage() (isPackage bool) {
	_ = fs.WalkDir(s.FS, s.Path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || (!entry.IsDir() && name == s.Path):
			isPackage = false // Compile reports the error.
			return fs.SkipAll
		case name != s.Path && hidden(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case isProcess(s.FS, name):
			isPackage = false
			return fs.SkipAll
		case people.IsPackageFile(name):
			isPackage = true
		}
		return nil
	})
	return isPackage
}

// with returns a source that has another as a folder at its top.
func (s Source) with(other Source, folder string) Source {
	top := s.Path
	if info, err := fs.Stat(s.FS, top); err == nil && !info.IsDir() {
		top = path.Dir(top)
	}
	files := mounted{FS: s.FS, at: path.Join(top, folder), other: other}
	joined := s
	joined.FS = files
	joined.hasPackages = true
	joined.shown = func(name string) string {
		if inner, isInside := files.inner(name); isInside {
			return other.Show(inner)
		}
		return s.Show(name)
	}
	return joined
}

// mounted is a file system in which one more folder shows another source.
type mounted struct {
	fs.FS
	at    string
	other Source
}

// inner returns the path that a name has in the other source.
func (m mounted) inner(name string) (string, bool) {
	rest, isInside := strings.CutPrefix(name+"/", m.at+"/")
	return path.Join(m.other.Path, rest), isInside
}

func (m mounted) Open(name string) (fs.File, error) {
	if inner, isInside := m.inner(name); isInside && fs.ValidPath(name) {
		return m.other.FS.Open(inner)
	}
	return m.FS.Open(name)
}

func (m mounted) ReadDir(name string) ([]fs.DirEntry, error) {
	if inner, isInside := m.inner(name); isInside && fs.ValidPath(name) {
		return fs.ReadDir(m.other.FS, inner)
	}
	entries, err := fs.ReadDir(m.FS, name)
	if err != nil || name != path.Dir(m.at) {
		return entries, err
	}
	info, err := fs.Stat(m.other.FS, m.other.Path)
	if err != nil {
		return nil, err
	}
	entries = append(entries, fs.FileInfoToDirEntry(renamed{info, path.Base(m.at)}))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }
