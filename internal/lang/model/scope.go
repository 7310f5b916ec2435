package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Scope is a scope, the process, or the scope implied by an invoke with handlers. An implied scope takes over the
// invoke's name and links. Each catch is a scope too; see Catch.
type Scope struct {
	Base
	Parent *Scope // the scope in whose activity or handler it stands; nil for the process

	// Variables are in document order, after the implicit ones: a forEach counter, those of an onEvent or catch.
	Variables       []*Variable
	PartnerLinks    []*PartnerLink
	CorrelationSets []*CorrelationSet

	Body         Activity
	Catches      []*Catch // in document order, catchAll last
	Compensation Activity // nil means the default handler
	Termination  Activity // nil means the default handler
	OnEvents     []*OnEvent
	OnAlarms     []*OnAlarm

	// CompensationPos and TerminationPos are those of the handlers' own elements.
	CompensationPos, TerminationPos xmltree.Pos

	ExitOnStandardFault bool // after inheritance
	// OnFault is what the scope, or else the nearest one around it, says of a fault that nothing would catch.
	OnFault       OnFault
	EnclosesStart bool // a start activity lies somewhere in Body

	Isolated bool
	// Shared lists, for an isolated scope, the variables and partner links declared outside it that are used anywhere
	// in it, and Entering the links that come from outside to a target strictly inside.
	Shared   []*Declaration
	Entering []*Link

	// Dependents lists the peer scopes that have a control dependency on something inside this scope, directly or
	// through others, and so must be compensated before it even if they complete first. It may be empty where no link
	// leaves the scope from inside.
	Dependents []*Scope
}

// OnFault is the attribute run:onFault.
type OnFault string

// The values of OnFault. It is empty if the process leaves the choice to the engine's settings.
const (
	StopAtFault    OnFault = "incident"
	PropagateFault OnFault = "propagate"
)

// Catch is a fault handler.
type Catch struct {
	All      bool      // catchAll
	Fault    xml.Name  // zero if the catch has no faultName
	Variable *Variable // or nil; declared by Body, unless Habits.HandlersUseOuterVariables
	// Body has Kind "catch" or "catchAll" and that element's ID. It only holds Variable and the handler's activity:
	// it has no handlers and is nobody's Owner, and it is the Parent of the scopes inside.
	Body *Scope
}

// OnEvent runs an instance of Body for each message. Body declares the variables that take the message.
type OnEvent struct {
	Inbound
	Body *Scope
}

// OnAlarm runs an instance of Body each time it fires.
type OnAlarm struct {
	ID  ID
	Pos xmltree.Pos
	Timeout
	RepeatEvery *Expr
	Body        *Scope
}
