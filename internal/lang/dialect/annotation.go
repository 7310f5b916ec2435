package dialect

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Annotation is what the dialects say of one element, where WS-BPEL 2.0 has no syntax to which they could rewrite it. Any
// field may be zero.
type Annotation struct {
	// Logs is what an activity writes to the history.
	Logs []Log
	// ExitCondition is the element with the expression that must hold after an activity.
	ExitCondition *xmltree.Node
	// Expiry ends an invoke that takes too long.
	Expiry *Expiry
	// Metadata travels beside the messages of an invoke, reply, receive, onMessage or onEvent.
	Metadata []Metadatum
	// Reason is the element with the expression that explains the fault of a throw.
	Reason *xmltree.Node
	// Edit is what a copy does in place of copying.
	Edit *model.Edit

	// Snippet is the code of an activity; see Embed.
	Snippet *Snippet
	// IsTask makes a task of the element in an extensionActivity; see DefineTask.
	IsTask bool
	Task   *Task

	// FaultType is the qualified name of the type by which a catch declares its variable.
	FaultType string
	// IsSubprocess lets a scope see only its own declarations and those of the process.
	IsSubprocess bool
	// RefersTo makes a variable only another name for the variable that has this name around its scope.
	RefersTo string
}

// Annotate returns the annotation of an element, for the caller to change.
func (p *Project) Annotate(e *xmltree.Node) *Annotation {
	if p.annotations == nil {
		p.annotations = map[*xmltree.Node]*Annotation{}
	}
	if p.annotations[e] == nil {
		p.annotations[e] = &Annotation{}
	}
	return p.annotations[e]
}

// AnnotationOf returns the annotation of an element, which is zero if no dialect has said anything.
func (p *Project) AnnotationOf(e *xmltree.Node) Annotation {
	if annotation := p.annotations[e]; annotation != nil {
		return *annotation
	}
	return Annotation{}
}

// Log is a model.Log as it stands in the source.
type Log struct {
	Label string
	AtEnd bool
	From  *xmltree.Node // a <from> of WS-BPEL
}

// Expiry is a model.Expiry as it stands in the source.
type Expiry struct {
	Holder *xmltree.Node // It has a <for> or an <until> of WS-BPEL.
	Fault  xml.Name
}

// Metadatum is a model.Metadatum as it stands in the source.
type Metadatum struct {
	// Element gives it its position and its prefixes.
	Element  *xmltree.Node
	Outgoing bool
	Kind     model.MetadataKind
	Header   xml.Name
	// Expression is set for a text that is sent. Anything else has a Variable.
	Expression     string
	Variable, Part string
}
