package kernel

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxNote is how many characters of a note the history keeps, so that it does not store a large value a second time.
const maxNote = 500

// Shorten cuts a text after some characters, and marks the cut. The result is valid UTF-8, as stored text must be.
func Shorten(text string, characters int) string {
	for position := range text {
		if characters == 0 {
			text = text[:position] + "…"
			break
		}
		characters--
	}
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}

// AddNote gives a note to the latest event of a kind, which the caller has just caused.
func (in *Instance) AddNote(kind EventKind, note string) {
	if event := in.latestEvent(kind); event != nil {
		event.Note = Shorten(note, maxNote)
	}
}

// NoteFailure keeps what a partner has said of the attempt that has just failed, if the call is now to be sent again or
// has an incident.
func (in *Instance) NoteFailure(c *Call, said string) {
	switch {
	case c.Incident != nil:
		c.Incident.Said = said
		in.AddNote(Raised, said)
	case c.Pausing:
		in.AddNote(CallFailed, said)
	}
}

// LinkCall notes on the event Invoked, which the caller has just recorded, that it is for a call to another process.
func (in *Instance) LinkCall(c *Call) {
	if event := in.latestEvent(Invoked); event != nil {
		event.Call = c.ID
	}
}

// latestEvent returns the latest event of a kind that is not yet flushed, or nil.
func (in *Instance) latestEvent(kind EventKind) *Event {
	for i, event := range slices.Backward(in.effects.Events) {
		if event.Kind == kind {
			return &in.effects.Events[i]
		}
	}
	return nil
}
