package scope

import (
	"encoding/xml"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

func (env *environment) Call(slot int, _ xpath.Context, args []xpath.Value) (xpath.Value, error) {
	switch call := env.expr.Calls[slot]; call.Kind {
	case model.GetVariableProperty:
		holder, err := env.run.readHolderOfProperty(env.frame, call.Property.Variable, call.Property.Alias)
		if err != nil {
			return nil, err
		}
		found, err := findProperty(call.Property.Alias, holder, env.run.account)
		if err != nil {
			return nil, err
		}
		return env.run.propertyValue(call.Property.Alias.Property, found), nil
	case model.DoXslTransform:
		return env.run.noteFreshTree(env.transform(call, args))
	case model.Reference:
		return env.reference(call, args)
	case model.Offered:
		return env.run.noteFreshTree(env.callOffered(call, args))
	default:
		return env.run.callFunction(call, args)
	}
}

// noteFreshTree passes on the result of a function that returns only new trees.
func (r *run) noteFreshTree(result xpath.Value, err error) (xpath.Value, error) {
	if nodes, ok := result.(xpath.NodeSet); ok && len(nodes) == 1 {
		r.freshTree = nodes[0].Tree
	}
	return result, err
}

// reference is getVariableData or getLinkStatus.
func (env *environment) reference(call *model.Call, args []xpath.Value) (xpath.Value, error) {
	ref := env.expr.Refs[call.Slot]
	switch {
	case call.Function != nil:
		return env.callOnPlace(call, args)
	case call.QueryIsComputed:
		return env.query(ref, env.run.computedQuery(call, ref, args[len(args)-1]))
	case call.Query != nil:
		return env.query(ref, call.Query)
	case ref.Link == nil && !call.IsTested && env.run.process.Habits.VariableDataIsANode:
		holder, err := env.run.read(env.frame, ref.Variable, ref.Part)
		if err != nil {
			return nil, err
		}
		return xpath.NodeSet{{Tree: holder}}, nil
	}
	return env.Variable(call.Slot)
}

// callOnPlace calls a function whose first arguments name a place in a variable.
func (env *environment) callOnPlace(call *model.Call, args []xpath.Value) (xpath.Value, error) {
	ref := env.expr.Refs[call.Slot]
	holder, err := env.run.read(env.frame, ref.Variable, ref.Part)
	if err != nil {
		return nil, err
	}
	query := call.Query
	if call.QueryIsComputed {
		query = env.run.computedQuery(call, ref, args[call.Naming-1])
	}
	var selected xpath.Value = xpath.NodeSet{{Tree: holder}}
	if query != nil {
		inner := &environment{run: env.run, frame: env.frame, expr: query, asNode: noSlot, onlyViews: true}
		selected, err = inner.eval(xpath.Context{Node: xpath.Node{Tree: holder}})
		if err != nil {
			return nil, err
		}
	}
	return env.callOffered(call, append([]xpath.Value{selected}, args[call.Naming:]...))
}

// computedQuery compiles a query that an expression has made. It may come from a message, so it sees no variables.
func (r *run) computedQuery(call *model.Call, ref model.Ref, arg xpath.Value) *model.Expr {
	const compilingWork, compiledSize = 20, 100 // Both are for each byte of the text.
	text := xpath.StringOf(arg, r.account)
	r.account.Work(compilingWork * len(text))
	r.account.Hold(compiledSize * len(text))
	query := &model.Expr{Text: r.process.Habits.LeadingSlash.Rewrite(text, rootName(ref.Variable, ref.Part).Local), Pos: call.Pos}
	query.XPath, query.Broken = xpath.Compile(query.Text, xpath.Static{
		Namespace: func(prefix string) (string, bool) { return xmltree.LookupPrefix(call.Prefixes, prefix) },
	})
	return query
}

// query is getVariableData with a query, which must not select more or less than one node.
func (env *environment) query(ref model.Ref, query *model.Expr) (xpath.Value, error) {
	holder, err := env.run.read(env.frame, ref.Variable, ref.Part)
	if err != nil {
		return nil, err
	}
	inner := &environment{run: env.run, frame: env.frame, expr: query, asNode: noSlot}
	at := xpath.Context{Node: xpath.Node{Tree: holder}}
	result, err := inner.eval(at)
	nodes, isNodes := result.(xpath.NodeSet)
	if len(nodes) > 1 && env.run.process.Habits.VariableDataMayBeSeveralNodes {
		return nodes, nil
	}
	if len(nodes) > 1 {
		return nil, standardFault("selectionFailure", "%s selects %d nodes, but getVariableData needs one; for all of them write $variable.part/path", query.Text, len(nodes))
	}
	if isNodes {
		_, err = inner.single(nodes, at, "")
	}
	return result, err
}

func (env *environment) contextOf(call *model.Call) function.Context {
	r := env.run
	context := function.Context{
		Process: r.process.Name, Properties: r.process.Properties, Instance: r.in.ID.String(), Now: r.in.Now, Prefixes: call.Prefixes,
		Account: r.account, Tasks: env,
	}
	if !r.isSearch {
		context.Numbers = r.in
		context.Faults = env
	}
	return context
}

// HandledFault implements function.Faults.
func (env *environment) HandledFault() (function.Fault, bool) {
	for f := env.frame; f != nil; f = f.Parent {
		if _, isScope := env.run.activities[f.Node].(*model.Scope); isScope && f.Phase == catching {
			fault := readState(f).Fault
			return function.Fault{Name: fault.QName(), Reason: fault.Reason, Data: fault.Data.Parts()}, true
		}
	}
	return function.Fault{}, false
}

func (env *environment) callOffered(call *model.Call, args []xpath.Value) (xpath.Value, error) {
	result, err := call.Function.Call(env.contextOf(call), args)
	if err != nil {
		return nil, fmt.Errorf("%s(): %w", call.Name.Local, err)
	}
	if !env.expr.XPath.Version2() {
		result = xpath.Plain(result)
	}
	return result, nil
}

func (env *environment) transform(call *model.Call, args []xpath.Value) (xpath.Value, error) {
	source, _ := args[1].(xpath.NodeSet)
	switch {
	case len(source) != 1 || !isElement(source[0]):
		return nil, standardFault("xsltInvalidSource", "the source for %s must be exactly one element", call.Href)
	case call.StylesheetError != nil:
		return nil, call.StylesheetError
	case call.Stylesheet == nil:
		return nil, standardFault("xsltStylesheetNotFound", "%s is not in the deployment", call.Href)
	}
	const firstValue = 3 // The stylesheet and the source come first, and then pairs of a name and a value.
	parameters := map[xml.Name]xpath.Value{}
	for i, name := range call.Parameters {
		parameters[name] = xpath.Plain(args[firstValue+2*i])
	}
	result, err := call.Stylesheet.Transform(env.contextOf(call), source[0].Tree, parameters)
	if err != nil {
		return nil, err
	}
	return xpath.NodeSet{{Tree: result}}, nil
}
