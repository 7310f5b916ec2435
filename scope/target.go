package scope

import (
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// target evaluates the to-spec of a copy to one node of a variable.
func (r *run) target(f *kernel.Frame, c *model.Copy) (target, error) {
	path, err := r.pathTo(f, &c.To, r.replaceable)
	if err != nil || path.env == nil {
		return path.whole, err
	}
	return r.targetWithin(path.whole, path.env, path.at, c)
}

// targetPath is a value that may be changed, and the expression that selects within it.
type targetPath struct {
	whole target
	env   *environment // nil if the target is the whole value
	at    xpath.Context
}

// pathTo prepares a to-spec. If that is a whole variable or part, openWhole makes it writable.
func (r *run) pathTo(f *kernel.Frame, to *model.To, openWhole func(*kernel.Frame, *model.Variable, *wsdl.Part) target) (targetPath, error) {
	if to.Expr != nil {
		env := r.env(f, to.Expr)
		if variableOf(*to) == nil {
			if _, err := env.eval(xpath.Context{}); err != nil {
				return targetPath{}, err
			}
			return targetPath{}, standardFault("selectionFailure", "%s is no place in a variable; begin it with $variable", to.Expr.Text)
		}
		env.asNode, _ = to.Expr.XPath.LeadingVariable()
		ref := to.Expr.Refs[env.asNode]
		if to.Expr.XPath.IsVariable() {
			return targetPath{whole: openWhole(f, ref.Variable, ref.Part)}, nil
		}
		return targetPath{whole: r.writable(f, ref.Variable, ref.Part), env: env}, nil
	}
	query := to.Query
	if to.Alias != nil && to.Alias.Query != nil {
		query = &model.Expr{Text: "property " + to.Alias.Property.Name.Local, XPath: to.Alias.Query}
	}
	if query == nil {
		return targetPath{whole: openWhole(f, to.Variable, partOf(to.Location))}, nil
	}
	whole := r.writable(f, to.Variable, partOf(to.Location))
	return targetPath{whole: whole, env: r.env(f, query), at: xpath.Context{Node: whole.Node}}, nil
}

// selectTargets evaluates the expression of a to-spec.
func (env *environment) selectTargets(at xpath.Context) (xpath.NodeSet, error) {
	result, err := env.eval(at)
	if err != nil {
		return nil, err
	}
	return env.asTargets(result)
}

// asTargets fails unless the value of a to-spec is nodes.
func (env *environment) asTargets(result xpath.Value) (xpath.NodeSet, error) {
	nodes, isNodes := result.(xpath.NodeSet)
	if !isNodes {
		return nil, standardFault("selectionFailure", "%s is the value %.80q, not a place in a variable", env.expr.Text, result.String())
	}
	return nodes, nil
}

// targetWithin finds the target in a value, and creates it if the copy or the deployment asks for that.
func (r *run) targetWithin(whole target, env *environment, at xpath.Context, c *model.Copy) (target, error) {
	only, result, err := env.selectNode(at)
	if result == nil {
		return narrow(whole, only, err)
	}
	nodes, err := env.asTargets(result)
	if err != nil {
		return whole, err
	}
	var advice string
	if len(nodes) == 0 {
		advice = createAdvice()
	}
	if len(nodes) == 0 && r.createsTarget(whole, c) {
		gap, ok := env.expr.XPath.Gap(at, env, r.account)
		if ok && (!gap.Skips() || r.process.Habits.CreatesEarlierRepetitions) {
			return r.create(whole, gap)
		}
		advice = uncreatableAdvice
	}
	if len(nodes) > 1 && r.process.Habits.CopiesEveryNode {
		nodes = nodes[:1]
	}
	n, err := env.single(nodes, at, advice)
	return narrow(whole, n, err)
}

// createsTarget tells whether a copy creates its target if that is missing. It does where a skeleton was cut short, since the
// target may be among what was left out.
func (r *run) createsTarget(whole target, c *model.Copy) bool {
	habits := &r.process.Habits
	if c.InsertMissingToData || r.settings.CreateTargets || habits.CreatesMissingTargets {
		return true
	}
	return habits.FirstWriteBuildsSkeleton && whole.typ != nil && whole.typ.Skeleton().IsCut
}

// narrow makes a target of a node, which must lie in the value that was made writable.
func narrow(whole target, n xpath.Node, err error) (target, error) {
	if err != nil || n == whole.Node {
		return whole, err
	}
	top := n.Tree
	for top.Parent != nil {
		top = top.Parent
	}
	if top != whole.Tree || n.Attr < 0 {
		return whole, standardFault("selectionFailure", "the target is not an element, attribute or text of the variable")
	}
	return target{Node: n}, nil
}
