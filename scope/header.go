package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// A SOAP header that is no part of a message lives among the headers at the end of the variable's value. Values share
// their headers, so those are replaced and never changed.

func (val *value) headers() message.Headers {
	if val == nil {
		return message.Headers{}
	}
	return val.Parts.Headers()
}

func (r *run) setHeaders(val *value, headers message.Headers) {
	was := val.headers()
	if len(was.Entries) == 0 && len(headers.Entries) == 0 {
		return
	}
	r.undo.others = append(r.undo.others, func() { val.Parts = val.Parts.WithHeaders(was) })
	val.Parts = val.Parts.WithHeaders(headers)
	val.forgetTracking()
}

// findHeader returns a copy of a header and its index, or else an empty header and -1.
func (r *run) findHeader(headers message.Headers, h *wsdl.Header) (*xmltree.Node, int) {
	i := indexOfHeader(headers, h, r.account)
	if i < 0 {
		return xmltree.NewElement(h.Name), i
	}
	return r.account.Copy(headers.Entries[i]), i
}

func indexOfHeader(headers message.Headers, h *wsdl.Header, account *cost.Account) int {
	account.Work(len(headers.Entries))
	return slices.IndexFunc(headers.Entries, func(n *xmltree.Node) bool {
		return n.Data == h.Name.Local && (h.Name.Space == "" || n.NamespaceURI == h.Name.Space)
	})
}

// readHeader gives an empty element for a header that the message lacks, as ODE does.
func (r *run) readHeader(f *kernel.Frame, l model.Location) (entry *xmltree.Node, present bool, err error) {
	body, err := readBody(f, l.Variable)
	if err != nil {
		return nil, false, err
	}
	entry, i := r.findHeader(body.Headers(), l.Header)
	return entry, i >= 0, nil
}

// copyToHeader writes a header or a place in it. An element that replaces a header which no binding declares brings
// its own name, since nothing else tells the namespace.
func (r *run) copyToHeader(f *kernel.Frame, c *model.Copy, source xpath.Node) error {
	val, h := r.edit(f, c.To.Variable), c.To.Header
	headers := val.headers()
	entry, i := r.findHeader(headers, h)
	to := target{Node: xpath.Node{Tree: entry}}
	keepName := c.KeepSrcElementName
	if h.Part != nil {
		to = wholeTarget(entry, c.To.Variable, h.Part)
	}
	if c.To.Query != nil {
		var err error
		to, err = r.targetWithin(to, r.env(f, c.To.Query), xpath.Context{Node: to.Node}, c)
		if err != nil {
			return err
		}
		to.keepsAttributes = r.process.Habits.TargetsKeepAttributes
	} else if h.Part == nil && isElement(source) {
		keepName = true
	}
	if err := r.replace(to, source, keepName); err != nil {
		return err
	}
	if i < 0 {
		i = slices.IndexFunc(headers.Entries, func(n *xmltree.Node) bool { return xmltree.Name(n) == xmltree.Name(entry) })
	}
	if i < 0 {
		headers.Entries = append(headers.Entries, entry)
	} else {
		headers.Entries[i] = entry
	}
	r.setHeaders(val, headers)
	return nil
}
