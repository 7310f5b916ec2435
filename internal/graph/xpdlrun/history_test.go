package xpdlrun_test

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

func TestAParentAndItsSubflowNameEachOther(t *testing.T) {
	for execution, want := range map[string]string{"SYNCHR": "wait invoked answered", "ASYNCHR": "invoked"} {
		t.Run(execution, func(t *testing.T) {
			play(t, func(r *rig) {
				subflow := `<Implementation><SubFlow Id="Q" Execution="` + execution + `"/></Implementation>`
				r.DeployFile(pack(workflow("P", activity("A", subflow)), workflow("Q", manual("B"))))
				r.Start("{}")
				child := graphtest.Items(r.Engine.Instances(r.Ctx, queries.InstanceFilter{Process: "Q"}, queries.Paging{}))[0].ID
				view, err := r.Engine.Instance(r.Ctx, child)
				r.Must(err)
				r.Equal("the parent", view.Parent, r.ID)

				var links []string
				for _, wait := range r.View().Waits {
					if wait.Instance == child {
						links = append(links, "wait")
					}
				}
				r.doAll()
				for _, event := range r.History() {
					if event.Instance == child {
						links = append(links, event.Kind)
					}
				}
				r.Equal("links to the subflow", strings.Join(links, " "), want)
			})
		})
	}
}
