// Package ibmjava finds the Java in a process for IBM's engine, and runs it. Variables are local variables of the Java: boxed
// values, or for complex types the DataObjects of SDO.
package ibmjava

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/draft"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javacode"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Rewrite makes snippets of the invokes that hold Java, and offers Java as a language of expressions.
func Rewrite(p *dialect.Project, findMap MapFinder) {
	imports := takeImports(p.File.Root)
	language := func(code *model.Code) { compile(code, imports, findMap) }
	p.Languages = func(uri string) dialect.Language {
		if strings.HasPrefix(uri, javaLanguage) {
			return language
		}
		return nil
	}
	var snippets, expressions []*xmltree.Node
	syntax.EachElement(p.File.Root, func(e *xmltree.Node) {
		switch {
		case syntax.Is(e, "invoke") && child(e, "script") != nil:
			snippets = append(snippets, e)
		case syntax.Grammar[syntax.GrammarName(e)].Text && child(e, "javaCode") != nil:
			expressions = append(expressions, e)
		}
	})
	for _, e := range expressions {
		xmltree.SetText(e, xmltree.Text(child(e, "javaCode")))
		xmltree.SetAttr(e, "", "expressionLanguage", javaLanguage+"/6.0.0/")
	}
	for _, invoke := range snippets {
		holder := child(invoke, "script")
		xmlquery.RemoveFromTree(holder)
		text := xmltree.Text(cmp.Or(child(holder, "javaCode"), holder))
		p.Embed(invoke, dialect.Snippet{Text: text, Language: language}, "partnerLink", "portType", "operation", "inputVariable", "outputVariable")
	}
}

const javaLanguage = draft.IBMLanguages + "java"

// child returns the first child of a name in IBM's namespace, or nil.
func child(e *xmltree.Node, local string) *xmltree.Node {
	for c := range xmltree.Elements(e) {
		if c.Data == local && strings.HasPrefix(c.NamespaceURI, draft.IBMNamespaces) {
			return c
		}
	}
	return nil
}

// takeImports removes the element that has the imports of all Java in a process, and returns those.
func takeImports(root *xmltree.Node) (imports []string) {
	globals := child(root, "javaGlobals")
	if globals == nil {
		return nil
	}
	xmlquery.RemoveFromTree(globals)
	for e := range xmltree.Elements(globals) {
		if name := syntax.Attr(e, "packageName"); name != "" {
			imports = append(imports, name)
		}
	}
	return imports
}

// editorData begins what the visual editor keeps for itself.
var editorData = regexp.MustCompile(`(?m)^\s*//@generated`)

func compile(code *model.Code, imports []string, findMap MapFinder) {
	if at := editorData.FindStringIndex(code.Text); at != nil {
		code.Text = code.Text[:at[0]]
	}
	code.Failure = runtimeFailure(code.Prefixes)
	code.Keeps = readPragmas(code)
	knownClasses := classes
	objectMaps := mapsOf(code.Text, findMap)
	if len(objectMaps) > 0 { // Otherwise the class is unknown, and Java that names it needs a binding.
		knownClasses = slices.Concat(classes, []string{mapServiceClass, contextClass})
	}
	java := javacode.Compile(code, script.Platform{
		Classes: knownClasses, Functions: slices.Collect(maps.Keys(functions)), Methods: methods(), Imports: imports,
		IsVariable: func(name string) bool { return code.Visible[name] != nil },
	})
	if java == nil {
		return
	}
	if obstacle := obstacleIn(code, java, len(objectMaps) > 0); obstacle != "" {
		javacode.Refuse(code, obstacle)
		return
	}
	noteAccesses(code, java)
	code.Run = func(w model.Workspace) (xpath.Value, error) { return newSession(w, code, objectMaps).run(java) }
}

// runtimeFailure has the version of IBM's namespace that the process declares.
func runtimeFailure(e *xmltree.Node) xml.Name {
	name := xml.Name{Space: draft.IBMNamespaces + "6.0.0/", Local: "runtimeFailure"}
	for ; e != nil; e = e.Parent {
		for _, a := range e.Attr {
			if _, declares := xmltree.Declares(a); declares && versionedNamespace.MatchString(a.Value) {
				name.Space = a.Value
			}
		}
	}
	return name
}

var (
	versionedNamespace = regexp.MustCompile(`^` + regexp.QuoteMeta(draft.IBMNamespaces) + `[\d.]+/$`)
	pragma             = regexp.MustCompile(`@bpe\.(readOnly|readWrite)Variables\s+names\s*=\s*"([^"]*)"`)
)

// readPragmas returns model.Code.Keeps. A comment can let a condition write a variable, or keep a snippet from that.
func readPragmas(code *model.Code) func(*model.Variable) bool {
	isWritable := map[string]bool{}
	for _, found := range pragma.FindAllStringSubmatch(code.Text, -1) {
		for name := range strings.FieldsSeq(found[2]) {
			isWritable[name] = found[1] == "readWrite"
		}
	}
	return func(v *model.Variable) bool {
		if writable, isNamed := isWritable[v.Name]; isNamed {
			return writable
		}
		return !code.IsExpression()
	}
}

// obstacleIn says why Java that names only what is known cannot run all the same, or returns "".
func obstacleIn(code *model.Code, java *script.Java, hasMaps bool) string {
	for _, v := range javacode.Variables(code, java.Variables) {
		if v.Message != nil && (len(v.Message.Parts) != 1 || v.Message.Parts[0].Element == nil) {
			return fmt.Sprintf("its Java uses the variable %s, which is a message of other parts than one element", v.Name)
		}
	}
	for _, service := range servicePath.FindAllStringSubmatch(code.Text, -1) {
		if class := services[service[1]]; class == "" || (class == mapServiceClass && !hasMaps) {
			return fmt.Sprintf("its Java uses the service %s", service[1])
		}
	}
	return ""
}

var servicePath = regexp.MustCompile(`locateService\s*\(\s*"([^"]*)"`)

// noteAccesses fills in the variables that some Java reads and writes.
func noteAccesses(code *model.Code, java *script.Java) {
	read, written := slices.Clone(java.Read), slices.Clone(java.Assigned)
	for method, receivers := range java.Receivers {
		if changesItsObject(method) {
			written = append(written, receivers...)
		}
	}
	for _, method := range []string{"copyInto", "transform"} { // These change an argument.
		if _, isCalled := java.Receivers[method]; isCalled {
			written = append(written, java.Variables...)
		}
	}
	for _, call := range java.Calls {
		if call.Name == "raiseFault" && len(call.Literals) == 2 && call.Literals[1] != nil {
			read = append(read, *call.Literals[1])
		}
	}
	code.Reads = javacode.Variables(code, read)
	code.Writes = slices.DeleteFunc(javacode.Variables(code, written), func(v *model.Variable) bool { return !code.KeepsWritesTo(v) })
}

func changesItsObject(method string) bool {
	return strings.HasPrefix(method, "set") || slices.Contains(strings.Fields("unset createDataObject add addAll remove clear detach delete"), method)
}
