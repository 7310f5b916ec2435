package oracle

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/bpel11"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/shipped"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// taskServiceNamespace is that of shipped.TaskService.
const taskServiceNamespace = "http://xmlns.oracle.com/bpel/workflow/taskService"

func isAbsolute(location string) bool {
	return strings.Contains(location, ":") || strings.HasPrefix(location, "/")
}

// locate is dialect.Project.Locate.
func (r *reader) locate(location string) string {
	location = strings.ReplaceAll(location, `\`, "/")
	if unescaped, err := url.PathUnescape(location); err == nil {
		location = unescaped
	}
	base := path.Base(location)
	if base == shipped.RuntimeFault { // A copy of it would define the message a second time.
		return shipped.Supply(r.Files, base).Path
	}
	if !isAbsolute(location) {
		return ""
	}
	if name := cmp.Or(r.wsdlOfService(location), r.fileByEnding(location)); name != "" {
		return name
	}
	isOracles := strings.Contains(location, "/soa/shared/") || strings.Contains(location, "/orabpel/xmllib/")
	if !isOracles {
		return ""
	}
	if file := shipped.Supply(r.Files, base); file != nil {
		return file.Path
	}
	return ""
}

// fileByEnding returns the file whose path ends most like a location, or "". If several have no more than their name in common
// with it, the compiler's own search chooses by their namespaces.
func (r *reader) fileByEnding(location string) string {
	wanted := strings.Split(location, "/")
	var best []string
	most := 1
	for _, name := range r.Files.List() {
		if !strings.EqualFold(path.Base(name), path.Base(location)) {
			continue
		}
		switch common := commonEnding(wanted, strings.Split(name, "/")); {
		case common > most:
			best = []string{name}
			most = common
		case common == most:
			best = append(best, name)
		}
	}
	if len(best) == 0 || (most == 1 && len(best) > 1) {
		return ""
	}
	return slices.MinFunc(best, r.compareNearness)
}

// commonEnding counts the last segments that two paths share.
func commonEnding(a, b []string) (count int) {
	for count < min(len(a), len(b)) && strings.EqualFold(a[len(a)-1-count], b[len(b)-1-count]) {
		count++
	}
	return count
}

func (r *reader) compareNearness(a, b string) int {
	return cmp.Or(
		cmp.Compare(project.Climb(r.File.Path, a), project.Climb(r.File.Path, b)),
		cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")),
		cmp.Compare(a, b),
	)
}

// wsdlOfService returns the WSDL file of a composite in the deployment whose service a URL names, or "".
func (r *reader) wsdlOfService(location string) string {
	match := servicePath.FindStringSubmatch(pathOf(addressOfWSDL(location)))
	if match == nil {
		return ""
	}
	names := slices.DeleteFunc(slices.Clone(r.Files.List()), func(name string) bool { return path.Base(name) != composite.FileName })
	slices.SortFunc(names, r.compareNearness)
	for _, name := range names {
		c := r.compositeAt(name)
		if c == nil || c.Name != match[1] {
			continue
		}
		for _, service := range syntax.Named(c.Root, "service") {
			file := composite.WSDLLocation(service)
			if syntax.Attr(service, "name") != match[2] || file == "" || !r.Keep(name) {
				continue
			}
			if isAbsolute(file) {
				return r.fileByEnding(file)
			}
			return c.PathOf(file)
		}
	}
	return ""
}

// pathInComposite returns the path of the file at a location in the composite's descriptors, or "".
func (r *reader) pathInComposite(location string) string {
	if isAbsolute(location) {
		return r.locate(location)
	}
	return r.composite.PathOf(location)
}

// findDefinitions supplies what the process names without importing it. The files that its descriptors name go first.
func (r *reader) findDefinitions() {
	search := bpel11.FindDefinitions(r.Project, r.namedFiles())
	var unread []*xmltree.File
	if len(syntax.SelectAll(r.File.Root, "descendant::*[@*[contains(., ':RuntimeFaultMessage')]]")) > 0 {
		unread = append(unread, shipped.Supply(r.Files, shipped.RuntimeFault))
	}
	needsTaskService := syntax.DeclaresNamespace(r.File.Root, taskServiceNamespace)
	r.Lacking = func(present []*xmltree.File) *xmltree.File {
		if i := slices.IndexFunc(unread, func(file *xmltree.File) bool { return !slices.Contains(present, file) }); i >= 0 {
			return unread[i]
		}
		if file := search(present); file != nil {
			return file
		}
		isTaskService := func(file *xmltree.File) bool {
			return syntax.Attr(file.Root, "targetNamespace") == taskServiceNamespace
		}
		if needsTaskService && !slices.ContainsFunc(present, isTaskService) {
			return shipped.Supply(r.Files, shipped.TaskService)
		}
		return nil
	}
}

// namedFiles returns the paths of the WSDL files that a composite names, first those of the process's own links.
func (r *reader) namedFiles() (names []string) {
	if r.composite == nil {
		return nil
	}
	var locations []string
	for _, holder := range []*xmltree.Node{r.componentType(), r.composite.Root} {
		for _, e := range slices.Concat(syntax.Named(holder, "service"), syntax.Named(holder, "reference")) {
			locations = append(locations, composite.WSDLLocation(e))
		}
	}
	for _, e := range syntax.Named(r.composite.Root, "import") {
		locations = append(locations, syntax.Attr(e, "location"))
	}
	for _, location := range locations {
		if name := r.pathInComposite(location); project.IsDefinitionFile(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
