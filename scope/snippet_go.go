package scope

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"

	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
	"github.com/bpelrun/bpelrun/internal/xml/xsd"
)

// callGo runs the Go function that some code is bound to.
func (w *workspace) callGo(function host.Snippet) (xpath.Value, error) {
	variables := &snippetVariables{workspace: w}
	err := callUserCode(w.code.Name, func() error { return function(variables) })
	if variables.stopped != nil {
		panic(variables.stopped)
	}
	return variables.result, err
}

func (r *run) callFunction(call *model.Call, args []xpath.Value) (result xpath.Value, err error) {
	r.account.Work(activityWork)
	err = callUserCode(call.Name.Local, func() (err error) {
		result, err = r.settings.Functions[call.Name](args)
		return err
	})
	r.account.Allocate(goSize(result))
	return result, err
}

// goSize returns the bytes of a value that Go code has made, with the trees of its nodes.
func goSize(v xpath.Value) (size int) {
	switch v := v.(type) {
	case xpath.String:
		size = len(v)
	case xpath.NodeSet:
		for _, n := range v {
			size += xmltree.Size(n.Tree)
		}
	}
	return size
}

// callUserCode turns the error or panic of the embedding program's code into a fault.
func callUserCode(name string, code func() error) (err error) {
	defer func() {
		if cause := recover(); fromMeter(cause) {
			panic(cause)
		} else if cause != nil {
			err = message.EngineFault("goFailure", fmt.Sprintf("%s panicked: %v", name, cause))
		}
	}()
	err = code()
	if err == nil {
		return nil
	}
	var fault *message.Fault
	if errors.As(err, &fault) {
		own := *fault
		return &own
	}
	return message.EngineFault("goFailure", fmt.Sprintf("%s: %v", name, err))
}

var errStepStopped = errors.New("the step has passed a limit or is being stopped, so the snippet should return")

// snippetVariables implements host.Variables.
type snippetVariables struct {
	*workspace
	// result is the value that the function has given an expression, or nil.
	result xpath.Value
	// stopped is what the meter has panicked with. It is raised again after the snippet, which might recover it.
	stopped any
}

func (s *snippetVariables) isResult(name string) bool {
	return name == resultName && s.code.IsExpression()
}

func (s *snippetVariables) find(name string) (*model.Variable, *wsdl.Part, error) {
	variable, partName, hasPart := strings.Cut(name, ".")
	if s.isResult(name) {
		return s.resultVariable(), nil, nil
	}
	v, err := s.variable(variable)
	if err != nil {
		return nil, nil, err
	}
	parts := partsOf(v)
	if !hasPart && len(parts) == 1 {
		return v, parts[0], nil
	}
	var names []string
	for _, part := range parts {
		if part != nil && part.Name == partName {
			return v, part, nil
		}
		names = append(names, nameOf(v, part))
	}
	return nil, nil, fmt.Errorf("%q is not a value; use one of: %s", name, strings.Join(names, ", "))
}

func (s *snippetVariables) Shape(name string) (xml.Name, *xsd.Type, *xsd.Set, error) {
	v, part, err := s.find(name)
	if err != nil {
		return xml.Name{}, nil, nil, err
	}
	return rootName(v, part), typeOf(v, part), s.run.process.Schemas, nil
}

func (s *snippetVariables) Get(name string) (*xmltree.Node, error) {
	v, part, err := s.find(name)
	if err != nil {
		return nil, err
	}
	if s.isResult(name) {
		return nil, fmt.Errorf("%q can only be set", name)
	}
	return s.run.read(s.frame, v, part)
}

func (s *snippetVariables) Set(name string, value *xmltree.Node) (err error) {
	if s.stopped != nil {
		return errStepStopped
	}
	defer func() {
		if cause := recover(); fromMeter(cause) {
			s.stopped = cause
			err = errStepStopped
		} else if cause != nil {
			panic(cause)
		}
	}()
	v, part, err := s.find(name)
	if err != nil {
		return err
	}
	if s.isResult(name) {
		s.result = scalar(v.Type, xmltree.Text(value))
		return nil
	}
	if !s.code.KeepsWritesTo(v) {
		return nil
	}
	s.noteWritten(v)
	return s.run.replace(s.run.replaceable(s.frame, v, part), xpath.Node{Tree: value}, false)
}
