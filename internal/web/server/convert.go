package server

import (
	"net/http"

	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// converter answers with a request's body as both JSON and XML. An empty body stands for the example of its shape.
func (s *server) converter(shapeOf func(*call) (payload.Shape, error)) func(*call) (api.Conversion, error) {
	return func(c *call) (api.Conversion, error) {
		shape, err := shapeOf(c)
		if err != nil {
			return api.Conversion{}, err
		}
		if shape.Plain != nil {
			return api.Conversion{}, problemf(http.StatusBadRequest, "a jPDL or XPDL process takes only JSON, so there is nothing to convert")
		}
		input, err := s.readContent(c)
		if err != nil {
			return api.Conversion{}, err
		}
		if len(input.data) == 0 {
			return exampleOf(shape), nil
		}
		body, err := input.read(shape, shape.FromXML)
		if err != nil {
			return api.Conversion{}, problemf(http.StatusBadRequest, "%v", err)
		}
		return api.Conversion{JSON: shape.JSON(body), XML: string(shape.XML(body))}, nil
	}
}

// exampleOf leaves the XML empty if the example's placeholders are not valid, as they need not be for a pattern.
func exampleOf(shape payload.Shape) api.Conversion {
	example := api.Conversion{JSON: shape.Example()}
	if body, err := shape.FromJSON(example.JSON); err == nil {
		example.XML = string(shape.XML(body))
	}
	return example
}

func (s *server) messageShape(c *call) (payload.Shape, error) {
	endpoint, err := s.engine.Catalog.Endpoint(c.r.PathValue("process"), c.query.Get("partnerLink"), c.r.PathValue("operation"))
	if err != nil {
		return payload.Shape{}, err
	}
	return endpoint.Operation.Input, nil
}

func (s *server) outputShape(c *call) (payload.Shape, error) {
	return s.queries.OutputShape(c.ctx(), c.limitedTo(), c.id())
}

func (s *server) variableShape(c *call) (payload.Shape, error) {
	return s.queries.VariableShape(c.ctx(), variableRef(c))
}
