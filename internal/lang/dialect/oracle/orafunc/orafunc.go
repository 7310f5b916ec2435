// Package orafunc has the functions that Oracle adds to XPath, for processes and their stylesheets.
package orafunc

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/javapattern"
	"github.com/bpelrun/bpelrun/internal/lang/function"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
	"github.com/bpelrun/bpelrun/internal/xml/xpath"
)

// The namespaces of the libraries, by the prefixes that JDeveloper gives them.
const (
	javaClasses     = "http://www.oracle.com/XSL/Transform/java/"
	oraNamespace    = "http://schemas.oracle.com/xpath/extension"
	xdkNamespace    = "http://schemas.oracle.com/bpel/extension/xpath/function/xdk"
	xp20Namespace   = javaClasses + "oracle.tip.pc.services.functions.Xpath20"
	oraextNamespace = javaClasses + "oracle.tip.pc.services.functions.ExtFunc"
	dvmNamespace    = javaClasses + "oracle.tip.dvm.LookupValue"
)

// many stands for any number of arguments.
const many = math.MaxInt

// definition is a function with the numbers of arguments that it takes.
type definition struct {
	min, max int
	bind     binder
	// needsProcess means that a stylesheet cannot call it.
	needsProcess bool
}

type binder func(*files, function.Site) (function.Binding, error)

// plain defines a function that is the same wherever it is called.
func plain(min, max int, body function.Function) definition {
	return definition{min: min, max: max, bind: func(*files, function.Site) (function.Binding, error) {
		return function.Binding{Function: body}, nil
	}}
}

// library is keyed by local name.
type library map[string]definition

var xp20 = library{
	"current-date":                           plain(0, 0, current("2006-01-02")),
	"current-time":                           plain(0, 0, current("15:04:05.000Z")),
	"current-dateTime":                       plain(0, 0, current("2006-01-02T15:04:05.000Z")),
	"implicit-timezone":                      plain(0, 0, current("-07:00")),
	"timezone-from-dateTime":                 plain(1, 1, zoneOf),
	"add-dayTimeDuration-to-dateTime":        plain(2, 2, shift(1)),
	"subtract-dayTimeDuration-from-dateTime": plain(2, 2, shift(-1)),
	"format-dateTime":                        plain(2, 2, formatting(writePicture)),
	"year-from-dateTime":                     plain(1, 1, field('Y')),
	"month-from-dateTime":                    plain(1, 1, field('M')),
	"day-from-dateTime":                      plain(1, 1, field('D')),
	"hours-from-dateTime":                    plain(1, 1, field('H')),
	"minutes-from-dateTime":                  plain(1, 1, field('m')),
	"seconds-from-dateTime":                  plain(1, 1, field('s')),

	"abs":        inXPath2(1, "abs(number($a))"),
	"compare":    inXPath2(2, "compare($a, $b)"),
	"ends-with":  inXPath2(2, "ends-with($a, $b)"),
	"lower-case": inXPath2(1, "lower-case($a)"),
	"upper-case": inXPath2(1, "upper-case($a)"),
	"matches":    inXPath2(2, "matches($a, $b)"),
}

var oraext = library{
	"compare-ignore-case":      inXPath2(2, "compare(lower-case($a), lower-case($b))"),
	"index-within-string":      plain(2, 2, indexWithin),
	"last-index-within-string": plain(2, 2, lastIndexWithin),
	"left-trim":                plain(1, 1, trimLeft),
	"right-trim":               plain(1, 1, trimRight),
	"format-string":            plain(1, many, formatMessage),
	"encodeBase64":             plain(1, 1, encodeBase64),
	"decodeBase64":             plain(1, 1, decodeBase64),
	"generate-guid":            plain(0, 0, newGUID),
	"setFlowInstanceTitle":     plain(1, 1, firstArgument),
	"square-root":              plain(1, 1, squareRoot),

	"max-value-among-nodeset":              plain(1, 1, extreme(math.Max)),
	"min-value-among-nodeset":              plain(1, 1, extreme(math.Min)),
	"create-delimited-string":              plain(2, 2, joinNodes),
	"create-nodeset-from-delimited-string": plain(3, 3, splitToElements),
	"get-content-as-string":                plain(1, 1, printXML),
	"parseXML":                             plain(1, 1, function.ParseXML),
	"parseEscapedXML":                      plain(1, 1, function.ParseXML),
}

