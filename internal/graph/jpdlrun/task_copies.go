package jpdlrun

import (
	"bytes"

	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// correctCopies passes an operator's new value for a variable on to the open tasks whose controllers have copied the present
// one. Otherwise they would show the old value, and write it back as they end.
func (ex *execution) correctCopies(holder *kernel.Frame, name string, corrected script.Value) {
	present, _ := graphrun.Local(holder, name)
	for f := range holder.Tree() {
		if f.Task == nil || holderOf(f.Parent, name) != holder {
			continue
		}
		for _, m := range ex.taskOf(f).Mappings {
			if !m.Read || m.Name != name {
				continue
			}
			if copied, _ := graphrun.Local(f, m.MappedName); bytes.Equal(copied.JSON(), present.JSON()) {
				ex.SetLocal(f, m.MappedName, corrected)
				ex.updateListedTask(f)
			}
		}
	}
}
