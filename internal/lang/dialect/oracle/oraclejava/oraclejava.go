// Package oraclejava finds the Java in a process for Oracle's engines, and runs it. That Java reaches variables only through
// getVariableData and setVariableData.
package oraclejava

import (
	"encoding/xml"
	"errors"
	"maps"
	"slices"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/bpelx"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Rewrite makes a snippet of each bpelx:exec that has code, and removes the imports of classes.
func Rewrite(p *dialect.Project) {
	var imports []string
	var importing, snippets []*xmltree.Node
	syntax.EachElement(p.File.Root, func(e *xmltree.Node) {
		isExec := e.NamespaceURI == bpelx.Namespace && e.Data == "exec"
		switch {
		case syntax.Is(e, "import") && syntax.Attr(e, "importType") == bpelx.JavaImport:
			imports = append(imports, syntax.Attr(e, "location"))
			importing = append(importing, e)
		case isExec && syntax.Attr(e, "import") != "":
			imports = append(imports, syntax.Attr(e, "import"))
			if xmltree.IsSpace(syntax.OwnText(e)) && (syntax.Is(e.Parent, "process") || len(syntax.ChildrenWhere(e.Parent, syntax.IsActivity)) > 0) {
				importing = append(importing, e)
				return
			}
			snippets = append(snippets, e) // It has code too, or is the only activity in its place.
		case isExec:
			snippets = append(snippets, e)
		}
	})
	for _, e := range importing {
		xmlquery.RemoveFromTree(e)
	}
	for _, e := range snippets {
		embed(p, e, func(code *model.Code) { compile(code, imports) })
	}
}

func embed(p *dialect.Project, exec *xmltree.Node, language dialect.Language) {
	text := syntax.OwnText(exec)
	for n := exec.FirstChild; n != nil; {
		next := n.NextSibling
		if xmltree.IsText(n) {
			xmlquery.RemoveFromTree(n)
		}
		n = next
	}
	p.Embed(exec, dialect.Snippet{Text: text, Language: language}, "language", "version", "import")
	if syntax.Is(exec.Parent, "extensionActivity") {
		syntax.Unwrap(exec.Parent)
	}
	bpelx.GatherLinks(p, exec)
}

func compile(code *model.Code, imports []string) {
	code.Failure = xml.Name{Space: bpelx.Namespace, Local: "runtimeFault"}
	java := javacode.Compile(code, script.Platform{
		Classes: nodeClasses, Functions: slices.Collect(maps.Keys(functions)), Methods: nodeMethods, Imports: imports,
	})
	if java == nil {
		return
	}
	var read, written []string
	for _, call := range java.Calls {
		switch call.Name {
		case "getVariableData":
			read = append(read, variablesNamed(code, call)...)
		case "setVariableData":
			written = append(written, variablesNamed(code, call)...)
		case "checkpoint":
			code.Commits = true
		}
	}
	code.Reads = javacode.Variables(code, read)
	code.Writes = javacode.Variables(code, written)
	code.Run = func(w model.Workspace) (xpath.Value, error) {
		s := &session{workspace: w, code: code, faults: map[*script.Thrown]error{}}
		_, err := java.Run(javacode.Env(w, s, functions))
		if thrown, ok := errors.AsType[*script.Thrown](err); ok && s.faults[thrown] != nil {
			err = s.faults[thrown]
		}
		return xpath.String(""), err
	}
}

// variablesNamed returns the variable that a call names, or all if it computes the name.
func variablesNamed(code *model.Code, call script.PlatformCall) []string {
	if name := call.Literals[0]; name != nil {
		return []string{*name}
	}
	return slices.Collect(maps.Keys(code.Visible))
}
