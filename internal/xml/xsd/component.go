// Package xsd reads XML Schema 1.0 and validates trees against it.
//
// Load turns schema documents into components: elements, types and particles. Nothing changes them afterwards, so any
// number of goroutines may use them, and callers must not write to their fields.
package xsd

import (
	"encoding/xml"
	"math"
	"slices"
	"sync"
)

// Namespace is the namespace of schema documents and of the built-in types.
const Namespace = "http://www.w3.org/2001/XMLSchema"

// Unbounded is the greatest number of occurrences.
const Unbounded = math.MaxInt32

// Set is the global components of some schemas. A nil Set has only the built-in types.
type Set struct {
	elements   map[xml.Name]*Element
	types      map[xml.Name]*Type
	attributes map[xml.Name]*Attribute
	byLocal    map[string][]*Type
	named      []*Type // in document order
}

// Element returns a global element, or nil.
func (s *Set) Element(name xml.Name) *Element {
	if s == nil {
		return nil
	}
	return s.elements[name]
}

// Type returns a global or built-in type, or nil.
func (s *Set) Type(name xml.Name) *Type {
	if t := Builtin(name.Local); t != nil && name.Space == Namespace {
		return t
	}
	if s == nil {
		return nil
	}
	return s.types[name]
}

// TypesNamed returns the global and built-in types of a local name, in any namespace.
func (s *Set) TypesNamed(local string) []*Type {
	var types []*Type
	if s != nil {
		types = slices.Clone(s.byLocal[local])
	}
	if t := Builtin(local); t != nil {
		types = append(types, t)
	}
	return types
}

// Concrete returns the global types that are not abstract and may stand in for t through xsi:type.
func (s *Set) Concrete(t *Type) []*Type {
	if s == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.named), func(other *Type) bool {
		return other.Abstract || !other.derives(t, t.block)
	})
}

// derivation is a set of the ways in which one component can stand for another.
type derivation uint8

const (
	byExtension derivation = 1 << iota
	byRestriction
	bySubstitution
	byList
	byUnion
)

// Preset is a default or fixed value.
type Preset struct {
	Text  string
	Fixed bool
	value value
}

// Element is an element declaration.
type Element struct {
	Name     xml.Name
	Type     *Type // never nil
	Nillable bool
	Abstract bool
	Preset   *Preset // or nil

	head         *Element
	members      []*Element // all that may substitute for it, at any distance
	block, final derivation
	identities   []*identity
}

// Substitutes tells whether e is head, or is in its substitution group and not blocked.
func (e *Element) Substitutes(head *Element) bool {
	return e == head || (head != nil && slices.Contains(head.members, e))
}

// Members returns the elements that may substitute for e.
func (e *Element) Members() []*Element { return e.members }

// named returns e or the member of its substitution group that has a name, or nil.
func (e *Element) named(name xml.Name) *Element {
	if e.Name == name {
		return e
	}
	for _, member := range e.members {
		if member.Name == name {
			return member
		}
	}
	return nil
}

// Attribute is an attribute as one type uses it.
type Attribute struct {
	Name     xml.Name
	Type     *Type
	Required bool
	Preset   *Preset // or nil

	prohibited bool
}

// Type is a simple or complex type.
type Type struct {
	Name         xml.Name // zero if anonymous
	Abstract     bool
	Mixed        bool
	Attributes   []*Attribute
	AnyAttribute *Wildcard // or nil

	base         *Type // nil only for anyType
	method       derivation
	block, final derivation
	text         *Type     // a simple type itself, or the type of simple content, or nil
	content      *particle // nil if no child elements are allowed
	simple

	outlineOnce sync.Once
	outline     *Outline

	skeletonOnce sync.Once
	skeleton     Skeleton
}

// IsSimple tells whether t is a simple type. A complex type with simple content is not.
func (t *Type) IsSimple() bool { return t.text == t }

// BuiltinBase returns the local name of the nearest built-in simple ancestor, also through simple content. It is
// "anySimpleType" for lists and unions, and "" for other complex types.
func (t *Type) BuiltinBase() string {
	if t.text == nil {
		return ""
	}
	return t.text.builtin
}

// DerivesFrom tells whether t is base or is derived from it. The members of a union count as derived from it.
func (t *Type) DerivesFrom(base *Type) bool { return base != nil && t.derives(base, 0) }

func (t *Type) derives(base *Type, blocked derivation) bool {
	for step := t; step != nil; step = step.base {
		if step == base {
			return true
		}
		if step.method&blocked != 0 {
			break
		}
	}
	return blocked&byRestriction == 0 &&
		slices.ContainsFunc(base.members, func(member *Type) bool { return t.derives(member, blocked) })
}

// label names a type in an error, by its nearest ancestor that has a name.
func (t *Type) label() string {
	for t.Name.Local == "" {
		t = t.base
	}
	return t.Name.Local
}

func findAttribute(attributes []*Attribute, name xml.Name) int {
	return slices.IndexFunc(attributes, func(a *Attribute) bool { return a.Name == name })
}
