package host

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/calendar"
)

// Signaller is a Program whose instances have tokens that can be signalled.
type Signaller interface {
	// Signal returns the frame that runs next. If it fails, it has changed nothing.
	Signal(in *kernel.Instance, s Signal) (*kernel.Frame, error)
}

// Signal tells a token to leave its node.
type Signal struct {
	Token, Transition, User string
	Via                     string // who acts for the user, if anybody does
	Variables               map[string]json.RawMessage
	// Call, unless it is empty, makes it an escalation from the sub-process of that call, with Transition as its code.
	Call string
}

// SetVariables reads the variables from a JSON object. No text is none.
func (s *Signal) SetVariables(text []byte) error {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if len(text) == 0 {
		return nil
	}
	if err := json.Unmarshal(text, &s.Variables); err != nil {
		return fmt.Errorf("the variables must be a JSON object: %w", err)
	}
	return nil
}

// GraphSettings is what the settings give to every graph.
type GraphSettings struct {
	// Bindings are the classes and applications that run inside a step.
	Bindings map[string]Binding
	// Waiting are the classes, remote ones too, whose node keeps its token unless they leave it.
	Waiting map[string]bool
	// Objects are JSON values that expressions see by name, where no variable has that name.
	Objects map[string]json.RawMessage
	// Users and Groups are for assignment expressions, and for the addresses of mail.
	Users  map[string]User
	Groups map[string]Group
	// Calendar counts durations. Nil is the default one.
	Calendar *calendar.Calendar
}

// User is a person whom an assignment expression can find.
type User struct {
	Email string
	// Groups holds the user's role in each of their groups. A role may be empty.
	Groups map[string]string
}

// Group is what is known of a group besides its members. A group that has members need not be listed.
type Group struct {
	Type string // such as "hierarchy", for the term group(hierarchy)
}
