package bpelx

import (
	"encoding/xml"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Two of Oracle's faults are orders to the engine, and no catchAll takes them: replay runs a scope again, and rollback gives up
// the instance's transaction.

// replayedAttribute, in Oracle's namespace, carries the name of the scope from a <replay> to the throw that it becomes.
const replayedAttribute = "replayedScope"

func (r *rewriter) rewriteReplay(e *xmltree.Node) {
	xmltree.SetAttr(e, Namespace, replayedAttribute, syntax.TakeAttr(e, "scope"))
	r.becomeActivity(e, "throw")
	setFaultName(e, "replay")
}

func namesFault(e *xmltree.Node, local string) bool {
	name, err := xmltree.ResolveQName(e, syntax.Attr(e, "faultName"))
	return err == nil && name == xml.Name{Space: Namespace, Local: local}
}

// replays has the scopes that may begin again, in the order in which they were found, and the faults on which each does.
type replays struct {
	scopes []*xmltree.Node
	faults map[*xmltree.Node][]string
}

// ownFault returns the fault that only one scope takes, so that a scope within it lets that pass.
func (all *replays) ownFault(scope *xmltree.Node) string {
	if all.faults[scope] == nil {
		all.scopes = append(all.scopes, scope)
		all.faults[scope] = []string{"replay-" + strconv.Itoa(len(all.scopes))}
	}
	return all.faults[scope][0]
}

func (r *rewriter) rewriteSpecialFaults(callsMayReplay bool) {
	all := &replays{faults: map[*xmltree.Node][]string{}}
	for _, throw := range syntax.SelectAll(r.File.Root, "descendant::bpel:throw") {
		if namesFault(throw, "rollback") {
			r.Warn(throw, "BR174", "bpelx:rollback ends the instance with that fault, but no transaction spans its partners; undo their work before it")
			r.letPass(throw, r.File.Root, "rollback")
		}
		if !namesFault(throw, "replay") {
			continue
		}
		scope := r.replayedScope(throw)
		if scope == nil {
			continue
		}
		fault := all.ownFault(scope)
		setFaultName(throw, fault)
		r.letPass(throw, scope, fault)
	}
	if callsMayReplay {
		r.letCallsReplay(all)
	}
	for _, scope := range all.scopes {
		r.repeatOnFault(scope, all.faults[scope])
	}
}

// letCallsReplay makes the nearest scope of each invoke begin again if that throws replay. The scope of a start activity cannot.
func (r *rewriter) letCallsReplay(all *replays) {
	for _, scope := range syntax.SelectAll(r.File.Root, "descendant::bpel:invoke/ancestor::bpel:scope[1][not(descendant::*[@createInstance = 'yes'])]") {
		all.faults[scope] = []string{all.ownFault(scope), "replay"}
		r.letPass(scope, scope, "replay")
	}
}

// replayedScope returns the scope that a replay names, or else the nearest. It returns nil after a report.
func (r *rewriter) replayedScope(throw *xmltree.Node) *xmltree.Node {
	name := takeAttr(throw, replayedAttribute)
	for e := throw.Parent; e != nil; e = e.Parent {
		if syntax.Is(e, "scope") && (name == "" || name == syntax.Attr(e, "name")) {
			return e
		}
	}
	if name == "" {
		r.Refuse(throw, code, "only a <scope> can be replayed, and there is none around this replay; add one")
	} else {
		r.Refuse(throw, code, "there is no <scope> %q around this replay; name one that is", name)
	}
	return nil
}

// letPass makes each scope from a throw up to the outermost rethrow a fault, if it would take that in a catchAll.
func (r *rewriter) letPass(throw, outermost *xmltree.Node, fault string) {
	for e := throw; e != outermost.Parent; e = e.Parent {
		handlers := syntax.Child(e, "faultHandlers")
		catchAll := syntax.Child(handlers, "catchAll")
		if catchAll == nil || slices.ContainsFunc(syntax.Children(handlers, "catch"), func(c *xmltree.Node) bool { return namesFault(c, fault) }) {
			continue
		}
		catch := r.Add(handlers, "catch")
		setFaultName(catch, fault)
		r.Add(catch, "rethrow")
		move(catch, handlers, catchAll)
	}
}

// repeatOnFault puts a scope into a loop that goes on for as long as it throws one of some faults.
func (r *rewriter) repeatOnFault(scope *xmltree.Node, faults []string) {
	done := faults[0] + "-done"
	set := func(parent *xmltree.Node, value string) {
		step := r.Add(r.Add(parent, "assign"), "copy")
		r.addText(step, "from", value)
		r.Add(step, "to", "variable", done)
	}
	outer := r.Enclose(scope, "scope")
	setAttr(outer, "name", syntax.Attr(scope, "name"))
	variable := r.Add(r.Add(outer, "variables"), "variable", "name", done, "type", ownPrefix+":boolean")
	xmltree.Declare(variable, ownPrefix, xsd.Namespace)
	loop := r.Add(outer, "repeatUntil")
	attempt := r.Add(loop, "scope")
	r.addText(loop, "condition", "$"+done)
	handlers := r.Add(attempt, "faultHandlers")
	for _, fault := range faults {
		catch := r.Add(handlers, "catch")
		setFaultName(catch, fault)
		set(catch, "false()")
	}
	sequence := r.Add(attempt, "sequence")
	move(scope, sequence, nil)
	set(sequence, "true()")
}
