package oracle

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/limit/budget"
	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// testLimits bound one evaluation of a policy's test, which belongs to no step.
var testLimits = budget.Limits{Work: 50_000_000, Memory: 64 << 20}

// systemFaultParts gives the place of each part in RuntimeFaultMessage.
var systemFaultParts = map[string]int{"code": 0, "summary": 1, "detail": 2}

// compileTest returns an outline.FaultRule.Test, which is nil if the element is empty.
func compileTest(process *model.Process, test *xmltree.Node) (func(*message.Fault) (bool, error), error) {
	text := xmltree.TrimSpace(xmltree.Text(test))
	if text == "" {
		return nil, nil
	}
	var parts []string
	expr, err := xpath.Compile(text, xpath.Static{
		Namespace: func(prefix string) (string, bool) { return xmltree.LookupPrefix(test, prefix) },
		Variable: func(name xml.Name) (int, error) {
			part, isOfFault := strings.CutPrefix(name.Local, "fault.")
			if !isOfFault {
				return 0, fmt.Errorf("$%s is not known", name.Local)
			}
			parts = append(parts, part)
			return len(parts) - 1, nil
		},
	})
	if err != nil {
		return nil, err
	}
	return func(fault *message.Fault) (holds bool, err error) {
		defer budget.Catch(&err)
		account := cost.NewAccount(budget.NewMeter(testLimits, nil))
		result, err := expr.Eval(xpath.Context{}, faultView{process, fault, parts, account}, account)
		return err == nil && result.Boolean(), err
	}, nil
}

// faultView gives a test the parts of a fault. It implements xpath.Env.
type faultView struct {
	process *model.Process
	fault   *message.Fault
	parts   []string // by slot
	account *cost.Account
}

// Variable returns a part together with an element around it. A test may begin its path at either, as $fault.code/code and
// $fault.payload/tns:reason do. A part that the fault lacks is empty.
func (v faultView) Variable(slot int) (xpath.Value, error) {
	part := v.part(v.parts[slot])
	if part == nil {
		return xpath.NodeSet{}, nil
	}
	around := xmltree.NewElement(xml.Name{Local: "part"})
	xmltree.Append(around, part)
	return xpath.NodeSet{{Tree: around}, {Tree: part}}, nil
}

// part returns a copy of one, or nil.
func (v faultView) part(name string) *xmltree.Node {
	if t := v.process.Definitions.Messages[xmltree.ParseClark(v.fault.MessageType)]; t != nil {
		for _, part := range t.Parts {
			if part.Name == name && part.Index < len(v.fault.Data) && v.fault.Data[part.Index] != nil {
				return v.account.Copy(v.fault.Data[part.Index])
			}
		}
		return nil
	}
	i, exists := systemFaultParts[name]
	if !exists {
		return nil
	}
	holder := xmltree.NewElement(xml.Name{Local: name})
	xmltree.SetText(holder, model.ReasonParts(len(systemFaultParts), v.fault)[i])
	return holder
}

func (faultView) Call(int, xpath.Context, []xpath.Value) (xpath.Value, error) {
	return nil, errors.New("a test has only the functions of XPath")
}
