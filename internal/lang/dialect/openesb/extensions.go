package openesb

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

var traceName = xml.Name{Space: traceNamespace, Local: "trace"}

func isExtension(namespace string) bool { return strings.HasPrefix(namespace, extensionNamespace) }

// readExtensions takes in the elements and attributes that are supported, and refuses the others.
func (r *reader) readExtensions() {
	r.Understood = append(r.Understood, traceName)
	syntax.EachElement(r.File.Root, func(e *xmltree.Node) {
		switch {
		case e.NamespaceURI == model.Namespace:
			r.readAttributes(e)
			r.refusePropertyFunction(e)
		case xmltree.Name(e) == traceName:
			r.readTrace(e)
		case strings.HasPrefix(e.NamespaceURI, extensionNamespace+"/Editor"):
			xmlquery.RemoveFromTree(e)
		}
	})
	for _, e := range syntax.SelectAll(r.File.Root, "bpel:extensions/bpel:extension") {
		if isExtension(syntax.Attr(e, "namespace")) { // Each use that is not supported is refused where it stands.
			xmltree.SetAttr(e, "", "mustUnderstand", "no")
		}
	}
	r.ignoreMissingData()
}

func (r *reader) readAttributes(e *xmltree.Node) {
	for _, a := range slices.Clone(e.Attr) {
		if _, declares := xmltree.Declares(a); declares || !r.readAttribute(e, a) {
			continue
		}
		e.Attr = slices.DeleteFunc(e.Attr, func(other xmlquery.Attr) bool { return other == a })
	}
}

// readAttribute tells whether it has dealt with an attribute. Older projects write some without a prefix.
func (r *reader) readAttribute(e *xmltree.Node, a xmlquery.Attr) bool {
	lacksPrefix := a.NamespaceURI == "" && (e == r.File.Root || a.Name.Local == messageProperty)
	if !isExtension(a.NamespaceURI) && !lacksPrefix {
		return false
	}
	switch name, value := a.Name.Local, xmltree.TrimSpace(a.Value); name {
	case "persistenceOptOut", "generateEvents", "enableLogging", "extraNDC", "atomicTxType":
		// Every instance is stored and has a history. A transaction's type matters only with atomic.
	case "ignoreMissingFromData":
		r.inheritIgnoring(e, value)
	case "atomic":
		if isYes(value) {
			r.Refuse(e, extensionCode, "the attribute atomic asks for one transaction around the process and its partners, which is not supported; "+
				"undo the partners' work in a <compensationHandler>, and then remove it")
		}
	case "binaryCopy":
		if value != "inlined" {
			r.Refuse(e, extensionCode, `binaryCopy=%q sends the data as an attachment, which is not supported; if the partner takes it as base64 text, write "inlined"`, value)
		}
	case "waitingRequestLifeSpan":
		r.readLifeSpan(e, value)
	case messageProperty:
		r.Refuse(e, extensionCode, "%s=%q %s", name, value, messagePropertyAdvice)
	default:
		return false
	}
	return true
}

// readLifeSpan reads the seconds for which a message may wait.
func (r *reader) readLifeSpan(e *xmltree.Node, value string) {
	seconds, err := strconv.ParseInt(value, 10, 32)
	switch {
	case e != r.File.Root:
		r.Warn(e, extensionCode, "waitingRequestLifeSpan has no effect here; put it on the process")
	case err != nil || seconds < 1:
		r.Refuse(e, extensionCode, "waitingRequestLifeSpan is %.40q; write a whole number of seconds, 1 or more", value)
	default:
		r.Finish = append(r.Finish, func(process *model.Process) {
			process.WaitLimit = time.Duration(seconds) * time.Second
			if slices.ContainsFunc(process.Inbound, mayWaitOneWay) {
				r.Warn(e, extensionCode, "a one-way message that outlasts waitingRequestLifeSpan becomes a dead letter, and its sender gets no error")
			}
		})
	}
}

func mayWaitOneWay(in *model.Inbound) bool {
	return !in.CreateInstance && in.Operation != nil && in.Operation.Output == nil
}

func isYes(value string) bool { return value == "yes" || value == "true" }

// inheritIgnoring gives ignoreMissingFromData to the copies in an element that do not have it themselves.
func (r *reader) inheritIgnoring(e *xmltree.Node, value string) {
	for _, c := range syntax.SelectAll(e, "descendant-or-self::bpel:copy") {
		if isYes(value) && syntax.Attr(c, "ignoreMissingFromData") == "" {
			xmltree.SetAttr(c, "", "ignoreMissingFromData", "yes")
		}
	}
}

// ignoreMissingData lets ignoreMissingFromData also pass over a variable that has no value.
func (r *reader) ignoreMissingData() {
	for _, c := range syntax.SelectAll(r.File.Root, "descendant::bpel:copy[normalize-space(@ignoreMissingFromData) = 'yes']") {
		xmltree.SetAttr(c, "", "ignoreUninitializedFromVariable", "yes")
	}
}

// readTrace takes each <log> and <alert> for a line of the history.
func (r *reader) readTrace(trace *xmltree.Node) {
	activity := tracedActivity(trace.Parent)
	for e := range xmltree.Elements(trace) {
		froms := syntax.Named(e, "from")
		switch {
		case e.Data == "documentation":
		case activity == nil:
			r.Refuse(e, extensionCode, "<%s> belongs to no activity; move its <%s> into one", xmltree.Tag(e), xmltree.Tag(trace))
		case (e.Data != "log" && e.Data != "alert") || len(froms) != 1:
			r.Refuse(e, extensionCode, "<%s> holds only <log> and <alert>, each with one <from>", xmltree.Tag(trace))
		default:
			label := cmp.Or(syntax.Attr(e, "level"), "info")
			if e.Data == "alert" {
				label += " alert"
			}
			annotation := r.Annotate(activity)
			annotation.Logs = append(annotation.Logs, dialect.Log{Label: label, AtEnd: syntax.Attr(e, "location") == "onComplete", From: froms[0]})
		}
	}
}

// tracedActivity returns the element that holds a trace, or for a handler or a branch the activity in it. It may return nil.
func tracedActivity(holder *xmltree.Node) *xmltree.Node {
	if syntax.IsActivity(holder) || syntax.Is(holder, "process") {
		return holder
	}
	if inner := syntax.ChildrenWhere(holder, syntax.IsActivity); len(inner) > 0 {
		return inner[0]
	}
	return nil
}
