package oracle

import (
	"slices"
	"strconv"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/composite"
	"github.com/bpelrun/bpelrun/internal/lang/finding"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// policy compiles one faultPolicy.
type policy struct {
	*policies
	file    *xmltree.File
	element *xmltree.Node
	// actions is keyed by ID. One that is being compiled is nil.
	actions map[string]*outline.FaultAction
}

var intervention = &outline.FaultAction{Kind: outline.OpenIncident}

// plainActions is keyed by the local name of an action that has no settings.
var plainActions = map[string]*outline.FaultAction{
	"humanIntervention": intervention,
	"rethrowFault":      {Kind: outline.ThrowFault},
	"abort":             {Kind: outline.ExitInstance},
	"replayScope":       {Kind: outline.ThrowFault, Fault: replayFault},
}

func newPolicy(all *policies, file *xmltree.File, e *xmltree.Node) *policy {
	return &policy{policies: all, file: file, element: e, actions: map[string]*outline.FaultAction{}}
}

// report passes over a finding that another binding of the policy has already caused.
func (p *policy) report(e *xmltree.Node, weight finding.Weight, format string, args ...any) {
	pos := p.file.Pos(e)
	if !slices.ContainsFunc(p.Findings, func(f *finding.Finding) bool { return f.Pos == pos }) {
		p.Findings.Report(pos, weight, policyCode, format, args...)
	}
}

func (p *policy) rules() (rules []outline.FaultRule) {
	for _, condition := range syntax.SelectAll(p.element, "*[local-name() = 'Conditions']/*/*[local-name() = 'condition']") {
		if rule, applies := p.rule(condition); applies {
			rules = append(rules, rule)
		}
	}
	return rules
}

// mediatorFaults is the namespace of the faults that only a Mediator has.
const mediatorFaults = "http://schemas.oracle.com/mediator/faults"

func (p *policy) rule(condition *xmltree.Node) (rule outline.FaultRule, applies bool) {
	if written := syntax.Attr(condition.Parent, "name"); written != "" {
		var err error
		rule.Fault, err = xmltree.ResolveQName(condition.Parent, written)
		if err != nil {
			p.report(condition.Parent, finding.Refused, "cannot tell which fault is meant: %v", err)
		}
		if err != nil || rule.Fault.Space == mediatorFaults {
			return rule, false
		}
	}
	for _, test := range syntax.Named(condition, "test") {
		var err error
		rule.Test, err = compileTest(p.process, test)
		if err != nil {
			p.report(test, finding.Refused, "the test cannot be evaluated: %v; write XPath 1.0 on $fault.PART", err)
		}
	}
	rule.Action = intervention
	for _, reference := range syntax.Named(condition, "action") {
		if action := p.referredAction(reference); action != nil {
			rule.Action = action
		}
	}
	return rule, true
}

// definitionOf returns the element that says what the action which an element refers to does, or nil.
func (p *policy) definitionOf(reference *xmltree.Node) *xmltree.Node {
	for _, e := range syntax.SelectAll(p.element, "*[local-name() = 'Actions']/*") {
		if syntax.Attr(e, "id") == syntax.Attr(reference, "ref") {
			return xmltree.FirstElement(e)
		}
	}
	return nil
}

// referredAction returns nil for an action that leads back to itself, or that only sends an alert.
func (p *policy) referredAction(reference *xmltree.Node) *outline.FaultAction {
	id := syntax.Attr(reference, "ref")
	if action, isKnown := p.actions[id]; isKnown {
		return action
	}
	p.actions[id] = nil
	switch e := p.definitionOf(reference); {
	case e == nil:
		p.report(reference, finding.Suspect, "the policy has no action %q, so the call becomes an incident; add it to <Actions>", id)
	case e.Data == "retry":
		p.actions[id] = p.retry(e)
	case plainActions[e.Data] != nil:
		p.actions[id] = plainActions[e.Data]
	default:
		p.report(e, finding.Suspect, "the <%s> of action %q does not run here, so the call becomes an incident; "+
			"let an operator do its work, or refer to another action", e.Data, id)
	}
	return p.actions[id]
}

func (p *policy) retry(e *xmltree.Node) *outline.FaultAction {
	action := &outline.FaultAction{
		Kind: outline.RetryCall, Then: intervention,
		Retries: p.number(e, "retryCount"),
		Pause:   time.Duration(p.number(e, "retryInterval")) * time.Second,
		Doubles: len(syntax.Named(e, "exponentialBackoff")) > 0,
	}
	for _, reference := range syntax.Named(e, "retryFailureAction") {
		if then := p.referredAction(reference); then != nil {
			action.Then = then
		}
	}
	for _, reference := range syntax.Named(e, "retrySuccessAction") {
		p.report(reference, finding.Suspect, "the action %q does not run after a retry that succeeds; the process goes on with the answer", syntax.Attr(reference, "ref"))
	}
	return action
}

// number reads a child of a retry. One that is absent counts as zero.
func (p *policy) number(retry *xmltree.Node, local string) int {
	text := composite.ChildText(retry, local)
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil && text != "" {
		p.report(syntax.Named(retry, local)[0], finding.Refused, "%s is %q; write a whole number that is not negative", local, text)
	}
	return int(n)
}
