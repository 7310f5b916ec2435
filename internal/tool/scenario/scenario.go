// Package scenario plays scenario files on the real engine, with a virtual clock and mock partners.
// docs/scenarios.md describes the format.
package scenario

import (
	"fmt"
	"sync"

	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/xml/xsdtime"
)

// Conflicts is the mode in which a scenario's processes are deployed.
type Conflicts string

// The values of Conflicts.
const (
	Standard Conflicts = "standard"
	Strict   Conflicts = "strict"
	Both     Conflicts = "both" // once in each mode
)

// Scenario is a file that has been read. It may be played many times, also at once.
type Scenario struct {
	File        string
	Description string
	Conflicts   Conflicts

	createTargets bool
	dialect       string
	stopOnFault   bool
	timerStarts   bool
	graph         host.GraphSettings

	deploy   []deployment
	partners []mockedOperation
	steps    []step
	// expected is the text of every scalar in an expectation, but for those in alternatives.
	expected []string
	compiled compiled

	invariants []*invariant
	conditions []*condition // those of all invariants
	// data is the text of the steps and the mocks, where the names in a condition may come from.
	data              []string
	conditionsChecked sync.Once
	conditionsErr     error
}

// place is a position in a scenario file.
type place struct {
	file         string
	line, column int
}

func (p place) String() string { return fmt.Sprintf("%s:%d:%d", p.file, p.line, p.column) }

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

type deployment struct {
	at   place
	path string
}

// mockedOperation is the mock of one operation.
type mockedOperation struct {
	at    place
	name  string // LINK.OPERATION
	rules []*rule
}

type rule struct {
	at     place
	when   *value
	times  int // zero for no limit
	after  xsdtime.Duration
	reply  content
	fault  string
	data   content
	fail   string
	silent bool
}

// content is a body as JSON, as XML, or neither.
type content struct {
	json, xml *value
}

// step is an entry of a scenario's steps.
type step interface {
	// start sets the step going. The engine then settles, and check, which may be nil, is called.
	start(p *player) (check func(), err error)
}

type post struct {
	at                       place
	process, link, operation string
	body                     content
	key, name                string
	expect                   *outcome
	// expectedLater is set if a later step says how the post is to end.
	expectedLater bool
}

// outcome is what is expected of a post or a task action.
type outcome struct {
	at                                                place
	status, reply, fault, data, reason, open, refused *value
	// oneOf excludes the other fields.
	oneOf []alternative[*outcome]
}

type wait struct {
	at     place
	length xsdtime.Duration
}

type restart struct {
	downtime xsdtime.Duration
}

type taskAction struct {
	at                               place
	selector                         *value
	name, owner, group, title, input *value
	action                           commands.TaskAction
	output                           content
	expect                           *outcome
}

type together struct {
	wait   *wait
	others []action
}

// action is a step that can happen together with others.
type action interface {
	// prepare returns how to submit the action, and how to check it once all has settled.
	prepare(p *player) (submit, check func(), err error)
}

// expectation is an expect step, an invariant, or an alternative in one of them. All that it has must hold.
type expectation struct {
	at       place
	requests []requestExpectation
	// instances is empty if only their number is expected.
	instances                                    []instanceExpectation
	instanceCount                                *bounds
	calls                                        []callExpectation
	tasks, notifications, deadLetters, incidents *bounds
	conditions                                   []*condition
	oneOf                                        []alternative[*expectation]
}

type requestExpectation struct {
	post    *post
	outcome *outcome
}

// callExpectation has the bodies of the calls as its value, unless it has a count.
type callExpectation struct {
	field
	count *bounds
}

type instanceExpectation struct {
	process, state, fault, reason, tokens *value
	variables                             []field
	version                               *count
	handlers, held                        *bounds
}

type count struct {
	at place
	n  int
}
