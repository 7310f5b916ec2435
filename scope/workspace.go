package scope

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// workspace is one run of some code. It implements model.Workspace, and must be used inside run.atomically.
type workspace struct {
	run     *run
	frame   *kernel.Frame
	code    *model.Code
	written []*model.Variable
}

func (r *run) newWorkspace(f *kernel.Frame, code *model.Code) *workspace {
	return &workspace{run: r, frame: f, code: code}
}

func (w *workspace) Step() model.Step {
	r := w.run
	return model.Step{
		Process: r.process.Name.Local, Instance: r.in.ID.String(), Activity: r.Describe(w.frame.Node).Name,
		Now: r.in.Now, Schemas: r.process.Schemas, Account: r.account, Budget: r.in.Budget,
	}
}

func (w *workspace) variable(name string) (*model.Variable, error) {
	v := w.code.Visible[name]
	if v == nil {
		return nil, fmt.Errorf("there is no variable %q here; there are: %s", name, strings.Join(slices.Sorted(maps.Keys(w.code.Visible)), ", "))
	}
	return v, nil
}

func (w *workspace) noteWritten(v *model.Variable) {
	if !slices.Contains(w.written, v) {
		w.written = append(w.written, v)
	}
}

func (w *workspace) Read(v *model.Variable, part *wsdl.Part) *xmltree.Node {
	return valueOf(w.frame, v).part(part)
}

func (w *workspace) Edit(v *model.Variable, part *wsdl.Part) *xmltree.Node {
	w.noteWritten(v)
	return w.run.writable(w.frame, v, part).Tree
}

func (w *workspace) WillChange(n *xmltree.Node) {
	w.run.account.Hold(xmltree.NodeSize)
	if val := w.run.saveNode(n); val != &noValue {
		val.forgetTracking()
	}
}

func (w *workspace) Replace(v *model.Variable, part *wsdl.Part, holder *xmltree.Node) {
	w.noteWritten(v)
	if name := rootName(v, part); holder != nil && xmltree.Name(holder) != name {
		holder.Data, holder.NamespaceURI, holder.Prefix = name.Local, name.Space, ""
	}
	val := w.run.edit(w.frame, v)
	w.run.setPart(val, indexOf(part), holder)
	val.owned |= 1 << indexOf(part)
}

func (w *workspace) query(place model.Place) *model.Expr {
	if place.Query == "" {
		return nil
	}
	call := &model.Call{Pos: w.code.Pos, Prefixes: w.code.Prefixes}
	return w.run.computedQuery(call, model.Ref{Variable: place.Variable, Part: place.Part}, xpath.String(place.Query))
}

func (w *workspace) Select(place model.Place) (xpath.Value, error) {
	if query := w.query(place); query != nil {
		env := &environment{run: w.run, frame: w.frame}
		return env.query(model.Ref{Variable: place.Variable, Part: place.Part}, query)
	}
	holder, err := w.run.read(w.frame, place.Variable, place.Part)
	return xpath.NodeSet{{Tree: holder}}, err
}

func (w *workspace) Assign(to model.Place, source *xmltree.Node) error {
	w.noteWritten(to.Variable)
	return w.run.copy(w.frame, &model.Copy{
		Pos:  w.code.Pos,
		From: model.From{Literal: source},
		To:   model.To{Location: model.Location{Variable: to.Variable, Part: to.Part, Query: w.query(to)}},
	})
}

func (w *workspace) LinkIsTrue(l *model.Link) bool {
	status, _ := w.run.link(w.frame, l)
	return status.True
}

func (w *workspace) CaughtFault() *message.Fault {
	for f := w.frame; f != nil; f = f.Parent {
		if f.Phase == catching {
			return readState(f).Fault
		}
	}
	return nil
}

func (w *workspace) WithData(fault *message.Fault, v *model.Variable) error {
	for _, part := range partsOf(v) {
		holder, err := w.run.read(w.frame, v, part)
		if err != nil {
			return err
		}
		fault.Data = append(fault.Data, w.run.account.Copy(holder)) // The value itself is about to be restored.
	}
	if v.Message != nil {
		fault.MessageType = xmltree.Clark(v.Message.Name)
	}
	return fault
}

func (w *workspace) Log(line string) {
	w.run.chargeActivity()
	w.run.in.Record(w.frame, kernel.Logged, fmt.Sprintf("%.*s", longestLog, line))
}
