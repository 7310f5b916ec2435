package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/bpelrun/bpelrun/internal/partner"
	"github.com/bpelrun/bpelrun/internal/web/rest"
	"github.com/bpelrun/bpelrun/internal/xml/jsonxml"
	"github.com/bpelrun/bpelrun/internal/xml/wsdl"
)

// operation is one that has been mapped.
type operation struct {
	name, summary string
	settings      partner.HTTPOperation
	input         []element
	outputType    string // It is empty if the answer has no content.
	faults        []fault
}

type fault struct{ name, typeName string }

// mapper maps one operation.
type mapper struct {
	operation
	types  *types
	report *notes
	place  string // the method and the path
}

func (m *mapper) note(format string, args ...any) { m.report.add(m.place, format, args...) }

// mapAll returns the reason if the operation must be left out.
func (m *mapper) mapAll(item *openapi3.PathItem, o *openapi3.Operation) error {
	if err := rest.CheckForm("any", map[string]partner.HTTPOperation{"": m.settings}); err != nil {
		mistake, _ := errors.AsType[*rest.Mistake](err)
		return errors.New(mistake.Reason)
	}
	if err := m.mapParameters(slices.Concat(o.Parameters, item.Parameters)); err != nil {
		return err
	}
	if o.RequestBody != nil && o.RequestBody.Value != nil {
		if err := m.mapBody(o.RequestBody.Value); err != nil {
			return err
		}
	}
	if m.settings.Body != "" || !slices.Contains([]string{"POST", "PUT", "PATCH"}, m.settings.Method) {
		m.settings.Query = nil // The remaining fields go there anyway.
	}
	m.mapAnswers(o.Responses.Map())
	m.mapFaults(o.Responses.Map())
	if len(o.Callbacks) > 0 {
		m.note("its callbacks are left out")
	}
	if len(item.Servers) > 0 || (o.Servers != nil && len(*o.Servers) > 0) {
		m.note("it has servers of its own, but is called at the partner's address")
	}
	return nil
}

func (m *mapper) hasField(name string) bool {
	return slices.ContainsFunc(m.input, func(e element) bool { return e.name == jsonxml.XMLName(name) })
}

func (m *mapper) addField(name string, schemas openapi3.SchemaRefs, isRequired bool) {
	field := m.types.element(jsonxml.XMLName(name), schemas, m.name+" "+name)
	field.isOptional = !isRequired
	m.input = append(m.input, field)
}

var pathField = regexp.MustCompile(`\{([^{}]+)\}`)

// mapParameters takes the first of those that have one name and place, since an operation's own override its path's.
func (m *mapper) mapParameters(refs openapi3.Parameters) error {
	var parameters openapi3.Parameters
	for _, ref := range refs {
		if ref != nil && ref.Value != nil && parameters.GetByInAndName(ref.Value.In, ref.Value.Name) == nil {
			parameters = append(parameters, ref)
		}
	}
	for _, found := range pathField.FindAllStringSubmatch(m.settings.Path, -1) {
		if name := found[1]; !m.hasField(name) {
			m.addField(name, m.scalarSchema(parameters.GetByInAndName("path", name)), true)
		}
	}
	for _, ref := range parameters {
		p := ref.Value
		obstacle := m.mapParameter(p)
		switch {
		case obstacle == "":
		case p.Required:
			return fmt.Errorf("its required %s parameter %s %s", p.In, p.Name, obstacle)
		default:
			m.note("its %s parameter %s is left out, because it %s", p.In, p.Name, obstacle)
		}
	}
	return nil
}

// scalarSchema makes a string of a parameter that is not one plain value, which the process must then put together.
func (m *mapper) scalarSchema(p *openapi3.Parameter) openapi3.SchemaRefs {
	asString := openapi3.SchemaRefs{openapi3.NewStringSchema().NewRef()}
	if p == nil {
		return asString
	}
	s := shapeOf(openapi3.SchemaRefs{p.Schema})
	if s.is("array") || s.is("object") || p.Content != nil || p.Style == "matrix" || p.Style == "label" {
		m.note("its %s parameter %s is one string here, which the process must put together, as in a,b", p.In, p.Name)
		return asString
	}
	return openapi3.SchemaRefs{p.Schema}
}

// mapParameter returns what keeps a parameter from being mapped, if anything does.
func (m *mapper) mapParameter(p *openapi3.Parameter) (obstacle string) {
	schemas := openapi3.SchemaRefs{p.Schema}
	switch {
	case p.In == "path":
	case p.In == "header" && slices.Contains([]string{"Accept", "Content-Type", "Authorization", "Idempotency-Key"}, http.CanonicalHeaderKey(p.Name)):
		// OpenAPI ignores the first three, and the engine sends the last itself.
	case p.In == "cookie":
		m.note("its cookie %s is left out; set it under the partner's headers", p.Name)
	case p.Name == "" || m.hasField(p.Name):
		return "has no name of its own"
	case p.In == "header" && rest.CanBeHeader(p.Name):
		m.addField(p.Name, schemas, p.Required)
		m.settings.Headers = append(m.settings.Headers, p.Name)
	case p.In == "query":
		m.mapQueryParameter(p)
	default:
		return "cannot be set by a process"
	}
	return ""
}

