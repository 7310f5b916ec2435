// Package server is the HTTP face of an engine: SOAP, the message route, the management API and the console.
package server

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/engine/commands"
	"github.com/bpelrun/bpelrun/internal/engine/queries"
	"github.com/bpelrun/bpelrun/internal/web/console"
)

type server struct {
	Options
	engine      *engine.Engine
	queries     queries.Reader
	operator    commands.Operator
	guard       originGuard
	actionRoles actionRoles
	tagger      tagger
	description func() ([]byte, error)
	diagrams    sync.Map // It maps a versionKey to a function that draws once.
}

// New returns the routes of an engine.
func New(e *engine.Engine, o Options) http.Handler {
	s := &server{Options: o.withDefaults(), engine: e, queries: queries.Of(e).Remembering(), operator: commands.Of(e), guard: newOriginGuard(o)}
	s.tagger = newTagger(s.queries)
	routes := s.routes()
	s.actionRoles = rolesOfActions(routes)
	s.description = sync.OnceValues(func() ([]byte, error) { return encode(describe(routes)) })
	paths := map[string]methods{}
	for _, route := range routes {
		if paths[route.path] == nil {
			paths[route.path] = methods{}
		}
		paths[route.path][route.method] = route
		if route.method == http.MethodGet {
			paths[route.path][http.MethodHead] = route
		}
	}
	mux := http.NewServeMux()
	for path, byMethod := range paths {
		mux.Handle(path, s.adapt(path, func(c *call) error { return s.dispatch(c, byMethod) }))
	}
	pages := s.adapt("/console/", fromHTTP(console.Handler()))
	mux.Handle("/{$}", pages)
	mux.Handle("/console/", pages)
	mux.Handle("/console", s.adapt("/console/", func(c *call) error {
		c.Header().Set("Location", "./") // The redirect of ServeMux is absolute, and so loses a prefix.
		c.WriteHeader(http.StatusFound)
		return nil
	}))
	mux.Handle("/", s.adapt("other", func(c *call) error {
		c.services = s.servicesAt(c.r.URL.Path)
		if c.services != nil {
			return s.dispatch(c, paths[soapPath])
		}
		return problemf(http.StatusNotFound, "there is nothing at %s; /openapi.json lists the routes, and /v1/processes what is deployed", c.r.URL.Path)
	}))
	return mux
}

// handler answers a call, or returns the error that is to be its answer.
type handler func(*call) error

func fromHTTP(h http.Handler) handler {
	return func(c *call) error {
		h.ServeHTTP(c, c.r)
		return nil
	}
}

// adapt does what every request needs, whatever its route.
func (s *server) adapt(path string, h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		started := time.Now()
		c := newCall(w, r, s.Transfer)
		maps.Copy(w.Header(), securityHeaders)
		c.pattern = path
		defer c.reserved.Release()
		err := s.guard.admit(r, s.Accounts().IsProtected())
		if err == nil {
			err = h(c)
		}
		if err != nil {
			s.fail(c, err)
		}
		s.engine.Metrics().Request(c.pattern, c.status, time.Since(started))
		if c.action != "" {
			s.logAction(c)
		}
	}
}

// methods are the routes of one path. ServeMux does not choose among them, because its 405 is no problem document.
type methods map[string]*route

func (s *server) dispatch(c *call, byMethod methods) (err error) {
	route := byMethod[c.r.Method]
	if route == nil {
		allowed := strings.Join(slices.Sorted(maps.Keys(byMethod)), ", ")
		c.Header().Set("Allow", allowed)
		return problemf(http.StatusMethodNotAllowed, "%s takes %s, not %s", c.r.URL.Path, allowed, c.r.Method)
	}
	c.pattern = route.pattern
	if route.needs != public {
		c.caller, err = s.authenticate(c, route)
		if err != nil {
			return err
		}
		if route.isOperatorAction() {
			c.action = route.id
		}
		if err := s.actForNamedUser(c); err != nil {
			return err
		}
		if !route.needs.isMetBy(c.caller) {
			return route.needs.refuse(c.caller)
		}
	}
	c.query, err = route.readQuery(c.r.URL.RawQuery)
	if err != nil {
		return err
	}
	if route.takesRevision {
		if err := c.passOnRevision(); err != nil {
			return err
		}
	}
	c.actionRoles = s.actionRoles
	return route.serve(c)
}

// logAction leaves out the query and the body, which hold a process's data.
func (s *server) logAction(c *call) {
	log := s.Logger.With("action", c.action, "by", c.caller.Name, "path", c.r.URL.Path, "status", c.status)
	if c.caller.Via != "" {
		log = log.With("via", c.caller.Via)
	}
	if strings.HasPrefix(c.r.URL.Path, "/v1/instances/") {
		log = log.With("instance", c.id())
	}
	log.InfoContext(c.ctx(), "operator's action")
}
