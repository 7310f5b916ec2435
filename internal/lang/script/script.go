package script

import "errors"

// ErrLimit is wrapped by the error of a script that has passed a fixed limit, such as that of recursion. The error of
// one that has passed a limit of its step wraps a *budget.Exceeded.
var ErrLimit = errors.New("the script was stopped")

// Script is compiled Java, BeanShell or JavaScript.
type Script struct {
	source  string
	execute func(*Run) Result
	free    func() []string // It may be nil.
}

// New is for the compiler of a language. The function execute fails by Fail, and free, which may be nil, is Script.Free.
func New(source string, execute func(*Run) Result, free func() []string) *Script {
	return &Script{source, execute, free}
}

// Run runs the script. It fails with an *Error, and then nothing counts as assigned.
func (s *Script) Run(env Env) (result Result, err error) {
	r := NewRun(env)
	err = r.cover(func() {
		r.Work(RunWork)
		result = s.execute(r)
	})
	if r.line.Len() > 0 && env.Print != nil {
		env.Print(r.line.String())
	}
	if err != nil {
		return Result{}, ErrorAt(s.source, r.Offset, err)
	}
	return result, nil
}

// Source returns the text that the script was compiled from.
func (s *Script) Source() string { return s.source }

// Free returns the names that JavaScript reads, and neither declares nor finds in the language. Java has none.
func (s *Script) Free() []string {
	if s.free == nil {
		return nil
	}
	return s.free()
}
