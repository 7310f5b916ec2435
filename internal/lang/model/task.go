package model

import "github.com/bpelrun/bpelrun/internal/xml/wsdl"

// Task is the extension activity that waits for a person. Input and Output are element variables, or message
// variables; either may be nil.
type Task struct {
	Base
	Input, Output                  *Variable
	Title, Owner, Groups, Priority *Template // each may be nil
	Due                            Timeout   // may be empty
}

// Template gives a list of texts. It is an XPath expression, whose context node is the task's input (of a message,
// the first part), or Pieces in the replacement form %htm:input.part\path%.
type Template struct {
	Expr   *Expr
	Pieces []Piece
}

// Piece is literal Text, or a replacement from the task's input: from Part if it is a message, narrowed by Query if any.
type Piece struct {
	Text    string
	Replace bool
	Part    *wsdl.Part
	Query   *Expr
}
