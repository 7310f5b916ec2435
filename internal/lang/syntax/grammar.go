package syntax

import (
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// Production says what an element may hold. In both lists a name alone is required and name? optional.
type Production struct {
	// Attributes may end in =a|b, which lists the values.
	Attributes string
	// Children are in order; name* may repeat and name+ must come at least once. ACTIVITY stands for any activity.
	Children string
	Text     bool
	Activity bool
}

// AnyActivity stands for any activity among the Children of a Production.
const AnyActivity = "ACTIVITY"

const (
	yesNo       = "?=yes|no"
	operationOn = "partnerLink portType? operation "
	declared    = "partnerLinks? messageExchanges? variables? correlationSets? faultHandlers? "
	odeCopy     = " insertMissingToData" + yesNo + " ignoreUninitializedFromVariable" + yesNo
	setUse      = "set initiate?=yes|join|no"
)

func activityOf(attributes, children string) Production {
	return Production{Attributes: "name? suppressJoinFailure" + yesNo + " " + attributes, Children: "targets? sources? " + children, Activity: true}
}

var expression = Production{Attributes: "expressionLanguage?", Text: true}

// Grammar is keyed by local name, or by parent/name where the parent matters. Where the standard has a numbered
// rule for a missing piece, the piece is optional here, so that it is reported under that number.
var Grammar = map[string]Production{
	"process": {
		Attributes: "name targetNamespace queryLanguage? expressionLanguage? suppressJoinFailure" + yesNo + " exitOnStandardFault" + yesNo,
		Children:   "extensions? import* " + declared + "eventHandlers? ACTIVITY",
	},
	"extensions":          {Children: "extension+"},
	"extension":           {Attributes: "namespace mustUnderstand=yes|no"},
	"import":              {Attributes: "namespace? location? importType?"},
	"partnerLinks":        {Children: "partnerLink+"},
	"partnerLink":         {Attributes: "name partnerLinkType myRole? partnerRole? initializePartnerRole" + yesNo},
	"messageExchanges":    {Children: "messageExchange+"},
	"messageExchange":     {Attributes: "name"},
	"variables":           {Children: "variable+"},
	"variable":            {Attributes: "name messageType? type? element?", Children: "from?"},
	"correlationSets":     {Children: "correlationSet+"},
	"correlationSet":      {Attributes: "name properties"},
	"faultHandlers":       {Children: "catch* catchAll?"},
	"catch":               {Attributes: "faultName? faultVariable? faultMessageType? faultElement?", Children: "ACTIVITY"},
	"catchAll":            {Children: "ACTIVITY"},
	"compensationHandler": {Children: "ACTIVITY"},
	"terminationHandler":  {Children: "ACTIVITY"},
	"eventHandlers":       {Children: "onEvent* onAlarm*"},
	"onEvent":             {Attributes: operationOn + "messageType? element? variable? messageExchange?", Children: "correlations? fromParts? scope"},
	"onAlarm":             {Children: "for? until? repeatEvery? scope"},
	"pick/onAlarm":        {Children: "for? until? ACTIVITY"},
	"onMessage":           {Attributes: operationOn + "variable? messageExchange?", Children: "correlations? fromParts? ACTIVITY"},
	"correlations":        {Children: "correlation+"},
	"correlation":         {Attributes: setUse + " pattern?=request|response|request-response"},
	"fromParts":           {Children: "fromPart+"},
	"fromPart":            {Attributes: "part toVariable"},
	"toParts":             {Children: "toPart+"},
	"toPart":              {Attributes: "part fromVariable"},
	"targets":             {Children: "joinCondition? target+"},
	"target":              {Attributes: "linkName"},
	"sources":             {Children: "source+"},
	"source":              {Attributes: "linkName", Children: "transitionCondition?"},
	"links":               {Children: "link+"},
	"link":                {Attributes: "name"},
	"elseif":              {Children: "condition ACTIVITY"},
	"else":                {Children: "ACTIVITY"},
	"completionCondition": {Children: "branches?"},
	"branches":            {Attributes: "expressionLanguage? successfulBranchesOnly" + yesNo, Text: true},
	"copy":                {Attributes: "keepSrcElementName" + yesNo + " ignoreMissingFromData" + yesNo + odeCopy, Children: "from to"},
	"from": {
		Attributes: "variable? part? header? property? partnerLink? endpointReference?=myRole|partnerRole expressionLanguage?",
		Children:   "literal? query?", Text: true,
	},
	"to":    {Attributes: "variable? part? header? property? partnerLink? expressionLanguage?", Children: "query?", Text: true},
	"query": {Attributes: "queryLanguage?", Text: true},

	"condition": expression, "joinCondition": expression, "transitionCondition": expression, "for": expression,
	"until": expression, "repeatEvery": expression, "startCounterValue": expression, "finalCounterValue": expression,

	"assign":            activityOf("validate"+yesNo, "copy* extensionAssignOperation*"),
	"compensate":        activityOf("", ""),
	"compensateScope":   activityOf("target", ""),
	"empty":             activityOf("", ""),
	"exit":              activityOf("", ""),
	"extensionActivity": {Activity: true},
	"flow":              activityOf("", "links? ACTIVITY+"),
	"forEach":           activityOf("counterName parallel=yes|no", "startCounterValue finalCounterValue completionCondition? scope"),
	"if":                activityOf("", "condition ACTIVITY elseif* else?"),
	"invoke":            activityOf(operationOn+"inputVariable? outputVariable?", "correlations? catch* catchAll? compensationHandler? toParts? fromParts?"),
	"pick":              activityOf("createInstance"+yesNo, "onMessage+ onAlarm*"),
	"receive":           activityOf(operationOn+"variable? messageExchange? createInstance"+yesNo, "correlations? fromParts?"),
	"repeatUntil":       activityOf("", "ACTIVITY condition"),
	"reply":             activityOf(operationOn+"variable? faultName? messageExchange?", "correlations? toParts?"),
	"rethrow":           activityOf("", ""),
	"scope":             activityOf("isolated"+yesNo+" exitOnStandardFault"+yesNo, declared+"compensationHandler? terminationHandler? eventHandlers? ACTIVITY"),
	"sequence":          activityOf("", "ACTIVITY+"),
	"throw":             activityOf("faultName faultVariable?", ""),
	"validate":          activityOf("variables", ""),
	"wait":              activityOf("", "for? until?"),
	"while":             activityOf("", "condition ACTIVITY"),

	"run:go":    activityOf("function", ""),
	"run:task":  activityOf("inputVariable? outputVariable?", "run:title? run:owner? run:users? run:groups? run:excluded* run:priority? run:for? run:until?"),
	"run:title": expression, "run:owner": expression, "run:groups": expression, "run:priority": expression,
	"run:for": expression, "run:until": expression, "run:users": expression, "run:excluded": expression,
	"run:search": {Attributes: "name expressionLanguage?", Text: true},
}

// GrammarName returns an element's key in the grammar, or "" for a foreign element.
func GrammarName(e *xmltree.Node) string {
	switch e.NamespaceURI {
	case model.Namespace:
		return e.Data
	case model.ExtensionNamespace:
		return "run:" + e.Data
	}
	return ""
}
