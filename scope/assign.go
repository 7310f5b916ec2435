package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

func (r *run) assign(f *kernel.Frame, a *model.Assign) error {
	const usualVariables = 8
	written := make([]*model.Variable, 0, usualVariables)
	err := r.atomically(func() error {
		for _, c := range a.Copies {
			if err := r.attempt(func() error { return r.copy(f, c) }); err != nil {
				return r.locateAt(err, c.Pos, f.Node)
			}
			if v := variableOf(c.To); v != nil && !slices.Contains(written, v) {
				written = append(written, v)
			}
		}
		if a.Validate {
			return r.validateAll(f, written, true)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.recordAndComplete(f, summarize(f, written))
}

// variableOf returns the variable that a copy writes to, if any.
func variableOf(to model.To) *model.Variable {
	if to.Expr != nil && to.Expr.XPath != nil {
		if slot, ok := to.Expr.XPath.LeadingVariable(); ok {
			return to.Expr.Refs[slot].Variable
		}
	}
	return to.Variable
}

// longestSummarizedValue is the length, in bytes, up to which the history shows a value.
const longestSummarizedValue = 32

// summarize names variables for the history, with their values where those are short and simple.
func summarize(f *kernel.Frame, variables []*model.Variable) string {
	const usualLength = 128
	text := make([]byte, 0, usualLength)
	for i, v := range variables {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(text, v.Name...)
		if holder := valueOf(f, v).part(nil); holder != nil && v.Type != nil && v.Type.IsSimple() {
			if short := xmltree.Text(holder); len(short) <= longestSummarizedValue {
				text = append(append(text, '='), short...)
			}
		}
	}
	return string(text)
}

func isWholeMessage(l model.Location) bool {
	return l.Variable != nil && l.Variable.Message != nil && l.Part == nil && l.Alias == nil && l.Header == nil && l.Query == nil
}

func (r *run) copy(f *kernel.Frame, c *model.Copy) error {
	if c.Edit != nil {
		return r.applyEdit(f, c)
	}
	if isWholeMessage(c.From.Location) || isWholeMessage(c.To.Location) {
		return r.copyMessage(f, c)
	}
	r.sourceValue = nil
	source, found, err := r.source(f, &c.From, c.IgnoreMissingFromData)
	if !found {
		return r.sourceError(c, err)
	}
	switch {
	case c.To.PartnerLink != nil:
		return r.setEndpoint(f, c.To.PartnerLink, source)
	case c.To.Header != nil:
		err = r.copyToHeader(f, c, source)
	case isInMessageElement(c.To):
		err = r.copyToMessageElement(f, c, source)
	default:
		err = r.copyToValue(f, c, source)
	}
	if err != nil || !r.process.Habits.FirstCopySetsAllParts {
		return err
	}
	if v := variableOf(c.To); v.Message != nil {
		r.setUnsetParts(valueOf(f, v), v.Message)
	}
	return nil
}

// copyToValue writes a variable that is no message, or a part, or a place in either.
func (r *run) copyToValue(f *kernel.Frame, c *model.Copy, source xpath.Node) error {
	to, err := r.target(f, c)
	if err != nil {
		return err
	}
	if c.KeepsElements && isElement(source) && xmltree.FirstElement(source.Tree) != nil {
		to.simple = false
	}
	if sources, _ := r.sourceValue.(xpath.NodeSet); len(sources) > 1 && isElement(to.Node) && to.Tree.Parent != nil {
		return r.replaceRepeatedly(to, slices.Clone(sources), c.KeepSrcElementName)
	}
	return r.replaceFor(c, to, r.asWritten(c, to, source))
}

// replaceFor is replace, as a copy of this process asks for it.
func (r *run) replaceFor(c *model.Copy, to target, source xpath.Node) error {
	to.keepsAttributes = r.process.Habits.TargetsKeepAttributes
	return r.replace(to, source, c.KeepSrcElementName)
}

func (r *run) copyMessage(f *kernel.Frame, c *model.Copy) error {
	from, to := c.From.Variable, c.To.Variable
	switch {
	case !isWholeMessage(c.From.Location):
		return standardFault("mismatchedAssignmentFailure", "%q is a message, which only a whole message can replace; name one of its parts", to.Name)
	case !isWholeMessage(c.To.Location):
		return standardFault("mismatchedAssignmentFailure", "%q is a message, which can only replace a whole message; name one of its parts", from.Name)
	case from.Message != to.Message:
		return standardFault("mismatchedAssignmentFailure", "%q is a %s, but %q is a %s; copy their parts", from.Name, from.Message.Name.Local, to.Name, to.Message.Name.Local)
	}
	source := valueOf(f, from)
	if source.empty() && len(from.Message.Parts) > 0 {
		return r.sourceError(c, uninitialized(from.Name))
	}
	val := r.edit(f, to)
	for i, part := range from.Message.Parts {
		r.account.Share(source.part(part))
		r.setPart(val, i, source.part(part))
		source.owned = 0
		val.owned = 0
	}
	for _, entry := range source.headers().Entries {
		r.account.Share(entry)
	}
	r.setHeaders(val, source.headers())
	return nil
}

func partOf(l model.Location) *wsdl.Part {
	if l.Alias != nil {
		return l.Alias.Part
	}
	return l.Part
}
