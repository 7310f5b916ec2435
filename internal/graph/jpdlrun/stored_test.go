package jpdlrun_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/bpelrun/bpelrun/internal/lang/calendar"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/lang/script"
	"github.com/bpelrun/bpelrun/internal/test/graphtest"
)

func (r *rig) inZone(offset time.Duration) {
	var err error
	r.Config.Graph.Calendar, err = calendar.New(calendar.Settings{Zone: time.FixedZone("far", int(offset.Seconds()))})
	r.Must(err)
	r.Restart()
}

func TestAcceptedValuesSurviveInJPDL(t *testing.T) {
	play(t, func(r *rig) {
		random := rand.New(rand.NewPCG(1, 2))
		r.inZone(5 * time.Hour)
		// The binding is given all variables. It keeps what it sees of one that it has made, in the same step and in a later one.
		r.bindScript(`if (call.node == "b") executionContext.setVariable("made", eval("(" + source + ")"));
			executionContext.setVariable("seen in " + call.node, JSON.stringify([executionContext.getVariable("made")]));
			java.util.Calendar.getInstance()`)
		const text = `<action class="X"/><script>executionContext.setVariable("text in " + node.name, "" + made);</script>`
		r.deploy(`<state name="a">` + toB + `</state><task-node name="b"><task name="1"/>` + on("node-enter", text) + `<transition to="c"/></task-node>
			<task-node name="c"><task name="2"/>` + on("node-enter", text) + `<transition to="end"/></task-node>`)
		for range graphtest.RandomSamples {
			started, signalled, output := graphtest.RandomValue(random, graphtest.JSONLeaves), graphtest.RandomValue(random, graphtest.JSONLeaves), graphtest.RandomValue(random, graphtest.JSONLeaves)
			made := graphtest.RandomValue(random, graphtest.ScriptLeaves)
			source, err := json.Marshal(made)
			r.Must(err)
			r.Start(`{"started":` + started + `,"source":` + string(source) + `}`)
			r.WantSurvival(started)
			r.Must(r.Engine.Signal(r.Ctx, r.ID, host.Signal{Variables: host.Values{"signalled": []byte(strings.ToValidUTF8(signalled, "\uFFFD"))}}))
			r.Settle()
			r.WantSurvival(signalled + made)
			r.Complete("1", `{"variables":{"output":`+output+`}}`)
			r.WantSurvival(output)
			r.WantVariableJSON("started", started)
			r.WantVariableJSON("signalled", signalled)
			r.WantVariableJSON("output", output)
			r.WantVariable("seen in c", r.ValueOf("seen in b"))
			r.WantVariable("text in c", r.ValueOf("text in b"))
		}
	})
}

// The engine wraps variables in the calls that it makes, which must not count against the depth of input.
func TestDeepestValueGoesThroughCalls(t *testing.T) {
	play(t, func(r *rig) {
		deepest := graphtest.Nested(script.MaxDepth, "1")
		r.bindScript(`executionContext.setVariable("copy", call.variables.v)`)
		r.deployAs("Child", `<node name="a"><action class="X"/><transition to="end"/></node><end-state name="end"/>`)
		r.run(`<task-node name="a"><task name="1"/><transition to="n"/></task-node><process-state name="n"><sub-process name="Child"/>
			<variable name="v" access="read"/><variable name="copy" access="write"/>` + toB + `</process-state>` + stateB)
		r.Complete("1", `{"variables":{"v":`+deepest+`}}`)
		r.WantSurvival("the deepest value")
		r.WantVariable("copy", deepest)
	})
}

func TestHugeValueSurvives(t *testing.T) {
	play(t, func(r *rig) {
		r.bindScript(`executionContext.setVariable("v", new Array(140000).fill(0))`)
		r.run(`<state name="a">` + on("node-enter", `<action class="X"/>`) + `</state>`)
		r.Restart()
		r.WantVariable("v", "["+strings.Repeat("0,", 139999)+"0]")
	})
}
