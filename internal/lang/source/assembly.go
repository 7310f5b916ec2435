package source

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
)

// oracleArchive matches the name that Oracle's tools give to the archive of a composite, or to a suitcase.
var oracleArchive = regexp.MustCompile(`(?i)^(sca|bpel)_.*\.jar$`)

// nestedArchives returns a test for the entries of a zip that are archives of processes: the jars at the top of a JBI service
// assembly, or else Oracle's archives. Those that a build has left beside their sources do not count.
func nestedArchives(archive *zip.Reader) func(name string) bool {
	if slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == "META-INF/jbi.xml" }) {
		return func(name string) bool { return path.Dir(name) == "." && path.Ext(name) == ".jar" }
	}
	hasSources := slices.ContainsFunc(archive.File, func(file *zip.File) bool { return path.Ext(file.Name) == ".bpel" })
	return func(name string) bool {
		isBuilt := hasSources && slices.Contains([]string{"deploy", "output"}, path.Base(path.Dir(name)))
		return oracleArchive.MatchString(path.Base(name)) && !isBuilt
	}
}

// openServiceUnits replaces each of the nestedArchives of a zip by a folder of its name.
func openServiceUnits(archive *zip.Reader, left *uint64) error {
	isNested := nestedArchives(archive)
	var files []*zip.File
	for _, file := range archive.File {
		if !isNested(file.Name) {
			files = append(files, file)
			continue
		}
		unit, err := readNestedZip(file, left)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		for _, inner := range unit.File {
			inner.Name = path.Join(file.Name, inner.Name)
			files = append(files, inner)
		}
	}
	archive.File = files
	return nil
}

func readNestedZip(file *zip.File, left *uint64) (*zip.Reader, error) {
	reader, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	return readZip(data, left)
}
