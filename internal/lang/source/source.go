// Package source finds the processes in a file, folder or zip, and compiles them.
package source

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bpelrun/bpelrun/bpel"
	"github.com/bpelrun/bpelrun/internal/lang/datacheck"
	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/known"
)

// Source is the processes at or below a path of a file system, from anywhere in which they may import.
type Source struct {
	// Name is the path that Open was given.
	Name string
	FS   fs.FS
	Path string
	// Dialect, if it is not empty, takes the place of recognising the dialect of each BPEL process.
	Dialect string
	// shown turns a path of FS into the one that the user knows; nil leaves it.
	shown    func(name string) string
	compiled func() ([]Unit, error)
	// maxRead, if not zero, bounds the bytes that the processes read together. Each keeps its own copy of an import.
	maxRead int64
	// isZip means that Name is a zip, and hasPackages that OpenAll has added task packages.
	isZip, hasPackages bool
}

// Open opens a path of the command line. Its processes may import files outside their folder; those of a zip may not.
func Open(name string) (Source, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Source{}, err
	}
	if isZip(name, info) {
		return openZip(name)
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return Source{}, err
	}
	root := filepath.VolumeName(absolute) + string(filepath.Separator)
	inside := path.Clean(filepath.ToSlash(strings.TrimPrefix(absolute, root)))
	shown := func(file string) string {
		relative, _ := filepath.Rel(absolute, filepath.Join(root, filepath.FromSlash(file)))
		return filepath.Join(name, relative)
	}
	return Source{Name: name, FS: os.DirFS(root), Path: inside, shown: shown}, nil
}

// Show returns a path of the file system as the user knows it.
func (s Source) Show(name string) string {
	if s.shown == nil {
		return name
	}
	return s.shown(name)
}

// Rules say how a source is to be read.
type Rules = dialect.Rules

// Edition is the part of the Rules that follows from the release.
type Edition = dialect.Edition

// FirstEdition is that of the versions that the first release has stored.
const FirstEdition = dialect.FirstEdition

// MissingTargetCode is that of a warning which does not apply where copies create their targets.
const MissingTargetCode = datacheck.MissingTarget

// Unit is one process of a file, or with no Process a file that could not be compiled.
type Unit struct {
	Path        string
	Process     *Process
	Diagnostics []bpel.Diagnostic
	// Dialects names those in which it is written, and Rules are those by which its Bundle compiles to the same again.
	Dialects []string
	Rules    Rules
	// DialectIsForced means that the source has named the dialect of a BPEL process.
	DialectIsForced bool
	from            Source
	read            map[string][]byte // its own file and its imports
	searched        int64             // the bytes of other files that it looked into
}

// Once returns the same source, but one that reads and compiles its files only once.
func (s Source) Once() Source {
	once := s
	once.compiled = sync.OnceValues(s.Compile)
	return once
}

// Compile compiles every process. It fails if there is none.
func (s Source) Compile() ([]Unit, error) {
	if s.compiled != nil {
		return s.compiled()
	}
	if err := known.Check(s.Dialect); err != nil {
		return nil, err
	}
	var units []Unit
	var total int64
	library := false
	err := fs.WalkDir(s.FS, s.Path, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != s.Path && hidden(entry.Name()):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && (name == s.Path || isProcess(s.FS, name)):
			found := s.compile(name)
			if found == nil {
				library = true
				return nil
			}
			unit := found[0]
			units = append(units, found...)
			total += unit.searched
			for _, data := range unit.read {
				total += int64(len(data))
			}
			if s.maxRead > 0 && total > s.maxRead {
				return ErrTooManyCopies
			}
		}
		return nil
	})
	if err == nil && len(units) == 0 {
		err = fmt.Errorf("%s has no .bpel file and no jPDL or XPDL process; an archive in it must be named by itself", s.Show(s.Path))
		if s.isTaskPackage() {
			err = fmt.Errorf("%s is a task package, and has no process; name it together with the process that uses it", s.Show(s.Path))
		}
		if library {
			err = fmt.Errorf("%s: %w", s.Show(s.Path), ErrOnlyDeclarations)
		}
	}
	return s.dropSuperseded(s.withExternals(s.dropBuilt(units))), err
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// recorderFor returns the file system through which a file of the source is compiled.
func (s Source) recorderFor(name string) *recorder {
	read := &recorder{FS: s.FS, root: s.Path, files: map[string][]byte{}}
	if !strings.HasPrefix(name, s.Path+"/") && s.Path != "." { // The source is one file.
		read.root = path.Dir(s.Path)
	}
	return read
}

func (s Source) compile(name string) (units []Unit) {
	read := s.recorderFor(name)
	file := compileFile(s.FS, read, name, Rules{Edition: dialect.CurrentEdition, Dialect: s.Dialect, ChecksData: true})
	processes, diagnostics := file.processes, file.diagnostics
	for i, d := range diagnostics {
		diagnostics[i].File = s.Show(d.File)
		diagnostics[i].Message = s.showWithin(d.Message, name)
	}
	if processes == nil {
		processes = []*Process{nil}
	}
	for _, process := range processes {
		units = append(units, Unit{
			Path: name, Process: process, Diagnostics: diagnostics, from: s, read: read.files, searched: read.searched,
			Dialects: file.dialects.Names(), Rules: file.dialects.Rules(dialect.CurrentEdition),
			DialectIsForced: s.Dialect != "" && process != nil && process.Tree != nil,
		})
	}
	return units
}

// showWithin is Show for the paths in a message about a file, which are known by the folders above that file.
func (s Source) showWithin(message, name string) string {
	var pairs []string
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		pairs = append(pairs, " "+folder+"/", " "+s.Show(folder)+string(filepath.Separator))
	}
	return strings.NewReplacer(pairs...).Replace(message)
}

// Diagnostics returns those of all units. A finding in a file that several import is listed once.
func Diagnostics(units []Unit) []bpel.Diagnostic {
	var all []bpel.Diagnostic
	for _, unit := range units {
		for _, d := range unit.Diagnostics {
			if !slices.Contains(all, d) {
				all = append(all, d)
			}
		}
	}
	return all
}

// Bundle returns the files that a unit read, and the path of its own among them, below their deepest common folder.
// The same files thus make the same bundle wherever they lie.
func (u Unit) Bundle() (main string, files map[string][]byte) {
	common := commonFolder(u.Path, u.read)
	files = map[string][]byte{}
	for name, data := range u.read {
		files[name[len(common):]] = data
	}
	return u.Path[len(common):], files
}

// BundleBy returns the Bundle that other rules make of the unit's source. The rules of BPEL decide which files are read, as
// those of a project's descriptors are. The other languages read the same files by any rules.
func (u Unit) BundleBy(rules Rules) (main string, files map[string][]byte) {
	if u.Process.Tree != nil {
		read := u.from.recorderFor(u.Path)
		compileFile(u.from.FS, read, u.Path, rules)
		u.read = read.files
	}
	return u.Bundle()
}
