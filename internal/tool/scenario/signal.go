package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/lang/host"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// signal is a step that moves a token of a graph.
type signal struct {
	at place
	// instance counts from 1. Without it, only one instance may be running.
	instance  *count
	signal    host.Signal
	variables content
	expect    *outcome
}

func (r *reader) signal(v *value) *signal {
	r.keys(v, "a signal", "signal", "instance", "transition", "variables", "user", "expect")
	read := &signal{
		at: v.at, instance: r.count(v.get("instance"), "instance", 1), variables: content{json: v.get("variables")}, expect: r.refusal(v, "a signal's expect"),
		signal: host.Signal{Token: r.text(v, "signal"), Transition: r.text(v, "transition"), User: r.text(v, "user")},
	}
	if !strings.HasPrefix(read.signal.Token, "/") {
		r.fail(v.get("signal").at, `"signal" must be a token's path, such as / for the root token or /shipping`)
	}
	if variables := read.variables.json; variables != nil && read.signal.SetVariables(variables.json()) != nil {
		r.fail(variables.at, `"variables" must be a mapping of keys to values, not %s`, variables)
	}
	return read
}

func (s *signal) start(p *player) (func(), error) { return p.startAlone(s) }

func (s *signal) prepare(p *player) (submit, check func(), err error) {
	label := "signal " + s.signal.Token
	if s.signal.Transition != "" {
		label += " by " + s.signal.Transition
	}
	p.announce(s.at, label+s.variables.suffix())
	id, missing := p.chooseInstance(s.instance)
	p.guidance.noteTarget(fmt.Sprint(id, missing))
	done, check := p.attempt(s.at, label, s.expect)
	return func() {
		if missing != nil {
			done(missing)
			return
		}
		p.submitSignal(s.at, id, s.signal, done)
	}, check, nil
}

// tokensOf returns the path of the node that each live token is in, by the token's path.
func (p *player) tokensOf(instance api.Instance) map[string]string {
	tokens := map[string]string{}
	v, err := p.engine.Catalog.Version(instance.Process, instance.Version)
	if err != nil || v.Compiled.Graph == nil {
		return tokens
	}
	g := v.Compiled.Graph
	for _, h := range append([]api.Handler{{Name: "/", Waits: instance.Waits}}, instance.Handlers...) {
		for _, w := range h.Waits {
			// A timer or an earlier task may have outlived the token's stay in its node.
			if node := g.NodeOf(g.Part(graph.ID(w.Node)).Common().ID); node != nil && w.For != api.ForTime {
				tokens[h.Name] = node.Path()
			}
			if w.For == api.ForSignal || w.For == api.ForJoin {
				break
			}
		}
	}
	return tokens
}

func (p *player) checkTokens(what string, want *value, instance api.Instance) {
	tokens, got := p.tokensOf(instance), &value{kind: object}
	for _, path := range slices.Sorted(maps.Keys(tokens)) {
		got.fields = append(got.fields, field{name: path, value: &value{kind: text, text: tokens[path]}})
	}
	if len(want.fields) != len(got.fields) || match(want, got) != nil {
		p.fail(want.at, "the tokens of %s are %s, expected %s", what, got, want)
	}
}
