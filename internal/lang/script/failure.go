package script

import "fmt"

// failure unwinds a parser or an evaluator as a panic. Each entry point calls Attempt.
type failure struct{ err error }

// Attempt calls f, and returns what it fails with.
func Attempt(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.err
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Fail unwinds to the nearest Attempt.
func Fail(err error) { panic(failure{err}) }

// throw fails with an exception of java.lang.
func throw(class, format string, args ...any) {
	Fail(&Thrown{"java.lang." + class, fmt.Sprintf(format, args...)})
}

// describe names a value in a message, without quoting all of a long one.
func describe(v Value) string {
	switch v.kind {
	case KindString:
		return fmt.Sprintf("the string %.60q", v.text)
	case KindNull, KindList, KindMap, KindDate:
		return v.kind.String()
	}
	return v.String()
}
