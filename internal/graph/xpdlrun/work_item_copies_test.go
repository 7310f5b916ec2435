package xpdlrun_test

import (
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/instances"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

func TestAWorkItemShowsAnOperatorsCorrection(t *testing.T) {
	play(t, func(r *rig) {
		r.runFlow(field("amount", "INTEGER", "1"), manual("check"))
		r.Must(r.Engine.SetVariable(r.Ctx, instances.VariableRef{Instance: r.ID, Name: "amount"}, "root", graphtest.FromJSON("2")))
		r.Equal("the input", string(r.Tasks()[0].Input), `{"variables":{"amount":2},"transitions":[]}`)
		r.do("check")
		r.WantVariable("amount", "2")
	})
}
