package orafunc

import (
	"encoding/xml"
	"fmt"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// inXPath2 defines a function by an expression of XPath 2.0, in which $a, $b and $c are its arguments as strings.
func inXPath2(arguments int, text string) definition {
	compiled, err := xpath.Compile(text, xpath.Static{
		Version2: true,
		Variable: func(name xml.Name) (int, error) { return int(name.Local[0] - 'a'), nil },
	})
	if err != nil {
		panic(fmt.Sprintf("orafunc: fixed expression %s: %v", text, err))
	}
	return plain(arguments, arguments, func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		texts := make(variables, len(args))
		for i, arg := range args {
			texts[i] = xpath.String(xpath.StringOf(arg, c.Account))
		}
		return compiled.Eval(xpath.Context{}, texts, c.Account)
	})
}

// variables is the xpath.Env of such an expression.
type variables []xpath.Value

func (v variables) Variable(slot int) (xpath.Value, error) { return v[slot], nil }

func (variables) Call(int, xpath.Context, []xpath.Value) (xpath.Value, error) {
	return nil, function.ErrUnknown
}
