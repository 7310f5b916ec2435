package model

import (
	"encoding/xml"

	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// Habits are the ways in which a process is read or run differently from the standard. A dialect switches them on, so the
// zero value is the standard. Each is named for what it does, and not for a vendor.
type Habits struct {
	// These concern expressions and queries.

	// LeadingSlash says what the slash at the beginning of a query stands for.
	LeadingSlash wsdl.LeadingSlash
	// StepsMatchAnyNamespace lets a step without a prefix match an element in any namespace, in aliases too. An element that
	// is created for such a step gets the namespace that the schema gives it.
	StepsMatchAnyNamespace bool
	// MessagesAreElements lets expressions, queries and aliases see a whole message, as the element that wsdl.MessageElement
	// describes.
	MessagesAreElements bool
	// ReadsTypedValues lets an element or attribute of the type xsd:boolean count for its value in a boolean test, and not
	// for being there. It also lets getVariableProperty give a boolean or a number if the property's type is one.
	ReadsTypedValues bool
	// ConditionsReadText makes a condition false that yields one node whose text is false or 0.
	ConditionsReadText bool
	// MissingIsZero lets a path that selects nothing count as 0 in a calculation, and not as NaN.
	MissingIsZero bool
	// NumbersMayHaveExponents lets XPath 1.0 have a number such as 1.5e3 in an expression.
	NumbersMayHaveExponents bool
	// VariableDataIsANode makes getVariableData return the element that holds a simple value. It still returns the value
	// where the element would only ever count as true.
	VariableDataIsANode bool
	// VariableDataMayBeSeveralNodes lets the query of getVariableData select more than one node.
	VariableDataMayBeSeveralNodes bool
	// QueriesMayBeComputed lets any expression give getVariableData its query.
	QueriesMayBeComputed bool
	// EmptyAliasQueryIsValue reads a property alias whose query is empty as one without a query.
	EmptyAliasQueryIsValue bool
	// AliasesNameHeaders lets an alias find its property in a SOAP header.
	AliasesNameHeaders bool

	// These concern variables that have no value.

	// FirstWriteBuildsSkeleton gives an unset variable or part its xsd.Skeleton when a place within it is written.
	FirstWriteBuildsSkeleton bool
	// FirstCopySetsAllParts makes a copy into a message variable also give its unset parts a value, which is empty.
	FirstCopySetsAllParts bool
	// UnsetComplexVariablesAreEmpty lets an unset variable of a complex type be read, as an empty element.
	UnsetComplexVariablesAreEmpty bool
	// UnsetPartsAreSentEmpty lets a variable be sent or thrown before it is set. Each unset part is then an empty element.
	UnsetPartsAreSentEmpty bool
	// UnsetIsNil sends a variable without a value as a nil or absent parameter, and throws it as no data. Such a parameter in
	// turn leaves its variable without a value.
	UnsetIsNil bool

	// These concern copies.

	// CreatesMissingTargets makes every copy create the missing part of its target path, as insertMissingToData does.
	CreatesMissingTargets bool
	// CreatesEarlierRepetitions lets a copy that creates item[3] also create the items before it, empty.
	CreatesEarlierRepetitions bool
	// CopiesEveryNode lets the source of a copy be several nodes. They go to the element that is the target and to the
	// next ones of its name, which are created. Any other target takes the first. Of several targets the first counts.
	CopiesEveryNode bool
	// IgnoresMissingVariableData lets ignoreMissingFromData also skip a copy in whose source getVariableData finds nothing.
	IgnoresMissingVariableData bool
	// SimplePartsKeepElements lets a part of a simple type take the children of an element, and not only their text.
	SimplePartsKeepElements bool
	// TargetsKeepAttributes lets an element that is replaced by a copy keep those of its attributes that the source lacks.
	TargetsKeepAttributes bool
	// WritesNumbersByType writes a computed whole number with ".0" into an element whose type has fractions, and with all its
	// digits into any other.
	WritesNumbersByType bool
	// VariablesTakeTrimmedText drops the white space around the text of an element or a part that is copied into a variable
	// of a simple type.
	VariablesTakeTrimmedText bool
	// DeclaresCopiedPrefixes declares the prefix of a name that is copied into xsi:type or a node of the type xsd:QName, as the
	// source or else the process declares it.
	DeclaresCopiedPrefixes bool

	// These concern messages and addresses.

	// PartsAreParameters lets a fromPart or toPart name a child of a wrapper element, or the element of a part.
	PartsAreParameters bool
	// PartsMatchAnyNamespace takes the element that holds a part of an incoming message by its local name.
	PartsMatchAnyNamespace bool
	// TypedVariablesStandForMessages lets a variable of a type be sent and received for a message whose only part has that
	// type, or one that is related to it by derivation.
	TypedVariablesStandForMessages bool
	// DefaultExchangesNest lets the default message exchange of a scope stand for the one around it, for an operation
	// that it only receives or only answers.
	DefaultExchangesNest bool
	// UnboundCallsUseRPC calls an operation that has no binding in the rpc style, if it has a part with a type.
	UnboundCallsUseRPC bool
	// AddressingNamespace, unless it is empty, is the version of WS-Addressing in which a partner link is copied.
	AddressingNamespace string
	// UsesEarlyAddressing copies a partner link as an EndpointReference without a service-ref, and lets its sessions also
	// travel as MessageID and RelatesTo. It needs an AddressingNamespace.
	UsesEarlyAddressing bool
	// ConversationNamespace, unless it is empty, lets sessions travel as MessageID and RelatesTo in any version of
	// WS-Addressing. It is the version in which the process speaks first.
	ConversationNamespace string

	// These concern faults and handlers.

	// FaultNames, unless it is nil, gives the standard faults other names.
	FaultNames *FaultNames
	// EvaluationFault, unless it is zero, takes the place of subLanguageExecutionFault.
	EvaluationFault xml.Name
	// UndeclaredFault, unless it is zero, is the name under which an invoke throws any fault that its operation does not declare.
	UndeclaredFault xml.Name
	// UndeclaredFaultsAreFailures takes a SOAP fault that the operation does not declare for a call without an answer.
	UndeclaredFaultsAreFailures bool
	// ReasonMessage, unless it is zero, names a message type. The standard's faults and those in the namespace of
	// UndeclaredFault can be caught with a variable of that type, whose parts then hold what ReasonParts returns.
	ReasonMessage xml.Name
	// DescriptionType, unless it is zero, names a type with which a fault without data can be caught. The variable then has
	// the children faultName, faultNameUri, messageText and rootException.
	DescriptionType xml.Name
	// BareCatchTakesAll makes a catchAll of a catch that has neither a fault's name nor a variable.
	BareCatchTakesAll bool
	// CatchByNameTakesNoMessage keeps a catch without a variable from taking a fault that carries a message.
	CatchByNameTakesNoMessage bool
	// HandlersUseOuterVariables makes the variable of a catch or an onEvent that gives no type one that a scope declares.
	HandlersUseOuterVariables bool
	// TerminationIsAFault gives a scope that is being terminated the fault forcedTermination, which goes no further.
	TerminationIsAFault bool
	// RepeatedCompensationFaults makes a compensate throw if all that it names has been compensated before.
	RepeatedCompensationFaults bool
	// AlarmsBelongToInitialization makes scopeInitializationFailure of a fault in the time of an event handler's alarm.
	AlarmsBelongToInitialization bool
}
