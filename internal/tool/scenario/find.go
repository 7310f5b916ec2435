package scenario

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Find returns the scenario files at or below a path, or those beside a process file. It fails if there is none.
// Hidden folders are passed over.
func Find(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	folder, where := path, "in"
	if !info.IsDir() {
		if !slices.Contains([]string{".bpel", ".xml", ".jpdl", ".par", ".xpdl"}, strings.ToLower(filepath.Ext(path))) {
			return []string{path}, nil
		}
		folder = filepath.Dir(path)
		where = "beside"
	}
	var files []string
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir():
			if !info.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir
			}
		case strings.HasPrefix(entry.Name(), ".#"): // Emacs locks a file with a dangling link of this name.
		case strings.HasSuffix("."+entry.Name(), ".scenario.yaml"):
			files = append(files, filepath.Join(folder, filepath.FromSlash(name)))
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("there is no scenario.yaml or NAME.scenario.yaml %s %s", where, path)
	}
	return files, err
}
