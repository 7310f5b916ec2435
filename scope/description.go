package scope

import (
	"encoding/xml"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// takesDescription tells whether the variable of a catch gets a description of a fault, by model.Habits.DescriptionType.
func (r *run) takesDescription(v *model.Variable, fault *message.Fault) bool {
	name := r.process.Habits.DescriptionType
	return name.Local != "" && v.Type != nil && v.Type.Name == name && len(fault.Data) == 0
}

// describeFault makes the value of such a variable.
func describeFault(v *model.Variable, fault *message.Fault) *value {
	holder := xmltree.NewElement(rootName(v, nil))
	add := func(local, text string) {
		child := xmltree.NewElement(xml.Name{Space: v.Type.Name.Space, Local: local})
		xmltree.SetText(child, strings.Map(legalRune, text))
		xmltree.Append(holder, child)
	}
	add("faultName", fault.QName().Local)
	add("faultNameUri", fault.QName().Space)
	add("messageText", fault.Error())
	add("rootException", fault.Reason)
	return &value{Parts: message.Body{holder}}
}
