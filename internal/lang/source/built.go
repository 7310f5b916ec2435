package source

import (
	"encoding/xml"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// build is how a tool copies processes when it builds a project.
type build struct {
	// folders are those of the copies, and markers the files of which such a project has one. Both start at its top.
	folders, markers []string
}

// builds has those of NetBeans and JDeveloper.
var builds = []build{
	{folders: []string{"/build", "/src/jbiServiceUnits"}, markers: []string{"nbproject/project.xml"}},
	{folders: []string{"/SCA-INF", "/classes", "/output", "/deploy"}, markers: []string{"composite.xml", "SOA/composite.xml", "bpel.xml", "bpel/bpel.xml"}},
}

// isBuilt tells whether a file lies in a folder of copies.
func (s Source) isBuilt(name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if slices.ContainsFunc(builds, func(b build) bool { return b.fills(s.FS, folder) }) {
			return true
		}
	}
	return false
}

// fills tells whether a folder is one of the build's.
func (b build) fills(files fs.FS, folder string) bool {
	for _, ending := range b.folders {
		top, isNamedSo := strings.CutSuffix("/"+folder, ending)
		exists := func(marker string) bool {
			_, err := fs.Stat(files, path.Join("."+top, marker))
			return err == nil
		}
		if isNamedSo && slices.ContainsFunc(b.markers, exists) {
			return true
		}
	}
	return false
}

// dropBuilt leaves out the copies that a build has made of a process. If its original is not there, the first copy stays.
func (s Source) dropBuilt(units []Unit) []Unit {
	if !slices.ContainsFunc(units, func(u Unit) bool { return s.isBuilt(u.Path) }) {
		return units
	}
	present := map[xml.Name]bool{}
	for _, u := range units {
		if !s.isBuilt(u.Path) {
			present[u.writtenName()] = true
		}
	}
	return slices.DeleteFunc(units, func(u Unit) bool {
		name := u.writtenName()
		isCopy := present[name] && s.isBuilt(u.Path)
		present[name] = true
		return isCopy
	})
}

// writtenName returns the name of the process in a unit's file, which need not have compiled.
func (u Unit) writtenName() xml.Name {
	file, err := xmltree.ParseFile(u.Path, u.read[u.Path])
	if err != nil {
		return xml.Name{Local: u.Path}
	}
	return xml.Name{Space: syntax.Attr(file.Root, "targetNamespace"), Local: syntax.Attr(file.Root, "name")}
}
