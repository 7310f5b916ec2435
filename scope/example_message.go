package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Correlate makes the program a host.Correlator.
func (p *program) Correlate(route *kernel.Route, body message.Body) (message.Body, bool) {
	written, err := p.writeKeys(route, body)
	if err != nil || len(written) == 0 {
		return nil, false
	}
	onlyKeys := make(message.Body, len(body))
	for i, part := range body {
		onlyKeys[i] = copyWithOnly(part, written)
	}
	return onlyKeys, true
}

// writeKeys returns the places to which it has written, or none unless the body now has every key of the route.
func (p *program) writeKeys(route *kernel.Route, body message.Body) (written []xpath.Node, err error) {
	defer budget.Catch(&err)
	account := cost.NewAccount(budget.NewMeter(keyLimits, nil))
	receiver := p.inbound[route.Node]
	if receiver == nil {
		return nil, nil
	}
	for _, key := range route.Keys {
		_, values := key.Parts()
		i := slices.IndexFunc(receiver.Correlations, func(c model.Correlation) bool {
			return len(c.Aliases) == len(values) && correlation.NewKey(p.settings.Identity, c.Set.Name, values) == key
		})
		if i < 0 {
			return nil, nil
		}
		c := receiver.Correlations[i]
		places, err := writeProperties(c, values, body, account)
		if err != nil {
			return nil, err
		}
		// An alias may compute its value, and then there is no place to write to.
		if found, err := p.key(c, body, account); err != nil || found != key {
			return nil, err
		}
		written = append(written, places...)
	}
	return written, nil
}

func writeProperties(c model.Correlation, values []string, body message.Body, account *cost.Account) (places []xpath.Node, err error) {
	for i, alias := range c.Aliases {
		holder, err := holderOfProperty(alias, body, account)
		if err != nil {
			return nil, err
		}
		place, err := findProperty(alias, holder, account)
		if err != nil {
			return nil, err
		}
		switch {
		case place.Attr > 0:
			place.Tree.Attr[place.Attr-1].Value = values[i]
		case xmltree.IsText(place.Tree):
			place.Tree.Data = values[i]
		case isElement(place):
			xmltree.SetText(place.Tree, values[i])
		}
		places = append(places, place)
	}
	return places, nil
}

// copyWithOnly copies an element with nothing but some places and the elements above them. It is nil if it has none of them.
func copyWithOnly(element *xmltree.Node, places []xpath.Node) *xmltree.Node {
	if element == nil {
		return nil
	}
	copied := xmltree.NewElement(xmltree.Name(element))
	isNeeded := false
	for _, place := range places {
		switch {
		case place.Tree == element && place.Attr > 0:
			attribute := element.Attr[place.Attr-1]
			xmltree.SetAttr(copied, attribute.NamespaceURI, attribute.Name.Local, attribute.Value)
			isNeeded = true
		case place.Tree == element, xmltree.IsText(place.Tree) && place.Tree.Parent == element:
			xmltree.SetText(copied, xmltree.Text(element))
			isNeeded = true
		}
	}
	for child := range xmltree.Elements(element) {
		if needed := copyWithOnly(child, places); needed != nil {
			xmltree.Append(copied, needed)
			isNeeded = true
		}
	}
	if !isNeeded {
		return nil
	}
	return copied
}
