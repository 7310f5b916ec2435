package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

const optionalAdvice = `; if it is optional, add ignoreMissingFromData="yes" to the copy`

// source evaluates a from-spec to one node. If it is optional, selecting nothing is no error.
func (r *run) source(f *kernel.Frame, from *model.From, optional bool) (n xpath.Node, found bool, err error) {
	return r.firstSource(f, from, optional, r.process.Habits.CopiesEveryNode)
}

// sources evaluates a from-spec to any number of nodes.
func (r *run) sources(f *kernel.Frame, from *model.From) (xpath.NodeSet, error) {
	r.sourceValue = nil
	first, found, err := r.firstSource(f, from, true, true)
	if !found {
		return nil, err
	}
	if all, isNodes := r.sourceValue.(xpath.NodeSet); isNodes {
		return all, nil
	}
	return xpath.NodeSet{first}, nil
}

// firstSource returns the first node of a from-spec, and leaves the value of its expression in r.sourceValue, unless
// that is just this node.
func (r *run) firstSource(f *kernel.Frame, from *model.From, optional, mayBeSeveral bool) (n xpath.Node, found bool, err error) {
	at := xpath.Context{}
	e := from.Expr
	switch {
	case from.Literal != nil:
		return xpath.Node{Tree: from.Literal}, true, nil
	case from.PartnerLink != nil:
		n.Tree, err = r.endpointReference(f, from.PartnerLink, from.MyRole)
		return n, err == nil, err
	case from.Header != nil:
		at.Node.Tree, found, err = r.readHeader(f, from.Location)
		if err != nil || (optional && !found) {
			return n, false, err
		}
		e = from.Query
		if e == nil {
			return at.Node, true, nil
		}
	case from.Variable != nil:
		at.Node.Tree, err = r.read(f, from.Variable, partOf(from.Location))
		if err != nil {
			return n, false, err
		}
		if from.Alias != nil {
			n, err = findProperty(from.Alias, at.Node.Tree, r.account)
			if err != nil && optional {
				return n, false, nil
			}
			return n, err == nil, err
		}
		e = from.Query
		if e == nil {
			return r.wholeValue(from.Variable, from.Part, at.Node.Tree), true, nil
		}
	case e.XPath != nil && e.XPath.IsVariable(): // XPath would make a number of it, and so 10.5 of 10.50.
		ref := e.Refs[0]
		return r.source(f, &model.From{Location: model.Location{Variable: ref.Variable, Part: ref.Part}}, optional)
	}
	env := r.env(f, e)
	n, result, err := env.selectNode(at)
	if err != nil {
		return n, false, err
	}
	r.sourceValue = result
	if result == nil {
		return n, true, nil
	}
	nodes, isNodes := result.(xpath.NodeSet)
	if !isNodes {
		return r.asText(xpath.StringOf(result, r.account)), true, nil
	}
	if len(nodes) == 0 && optional {
		return n, false, nil
	}
	if len(nodes) > 1 && mayBeSeveral {
		return nodes[0], true, nil
	}
	n, err = env.single(nodes, at, optionalAdvice)
	return n, err == nil, err
}

// wholeValue is what a copy reads of a variable or part. A simple value is text, so its target keeps its attributes.
func (r *run) wholeValue(v *model.Variable, part *wsdl.Part, holder *xmltree.Node) xpath.Node {
	if element, t := declaredAs(v, part); element == nil && t != nil && t.IsSimple() && !isNil(holder) {
		return r.asText(r.account.Text(holder))
	}
	return xpath.Node{Tree: holder}
}

// sourceError is what a copy makes of the failure to read its source.
func (r *run) sourceError(c *model.Copy, err error) error {
	if err != nil && c.IgnoreUninitializedFromVariable && asFault(err).Name == standardPrefix+"uninitializedVariable" {
		return nil
	}
	if err != nil && c.IgnoreMissingFromData && r.process.Habits.IgnoresMissingVariableData && isEmptySelection(err) {
		return nil
	}
	return err
}
