package script

import "errors"

// statement is a compiled statement.
type statement func(*interpreter) completion

// condition is a compiled expression that must be a boolean.
type condition func(*interpreter) bool

// completion says how a statement has ended. One that throws does not return at all.
type completion uint8

const (
	normally completion = iota
	breaking
	continuing
	returning
)

// throwWork is the cost of catching an exception.
const throwWork = 400

func inOrder(statements ...statement) statement {
	return func(s *interpreter) completion {
		s.Work(int64(len(statements)))
		for _, next := range statements {
			if ended := next(s); ended != normally {
				return ended
			}
		}
		return normally
	}
}

// forEffect evaluates expressions and drops their values.
func forEffect(expressions ...code) statement {
	return func(s *interpreter) completion {
		for _, expression := range expressions {
			expression(s)
		}
		return normally
	}
}

// loop runs a body and then a step for as long as a test holds. It may run the first turn untested.
type loop struct {
	test           condition
	body, step     statement
	beginsWithBody bool
}

func (l loop) run(s *interpreter) completion {
	for untested := l.beginsWithBody; untested || l.test(s); untested = false {
		switch l.body(s) {
		case breaking:
			return normally
		case returning:
			return returning
		default:
		}
		if l.step != nil {
			l.step(s)
		}
	}
	return normally
}

// catchClause handles the exceptions of a class.
type catchClause struct {
	class    string
	variable variable
	body     statement
}

// tryStatement has no finally clause if that is nil.
type tryStatement struct {
	body, finally statement
	catches       []catchClause
}

func (t tryStatement) run(s *interpreter) completion {
	ended, thrown := s.catching(t.body)
	for _, clause := range t.catches {
		if thrown == nil {
			break
		}
		s.begin(thrown.offset, 1)
		if thrown.InstanceOf(clause.class) {
			clause.variable.store(s, nil, Host(thrown))
			ended, thrown = s.catching(clause.body)
			break
		}
	}
	if t.finally != nil {
		returned := s.returned
		if overriding := t.finally(s); overriding != normally {
			return overriding
		}
		s.returned = returned
	}
	if thrown != nil {
		s.raise(thrown)
	}
	return ended
}

// catching runs a statement, and returns the exception that it throws, or nil. Any other failure goes on, and no finally
// clause runs for it.
func (s *interpreter) catching(body statement) (ended completion, caught *exception) {
	err := Attempt(func() { ended = body(s) })
	if thrown, ok := errors.AsType[*Thrown](err); ok {
		s.Work(throwWork)
		return normally, &exception{Thrown: thrown, offset: s.Offset, hasNullMessage: s.isJava && thrown.Message == ""}
	} else if err != nil {
		Fail(err)
	}
	return ended, nil
}

func (s *interpreter) raise(e *exception) {
	s.Offset = e.offset
	Fail(e.Thrown)
}
