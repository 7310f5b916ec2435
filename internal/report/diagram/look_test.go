package diagram_test

import (
	"encoding/xml"
	"slices"
	"testing"

	"github.com/bpelrun/bpelrun/internal/lang/model"
)

func TestOnlyAnEventSubProcessHasADottedBorder(t *testing.T) {
	all := processesAt(t, "../../tool/explore/testdata/events.xpdl")
	var want, dotted []model.ID
	for _, p := range all {
		for _, n := range p.Graph.Nodes {
			if n.Kind == "event sub-process" {
				want = append(want, model.ID(n.ID))
			}
		}
		for _, group := range draw(t, p).all() {
			if slices.ContainsFunc(group.children("box"), isDotted) {
				dotted = append(dotted, group.Node)
			}
		}
	}
	if len(want) != 1 || !slices.Equal(dotted, want) {
		t.Errorf("the nodes %v are dotted, and %v are event sub-processes", dotted, want)
	}
}

func isDotted(box *element) bool {
	return slices.ContainsFunc(box.Others, func(a xml.Attr) bool { return a.Name.Local == "stroke-dasharray" })
}
