package ibm

import (
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// module is the project that holds a process. The folder above it is the workspace, which has the other projects.
type module struct {
	files        *project.Files
	folder, name string
	// roots are the folders that share one root: its own, those of its libraries, and then the other projects.
	roots []string
	// missing names the projects that it needs, and that are not in the workspace.
	missing []string
}

// findModule looks in each folder above the process, also beyond the deployment. It returns nil if there is no module.
func findModule(p *dialect.Project) *module {
	for folder := path.Dir(p.File.Path); ; folder = path.Dir(folder) {
		for _, marker := range []string{"sca.module", "sca.modulex", ".classpath"} {
			if file, err := p.Files.Peek(path.Join(folder, marker)); err == nil {
				p.Keep(file.Path)
				m := &module{files: p.Files, folder: folder, name: syntax.Attr(file.Root, "name"), roots: []string{folder}}
				m.addLibraries(p)
				m.addOtherProjects()
				return m
			}
		}
		if folder == "." {
			return nil
		}
	}
}

// project returns the folder of a project of the workspace.
func (m *module) project(name string) string { return path.Join(m.folder, "..", name) }

func (m *module) exists(name string) bool {
	_, err := fs.Stat(m.files.FS, name)
	return err == nil
}

// addLibraries follows the class path of the module, and those of its libraries in turn.
func (m *module) addLibraries(p *dialect.Project) {
	for i := 0; i < len(m.roots); i++ {
		classPath, err := p.Files.Peek(path.Join(m.roots[i], ".classpath"))
		if err != nil {
			continue
		}
		p.Keep(classPath.Path)
		for _, entry := range syntax.Named(classPath.Root, "classpathentry") {
			name, isProject := strings.CutPrefix(syntax.Attr(entry, "path"), "/")
			if isProject && syntax.Attr(entry, "kind") == "src" {
				m.need(name)
			}
		}
	}
}

func (m *module) need(name string) {
	switch folder := m.project(name); {
	case slices.Contains(m.roots, folder) || slices.Contains(m.missing, name):
	case m.exists(folder):
		m.roots = append(m.roots, folder)
	default:
		m.missing = append(m.missing, name)
	}
}

// addOtherProjects makes up for a class path that was lost, as hidden files often are.
func (m *module) addOtherProjects() {
	entries, _ := fs.ReadDir(m.files.FS, m.project("")) // A workspace outside the deployment cannot be listed.
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			m.need(entry.Name())
		}
	}
}

// inRoots returns the first file that has a path from the common root, or "".
func (m *module) inRoots(name string) string {
	for _, root := range m.roots {
		if found := path.Join(root, name); m.exists(found) {
			return found
		}
	}
	return ""
}

// inProject matches a location that names a project of the workspace, and a path in it.
var inProject = regexp.MustCompile(`^(?:platform:)?/resource/([^/]+)/(.+)$`)

// locate returns the file that a location in another stands for, or "".
func (m *module) locate(from, location string) string {
	location = strings.ReplaceAll(location, `\`, "/")
	if unescaped, err := url.PathUnescape(location); err == nil {
		location = unescaped
	}
	if match := inProject.FindStringSubmatch(location); match != nil {
		if name := path.Join(m.project(match[1]), match[2]); m.exists(name) {
			return name
		}
		found := m.inRoots(match[2])
		if found == "" && match[1] != m.name && !m.exists(m.project(match[1])) {
			m.need(match[1])
		}
		return found
	}
	if strings.HasPrefix(location, "/") {
		return m.inRoots(location)
	}
	if name := path.Join(path.Dir(from), location); m.exists(name) {
		return name
	}
	return m.inRoots(path.Join(path.Dir(m.fromRoot(from)), location))
}

// fromRoot returns the path of a file within its project.
func (m *module) fromRoot(name string) string {
	if m.folder == "." {
		return name
	}
	_, inside, _ := strings.Cut(strings.TrimPrefix(name, m.project("")+"/"), "/")
	return inside
}

// descriptors returns the module's files with an extension whose root element is wanted.
func (m *module) descriptors(extension string, wanted func(root *xmltree.Node) bool) (found []*xmltree.File) {
	for _, name := range m.files.List() {
		if path.Ext(name) != extension || (m.folder != "." && !strings.HasPrefix(name, m.folder+"/")) {
			continue
		}
		if file, err := m.files.Peek(name); err == nil && wanted(file.Root) {
			found = append(found, file)
		}
	}
	return found
}

// descriptor returns the first such file, or nil. It tries a likely name first, which needs no listing.
func (m *module) descriptor(likelyName, extension string, wanted func(root *xmltree.Node) bool) *xmltree.File {
	if file, err := m.files.Peek(path.Join(m.folder, likelyName+extension)); err == nil && wanted(file.Root) {
		return file
	}
	if found := m.descriptors(extension, wanted); found != nil {
		return found[0]
	}
	return nil
}

// named returns the component, import or export of a name, or nil.
func (m *module) named(name, extension string) *xmltree.File {
	return m.descriptor(name, extension, func(root *xmltree.Node) bool { return syntax.Attr(root, "name") == name })
}
