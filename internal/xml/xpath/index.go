package xpath

import (
	"slices"

	"github.com/bpelrun/bpelrun/internal/xml/cost"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Index remembers, from one evaluation to the next, which children of an element have a name. It has only elements with many
// children. Whoever changes their tree must tell it. The zero value is empty, and a nil Index ignores all changes.
type Index struct {
	lists map[*xmltree.Node]map[nodeTest]NodeSet // by the parent, and by the test without its text
}

// shortList is the number of children up to which walking them is as cheap as looking them up.
const shortList = 32

// maxListsOfParent bounds an Index where expressions are computed, and so may ask for any number of names.
const maxListsOfParent = 256

// children returns a list that the caller must not change.
func (x *Index) children(parent *xmltree.Node, test nodeTest, account *cost.Account) NodeSet {
	account.Work(2 * callWork)
	test.text = ""
	list, isKnown := x.lists[parent][test]
	if isKnown {
		return slices.Clip(list)
	}
	for child := parent.FirstChild; child != nil; child = child.NextSibling {
		account.Work(1)
		if test.matches(Node{Tree: child}) {
			account.Hold(NodeSize) // It is small beside its node, and may be made again and again, so it counts as temporary.
			list = appendDoubling(list, Node{Tree: child})
		}
	}
	if x.lists == nil {
		x.lists = map[*xmltree.Node]map[nodeTest]NodeSet{}
	}
	if x.lists[parent] == nil || len(x.lists[parent]) >= maxListsOfParent {
		x.lists[parent] = map[nodeTest]NodeSet{}
	}
	x.lists[parent][test] = list
	return slices.Clip(list)
}

// NoteInserted notes that a new node has been put into its parent. The lists are kept if that was near the end.
func (x *Index) NoteInserted(child *xmltree.Node) {
	if x == nil || x.lists[child.Parent] == nil {
		return
	}
	if beginsLongList(child.NextSibling) {
		x.ForgetChildren(child.Parent)
		return
	}
	lists := x.lists[child.Parent]
	for test, list := range lists {
		if test.matches(Node{Tree: child}) {
			lists[test] = slices.Insert(list, len(list)-test.countNearby(child.NextSibling), Node{Tree: child})
		}
	}
}

// ForgetChildren is for an element that loses a child, or has one renamed.
func (x *Index) ForgetChildren(parent *xmltree.Node) {
	if x != nil {
		delete(x.lists, parent)
	}
}

// ForgetTree is for a node that is about to be removed, or to get other content.
func (x *Index) ForgetTree(top *xmltree.Node) {
	if x == nil || len(x.lists) == 0 {
		return
	}
	delete(x.lists, top)
	for child := range xmltree.Elements(top) {
		x.ForgetTree(child)
	}
}

// beginsLongList tells whether a node, which may be nil, and its later siblings are more than a shortList.
func beginsLongList(n *xmltree.Node) bool {
	for skipped := 0; n != nil && skipped < shortList; skipped++ {
		n = n.NextSibling
	}
	return n != nil
}

// countNearby counts those that pass the test among a shortList of siblings, from the first on.
func (t *nodeTest) countNearby(first *xmltree.Node) (count int) {
	for n, seen := first, 0; n != nil && seen < shortList; n, seen = n.NextSibling, seen+1 {
		if t.matches(Node{Tree: n}) {
			count++
		}
	}
	return count
}
