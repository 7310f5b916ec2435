package oracle

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// setPreference gives the process a value that ora:getPreference reads.
func setPreference(process *model.Process, name string, property *xmltree.Node) {
	setProperty(process, xml.Name{Local: name}, xmltree.TrimSpace(xmltree.Text(property)))
}

func setProperty(process *model.Process, name xml.Name, text string) {
	if process.Properties == nil {
		process.Properties = map[xml.Name]*xmltree.Node{}
	}
	value := xmltree.NewElement(xml.Name{Local: "property"})
	xmltree.SetText(value, text)
	process.Properties[name] = value
}
