package commands

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/bpelrun/bpelrun/internal/kernel"
)

// maxValueInNote is how many characters of a variable's old and new value the history keeps. Both fit into one note.
const maxValueInNote = 240

// describeChange is the note for a variable that was set. The values are JSON, and the old one is empty if there was none.
func describeChange(before, after string) string {
	return "from " + kernel.Shorten(cmp.Or(before, "null"), maxValueInNote) + " to " + kernel.Shorten(after, maxValueInNote)
}

// describeValues is the note for the JSON that a person has given. It is empty if that holds no value.
func describeValues(values []byte) string {
	var compact bytes.Buffer
	_ = json.Compact(&compact, values) // It fails only where there is no text at all, and then writes nothing.
	if text := compact.String(); text != "null" && text != "{}" {
		return text
	}
	return ""
}
