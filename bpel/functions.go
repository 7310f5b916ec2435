package bpel

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/project"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xslt"
)

// functionSpaces are the namespaces of the versions of BPEL. Files mix them, so each has the functions of all.
var functionSpaces = []string{
	model.Namespace,
	wsdl.DraftNamespace,
	wsdl.BPEL11Namespace,
}

func (b *binder) bindFunction(name xml.Name, args []xpath.Argument) (slot int, err error) {
	call := &model.Call{Kind: model.Custom, Name: name, Pos: b.expr.Pos}
	text := written(b.element, name)
	library, isOffered := b.Libraries[name.Space]
	ofBPEL := slices.Contains(functionSpaces, name.Space)
	switch {
	case name.Space == "" && !isOffered && xpath.IsFunction2(name.Local):
		return 0, fmt.Errorf("XPath 1.0 has no function %s(); for that of XPath 2.0, set the language to %q", name.Local, wsdl.XPath2)
	case name.Space == "" && !isOffered:
		return 0, fmt.Errorf("XPath 1.0 has no function %s()", name.Local)
	case ofBPEL && name.Local == "getLinkStatus":
		b.getLinkStatus(call, args)
	case b.usage == asJoin && ofBPEL:
		b.Refuse(b.element, "SA00028", "a join condition sees only its links; move %s() into a transition condition", text)
	case b.usage == asJoin:
		b.Refuse(b.element, "SA00073", "a join condition sees only its links; move %s() into a transition condition", text)
	case isOffered && library.Bind != nil:
		err = b.bindOffered(call, library, args)
	case isOffered:
		call.Kind = model.Offered
		call.Prefixes = prefixesAt(b.element)
		call.Function, err = library.Find(name.Local, len(args))
		if library.NamesTask != nil && library.NamesTask(name.Local) && len(args) > 0 {
			if b.usage.inSearch() {
				return 0, fmt.Errorf("a search cannot call %s(); assign the result to a variable, and search by that", text)
			}
			b.taskReferences = append(b.taskReferences, taskReference{b.element, args[0]})
		}
	case b.usage.inSearch() && (!ofBPEL || name.Local == "doXslTransform"):
		return 0, fmt.Errorf("a search cannot call %s(); assign the result to a variable, and search by that", text)
	case !ofBPEL:
		b.warnOfCustom(name)
	case name.Local == "getVariableData":
		b.getVariableData(call, args)
	case name.Local == "getVariableProperty":
		call.Kind = model.GetVariableProperty
		b.getVariableProperty(call, args)
	case name.Local == "doXslTransform":
		call.Kind = model.DoXslTransform
		b.doXslTransform(call, args)
	default:
		return 0, fmt.Errorf("WS-BPEL 2.0 has no function %s(), only getVariableProperty and doXslTransform; a variable is read as $variable.part", name.Local)
	}
	return b.addCall(call), err
}

func (b *binder) warnOfCustom(name xml.Name) {
	b.Warn(b.element, "BR105", "%s() is no function of XPath 1.0 or WS-BPEL; the embedding program must bind %s", written(b.element, name), xmltree.Clark(name))
}

// bindOffered asks a library for a function. One that it lacks is left to the embedding program.
func (b *binder) bindOffered(call *model.Call, library function.Library, args []xpath.Argument) error {
	binding, err := library.Bind(function.Site{Name: call.Name.Local, Arguments: args, Pos: call.Pos})
	switch {
	case errors.Is(err, function.ErrUnknown) && !b.usage.inSearch():
		b.warnOfCustom(call.Name)
		return nil
	case err != nil:
		return err
	}
	call.Kind = model.Offered
	call.Prefixes = prefixesAt(b.element)
	call.Function = binding.Function
	call.Naming = binding.Naming
	if call.Naming > 0 {
		b.getVariableData(call, args[:call.Naming:call.Naming])
	}
	return nil
}

func (b *binder) addCall(call *model.Call) int {
	b.expr.Calls = append(b.expr.Calls, call)
	return len(b.expr.Calls) - 1
}

// bindComputed binds a variable that a dialect offers.
func (b *binder) bindComputed(name xml.Name) (slot int, ok bool) {
	variable := b.Libraries[name.Space].Variables[name.Local]
	if variable == nil || b.usage == asJoin {
		return 0, false
	}
	return b.addCall(&model.Call{Kind: model.Offered, Name: name, Pos: b.expr.Pos, Function: variable}), true
}

// prefixesAt returns the declarations in scope, on an element that does not keep the file's tree alive.
func prefixesAt(e *element) *xmltree.Node {
	holder := xmltree.NewElement(xml.Name{Local: "prefixes"})
	for _, binding := range xpath.InScope(e) {
		xmltree.Declare(holder, binding.Prefix, binding.URI)
	}
	return holder
}

func (b *binder) getLinkStatus(call *model.Call, args []xpath.Argument) {
	switch {
	case b.usage != asJoin:
		b.Refuse(b.element, "BR103", "getLinkStatus can be used only in a <joinCondition>")
	case len(args) != 1 || !args[0].IsLiteral:
		b.Refuse(b.element, "SA00073", "getLinkStatus takes one name in quotes, as in getLinkStatus('link')")
	default:
		call.Kind = model.Reference
		call.Slot = b.slotOf(model.Ref{Link: b.incoming(args[0].Literal)})
	}
}

