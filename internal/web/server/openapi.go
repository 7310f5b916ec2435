package server

import (
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

// The objects of OpenAPI 3.1, as far as the routes need them.
type (
	document struct {
		OpenAPI    string                                `json:"openapi"`
		Info       map[string]string                     `json:"info"`
		Servers    []map[string]string                   `json:"servers"`
		Paths      map[string]map[string]operationObject `json:"paths"`
		Components components                            `json:"components"`
	}
	components struct {
		Schemas         schemas                      `json:"schemas"`
		SecuritySchemes map[string]map[string]string `json:"securitySchemes"`
	}
	operationObject struct {
		ID          string                `json:"operationId"`
		Summary     string                `json:"summary"`
		Security    []map[string][]string `json:"security"`
		Parameters  []parameterObject     `json:"parameters,omitempty"`
		RequestBody bodyObject            `json:"requestBody,omitzero"`
		Responses   map[string]bodyObject `json:"responses"`
	}
	parameterObject struct {
		Name        string `json:"name"`
		In          string `json:"in"`
		Description string `json:"description,omitempty"`
		Required    bool   `json:"required,omitempty"`
		Schema      schema `json:"schema"`
	}
	// bodyObject is a request's body or a response.
	bodyObject struct {
		Description string                 `json:"description,omitempty"`
		Content     map[string]mediaObject `json:"content,omitempty"`
	}
	mediaObject struct {
		Schema *schema `json:"schema,omitempty"`
	}
)

var authSchemes = []string{"bearer", "basic"}

var schemeDescriptions = map[string]string{
	"bearer": "The secret of a token, or a JWT of the server's OpenID Connect provider.",
	"basic":  "The name and the secret of a token.",
}

func (s *server) openAPI(c *call) error {
	data, err := s.description()
	if err == nil {
		c.send(http.StatusOK, jsonType, data)
	}
	return err
}

func describe(routes []*route) document {
	d := document{
		OpenAPI: "3.1.0",
		Info: map[string]string{
			"title": "bpelrun", "version": "1",
			"description": "A server without tokens or another way to identify callers lets every caller do everything. " +
				"Otherwise a caller needs one of the roles that an operation names.",
		},
		Servers:    []map[string]string{{"url": "."}}, // The routes are beside this document, under whatever prefix.
		Paths:      map[string]map[string]operationObject{},
		Components: components{schemas{}, map[string]map[string]string{}},
	}
	for _, scheme := range authSchemes {
		d.Components.SecuritySchemes[scheme] = map[string]string{"type": "http", "scheme": scheme, "description": schemeDescriptions[scheme]}
	}
	for _, r := range routes {
		if d.Paths[r.path] == nil {
			d.Paths[r.path] = map[string]operationObject{}
		}
		d.Paths[r.path][strings.ToLower(r.method)] = r.describe(d.Components.Schemas)
	}
	return d
}

func (r *route) describe(known schemas) operationObject {
	o := operationObject{ID: r.id, Summary: r.summary, Security: r.needs.security(), Responses: map[string]bodyObject{}}
	for segment := range strings.SplitSeq(r.path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment {
			o.Parameters = append(o.Parameters, parameterObject{Name: name, In: "path", Required: true, Schema: text.schema})
		}
	}
	for _, p := range slices.Concat(r.parameters, r.needs.actForHeaders()) {
		in := "query"
		if p.header {
			in = "header"
		}
		o.Parameters = append(o.Parameters, parameterObject{Name: p.name, In: in, Description: p.description, Schema: p.kind.schema})
	}
	for _, media := range r.bodies {
		o.RequestBody = o.RequestBody.with(answer{media: media, of: r.bodyType}, known)
	}
	for _, a := range r.answers {
		status := strconv.Itoa(a.status)
		o.Responses[status] = bodyObject{http.StatusText(a.status), o.Responses[status].Content}.with(a, known)
	}
	o.Responses["default"] = bodyObject{Description: "An error"}.with(answer{media: problemMedia, of: reflect.TypeFor[api.Problem]()}, known)
	return o
}

func (b bodyObject) with(a answer, known schemas) bodyObject {
	if a.media == "" {
		return b
	}
	if b.Content == nil {
		b.Content = map[string]mediaObject{}
	}
	var media mediaObject
	if a.of != nil {
		media.Schema = known.of(a.of)
	} else if a.media == jsonMedia {
		media.Schema = &schema{}
	}
	b.Content[a.media] = media
	return b
}

// security lists the ways to be let in, of which a caller needs one.
func (r requirement) security() []map[string][]string {
	ways := []map[string][]string{}
	for _, scheme := range authSchemes {
		switch r {
		case public:
		case anyToken:
			ways = append(ways, map[string][]string{scheme: {}})
		default:
			for _, name := range (r | admin).roleNames() {
				ways = append(ways, map[string][]string{scheme: {name}})
			}
		}
	}
	return ways
}
