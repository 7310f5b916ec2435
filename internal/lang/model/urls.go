package model

import (
	"regexp"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var urlUpToPort = regexp.MustCompile(`(?i)https?://[^\s'"<>/?#]+`)

// urlList collects the URLs in texts.
type urlList []string

// urls returns those of a process's WSDL ports, and those that it assigns as constants.
func (p *Process) urls() []string {
	var found urlList
	for _, portType := range p.Definitions.PortTypes {
		for _, port := range portType.Ports {
			found.addText(port.Address)
		}
	}
	for _, link := range p.PartnerLinks {
		found.addText(link.Address)
		found.addText(link.AddressWithoutPeer)
	}
	for _, activity := range p.Activities {
		switch a := activity.(type) {
		case *Assign:
			for _, c := range a.Copies {
				found.addFrom(&c.From)
			}
		case *Invoke:
			if address := a.Request.Address(); address != nil {
				found.addText(address.Text)
			}
		case *Scope:
			for _, v := range a.Variables {
				found.addFrom(v.Init)
			}
		}
	}
	return found
}

func (l *urlList) addText(text string) { *l = append(*l, urlUpToPort.FindAllString(text, -1)...) }

func (l *urlList) addFrom(from *From) {
	switch {
	case from == nil:
	case from.Literal != nil:
		l.addTree(from.Literal)
	case from.Expr != nil:
		l.addText(from.Expr.Text)
	}
}

func (l *urlList) addTree(n *xmltree.Node) {
	if xmltree.IsText(n) {
		l.addText(n.Data)
	} else if location, found := xmltree.Attr(n, "", "location"); found {
		l.addText(location)
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		l.addTree(child)
	}
}
