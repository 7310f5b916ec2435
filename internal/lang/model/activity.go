package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Activity is a pointer to one of the structs that embed Base.
type Activity interface{ Common() *Base }

// Base is what all activities have.
type Base struct {
	ID   ID
	Kind string // the element's local name, such as "forEach"; "process" for the root
	Name string
	Pos  xmltree.Pos

	Targets             []*Link
	Join                *Expr // nil means that any true link will do
	SuppressJoinFailure bool  // after inheritance
	Sources             []*Link
	// Leaving lists the links whose source is this activity or lies anywhere in it, handlers included, and whose flow
	// is outside it. Dead-path elimination sets them false.
	Leaving []*Link

	// CommitBefore and CommitAfter come from transactionalBehavior; requiresOwn sets both.
	CommitBefore, CommitAfter bool

	Logs []Log

	// StopsAtFault makes an incident of a fault that the scope right around the activity does not catch.
	StopsAtFault bool
	// ExitCondition, unless it is nil, must hold when the activity has done its work. Otherwise that stops with an incident.
	ExitCondition *Expr
}

// Log writes a value to the history when its activity begins, or when that has completed.
type Log struct {
	Label string
	AtEnd bool
	From  From
}

// Common implements Activity.
func (b *Base) Common() *Base { return b }

// Link orders two activities of a flow.
type Link struct {
	ID         ID
	Name       string
	Flow       *Flow
	Transition *Expr // nil means true
	// HiddenBy is the isolated scope that the link leaves from inside, or nil.
	HiddenBy *Scope
	// After lists the links of the flows around the source that must be known before the source could end. If the
	// source does not run, this link is not seen to be false until they are.
	After []*Link
}

// Sequence runs its children in order.
type Sequence struct {
	Base
	Children []Activity
}

// Flow runs its children concurrently.
type Flow struct {
	Base
	Links    []*Link
	Children []Activity
}

// If runs the first branch whose condition holds.
type If struct {
	Base
	Branches []Branch
}

// Branch is an if, an elseif, or the else, which has no Condition.
type Branch struct {
	Pos       xmltree.Pos
	Condition *Expr
	Body      Activity
}

// While tests before each round.
type While struct {
	Base
	Condition *Expr
	Body      Activity
}

// RepeatUntil tests after each round.
type RepeatUntil struct {
	Base
	Condition *Expr
	Body      Activity
}

// ForEach runs its Body once for each value of Counter, which Body declares.
type ForEach struct {
	Base
	Parallel       bool
	Counter        *Variable
	Start, Final   *Expr
	Branches       *Expr // nil without a completion condition
	SuccessfulOnly bool
	Body           *Scope
}

// Timeout has For or Until. In an onAlarm with repeatEvery it may have neither.
type Timeout struct {
	For, Until *Expr
}

// Wait lets time pass.
type Wait struct {
	Base
	Timeout
}

// Empty does nothing.
type Empty struct{ Base }

// Exit ends the instance at once.
type Exit struct{ Base }

// Throw raises a fault, with the value of Variable, if any, as its data.
type Throw struct {
	Base
	Fault    xml.Name
	Variable *Variable
	// Reason, unless it is nil, gives the text that explains the fault.
	Reason *Expr
}

// Rethrow raises again the fault that a fault handler of Owner caught.
type Rethrow struct {
	Base
	Owner *Scope
}

// Compensate is compensate, or compensateScope if it has a Target. It stands in a fault, compensation or
// termination handler of Owner.
type Compensate struct {
	Base
	Owner, Target *Scope
}

// Validate checks variables against their schemas.
type Validate struct {
	Base
	Variables []*Variable
}
