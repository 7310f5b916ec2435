package watch

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/tool/scenario"
)

// Inputs collects what a command reads. It keeps paths without symbolic links among their folders, so that a folder has one name.
type Inputs struct {
	// files has nil for a file that is wanted and missing.
	files map[string]os.FileInfo
	// folders are those to watch, and searched those of them in which any new entry may be an input.
	folders, searched map[string]bool
	outputs           []string
	// compiled keeps the scenarios of one folder from each compiling it.
	compiled map[compilation]bool
}

type compilation struct{ path, dialect string }

func newInputs() *Inputs {
	return &Inputs{files: map[string]os.FileInfo{}, folders: map[string]bool{}, searched: map[string]bool{}, compiled: map[compilation]bool{}}
}

// Exclude names a file that the command writes. It applies to what is added after it.
func (in *Inputs) Exclude(path string) {
	if path != "" {
		in.outputs = append(in.outputs, Resolve(path))
	}
}

// Add adds a file, which need not exist, or the entries of a folder.
func (in *Inputs) Add(path string) {
	path = Resolve(path)
	if slices.Contains(in.outputs, path) {
		return
	}
	in.addEntry(path)
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		in.addEntry(target)
	}
}

func (in *Inputs) addEntry(path string) {
	info, _ := os.Lstat(path) // It is nil for a missing file.
	if info != nil && info.IsDir() {
		in.searched[path] = true
		in.folders[path] = true
	} else {
		in.files[path] = info
	}
	// The nearest folder that exists above it tells when it is removed or made.
	for folder := filepath.Dir(path); !in.folders[folder]; folder = filepath.Dir(folder) {
		in.folders[folder] = true
		if isFolder(folder) {
			break
		}
	}
}

// AddProcesses adds a process file, a folder or a zip, and every file that compiling it reads or misses.
func (in *Inputs) AddProcesses(path, dialect string) {
	key := compilation{filepath.Clean(path), dialect}
	if in.compiled[key] {
		return
	}
	in.compiled[key] = true
	in.Add(path)
	opened, err := source.Open(path)
	if err != nil {
		return
	}
	if isInZip := opened.Path == "." && !isFolder(path); isInZip {
		return
	}
	opened.Dialect = dialect
	opened.FS = notingFS{opened.FS, func(name string) { in.Add(opened.Show(name)) }}
	_, _ = opened.Compile() // The command reports the mistakes.
}

// AddScenarios adds the scenarios of a path, and all that they deploy or read. A dialect takes the place of their own.
func (in *Inputs) AddScenarios(path, dialect string) {
	// Compiling visits each folder in which a scenario may appear.
	in.AddProcesses(path, dialect)
	if !isFolder(path) {
		in.Add(filepath.Dir(path))
	}
	files, _ := scenario.Find(path) // The command reports that there is none.
	for _, file := range files {
		in.Add(file)
		named := scenario.ReadInputs(file)
		for _, deployed := range named.Deployed {
			in.AddProcesses(deployed, cmp.Or(dialect, named.Dialect))
		}
		for _, other := range named.Files {
			in.Add(other)
		}
	}
}

// notingFS tells of each attempt to open a file or folder.
type notingFS struct {
	files fs.FS
	note  func(name string)
}

func (n notingFS) Open(name string) (fs.File, error) {
	n.note(name)
	return n.files.Open(name)
}

// Stat does not open the file, which for a named pipe would wait.
func (n notingFS) Stat(name string) (fs.FileInfo, error) {
	n.note(name)
	return fs.Stat(n.files, name)
}

// Resolve returns the path by which a [Change] names a file.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(folder, filepath.Base(path))
	}
	return path
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
