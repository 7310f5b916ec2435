package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// Expr is an expression or query.
type Expr struct {
	Text string // trimmed
	Pos  xmltree.Pos
	// XPath is nil if the text cannot be evaluated but the process may still be deployed. Broken then says why, and
	// evaluation raises subLanguageExecutionFault.
	XPath  *xpath.Expr
	Broken error
	// Code is set in place of XPath if the expression is in the language of a dialect. Refs then has its variables.
	Code  *Code
	Refs  []Ref   // by the variable slots of XPath
	Calls []*Call // by its function slots
}

// Ref is $variable, $variable.part, or $link in a join condition. A message without a Part is wsdl.MessageElement.
type Ref struct {
	Variable *Variable
	Part     *wsdl.Part
	Link     *Link
}

// CallKind tells the functions apart that XPath itself does not have.
type CallKind uint8

// The values of CallKind.
const (
	GetVariableProperty CallKind = iota
	DoXslTransform
	Reference // getVariableData and getLinkStatus
	Offered   // a function or variable that a dialect offers
	Custom    // bound by the embedding program
)

// Call is one call of such a function.
type Call struct {
	Kind CallKind
	Name xml.Name
	Pos  xmltree.Pos

	Property Location // GetVariableProperty: Variable and Alias

	// Reference: the place in Refs of what it reads, and for getVariableData perhaps a query within that.
	Slot  int
	Query *Expr
	// QueryIsComputed means that the last argument gives the query. Prefixes is then set too.
	QueryIsComputed bool
	// IsTested means that the call stands where any node would count as true.
	IsTested bool

	// Offered: Prefixes is an element with the declarations that are in scope at the expression.
	// A Reference may have a Function too. That gets all the nodes selected, and then the arguments after the first Naming.
	Function function.Function
	Naming   int
	Prefixes *xmltree.Node

	// DoXslTransform: Stylesheet is nil if the file is absent, or if StylesheetError says what is wrong with it.
	Href            string
	Stylesheet      *function.Stylesheet
	StylesheetError error
	Parameters      []xml.Name // the names among the arguments: third, fifth and so on
}
