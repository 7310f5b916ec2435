package scope

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// renameIfUndeclared carries out model.Habits.UndeclaredFault.
func (r *run) renameIfUndeclared(fault *message.Fault, a *model.Invoke) {
	name := r.process.Habits.UndeclaredFault
	isDeclared := slices.ContainsFunc(a.Operation.Faults, func(declared *wsdl.Fault) bool { return declared.Name == fault.QName() })
	isNamedByPolicy := a.OnFailure.Policy != nil && fault.QName().Space == name.Space
	if name.Local == "" || isDeclared || isNamedByPolicy {
		return
	}
	*fault = message.Fault{Name: xmltree.Clark(name), Reason: cmp.Or(fault.Reason, fault.QName().Local)}
}

// takesReason tells whether the variable of a catch gets a fault's reason, by model.Habits.ReasonMessage.
func (r *run) takesReason(v *model.Variable, fault *message.Fault) bool {
	habits := &r.process.Habits
	if v.Message == nil || v.Message.Name != habits.ReasonMessage || len(fault.Data) > 0 {
		return false
	}
	return fault.QName().Space == habits.UndeclaredFault.Space || habits.FaultNames.Standard(fault.QName()).Space == model.Namespace
}

// caughtValue returns what the variable of a catch gets of a fault.
func (r *run) caughtValue(v *model.Variable, fault *message.Fault) *value {
	if !r.takesReason(v, fault) {
		return &value{Parts: slices.Clone(fault.Data)}
	}
	caught := &value{}
	for i, text := range model.ReasonParts(len(v.Message.Parts), fault) {
		holder := xmltree.NewElement(v.Message.Parts[i].Root())
		xmltree.SetText(holder, strings.Map(legalRune, text))
		caught.Parts = append(caught.Parts, holder)
	}
	return caught
}

// legalRune replaces a character that XML cannot carry, as the printer would when the value is stored.
func legalRune(c rune) rune {
	if _, illegal := xmltree.IllegalRune(string(c)); illegal {
		return utf8.RuneError
	}
	return c
}
