package function

import (
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// ParseXML is the Function that makes an element of its one argument, which is XML as text.
func ParseXML(c Context, args []xpath.Value) (xpath.Value, error) {
	data := []byte(xmltree.TrimSpace(c.Text(args[0])))
	c.Account.Allocate(len(data) + xmltree.NodeSize*xmltree.CountNodes(data))
	root, err := xmltree.ParseCharset(data, "utf-8") // It is text already, whatever its declaration says.
	if err != nil {
		return nil, err
	}
	return xpath.NodeSet{{Tree: xmltree.Take(root)}}, nil
}