var ora = library{
	"countNodes": {min: 1, max: 3, bind: onPlace(0, countNodes), needsProcess: true},
	"getNodes":   {min: 1, max: 3, bind: onPlace(0, firstArgument), needsProcess: true},
	"getElement": {min: 2, max: 4, bind: onPlace(1, nodeAt), needsProcess: true},

	"doXSLTransformForDoc": {min: 2, max: many, bind: bindTransform(pairedParameters), needsProcess: true},
	"doXSLTransform":       {min: 2, max: many, bind: bindTransform(pairedParameters), needsProcess: true},
	"processXSLT":          {min: 2, max: 3, bind: bindTransform(listedParameters), needsProcess: true},

	"doc":                       {min: 1, max: 1, bind: bindDocument},
	"getNodeValue":              inXPath2(1, "$a"),
	"getChildElement":           plain(2, 2, childAt),
	"addChildNode":              plain(2, 2, withAdded(func(e *xmltree.Node) []*xmltree.Node { return []*xmltree.Node{e} })),
	"mergeChildNodes":           plain(2, 2, withAdded(func(e *xmltree.Node) []*xmltree.Node { return slices.Collect(xmltree.Elements(e)) })),
	"getContentAsString":        plain(1, 1, printXML),
	"parseEscapedXML":           plain(1, 1, function.ParseXML),
	"addQuotes":                 inXPath2(1, `concat("'", $a, "'")`),
	"integer":                   inXPath2(1, "number($a) idiv 1"),
	"genEmptyElem":              plain(1, 2, emptyElements),
	"format":                    plain(1, many, formatMessage),
	"formatDate":                plain(2, 2, formatting(javapattern.WriteDate)),
	"getCurrentDate":            plain(0, 1, currentByPattern("yyyy-MM-dd")),
	"getCurrentTime":            plain(0, 1, currentByPattern("HH:mm:ss")),
	"getCurrentDateTime":        plain(0, 1, currentByPattern("yyyy-MM-dd'T'HH:mm:ssXXX")),
	"setCompositeInstanceTitle": plain(1, 1, firstArgument), // An instance has no title here.
	"generateGUID":              plain(0, 0, newGUID),

	"getPreference":          plain(1, 1, preference),
	"getInstanceId":          plain(0, 0, function.InstanceID),
	"getComponentInstanceId": plain(0, 0, function.InstanceID),
	"getCompositeInstanceId": plain(0, 0, function.InstanceID),
	"getConversationId":      plain(0, 0, function.InstanceID),
	"getFlowId":              plain(0, 0, function.InstanceID),
	"getECID":                plain(0, 0, function.InstanceID),
	"getCompositeName":       plain(0, 0, deployedName("compositeName")),
	"getComponentName":       plain(0, 0, deployedName("componentName")),
	"getProcessId":           plain(0, 0, deployedName("componentName")),
	"getFaultName":           plain(0, 0, faultName),
	"getFaultAsString":       plain(0, 0, faultAsString),
}

// xslt2 has the functions of XPath 2.0 that a stylesheet of version 2.0 may call without a prefix.
var xslt2 = library{
	"abs": xp20["abs"], "compare": xp20["compare"], "ends-with": xp20["ends-with"], "matches": xp20["matches"],
	"lower-case": xp20["lower-case"], "upper-case": xp20["upper-case"],
	"current-date": xp20["current-date"], "current-time": xp20["current-time"], "current-dateTime": xp20["current-dateTime"],
	"format-dateTime": xp20["format-dateTime"], "format-date": xp20["format-dateTime"], "format-time": xp20["format-dateTime"],
	"replace":     inXPath2(3, "replace($a, $b, $c)"),
	"string-join": plain(2, 2, joinNodes),
	"exists":      plain(1, 1, exists(true)),
	"empty":       plain(1, 1, exists(false)),
}

var libraries = map[string]library{
	oraNamespace:    ora,
	xp20Namespace:   xp20,
	oraextNamespace: oraext,
	xdkNamespace:    {"processXSLT": ora["processXSLT"]},
	dvmNamespace:    {"lookupValue": {min: 5, max: many, bind: bindLookup}},
}

// Offer gives a process and its stylesheets the libraries.
func Offer(p *dialect.Project) {
	f := newFiles(p)
	for namespace, l := range libraries {
		p.Libraries[namespace] = l.offer(f)
	}
	unprefixed := xslt2.offer(f)
	bind := unprefixed.Bind
	unprefixed.Bind = func(site function.Site) (function.Binding, error) {
		if !site.InStylesheet {
			return function.Binding{}, fmt.Errorf("XPath 1.0 has no function %s()", site.Name)
		}
		return bind(site)
	}
	p.Libraries[""] = unprefixed
}

func (l library) offer(f *files) function.Library {
	return function.Library{
		Bind: func(site function.Site) (function.Binding, error) { return l.bind(f, site) },
		Has:  l.servesStylesheets,
	}
}

func (l library) servesStylesheets(name string) bool {
	d, found := l[name]
	return found && !d.needsProcess
}

func (l library) bind(f *files, site function.Site) (function.Binding, error) {
	d, found := l[site.Name]
	switch count := len(site.Arguments); {
	case !found:
		return function.Binding{}, function.ErrUnknown
	case d.needsProcess && site.InStylesheet:
		return function.Binding{}, errors.New("only a process can call it")
	case count < d.min:
		return function.Binding{}, fmt.Errorf("%s() needs %d arguments; here it has %d", site.Name, d.min, count)
	case count > d.max:
		return function.Binding{}, fmt.Errorf("%s() takes at most %d arguments; here it has %d", site.Name, d.max, count)
	}
	return d.bind(f, site)
}

func firstArgument(_ function.Context, args []xpath.Value) (xpath.Value, error) { return args[0], nil }
