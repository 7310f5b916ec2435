package xpdlrun

import (
	"maps"
	"slices"
	"strconv"

	"github.com/bpelrun/bpelrun/correlation"
	"github.com/bpelrun/bpelrun/internal/graph"
	"github.com/bpelrun/bpelrun/internal/graph/contract"
	"github.com/bpelrun/bpelrun/internal/graph/graphrun"
	"github.com/bpelrun/bpelrun/internal/kernel"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/script"
)

// Correlate makes the program a host.Correlator.
func (p *program) Correlate(route *kernel.Route, body message.Body) (onlyKeys message.Body, isCorrelated bool) {
	if len(route.Keys) != 1 {
		return nil, false
	}
	keyValues := p.membersWith(route.Keys[0])
	members := graphrun.Values{}
	maps.Copy(members, graphrun.ValuesOf(body))
	for _, f := range p.correlationFields() {
		delete(members, f.Name) // A placeholder would overwrite the field of the instance.
	}
	maps.Copy(members, keyValues)
	copy(body, payload.PlainBody(script.Map(members).JSON()))
	keys, err := p.Keys(route.Port, body)
	return payload.PlainBody(script.Map(keyValues).JSON()), err == nil && slices.Equal(keys, route.Keys)
}

func (p *program) correlationFields() []*graph.Field {
	return slices.DeleteFunc(slices.Clone(p.Graph.XPDL.Fields), func(f *graph.Field) bool { return !f.Correlation })
}

// membersWith returns the members by which a message has a key.
func (p *program) membersWith(key correlation.Key) graphrun.Values {
	set, parts := key.Parts()
	if set == contract.KeyMember {
		return graphrun.Values{contract.KeyMember: valueOfPart(parts[0], script.KindString)}
	}
	members := graphrun.Values{}
	for i, f := range p.correlationFields() {
		if i < len(parts) {
			members[f.Name] = valueOfPart(parts[i], f.ValueKind())
		}
	}
	return members
}

// valueOfPart undoes printable. A part that was cut short gives a wrong value, which Correlate notices.
func valueOfPart(part string, kind script.Kind) script.Value {
	text, _ := strconv.Unquote(`"` + part + `"`)
	if kind == script.KindInt || kind == script.KindDecimal || kind == script.KindBool {
		value, _ := script.FromJSON([]byte(text))
		return value
	}
	return script.String(text)
}
