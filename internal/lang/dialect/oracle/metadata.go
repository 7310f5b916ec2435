package oracle

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xmlquery"

	"github.com/bpelrun/bpelrun/internal/lang/dialect"
	"github.com/bpelrun/bpelrun/internal/lang/dialect/oracle/bpelx"
	"github.com/bpelrun/bpelrun/internal/lang/model"
	"github.com/bpelrun/bpelrun/internal/lang/syntax"
	"github.com/bpelrun/bpelrun/internal/xml/xmltree"
)

// propertyKinds has the message properties that have a meaning here, by their names without "wsa.". Any other is a header.
var propertyKinds = map[string]model.MetadataKind{
	"endpointURI": model.CallAddress, "replyToAddress": model.ReplyAddress, "faultToAddress": model.FaultAddress,
	"messageId": model.MessageID, "relatesTo": model.RelatesTo,
}

var (
	propertyElements = []string{"toProperties", "toProperty", "fromProperties", "fromProperty", "inputProperty", "outputProperty", "property"}
	// credentialProperty matches the names of the properties that tell Oracle's server how to sign in to a partner.
	credentialProperty = regexp.MustCompile(`^(javax\.xml\.ws\.security\.|oracle\.webservices\.auth\.|csf-key$)`)
	headerName         = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)
)

// readMetadata takes in the message properties and header variables of all activities.
func (r *reader) readMetadata() {
	for _, local := range propertyElements {
		r.Understood = append(r.Understood, extensionName(local))
	}
	named := map[string]bool{}
	syntax.EachElement(r.File.Root, func(e *xmltree.Node) {
		sends := syntax.Is(e, "invoke") || syntax.Is(e, "reply")
		if !sends && !syntax.Is(e, "receive") && !syntax.Is(e, "onMessage") && !syntax.Is(e, "onEvent") {
			return
		}
		r.readHeaderVariables(e, "headerVariable", sends)
		r.readHeaderVariables(e, "inputHeaderVariable", sends)
		r.readHeaderVariables(e, "outputHeaderVariable", syntax.Is(e, "reply"))
		r.readConversationID(e, sends)
		for _, property := range propertiesIn(e) {
			isIncoming := property.Data == "fromProperty" || property.Data == "outputProperty"
			r.readProperty(e, property, syntax.Is(e, "reply") || (sends && !isIncoming), named)
		}
	})
}

func propertiesIn(holder *xmltree.Node) (properties []*xmltree.Node) {
	for e := range xmltree.Elements(holder) {
		switch {
		case e.NamespaceURI != bpelx.Namespace || !slices.Contains(propertyElements, e.Data):
		case strings.HasSuffix(e.Data, "Properties"):
			properties = append(properties, propertiesIn(e)...)
		default:
			properties = append(properties, e)
		}
	}
	return properties
}

// readHeaderVariables takes in an attribute that lists variables, and removes it.
func (r *reader) readHeaderVariables(activity *xmltree.Node, attribute string, outgoing bool) {
	names, _ := xmltree.Attr(activity, bpelx.Namespace, attribute)
	activity.Attr = slices.DeleteFunc(activity.Attr, func(a xmlquery.Attr) bool { return a.NamespaceURI == bpelx.Namespace && a.Name.Local == attribute })
	for name := range strings.FieldsSeq(names) {
		m := dialect.Metadatum{Element: activity, Outgoing: outgoing, Kind: model.HeaderVariable, Variable: name}
		if annotation := r.Annotate(activity); !slices.Contains(annotation.Metadata, m) {
			annotation.Metadata = append(annotation.Metadata, m)
		}
	}
}

// readConversationID takes in the ID by which a process tells its conversations on one link apart. Here a link has only one.
func (r *reader) readConversationID(activity *xmltree.Node, sends bool) {
	expression := bpelx.TakeExpression(activity, "conversationId")
	switch {
	case expression == "":
	case sends:
		annotation := r.Annotate(activity)
		annotation.Metadata = append(annotation.Metadata, dialect.Metadatum{Element: activity, Outgoing: true, Kind: model.MessageID, Expression: expression})
	default:
		r.Warn(activity, propertyCode, "bpelx:conversationId is not compared, so this takes any callback that its partner link has asked for; "+
			"if several are due at once, declare the link in a scope around each call, or use a correlation set")
	}
}

// readProperty takes in one property. Named has those whose header has been reported.
func (r *reader) readProperty(activity, e *xmltree.Node, outgoing bool, named map[string]bool) {
	name := syntax.Attr(e, "name")
	kind, isKnown := propertyKinds[strings.TrimPrefix(name, "wsa.")]
	m := dialect.Metadatum{Element: e, Outgoing: outgoing, Kind: kind}
	switch {
	case isKnown:
	case credentialProperty.MatchString(name):
		r.Warn(e, propertyCode, "the property %s is not used; give the partner's credentials in the settings", name)
		return
	case !headerName.MatchString(name):
		r.Refuse(e, propertyCode, "the property %q would travel as a SOAP header, which cannot have that name; rename it", name)
		return
	default:
		m.Kind = model.TextHeader
		m.Header = extensionName(name)
		if !named[name] {
			named[name] = true
			r.Warn(e, propertyCode, "the property %s travels as the SOAP header %s, which the partner must know", name, xmltree.Clark(m.Header))
		}
	}
	switch {
	case outgoing:
		m.Expression = valueOfProperty(e)
	case syntax.Attr(e, "variable") == "" || queryOf(e) != "":
		r.Refuse(e, propertyCode, "the property %s can only be read into a whole variable or part; name one, and copy it from there", name)
		return
	default:
		m.Variable = syntax.Attr(e, "variable")
		m.Part = syntax.Attr(e, "part")
	}
	annotation := r.Annotate(activity)
	annotation.Metadata = append(annotation.Metadata, m)
}

func queryOf(property *xmltree.Node) string {
	for _, query := range syntax.Named(property, "query") {
		return xmltree.TrimSpace(xmltree.Text(query))
	}
	return syntax.Attr(property, "query")
}

// valueOfProperty returns the expression for a property that is sent.
func valueOfProperty(e *xmltree.Node) string {
	variable := syntax.Attr(e, "variable")
	if variable == "" {
		return cmp.Or(syntax.Attr(e, "expression"), syntax.OwnText(e))
	}
	value := "$" + variable
	if part := syntax.Attr(e, "part"); part != "" {
		value += "." + part
	}
	switch query := queryOf(e); {
	case query == "":
		return value
	case strings.HasPrefix(query, "/"): // Its first step is the value itself.
		return fmt.Sprintf("%s/self::%s", value, query[1:])
	default:
		return value + "/" + query
	}
}
