package server

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/bpelrun/bpelrun/internal/web/api"
)

const (
	jsonMedia    = "application/json"
	xmlMedia     = "application/xml"
	problemMedia = "application/problem+json"
	soapMedia    = "text/xml"
	soap12Media  = "application/soap+xml"
	mtomMedia    = "multipart/related"
	textMedia    = "text/plain"
	svgMedia     = "image/svg+xml"
	zipMedia     = "application/zip"
	bytesMedia   = "application/octet-stream"
)

// route is all that is known of an operation. Serving, rights and /openapi.json are derived from it.
type route struct {
	pattern, method, path string
	id, summary           string
	needs                 requirement
	parameters            []parameter
	bodies                []string     // These are the media types that it takes.
	bodyType              reflect.Type // It is nil if a process's schema gives the form of the body.
	offered               offeredAction
	takesRevision         bool
	operation
}

// operation is a handler, with what it answers other than a problem.
type operation struct {
	serve   handler
	answers []answer
}

// answer has no media type if it has no body, and no Go type if a process's schema gives its form.
type answer struct {
	status int
	media  string
	of     reflect.Type
}

func newRoute(pattern string, needs requirement, id, summary string, o operation, parameters ...parameter) *route {
	method, path, _ := strings.Cut(pattern, " ")
	return &route{pattern: pattern, method: method, path: path, id: id, summary: summary, needs: needs, parameters: parameters, operation: o}
}

func (r *route) accepting(media ...string) *route {
	r.bodies = media
	return r
}

// acceptingJSON is for a body that readJSON decodes.
func (r *route) acceptingJSON(of reflect.Type) *route {
	r.bodyType = of
	return r.accepting(jsonMedia)
}

// isOperatorAction tells whether it is an operator's action: one for an administrator, or a change to a task.
func (r *route) isOperatorAction() bool { return r.needs == admin || r.needs == tasks }

// returnsJSON is an operation that answers with JSON.
func returnsJSON[T any](get func(*call) (T, error)) operation {
	return custom(func(c *call) error {
		value, err := get(c)
		if err != nil {
			return err
		}
		if offering, offers := any(&value).(api.Offering); offers {
			offering.Restrict(c.permits)
		}
		return sendJSON(c, http.StatusOK, value)
	}, answer{http.StatusOK, jsonMedia, reflect.TypeFor[T]()})
}

// noContent is an operation without a result.
func noContent(act func(*call) error) operation {
	return custom(func(c *call) error {
		err := act(c)
		if err == nil {
			c.WriteHeader(http.StatusNoContent)
		}
		return err
	}, answer{status: http.StatusNoContent})
}

// custom is an operation that sends its answer itself.
func custom(serve handler, answers ...answer) operation { return operation{serve, answers} }

func ok(media string) answer { return answer{status: http.StatusOK, media: media} }