func (b *binder) getVariableData(call *model.Call, args []xpath.Argument) {
	computed := func(a xpath.Argument) bool { return !a.IsLiteral }
	if last := len(args) - 1; b.Habits.QueriesMayBeComputed && (last == 1 || last == 2) && computed(args[last]) {
		call.QueryIsComputed = true
		call.Prefixes = prefixesAt(b.element)
		args = args[:last:last]
	}
	wrongCount := len(args) < 1 || len(args) > 3
	if wrongCount || slices.ContainsFunc(args, computed) || args[0].Literal == "" {
		b.Refuse(b.element, "BR103", "%s takes a variable, and perhaps a part and a query, each in quotes; for a computed path write $variable.part/path", call.Name.Local)
		return
	}
	args = append(args, xpath.Argument{}, xpath.Argument{})
	ref := model.Ref{Variable: b.access(b.node, b.element, args[0].Literal, reads)}
	part, query := args[1].Literal, args[2].Literal
	switch v := ref.Variable; {
	case !hasType(v):
	case v.Message == nil && query == "": // Oracle's tools leave out the part that such a variable does not have.
		query = part
	case part != "":
		ref.Part = b.partOf(b.element, v, part)
	case v.Message != nil && !b.Habits.MessagesAreElements:
		b.Refuse(b.element, "BR103", "%q is a whole message, and an expression can use only its parts; give getVariableData one of %s", v.Name, finding.Quoted(v.Message.PartNames()))
	}
	ref.Part, query = b.standardQuery(query, ref.Variable, ref.Part)
	call.Kind = model.Reference
	call.Slot = b.slotOf(ref)
	if query != "" {
		queryUsage := asTemplate
		if b.usage.inSearch() {
			queryUsage = asSearchQuery
		}
		call.Query = b.compileExpr(b.node, b.element, query, queryUsage)
	}
}

func (b *binder) getVariableProperty(call *model.Call, args []xpath.Argument) {
	if len(args) != 2 || !args[0].IsLiteral || !args[1].IsLiteral || args[0].Literal == "" {
		b.Refuse(b.element, "SA00030", "getVariableProperty takes two names in quotes, as in getVariableProperty('variable', 'prefix:property')")
		return
	}
	v := b.access(b.node, b.element, args[0].Literal, reads)
	if _, err := b.quotedName(args[1]); err != nil {
		b.Refuse(b.element, "SA00031", "the second argument of getVariableProperty must name a property: %v", err)
		return
	}
	call.Property = model.Location{Variable: v, Alias: b.aliasOf(b.element, v, b.property(b.element, args[1].Literal))}
}

// quotedName reads an argument that holds a QName. As in XPath, a name without a prefix has no namespace.
func (b *binder) quotedName(arg xpath.Argument) (xml.Name, error) {
	if !arg.IsLiteral {
		return xml.Name{}, errors.New("write the name in quotes")
	}
	name, err := xmltree.ResolveQName(b.element, arg.Literal)
	if !strings.Contains(arg.Literal, ":") {
		name.Space = ""
	}
	return name, err
}

func (b *binder) doXslTransform(call *model.Call, args []xpath.Argument) {
	if len(args) < 2 || len(args)%2 != 0 {
		b.Refuse(b.element, "SA00040", "doXslTransform takes a stylesheet, a source, and then pairs of a name and a value; here it has %d arguments", len(args))
	}
	for i := 2; i+1 < len(args); i += 2 {
		name, err := b.quotedName(args[i])
		if err != nil {
			b.Refuse(b.element, "SA00041", "argument %d of doXslTransform must name a parameter of the stylesheet: %v", i+1, err)
		}
		call.Parameters = append(call.Parameters, name)
	}
	if len(args) == 0 {
		return
	}
	if !args[0].IsLiteral {
		b.Refuse(b.element, "SA00039", "the stylesheet of doXslTransform is loaded with the process; write its path in quotes")
		return
	}
	call.Href = args[0].Literal
	b.loadStylesheet(call)
}

func (b *binder) loadStylesheet(call *model.Call) {
	path, err := project.Resolve(b.File, call.Href)
	if located := b.Located(call.Href); located != "" {
		path, err = located, nil
	}
	if err == nil {
		_, err = b.Files.Parse(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		b.Warn(b.element, "BR104", "stylesheet %q will raise xsltStylesheetNotFound: %v", call.Href, err)
		return
	}
	s, loaded := b.stylesheets[path]
	if !loaded {
		s.err = err
		if err == nil {
			s.compiled, s.err = b.CompileStylesheet(path)
		}
		b.ReportFurtherErrors(s.err, "BR104")
		b.stylesheets[path] = s
	}
	call.Stylesheet = s.compiled
	call.StylesheetError = s.err
	if cause, ok := errors.AsType[*xslt.Error](s.err); ok && cause.Unsupported {
		b.Tolerate(b.element, "BR104", "stylesheet %q needs what this engine does not have: %v", call.Href, s.err)
	} else if s.err != nil {
		b.Warn(b.element, "BR104", "stylesheet %q will raise subLanguageExecutionFault: %v", call.Href, s.err)
	}
}
