package xmltree

import (
	"cmp"
	"errors"
	"slices"

	"github.com/antchfx/xmlquery"
)

// A patch turns an earlier form of a tree into the present one. It has two halves of the same shape. The excerpt is the tree
// without the elements that have not changed, so it prints each change with the namespaces that are in scope there. The Edit
// says where each element of the excerpt goes.

// Edit is what a patch does with one element of its excerpt. It is stored.
type Edit struct {
	Kind EditKind `cbor:"1,keyasint,omitempty"`
	// Position is the number of elements before this one in its parent, once the patch has been applied.
	Position int `cbor:"2,keyasint,omitempty"`
	// Children has an Edit for each child of an element that is amended.
	Children []Edit `cbor:"3,keyasint,omitempty"`
}

// EditKind says how an element has changed. The numbers are stored, and a greater one includes what a smaller one does.
type EditKind uint8

const (
	amended  EditKind = 0 // it stays, but takes the excerpt's attributes and the edits of its children
	replaced EditKind = 1
	inserted EditKind = 2 // it is new, and comes right after an element or first in its parent
	// insertedAfterText is for a new element that comes right before an element, or last in its parent.
	insertedAfterText EditKind = 3
)

// Changes collects what happens to some trees, to make patches of it. It must hear of every change. A nil Changes ignores
// them.
type Changes struct {
	kinds map[*Node]EditKind
	// changedChildren has the children of each element that are among the kinds.
	changedChildren map[*Node][]*Node
	// positions outlasts a patch. The elements of one parent that it has are always the first ones.
	positions map[*Node]int
}

// IsEmpty tells whether nothing has changed since the last Reset.
func (c *Changes) IsEmpty() bool { return len(c.kinds) == 0 }

// Reset begins the next patch.
func (c *Changes) Reset() {
	c.kinds = nil
	c.changedChildren = nil
}

// NoteAttributes notes that attributes of an element change, other than its namespace declarations.
func (c *Changes) NoteAttributes(element *Node) { c.note(element, amended) }

// NoteContent notes that a node changes in any way but its place.
func (c *Changes) NoteContent(n *Node) {
	if n.Type != xmlquery.ElementNode {
		n = n.Parent
	}
	c.note(n, replaced)
}

// NoteInserted notes that a new node has been put into its parent.
func (c *Changes) NoteInserted(n *Node) {
	c.forgetPositionsFrom(n.NextSibling)
	if n.Type != xmlquery.ElementNode || (isTextLike(n.PrevSibling) && isTextLike(n.NextSibling)) {
		c.note(n.Parent, replaced) // A position cannot name this place.
	} else {
		c.note(n, inserted)
	}
}

// NoteRemoval notes that a node is about to be taken out of its parent.
func (c *Changes) NoteRemoval(n *Node) {
	c.forgetPositionsFrom(n)
	c.note(n.Parent, replaced)
}

// isTextLike tells whether there is a node, and it is a text, a comment or a processing instruction.
func isTextLike(n *Node) bool { return n != nil && n.Type != xmlquery.ElementNode }

func (c *Changes) note(element *Node, kind EditKind) {
	if c == nil {
		return
	}
	if c.kinds == nil {
		c.kinds = map[*Node]EditKind{}
		c.changedChildren = map[*Node][]*Node{}
	}
	earlier, isKnown := c.kinds[element]
	c.kinds[element] = max(earlier, kind)
	if parent := element.Parent; !isKnown && parent != nil {
		c.changedChildren[parent] = append(c.changedChildren[parent], element)
		c.note(parent, amended)
	}
}

func (c *Changes) forgetPositionsFrom(n *Node) {
	if c == nil {
		return
	}
	for ; n != nil; n = n.NextSibling {
		if isTextLike(n) {
			continue
		}
		if _, isKnown := c.positions[n]; !isKnown {
			return
		}
		delete(c.positions, n)
	}
}

// position counts back only as far as an element whose position is known.
func (c *Changes) position(element *Node) int {
	if c.positions == nil {
		c.positions = map[*Node]int{}
	}
	var uncounted []*Node
	next := 0
	for n := element; n != nil; n = n.PrevSibling {
		if isTextLike(n) {
			continue
		}
		if position, isKnown := c.positions[n]; isKnown {
			next = position + 1
			break
		}
		uncounted = append(uncounted, n)
	}
	for _, n := range slices.Backward(uncounted) {
		c.positions[n] = next
		next++
	}
	return c.positions[element]
}

// Patch returns the changes of one tree, and fails if its top has been replaced. The excerpt is nil if there are none. It
// shares nodes with the tree, and serves only to be printed.
func (c *Changes) Patch(top *Node) (excerpt *Node, edit Edit, ok bool) {
	kind, hasChanged := c.kinds[top]
	if !hasChanged || kind != amended {
		return nil, Edit{}, !hasChanged
	}
	excerpt, edit = c.excerpt(top)
	return excerpt, edit, true
}

func (c *Changes) excerpt(element *Node) (*Node, Edit) {
	shown := *element
	edit := Edit{Kind: c.kinds[element], Position: c.position(element)}
	if edit.Kind == inserted && isTextLike(element.PrevSibling) {
		edit.Kind = insertedAfterText
	}
	if edit.Kind != amended {
		return &shown, edit
	}
	shown.FirstChild = nil
	shown.LastChild = nil
	children := c.changedChildren[element]
	slices.SortFunc(children, func(a, b *Node) int { return cmp.Compare(c.position(a), c.position(b)) })
	for _, child := range children {
		shownChild, childEdit := c.excerpt(child)
		Append(&shown, shownChild)
		edit.Children = append(edit.Children, childEdit)
	}
	return &shown, edit
}

// ErrMisfit means that a patch was not made for the tree that it is applied to.
var ErrMisfit = errors.New("a patch does not fit its XML")

// Patcher applies a series of patches. It lists the child elements of each element that they amend only once.
type Patcher map[*Node][]*Node

// Apply changes a tree in place, and takes nodes out of the excerpt for that.
func (p Patcher) Apply(element, excerpt *Node, edit Edit) error {
	sources := slices.Collect(Elements(excerpt))
	if Name(element) != Name(excerpt) || len(sources) != len(edit.Children) {
		return ErrMisfit
	}
	element.Prefix = excerpt.Prefix
	element.Attr = excerpt.Attr
	if p[element] == nil {
		p[element] = slices.Collect(Elements(element))
	}
	for i, source := range sources {
		if err := p.applyToChild(element, source, edit.Children[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p Patcher) applyToChild(parent, source *Node, edit Edit) error {
	children, position := p[parent], edit.Position
	if position < 0 || position > len(children) {
		return ErrMisfit
	}
	var present *Node
	if position < len(children) {
		present = children[position]
	}
	switch {
	case edit.Kind == amended && present != nil:
		return p.Apply(present, source, edit)
	case edit.Kind == replaced && present != nil:
		Insert(parent, source, present)
		xmlquery.RemoveFromTree(present)
		children[position] = source
		return nil
	case edit.Kind == insertedAfterText:
		Insert(parent, source, present)
	case edit.Kind == inserted && position == 0:
		Insert(parent, source, parent.FirstChild)
	case edit.Kind == inserted:
		Insert(parent, source, children[position-1].NextSibling)
	default:
		return ErrMisfit
	}
	p[parent] = slices.Insert(children, position, source)
	return nil
}
