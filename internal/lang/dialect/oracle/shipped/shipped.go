// Package shipped stands in for the WSDL files and schemas that Oracle's server has, and that projects import without a copy.
package shipped

import (
	"embed"

	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The names of the files.
const (
	RuntimeFault = "RuntimeFault.wsdl"
	TaskService  = "TaskServiceInterface.wsdl"
)

// folder is where they appear among the files of a process.
const folder = "(built in)/"

//go:embed *.wsdl *.xsd
var contents embed.FS

// Supply makes one of the files a file of a process, and returns it. It returns nil if there is none of that name.
func Supply(files *project.Files, name string) *xmltree.File {
	if file := files.Parsed[folder+name]; file != nil {
		return file
	}
	data, err := contents.ReadFile(name)
	if err != nil {
		return nil
	}
	file, err := xmltree.ParseFile(folder+name, data)
	if err != nil {
		panic(err)
	}
	files.Content[file.Path] = data
	files.Parsed[file.Path] = file
	return file
}
