package bpelrun

import (
	"errors"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Snippet is what <run:go function="NAME"/> calls, or what stands for embedded Java that is bound by that name. Its writes
// commit with the step, or on an error not at all. For a Java condition or expression it sets the variable "return".
//
// It runs inside a step, which may be run again, so it must do no I/O and have no effect but on the variables; use a
// [Partner] for the rest. A [Fault] as its error is thrown. Any other error, and a panic, throws {urn:bpelrun}goFailure.
type Snippet func(v Variables) error

// Variables are those in scope at a [Snippet], and are valid only while it runs. A name is "variable", or
// "variable.part" for a message of several parts.
type Variables struct {
	inner host.Variables
}

func (v Variables) shape(name string) (payload.Shape, error) {
	root, t, schemas, err := v.inner.Shape(name)
	part := &wsdl.Part{Name: root.Local, Type: t}
	if err == nil {
		if element := schemas.Element(root); element != nil && element.Type == t {
			part.Element = element
		}
	}
	return payload.Shape{Schemas: schemas, Parts: []*wsdl.Part{part}}, err
}

// Get returns a variable's value. The error for one that has none throws uninitializedVariable.
func (v Variables) Get(name string) (Data, error) {
	shape, err := v.shape(name)
	if err != nil {
		return Data{}, err
	}
	holder, err := v.inner.Get(name)
	if err != nil {
		return Data{}, err
	}
	return dataOf(shape, message.Body{xmltree.Copy(holder)}), nil
}

// Decode stores a variable's value in what into points to, as [Data.Decode] does.
func (v Variables) Decode(name string, into any) error {
	value, err := v.Get(name)
	if err != nil {
		return err
	}
	return value.Decode(into)
}

// Set gives a variable a value.
func (v Variables) Set(name string, value Data) error {
	shape, err := v.shape(name)
	if err != nil {
		return err
	}
	body, err := value.as(shape)
	if err != nil {
		return fmt.Errorf("the value for %s is wrong: %w", name, err)
	}
	return v.inner.Set(name, body[0])
}

func (s Snippet) adapt() host.Snippet {
	if s == nil {
		return nil
	}
	return func(inner host.Variables) error { return thrown(s(Variables{inner})) }
}

// thrown converts a Fault in an error, and leaves any other error as it is.
func thrown(err error) error {
	var public *Fault
	if !errors.As(err, &public) {
		return err
	}
	fault, err := public.internal()
	if err != nil {
		return err
	}
	return fault
}
