package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Assign makes all its copies, or none.
type Assign struct {
	Base
	Copies   []*Copy
	Validate bool
}

// Copy is one copy of an assign.
type Copy struct {
	Pos                   xmltree.Pos
	From                  From
	To                    To
	KeepSrcElementName    bool
	IgnoreMissingFromData bool
	// These two are the attributes of their names, which the standard lacks.
	IgnoreUninitializedFromVariable bool
	InsertMissingToData             bool
	// KeepsElements means that the copy is to a whole part, and that Habits.SimplePartsKeepElements applies.
	KeepsElements bool `content:"-"`
	// Prefixes is an element with the declarations that are in scope at the source, if Habits.DeclaresCopiedPrefixes.
	Prefixes *xmltree.Node `content:"-"`
	// Edit, unless it is nil, is done at the target in place of replacing it.
	Edit *Edit
}

// Edit changes the structure of a value. Its source and its target may each be several nodes.
type Edit struct {
	Kind EditKind
	// TargetIsOptional means that the edit does nothing if it has no target, and does not fault.
	TargetIsOptional bool
	// Name and Type are what Rename gives its targets. Either may be zero.
	Name, Type xml.Name
}

// EditKind says what an Edit does.
type EditKind string

// The values of EditKind. Remove and Rename do not read the source.
const (
	Append       EditKind = "append"        // The sources become the last children of one element.
	InsertBefore EditKind = "insert before" // They go before the first target.
	InsertAfter  EditKind = "insert after"  // They go after the last target.
	ReplaceList  EditKind = "replace list"  // They take the place of the targets, which have one parent.
	Remove       EditKind = "remove"
	Rename       EditKind = "rename"
)

// Location is a variable or a place in it: by a Part or Header, a Query or both, or by a property's Alias. A Query on
// a message without a Part or Header starts at wsdl.MessageElement.
type Location struct {
	Variable *Variable
	Part     *wsdl.Part
	Query    *Expr
	Alias    *wsdl.Alias
	Header   *wsdl.Header
}

// From has one of Location.Variable, PartnerLink, Expr and Literal.
type From struct {
	Location
	PartnerLink *PartnerLink
	MyRole      bool // endpointReference="myRole"
	Expr        *Expr
	// Literal is an element made by xmltree.Copy, or a text node, which may be empty. Instances share it.
	Literal *xmltree.Node
}

// To has one of Location.Variable, PartnerLink and Expr.
type To struct {
	Location
	PartnerLink *PartnerLink
	Expr        *Expr
}