func (m *mapper) mapQueryParameter(p *openapi3.Parameter) {
	schemas := openapi3.SchemaRefs{p.Schema}
	s := shapeOf(schemas)
	explodes := p.Explode == nil && (p.Style == "" || p.Style == "form") || p.Explode != nil && *p.Explode
	switch {
	case p.Style == "deepObject":
	case s.is("object") && explodes:
		m.spreadInQuery(p.Name, s)
		return
	case !explodes || p.Content != nil:
		schemas = m.scalarSchema(p)
	}
	m.addField(p.Name, schemas, p.Required)
	m.settings.Query = append(m.settings.Query, p.Name)
}

// spreadInQuery makes a parameter of each property.
func (m *mapper) spreadInQuery(parameter string, s *shape) {
	if s.isMap || len(s.properties) == 0 {
		m.note("of its query parameter %s, only the named properties can be sent", parameter)
	}
	for _, name := range slices.Sorted(maps.Keys(s.properties)) {
		if name == "" || m.hasField(name) {
			m.note("the property %s of its query parameter %s is left out, because it has no name of its own", name, parameter)
			continue
		}
		m.addField(name, s.properties[name], false)
		m.settings.Query = append(m.settings.Query, name)
	}
}

// jsonContent returns the media type that is best read as JSON, or "", and its schema.
func jsonContent(content openapi3.Content) (media string, schemas openapi3.SchemaRefs) {
	for _, media := range slices.Concat([]string{"application/json"}, slices.Sorted(maps.Keys(content)), []string{"*/*"}) {
		if content[media] != nil && (rest.IsJSON(media) || media == "*/*") {
			return media, openapi3.SchemaRefs{content[media].Schema}
		}
	}
	return "", nil
}

func mediaTypes(content openapi3.Content) string {
	return strings.Join(slices.Sorted(maps.Keys(content)), " or ")
}

func (m *mapper) mapBody(body *openapi3.RequestBody) error {
	media, schemas := jsonContent(body.Content)
	if form := body.Content[wsdl.FormType]; media == "" && form != nil {
		media, schemas = wsdl.FormType, openapi3.SchemaRefs{form.Schema}
	}
	switch method := m.settings.Method; {
	case len(body.Content) == 0:
		return nil
	case (method == http.MethodGet || method == http.MethodHead) && !body.Required:
		m.note("its body is left out, because %s has none", method)
		return nil
	case method == http.MethodGet || method == http.MethodHead:
		return fmt.Errorf("it needs a body, and %s has none", method)
	case media == "":
		return fmt.Errorf("its body is %s, which is neither JSON nor a form", mediaTypes(body.Content))
	case media != "application/json" && !strings.Contains(media, "*"):
		m.settings.ContentType = media
	}
	m.settings.Body = "body"
	for m.hasField(m.settings.Body) {
		m.settings.Body += "_"
	}
	m.addField(m.settings.Body, schemas, body.Required)
	return nil
}

func (m *mapper) mapAnswers(responses map[string]*openapi3.ResponseRef) {
	var schemas openapi3.SchemaRefs
	statuses := slices.DeleteFunc(slices.Sorted(maps.Keys(responses)), func(status string) bool { return !strings.HasPrefix(status, "2") })
	if len(statuses) == 0 && len(responses) == 1 && responses["default"] != nil {
		statuses = []string{"default"}
	}
	var others []string
	for _, status := range statuses {
		response := responses[status]
		if response == nil || response.Value == nil {
			continue
		}
		media, schema := jsonContent(response.Value.Content)
		schemas = append(schemas, schema...)
		if media == "" && len(response.Value.Content) > 0 {
			others = append(others, mediaTypes(response.Value.Content))
		}
		if len(response.Value.Headers) > 0 {
			m.note("the headers of its answer are left out: %s", strings.Join(slices.Sorted(maps.Keys(response.Value.Headers)), ", "))
		}
	}
	if others != nil {
		m.note("its answer in %s is not read, because it is not JSON", strings.Join(others, " or "))
	}
	switch {
	case schemas == nil:
	case len(statuses) > 1:
		m.outputType = m.types.lenient(schemas, m.name+" result")
	default:
		m.outputType = m.types.of(schemas, m.name+" result")
	}
}

// mapFaults leaves the statuses that a later attempt or other credentials may mend to retries and incidents.
func (m *mapper) mapFaults(responses map[string]*openapi3.ResponseRef) {
	m.settings.Faults = map[string]string{}
	for _, status := range slices.Sorted(maps.Keys(responses)) { // "default" comes last.
		key, name := "4xx", "clientError"
		code, err := strconv.Atoi(status)
		switch {
		case err == nil && code/100 == 4 && !rest.IsAboutTheCall(code):
			key, name = strconv.Itoa(code), identifier(strings.ToLower(cmp.Or(http.StatusText(code), "status "+status)))
		case strings.EqualFold(status, key), status == "default" && len(responses) > 1:
		default:
			continue
		}
		if m.settings.Faults[key] != "" || responses[status] == nil || responses[status].Value == nil {
			continue
		}
		_, schemas := jsonContent(responses[status].Value.Content)
		m.settings.Faults[key] = name
		m.faults = append(m.faults, fault{name, m.types.lenient(schemas, m.name+" "+name)})
	}
}
