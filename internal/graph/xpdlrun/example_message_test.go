package xpdlrun_test

import (
	"strings"
	"testing"

	"github.com/bpelrun/bpelrun/internal/engine/queries"
)

func TestAWaitHasTheValuesOfItsKey(t *testing.T) {
	play(t, func(r *rig) {
		correlated := func(id, kind string) string {
			return strings.Replace(field(id, kind, ""), "Id=", `Correlation="true" Id=`, 1)
		}
		r.flow(correlated("order", "INTEGER"), correlated("shop", "STRING"),
			manual("B"), activity("paid", taskOf("<TaskReceive/>")), arcs("paid>B"))
		r.Start(`{"key":"k","order":7,"shop":"\"A\", B"}`)
		groups, err := r.Engine.WaitGroups(r.Ctx, r.ID, "", queries.Paging{})
		r.Must(err)
		var keyValues, examples []string
		for _, wait := range groups.Items[0].Waits {
			keyValues = append(keyValues, string(wait.KeyValues))
			examples = append(examples, string(wait.Example))
		}
		want := `{"key":"` + r.ID + `"} {"key":"k"} {"order":7,"shop":"\"A\", B"}`
		r.Equal("key values", strings.Join(keyValues, " "), want)
		r.Equal("examples", strings.Join(examples, " "), want)
		r.post("paid", keyValues[2])
		r.WantTasks("B:agent")
	})
}
