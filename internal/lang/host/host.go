// Package host is the boundary between a running process and the engine that hosts it.
package host

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/outline"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// Program is a process that the engine can route messages to.
type Program interface {
	kernel.Program
	Mover
	// Keys returns the keys by which a message on a port can reach an instance. It fails if neither a new nor a
	// running instance could take the message.
	Keys(port string, body message.Body) ([]correlation.Key, error)
	// KeyRule returns a text that two versions of a process share only if Keys gives the same for every message on a port.
	KeyRule(port string) string
	// Starts tells whether a message on a port can create an instance.
	Starts(port string) bool
	// Continues tells whether an activity that does not create instances receives on a port.
	Continues(port string) bool
	// Excludes tells whether the keys that an instance has for good, or had to its end, show that a message is not
	// for it.
	Excludes(in *kernel.Instance, m *kernel.Message) bool
	// Joins tells whether a start activity of an instance has yet to join it with a message on a port.
	Joins(in *kernel.Instance, port string) bool
	// Assignable returns the shape of a variable that a frame declares, and a function that replaces its value. That
	// is nil if there is no such variable.
	Assignable(in *kernel.Instance, f *kernel.Frame, name string) (payload.Shape, func(message.Body))

	// TaskChanged follows the assignment or start of a frame's task. It returns the frame that runs next, or nil.
	TaskChanged(in *kernel.Instance, f *kernel.Frame, before kernel.Task) *kernel.Frame
	// TaskInput returns what a frame's task sees now. It changes nothing.
	TaskInput(in *kernel.Instance, f *kernel.Frame) message.Body
	// Waits returns what a frame waits for that the kernel does not know of.
	Waits(in *kernel.Instance, f *kernel.Frame) []Wait
	// Cancel stops the work of an instance that has just been marked as Cancelled. It ends the instance, or queues the
	// frames that lead to its end. It evaluates nothing itself.
	Cancel(in *kernel.Instance)

	// Searches returns the searchable expressions that the process's file names.
	Searches() []kernel.Search
	// CompileSearch compiles a further one, as if it stood in the file's root element.
	CompileSearch(name, text string) (kernel.Search, error)
}

// Watcher is a Program with frames whose waits hold nothing up, because their events need never happen.
type Watcher interface {
	OnlyWatches(f *kernel.Frame) bool
}

// Wait is something that a frame waits for.
type Wait struct {
	For    Awaited
	Detail string
	// A wait for a signal has the path of its token, and the transitions by which that can leave, the default one first.
	Token       string
	Transitions []string
	// Visit tells the stays of one token apart, where its frame outlasts them.
	Visit uint64
}

// Awaited is the kind of a Wait. Its values are shown to users.
type Awaited string

// The values of Awaited.
const (
	ForLink   Awaited = "link"
	ForSignal Awaited = "signal"
	ForJoin   Awaited = "join"
	// ForCondition has the condition's text as its Detail.
	ForCondition Awaited = "condition"
)

// Settings is what a program is given. Nothing in it may do I/O.
type Settings struct {
	// Identity is the name of the process in the store, and so in its keys. If it is empty, that is the name in its file.
	Identity string
	Strict   bool // the conflict rules of --conflicts strict
	// CreateTargets makes every copy create the missing part of its target path, as insertMissingToData does.
	CreateTargets bool
	// DropReferenceParameters keeps partner links from sending the reference parameters of their partners' addresses.
	DropReferenceParameters bool
	// StopOnFault makes a fault that nothing would catch an incident, unless the process says otherwise.
	StopOnFault bool
	// ManualSeries makes an instance that an operation starts carry on the series of its start timer; see engine.Config.
	ManualSeries bool
	Branches     int // the most handler instances and parallel branches that may live at once; zero for any number
	Addresses    Addresses
	Graph        GraphSettings
	Snippets     map[string]Snippet
	Functions    map[xml.Name]Function
	// CompileScript lets a BPEL process use the scripts in Graph.Bindings, without knowing their language.
	CompileScript func(source string) (SnippetScript, error)
}

// Addresses says where the ends of partner links are.
type Addresses interface {
	// Partner returns the address to use for a link, given the one that the process assigned, if any. It is local
	// if it is a process of this engine.
	Partner(link *outline.Link, assigned string) (address string, local bool, err error)
	Own(link *outline.Link) string
	// Process returns the address of a deployed process. Unless it is late or a version is given, that is of the version which
	// was the default when the caller was deployed, if the process is among its SubProcesses.
	Process(name string, version int, late bool) string
	// Fixed tells whether the settings bind a link, so that an address which the partner sends is not used.
	Fixed(link *outline.Link) bool
}

// Function is a custom XPath function.
type Function func(args []xpath.Value) (xpath.Value, error)

// Snippet is Go code that an extension activity runs. A *message.Fault as its error is thrown as it is.
type Snippet func(Variables) error

// Variables are those in scope at a snippet. A name is "variable", or "variable.part" for a message.
type Variables interface {
	// Shape returns the name of the element that holds a value, and the value's type.
	Shape(name string) (root xml.Name, t *xsd.Type, set *xsd.Set, err error)
	// Get returns that element, which must not be changed.
	Get(name string) (*xmltree.Node, error)
	// Set copies the content of an element or text node into it.
	Set(name string, value *xmltree.Node) error
}
