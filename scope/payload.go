package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// checkPartCount guards against a message that was read by another version of the process, with other parts.
func checkPartCount(body message.Body, t *wsdl.Message) error {
	body = body.Parts()
	if len(body) != len(t.Parts) {
		return standardFault("mismatchedAssignmentFailure", "the message has %d parts, but %s has %d in this version of the process", len(body), t.Name.Local, len(t.Parts))
	}
	return nil
}

// unpack stores a message in its variables.
func (r *run) unpack(f *kernel.Frame, p model.Payload, body message.Body) error {
	if v := p.Variable; v != nil {
		r.in.Set(declaringFrame(f, &v.Declaration), programNode(v.ID), &value{Parts: slices.Clone(body)})
	}
	return r.atomically(func() error {
		for _, from := range p.Parts {
			if err := r.unpackPart(f, from, body[from.Part.Index]); err != nil {
				return err
			}
		}
		return nil
	})
}

// unpackPart stores a part, or a parameter in it.
func (r *run) unpackPart(f *kernel.Frame, from model.PartVariable, source *xmltree.Node) error {
	if from.Parameter != nil {
		source = r.parameterIn(source, from.Parameter)
	}
	if source == nil || (r.process.Habits.UnsetIsNil && isNil(source)) {
		r.setPart(r.edit(f, from.Variable), 0, nil)
		return nil
	}
	return r.replace(r.writable(f, from.Variable, nil), xpath.Node{Tree: source}, false)
}

// parameterIn returns the child of a wrapper that is a parameter, or nil. Senders differ in whether they qualify it.
func (r *run) parameterIn(wrapper *xmltree.Node, parameter *model.Parameter) *xmltree.Node {
	for child := range xmltree.Elements(wrapper) {
		r.account.Work(1)
		if child.Data == parameter.Name.Local {
			return child
		}
	}
	return nil
}

// pack makes a message from its variables.
func (r *run) pack(f *kernel.Frame, p model.Payload) (message.Body, error) {
	if p.Message == nil {
		return nil, nil
	}
	if p.Variable != nil {
		body, err := r.share(f, p.Variable)
		return body.WithHeaders(valueOf(f, p.Variable).headers()), err
	}
	body := make(message.Body, len(p.Message.Parts))
	if p.IsWrapped {
		body[0] = xmltree.NewElement(p.Message.Parts[0].Root())
	}
	for _, to := range p.Parts {
		element, err := r.packPart(f, to)
		switch {
		case err != nil:
			return nil, err
		case to.Parameter == nil:
			body[to.Part.Index] = element
		case element == nil:
		case height(element) >= maxValueDepth:
			return nil, errTooDeep()
		default:
			xmltree.Append(body[to.Part.Index], element)
		}
	}
	if missing := slices.Index(body, nil); missing >= 0 {
		return nil, standardFault("uninitializedVariable", "no variable gives part %q of the message", p.Message.Parts[missing].Name)
	}
	return body, nil
}

// packPart makes the element of a part or a parameter. It returns nil for a parameter that is left out.
func (r *run) packPart(f *kernel.Frame, to model.PartVariable) (*xmltree.Node, error) {
	declared := model.Parameter{Name: to.Part.Root(), Nillable: to.Part.Element == nil || to.Part.Element.Nillable}
	if to.Parameter != nil {
		declared = *to.Parameter
	}
	element := xmltree.NewElement(declared.Name)
	switch standsForNil := r.standsForNil(f, to.Variable); {
	case standsForNil && declared.Nillable:
		xmltree.Declare(element, "xsi", xmltree.XSINamespace)
		xmltree.SetAttr(element, xmltree.XSINamespace, "nil", "true")
		return element, nil
	case standsForNil && declared.Optional:
		return nil, nil
	}
	source, err := r.read(f, to.Variable, nil)
	if err != nil {
		return nil, err
	}
	replaceContent(element, r.account.Copy(source))
	return element, nil
}

// standsForNil carries out model.Habits.UnsetIsNil.
func (r *run) standsForNil(f *kernel.Frame, v *model.Variable) bool {
	return r.process.Habits.UnsetIsNil && valueOf(f, v).empty()
}
