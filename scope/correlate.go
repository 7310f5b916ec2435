package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// key reads the values of a correlation set from a message.
func (p *program) key(c model.Correlation, body message.Body, account *cost.Account) (correlation.Key, error) {
	const usualProperties = 4
	values := make([]string, 0, usualProperties)
	for _, alias := range c.Aliases {
		holder, err := holderOfProperty(alias, body, account)
		if err != nil {
			return "", err
		}
		found, err := findProperty(alias, holder, account)
		if err != nil {
			return "", err
		}
		value := xsd.Metered{Account: account}.Canonical(alias.Property.Type, xpath.TextOf(found, account))
		account.Allocate(len(value))
		values = append(values, value)
	}
	return correlation.NewKey(p.settings.Identity, c.Set.Name, values), nil
}

// holderOfProperty returns the element of a message at which an alias starts.
func holderOfProperty(alias *wsdl.Alias, body message.Body, account *cost.Account) (*xmltree.Node, error) {
	switch {
	case alias.Header != nil:
		headers := body.Headers()
		if i := indexOfHeader(headers, alias.Header, account); i >= 0 {
			return account.Copy(headers.Entries[i]), nil
		}
		return nil, standardFault("selectionFailure", "property %s is missing; the message has no SOAP header %s", alias.Property.Name.Local, xmltree.Clark(alias.Header.Name))
	case alias.Part == nil:
		return messageElement(alias.Message, body, account), nil
	case alias.Part.Index >= len(body):
		return nil, standardFault("selectionFailure", "the message has no part %q", alias.Part.Name)
	}
	return body[alias.Part.Index], nil
}

// readHolderOfProperty returns the element of a variable at which an alias starts.
func (r *run) readHolderOfProperty(f *kernel.Frame, v *model.Variable, alias *wsdl.Alias) (*xmltree.Node, error) {
	if alias.Header == nil {
		return r.read(f, v, alias.Part)
	}
	body, err := readBody(f, v)
	if err != nil {
		return nil, err
	}
	return holderOfProperty(alias, body, r.account)
}

// findProperty finds a property in the element that holds a value.
func findProperty(alias *wsdl.Alias, holder *xmltree.Node, account *cost.Account) (xpath.Node, error) {
	at := xpath.Context{Node: xpath.Node{Tree: holder}}
	if alias.Query == nil {
		return at.Node, nil
	}
	only, result, err := alias.Query.Select(at, nil, account)
	if result == nil {
		return only, err
	}
	nodes, isNodes := result.(xpath.NodeSet)
	switch {
	case !isNodes:
		return xpath.Node{Tree: textNode(xpath.StringOf(result, account))}, nil
	case len(nodes) == 0:
		return xpath.Node{}, standardFault("selectionFailure", "property %s is missing%s", alias.Property.Name.Local, because(alias.Query.ExplainEmpty(at, nil, account)))
	case len(nodes) > 1:
		return xpath.Node{}, standardFault("selectionFailure", "property %s occurs %d times", alias.Property.Name.Local, len(nodes))
	}
	return nodes[0], nil
}

// keyOf returns the key of a set as seen from f, or "" if the set is not initiated. That includes a set of an
// onEvent's own scope as seen from the scope that enables it.
func keyOf(f *kernel.Frame, set *model.CorrelationSet) correlation.Key {
	if at := declaringFrame(f, &set.Declaration); at != nil {
		if c := kernel.Get[conversation](at, programNode(set.ID)); c != nil {
			return c.Key
		}
	}
	return ""
}

// correlate checks a message against its correlation sets, and only then initiates those that are to be.
func (r *run) correlate(f *kernel.Frame, correlations []model.Correlation, body message.Body) error {
	keys := make([]correlation.Key, len(correlations))
	for i, c := range correlations {
		var key correlation.Key
		err := r.attempt(func() (err error) {
			key, err = r.key(c, body, r.account)
			return err
		})
		if err != nil {
			return err
		}
		switch current := keyOf(f, c.Set); {
		case current == "" && c.Initiate == model.InitiateNo:
			return uninitiated(c.Set)
		case current == "":
			keys[i] = key
		case c.Initiate == model.InitiateYes:
			return standardFault("correlationViolation", `%s is already initiated; use initiate="join" or "no"`, current)
		case current != key:
			return standardFault("correlationViolation", "the message has %s, but the instance has %s", key, current)
		}
	}
	var awaiting []kernel.FrameID
	for i, c := range correlations {
		if keys[i] == "" {
			continue
		}
		at := declaringFrame(f, &c.Set.Declaration)
		if old := kernel.Get[conversation](at, programNode(c.Set.ID)); old != nil {
			awaiting = append(awaiting, old.Awaiting...)
		}
		r.in.Set(at, programNode(c.Set.ID), &conversation{Key: keys[i]})
		r.in.HoldKey(at, keys[i])
	}
	for _, id := range awaiting {
		if waiter := r.in.Frame(id); waiter != nil {
			r.rekey(waiter)
		}
	}
	return nil
}

func uninitiated(set *model.CorrelationSet) error {
	return standardFault("correlationViolation", `correlation set %q is not initiated; an earlier activity needs initiate="yes" or "join"`, set.Name)
}

// awaitSet asks that f's routes be worked out again when a set is initiated.
func (r *run) awaitSet(f *kernel.Frame, set *model.CorrelationSet) {
	at := declaringFrame(f, &set.Declaration)
	if at == nil {
		return
	}
	c := kernel.Get[conversation](at, programNode(set.ID))
	if c == nil {
		c = &conversation{}
	}
	c.Awaiting = slices.DeleteFunc(c.Awaiting, func(id kernel.FrameID) bool { return id == f.ID || r.in.Frame(id) == nil })
	c.Awaiting = append(c.Awaiting, f.ID)
	r.in.Set(at, programNode(set.ID), c)
}

func (r *run) rekey(f *kernel.Frame) {
	if len(f.Routes) == 0 {
		return
	}
	for _, route := range f.Routes {
		if keys := r.routeKeys(f, r.inbound[route.Node]); !isSessionRoute(route) && !slices.Equal(keys, route.Keys) {
			r.in.Rekey(route, keys)
		}
	}
	if f.Routes[0].Standing {
		r.handlersOf(f, nil).DispatchHeld()
	} else if route, m := r.in.TakeHeld(f); m != nil {
		r.handOver(route, m)
		r.in.RunLater(f)
	}
}
