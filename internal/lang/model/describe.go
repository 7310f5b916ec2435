package model

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Describe gives a process and its partner links their outlines. It is the last step of compiling.
func (p *Process) Describe() {
	p.Outline = &outline.Process{
		Name: p.Name, Language: "bpel", Pos: p.Root.Pos, Files: p.Files, Retired: p.Retired, Dialects: p.Dialects,
		Calls: map[kernel.Node]*outline.Call{}, Tasks: map[kernel.Node]*outline.Task{},
		WaitLimit: p.WaitLimit, URLs: p.urls(),
		ValidFrom: p.ValidFrom, PrefersStrictConflicts: p.PrefersStrictConflicts,
		NameOutsideProject: p.NameOutsideProject,
		WSDL: &outline.WSDL{
			Definitions: p.Definitions, Schemas: p.Schemas, Found: p.Found, Headers: slices.Concat(p.Headers, p.MetadataHeaders),
			Reading: p.Reading, UnboundCallsUseRPC: p.Habits.UnboundCallsUseRPC,
		},
	}
	if p.Habits.UsesEarlyAddressing {
		p.Outline.WSDL.Addressing = p.Habits.AddressingNamespace
	}
	if p.Habits.ConversationNamespace != "" {
		p.Outline.WSDL.Addressing = p.Habits.ConversationNamespace
		p.Outline.WSDL.AnyAddressing = true
	}
	p.describeLinks()
	p.describeEndpoints()
	p.describeActivities()
	p.describeCode()
	p.Outline.Needs = p.needs()
}

func (p *Process) describeLinks() {
	for _, link := range p.PartnerLinks {
		link.Outline = &outline.Link{
			Name: link.Name, Pos: link.Pos, Wiring: link.Wiring,
			MyRole:      p.describeRole(link.MyRole, link.Provided),
			PartnerRole: p.describeRole(link.PartnerRole, link.Invoked),
		}
		p.Outline.Links = append(p.Outline.Links, link.Outline)
	}
}

func (p *Process) describeRole(portType *wsdl.PortType, port *wsdl.Port) *outline.Role {
	if portType == nil {
		return nil
	}
	role := &outline.Role{Interface: portType.Name, PortType: portType, Port: port}
	for _, operation := range portType.Operations {
		role.Operations = append(role.Operations, p.describeOperation(operation))
	}
	return role
}

func (p *Process) describeOperation(o *wsdl.Operation) *outline.Operation {
	described := &outline.Operation{
		Name: o.Name, OneWay: o.Output == nil, WSDL: o,
		Input: payload.Of(p.Schemas, o.Input), Output: payload.Of(p.Schemas, o.Output),
	}
	for _, fault := range o.Faults {
		if fault.Message != nil { // It is missing only in an operation that the process does not use.
			described.Faults = append(described.Faults, outline.Fault{
				Name: fault.Name, MessageType: fault.Message.Name, Data: payload.Of(p.Schemas, fault.Message),
			})
		}
	}
	return described
}

func (p *Process) describeEndpoints() {
	matches := func(c Correlation) bool { return c.Initiate != InitiateYes }
	for _, in := range p.Inbound {
		endpoint := p.Outline.Receive(in.PartnerLink.Outline, p.describeOperation(in.Operation))
		if slices.ContainsFunc(in.Correlations, matches) {
			endpoint.Joins = true
		}
		if in.RefusesUnknownKey {
			endpoint.RefusesUnknownKey = true
		}
	}
}

func (p *Process) describeActivities() {
	var assigned []*PartnerLink
	for id, activity := range p.Activities {
		switch a := activity.(type) {
		case *Invoke:
			link := a.PartnerLink.Outline
			if link.Absent == "" && a.Request.Address() == nil { // The dialect reports an absent partner that needs binding.
				link.NeedsAddress = true
			}
			p.Outline.Calls[kernel.Node(id)] = &outline.Call{
				Link: link, Operation: p.describeOperation(a.Operation), OnFailure: a.OnFailure,
				FailsOnUndeclaredFault: p.Habits.UndeclaredFaultsAreFailures, Sets: a.Response.variableNames(),
			}
		case *Task:
			p.Outline.Tasks[kernel.Node(id)] = &outline.Task{Input: p.ShapeOfPayload(a.Input), Output: p.ShapeOfPayload(a.Output), NeedsUser: a.OwnerIsRead}
		case *Assign:
			for _, c := range a.Copies {
				if c.To.PartnerLink != nil {
					assigned = append(assigned, c.To.PartnerLink)
				}
			}
		}
	}
	for _, link := range assigned {
		link.Outline.NeedsAddress = false
	}
}

// ShapeOf returns the shape of a variable, which may be nil.
func (p *Process) ShapeOf(v *Variable) payload.Shape {
	switch {
	case v == nil:
		return payload.Of(p.Schemas, nil)
	case v.Message != nil:
		return payload.Of(p.Schemas, v.Message)
	}
	return payload.Shape{Schemas: p.Schemas, Parts: []*wsdl.Part{{Name: v.Name, Element: v.Element, Type: v.Type}}}
}

func (p *Process) needs() (needs []outline.Need) {
	const code = "BR105"
	for _, embedded := range p.Code {
		needs = append(needs, embedded.Need())
	}
	for _, call := range p.Functions {
		needs = append(needs, outline.Need{Kind: outline.XPathFunction, Name: call.Name, Pos: call.Pos, Code: code})
	}
	return needs
}

// variableNames names the variables that a payload is read from or written to.
func (p Payload) variableNames() (names []string) {
	if p.Variable != nil {
		names = append(names, p.Variable.Name)
	}
	for _, part := range p.Parts {
		names = append(names, part.Variable.Name)
	}
	return names
}
