package source

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// Pack writes a zip of the processes in a file or folder and of what they import, from wherever that lies, and of
// nothing else. It packs a process with mistakes too, for whoever deploys it to report. A zip is copied as it is.
// The dialect is as in Source.
func Pack(name, dialect string, w io.Writer) error {
	s, err := Open(name)
	if err != nil {
		return err
	}
	s.Dialect = dialect
	return s.Pack(w)
}

// Pack is the function of that name for a source that is open. It also packs what the processes use of its task packages.
func (s Source) Pack(w io.Writer) error {
	if s.isZip && !s.hasPackages {
		return copyFile(s.Name, w)
	}
	units, err := s.Compile()
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, unit := range units {
		maps.Copy(files, unit.read)
	}
	common := commonFolder(units[0].Path, files)
	for _, unit := range units {
		if _, ok := files[unit.Path]; !ok {
			return fmt.Errorf("%s: %s", s.Show(unit.Path), unit.Diagnostics[0].Message)
		}
		if inside := unit.Path[len(common):]; !isProcess(s.FS, unit.Path) || slices.ContainsFunc(strings.Split(inside, "/"), hidden) {
			return fmt.Errorf("%s would be passed over in a zip, as %s; give it the ending .bpel (for jPDL .xml), and a path on which no name begins with a dot", s.Show(unit.Path), inside)
		}
	}
	archive := zip.NewWriter(w)
	for _, file := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(file[len(common):])
		if err != nil {
			return err
		}
		if _, err := entry.Write(files[file]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func copyFile(name string, w io.Writer) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// commonFolder returns the deepest folder that holds first and all the files, with its slash.
func commonFolder(first string, files map[string][]byte) string {
	common, _ := path.Split(first)
	for name := range files {
		for !strings.HasPrefix(name, common) {
			common, _ = path.Split(strings.TrimSuffix(common, "/"))
		}
	}
	return common
}
