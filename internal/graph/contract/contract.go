// Package contract says what a graph offers to the outside and what it calls: its outline, and the JSON of its messages
// and tasks.
//
// A process offers three operations on the link "client". The body of each is a JSON object of initial variables.
//
//	start   creates an instance and sends its token out of the start-state
//	create  creates an instance, whose token waits in the start-state for a signal or for its start task
//	run     is start, and replies with the variables when the instance ends
package contract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// The link that a process offers and its operations, and the operation of a remote binding.
const (
	Client  = "client"
	Start   = "start"
	Create  = "create"
	Run     = "run"
	Execute = "execute"
)

// object is the shape of any JSON object that passes a check, which may be nil.
func object(check func(text []byte) error) payload.Shape {
	return payload.Plain{Schema: []byte(`{"type":"object"}`), Example: []byte(`{}`), Check: check}.Shape()
}

var (
	variables = object(checkVariables)

	// These describe a process to another that calls it.
	start       = oneWay(Start, variables)
	run         = &outline.Operation{Name: Run, Input: variables, Output: variables}
	processRole = role("graph", start, oneWay(Create, variables), run)

	execute     = &outline.Operation{Name: Execute, Input: object(nil), Output: object(checkReply)}
	bindingRole = role("binding", execute)
)

func oneWay(name string, input payload.Shape) *outline.Operation {
	return &outline.Operation{Name: name, OneWay: true, Input: input}
}

func role(name string, operations ...*outline.Operation) *outline.Role {
	return &outline.Role{Interface: xml.Name{Space: message.Namespace, Local: name}, Operations: operations}
}

func checkVariables(text []byte) error {
	if !bytes.HasPrefix(text, []byte("{")) {
		return errors.New(`the variables must be a JSON object, such as {"amount": 5}`)
	}
	_, err := script.FromJSON(text)
	return err
}

func checkReply(text []byte) error { return new(host.Reply).Read(text) }

// Outline describes a graph for the engine.
func Outline(g *graph.Process) *outline.Process {
	b := builder{&outline.Process{
		Name: xml.Name{Local: g.Name}, Language: g.Language, Pos: g.Pos, Files: g.Files,
		Calls: map[kernel.Node]*outline.Call{}, Tasks: map[kernel.Node]*outline.Task{},
	}}
	for _, name := range g.Callees {
		b.SubProcesses = append(b.SubProcesses, outline.SubProcess{Name: name})
	}
	if g.XPDL != nil {
		b.describeXPDL(g)
	} else {
		b.describeJPDL(g)
	}
	return b.Process
}

// builder is an outline that is being made.
type builder struct{ *outline.Process }

// offer adds the link on which the process receives, with an endpoint for each operation.
func (b builder) offer(offered *outline.Role) {
	client := &outline.Link{Name: Client, Pos: b.Pos, MyRole: offered}
	b.Links = append(b.Links, client)
	for _, operation := range offered.Operations {
		b.Receive(client, operation)
	}
}

// call notes that an element calls a binding or a process. All calls of one name share a link.
func (b builder) call(e *graph.Element, name string, partner *outline.Role, operation *outline.Operation) {
	place := slices.IndexFunc(b.Links, func(l *outline.Link) bool { return l.Name == name && l.PartnerRole == partner })
	if place < 0 {
		place = len(b.Links)
		b.Links = append(b.Links, &outline.Link{Name: name, Pos: e.Pos, PartnerRole: partner})
	}
	b.Calls[kernel.Node(e.ID)] = &outline.Call{Link: b.Links[place], Operation: operation}
}

// need lists the names that must be bound, with the code of the finding for one that is not.
func (b builder) need(needs []graph.Need, code string) {
	for _, need := range needs {
		b.Needs = append(b.Needs, outline.Need{
			Kind: outline.Binding,
			Name: xml.Name{Local: need.Name},
			Pos:  need.Pos,
			Code: code,
		})
	}
}
