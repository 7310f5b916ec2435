package xmltree

import "fmt"

// File is a parsed definition.
type File struct {
	Path    string
	Root    *Node
	columns map[*Node]int
	joined  map[string]bool
	// placed has the elements that were added to the tree, with the places that they were made from.
	placed map[*Node]Pos
}

// Pos is a place in a definition. Lines and columns count from 1.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Pos returns the place of an element's "<".
func (f *File) Pos(element *Node) Pos {
	if pos, isPlaced := f.placed[element]; isPlaced {
		return pos
	}
	return Pos{f.Path, max(element.LineNumber, 1), max(f.columns[element], 1)}
}

// WasJoined tells whether a text is the trimmed value of an attribute that is written on several lines, which XML joins.
func (f *File) WasJoined(value string) bool { return f.joined[value] }

// PlaceAt gives an element that was added to the tree the place of the one that it was made from.
func (f *File) PlaceAt(added, original *Node) { f.Place(added, f.Pos(original)) }

// Place is PlaceAt for a place that may be in another file.
func (f *File) Place(added *Node, pos Pos) {
	if f.placed == nil {
		f.placed = map[*Node]Pos{}
	}
	f.placed[added] = pos
	added.LineNumber = pos.Line
}
