package oracletest

import (
	"io/fs"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// runSuites runs the makers' own tests of a project. It knows a request, and assertions on the reply to that.
func runSuites(r *rig, project fs.FS) {
	r.deploy(project)
	names, err := fs.Glob(project, "testsuites/*/tests/*.xml")
	r.must(err)
	if len(names) == 0 {
		r.Fatal("the project has no test")
	}
	for _, name := range names {
		data, err := fs.ReadFile(project, name)
		r.must(err)
		file, err := xmltree.ParseFile(name, data)
		r.must(err)
		test := document{file.Root}
		service := syntax.Attr(file.Root, "compositeDN") + "/" + test.text("initiate/@serviceName")
		request := xmltree.FirstElement(test.find("initiate/message/part/content")[0])
		reply := r.post(services+service, "", xmltree.String(request))
		expected := test.find("wireActions/assert/expected/message/part/content")
		if len(expected) != 1 || len(test.find("emulate")) > 0 || test.text("expected/location/@key") != "output" {
			r.Fatalf("%s does more than to assert the reply", name)
		}
		r.equal(name, similar(xmltree.FirstElement(reply.find("Body")[0])), similar(xmltree.FirstElement(expected[0])))
	}
}

// similar prints an element without prefixes and layout.
func similar(e *xmltree.Node) string {
	var content []string
	for inner := range xmltree.Elements(e) {
		content = append(content, similar(inner))
	}
	return xmltree.Clark(xmltree.Name(e)) + "(" + strings.TrimSpace(syntax.OwnText(e)) + strings.Join(content, " ") + ")"
}
