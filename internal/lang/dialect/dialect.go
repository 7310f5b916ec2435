// Package dialect says what a dialect of BPEL is. The packages below it are the dialects, and package known lists them.
//
// A dialect is an older language, the ways of one engine, or an extension that several engines have. It recognises a project, reads its descriptors, rewrites
// its syntax into WS-BPEL 2.0 and offers its functions. Where it runs differently, it switches on one of model.Habits. A
// process has at most one dialect of each kind.
package dialect

// Dialect is one way to write and package BPEL.
type Dialect struct {
	// Name is what users and the store call it.
	Name string
	// Since is the first edition that has it.
	Since Edition

	// Namespace is set for an older language, and is that of its process element.
	Namespace string
	// Recognizes is set for an engine, and tells whether a project was written for it. It changes nothing but the findings.
	Recognizes func(*Project) bool
	// IsUsed is set for an extension, and tells whether a process uses it. It changes nothing.
	IsUsed func(*Project) bool

	// Read prepares a process of this dialect for the compiler. That of an older language comes first.
	Read func(*Project)
	// Offer, if it is set, comes after Read, and for a process of any dialect or none. It supplies what a process can only
	// get by naming it, such as functions in a namespace of their own. It must switch on no habit.
	Offer func(*Project)
}

// Edition numbers the states of the rules by which sources are compiled. A stored version is compiled again by every later release,
// by the edition that it was deployed with. So whatever gives a source another meaning, or refuses one that deployed, must
// apply only from the edition that introduces it. A release ends an edition.
type Edition int

// The values of Edition. The numbers are stored.
const (
	FirstEdition  Edition = 0
	SecondEdition Edition = 1

	CurrentEdition = SecondEdition
)

// Standard takes the place of a dialect's name, and says that a process was written for no particular engine.
const Standard = "standard"

// Rules say how a source is to be read.
type Rules struct {
	Edition Edition
	// Dialect is Standard or the name of a dialect. If it is empty, the engine's dialect is recognised from the files.
	Dialect string
	// ChecksData asks for the warnings of package datacheck. They change no meaning, so a stored version does without them.
	ChecksData bool
}

// NameEngine tells whether the rules are those of some engine's dialect.
func (r Rules) NameEngine() bool { return r.Dialect != "" && r.Dialect != Standard }
