package script

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/bpelrun/bpelrun/internal/limit/budget"
)

// The limits of a source and of a value. The size of a value is bounded only by the memory of the step that makes it.
const (
	MaxSource = 256 << 10
	// MaxDepth is how deep lists and maps may nest in a value that comes from outside, or that a script hands out.
	MaxDepth = 64
	// MaxGivenDepth is that for a value that a script is given. The engine wraps variables, as in call.variables.
	MaxGivenDepth = MaxDepth + 8
)

// ErrTooDeep is the error of a value that passes MaxDepth.
var ErrTooDeep = fmt.Errorf("a value contains itself or is nested more than %d deep", MaxDepth)

// Env is all that a run can see and do.
type Env struct {
	// Lookup resolves a variable or a host object. If it is nil, there are none.
	Lookup func(name string) (Value, bool)
	// Now is the step's time. Its location is the time zone of dates.
	Now time.Time
	// Print takes what a script prints, a line at a time. If it is nil, the lines are dropped.
	Print func(line string)
	// Random is Math.random. If it is nil, calling that fails.
	Random func() float64
	// Call carries out a function of the Platform that Java was compiled for. Its errors are those of an Object.
	Call func(name string, args []Value) (Value, error)
	// Budget is what the run spends from. If it is nil, the run has a budget of its own with the default limits.
	Budget *budget.Meter
}

// Resolve is Lookup, also where that is nil.
func (e Env) Resolve(name string) (Value, bool) {
	if e.Lookup == nil {
		return Value{}, false
	}
	return e.Lookup(name)
}

// Object is a part of the engine that scripts can use, such as a token.
//
// A member is needed in one form only: x.dueDate, x.getDueDate() and x.isDueDate() reach each other, and so do
// x.dueDate = d and x.setDueDate(d). Each method returns ErrNoMember for a name that it does not know.
// Any other error ends the run, which returns it wrapped, unless it is a *Thrown that the script catches.
type Object interface {
	Get(property string) (Value, error)
	Set(property string, v Value) error
	Call(method string, args []Value) (Value, error)
	// String is the text of the object, such as "Token(/a)". Objects with the same text are equal.
	String() string
}

// ErrNoMember is an Object's answer to a name that it does not know.
var ErrNoMember = errors.New("no such member")

// Result is what a script leaves behind.
type Result struct {
	// Value is that of the last statement, or of a return.
	Value Value
	// Assigned has the final value of each variable that the script set, or changed in place as list.add does.
	Assigned map[string]Value
}

// Error is a mistake at a place in a source, found by compiling or by running it.
type Error struct {
	// Offset counts bytes from 0. Line and Column count from 1.
	Offset, Line, Column int
	Err                  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// ErrorAt places an error in a source.
func ErrorAt(source string, offset int, err error) *Error {
	before := source[:min(max(offset, 0), len(source))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{len(before), strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, err}
}

// Thrown is an exception, from a throw statement or from an operation that throws one in Java. Find it with errors.As.
type Thrown struct {
	// Class is qualified if it is one of Java's own or was imported, and otherwise as the script wrote it.
	Class, Message string
}

func (t *Thrown) Error() string {
	if t.Message == "" {
		return t.Class
	}
	return t.Class + ": " + t.Message
}

// superclasses has the exceptions of java.lang that scripts are likely to name.
var superclasses = map[string]string{
	"Throwable": "", "Exception": "Throwable", "Error": "Throwable", "AssertionError": "Error",
	"RuntimeException": "Exception", "ArithmeticException": "RuntimeException", "ClassCastException": "RuntimeException",
	"IllegalArgumentException": "RuntimeException", "NumberFormatException": "IllegalArgumentException",
	"IllegalStateException": "RuntimeException", "NullPointerException": "RuntimeException",
	"IndexOutOfBoundsException": "RuntimeException", "StringIndexOutOfBoundsException": "IndexOutOfBoundsException",
	"ArrayIndexOutOfBoundsException": "IndexOutOfBoundsException", "UnsupportedOperationException": "RuntimeException",
	"SecurityException": "RuntimeException",
}

// InstanceOf reports whether a handler for the class catches t. A class that is not of java.lang extends Exception.
func (t *Thrown) InstanceOf(class string) bool {
	class = strings.TrimPrefix(class, "java.lang.")
	for own := strings.TrimPrefix(t.Class, "java.lang."); own != ""; {
		if own == class {
			return true
		}
		var known bool
		own, known = superclasses[own]
		if !known {
			own = "Exception"
		}
	}
	return false
}
