package scope

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// undoLog is what the current assign has overwritten. Variables are changed in place, so that a copy costs what it
// copies and not what the variable holds.
type undoLog struct {
	parts  []partBefore
	nodes  []nodeBefore
	values []*value // those in which nodes have changed
	others []func() // for endpoints and headers
}

type partBefore struct {
	value *value
	index int
	was   *xmltree.Node
}

type nodeBefore struct {
	node *xmltree.Node
	was  xmltree.Node
}

func (r *run) setPart(val *value, index int, holder *xmltree.Node) {
	r.undo.parts = append(r.undo.parts, partBefore{val, index, val.Parts[index]})
	val.Parts[index] = holder
	val.forgetTracking()
}

// saveForUndo is called before the content of a node is changed. Only insertChild and unlink change its place, and only
// setName its name.
func (r *run) saveForUndo(n *xmltree.Node) {
	val := r.saveNode(n)
	val.index.ForgetTree(n)
	val.changes.NoteContent(n)
}

// saveAttributesForUndo is saveForUndo for a change of attributes that are no namespace declarations.
func (r *run) saveAttributesForUndo(element *xmltree.Node) {
	r.saveNode(element).changes.NoteAttributes(element)
}

// noValue stands for the value of a node that is in none. It is never written to.
var noValue value

// saveNode puts a node in the log. It returns the node's value, whose index and changes the caller must tell what happens.
func (r *run) saveNode(n *xmltree.Node) *value {
	log := &r.undo
	log.nodes = append(log.nodes, nodeBefore{n, *n})
	val := r.valueWith(n)
	if val == nil {
		return &noValue
	}
	if !slices.Contains(log.values, val) {
		log.values = append(log.values, val)
	}
	return val
}

// atomically takes back all that change wrote if it fails or passes a limit.
func (r *run) atomically(change func() error) error {
	err := r.attempt(change)
	log := &r.undo
	if err != nil {
		for _, part := range slices.Backward(log.parts) {
			part.value.Parts[part.index] = part.was
			part.value.owned = 0
			part.value.forgetTracking()
		}
		for _, val := range log.values {
			val.forgetTracking()
		}
		for i := len(log.nodes) - 1; i >= 0; i-- {
			*log.nodes[i].node = log.nodes[i].was
		}
		for _, restore := range slices.Backward(log.others) {
			restore()
		}
	}
	clear(log.parts)
	clear(log.nodes)
	clear(log.values)
	log.values = log.values[:0]
	log.parts = log.parts[:0]
	log.nodes = log.nodes[:0]
	log.others = nil
	r.valuesInUse = r.valuesInUse[:0]
	return err
}
