package orafunc

import (
	"errors"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// bindDocument binds a call that gives the root element of a file in the deployment.
func bindDocument(f *files, site function.Site) (function.Binding, error) {
	if !site.Arguments[0].IsLiteral {
		return function.Binding{}, errors.New("the file of doc() is stored with the process; write its location in quotes")
	}
	choose, err := f.documents.choose(f, site)
	return function.Binding{Function: func(c function.Context, args []xpath.Value) (xpath.Value, error) {
		file, err := choose(c, args[0])
		if err != nil {
			return nil, err
		}
		return xpath.NodeSet{{Tree: c.Account.Copy(file.Root)}}, nil
	}}, err
}
