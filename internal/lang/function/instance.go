package function

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// InstanceID is the Function that gives the id of the instance.
func InstanceID(c Context, _ []xpath.Value) (xpath.Value, error) {
	return xpath.String(c.Instance), nil
}

// UniqueBytes returns 16 bytes for a GUID. They are made of the instance's id and a count, so a step that runs again gets the same.
func (c Context) UniqueBytes() ([]byte, error) {
	if c.Numbers == nil {
		return nil, errors.New("a search cannot call it")
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", c.Instance, c.Numbers.UniqueNumber()))
	return sum[:16], nil
}
