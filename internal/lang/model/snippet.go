package model

// Snippet is the extension activity that calls a Go function.
type Snippet struct {
	Base
	Function string
	Visible  map[string]*Variable // every variable in scope, by name
}
