package xsd

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// The bounds of a skeleton. Types that contain each other multiply, so a small schema can describe a vast tree.
const (
	maxSkeletonNodes = 10_000
	maxSkeletonDepth = 50
)

// Skeleton is a tree with every element and attribute that a type can hold, once and empty. It has all branches of a choice,
// and nothing for a wildcard. An element stays empty if its type is that of an element around it.
type Skeleton struct {
	// Root has no meaningful name. It is shared, and must not be changed.
	Root *xmltree.Node
	// IsCut means that the deepest levels are left out, because there would be too many nodes.
	IsCut bool
}

// Skeleton is worked out once for each type, when it is first needed.
func (t *Type) Skeleton() Skeleton {
	t.skeletonOnce.Do(func() { t.skeleton = newSkeleton(t) })
	return t.skeleton
}

// unfilled is an element of a skeleton that has yet to get its content.
type unfilled struct {
	element *xmltree.Node
	typ     *Type
	parent  *unfilled
	depth   int
}

func (u *unfilled) recurs() bool {
	for outer := u.parent; outer != nil; outer = outer.parent {
		if outer.typ == u.typ {
			return true
		}
	}
	return false
}

// newSkeleton fills one level after the other.
func newSkeleton(t *Type) Skeleton {
	s := Skeleton{Root: xmltree.NewElement(xml.Name{Local: "skeleton"})}
	nodes := 0
	for queue := []*unfilled{{element: s.Root, typ: t}}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		children := next.typ.Outline().Children
		more := len(children) + len(next.typ.Attributes)
		if more == 0 || next.recurs() {
			continue
		}
		if nodes+more > maxSkeletonNodes || next.depth == maxSkeletonDepth {
			s.IsCut = true
			continue
		}
		nodes += more
		for _, a := range next.typ.Attributes {
			if !a.prohibited {
				xmltree.SetAttr(next.element, a.Name.Space, a.Name.Local, "")
			}
		}
		for _, c := range children {
			if c.Max > 0 && !c.Substitute && !c.Abstract {
				child := xmltree.NewElement(c.Name)
				xmltree.Append(next.element, child)
				queue = append(queue, &unfilled{element: child, typ: c.Type, parent: next, depth: next.depth + 1})
			}
		}
	}
	return s
}
