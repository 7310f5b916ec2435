package datacheck

import (
	"errors"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// CheckPaths fails if a step can match nothing, in an expression that the process's CompileSearch has made.
func CheckPaths(process *model.Process, x *model.Expr) error {
	marked := *x
	marked.Pos = xmltree.Pos{Line: -1} // Nothing in the process has this position, so it tells the findings apart.
	extended := *process
	extended.Searches = append(slices.Clone(process.Searches), model.Search{Expr: &marked})
	for _, f := range Run(&extended, &xmltree.Node{}) {
		if f.Code == emptyStep && f.Pos == marked.Pos {
			return errors.New(f.Message)
		}
	}
	return nil
}
