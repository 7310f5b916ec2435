package server

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/bpelrun/bpelrun/internal/engine/errkind"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/option"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

func (s *server) deploy(c *call) (api.Deployment, error) {
	files, err := s.readZip(c)
	if err != nil {
		return api.Deployment{}, err
	}
	deployed, err := s.engine.Catalog.Deploy(c.ctx(), files)
	d := api.Deployment{Warnings: []string{}}
	for _, v := range deployed.Versions {
		d.Processes = append(d.Processes, s.queries.Describe(v))
	}
	for _, v := range deployed.Unchanged {
		d.Unchanged = append(d.Unchanged, v.DisplayName())
	}
	for _, warning := range deployed.Warnings {
		d.Warnings = append(d.Warnings, warning.String())
	}
	return d, err
}

func (s *server) readZip(c *call) (files source.Source, err error) {
	setting := option.MaxUpload
	// A zip reader would find the last zip inside a form, and any other would be lost unnoticed.
	if strings.HasPrefix(c.r.Header.Get("Content-Type"), "multipart/") {
		return files, problemf(http.StatusUnsupportedMediaType, "the body must be the zip itself and not a form; with curl, use --data-binary @FILE")
	}
	data, err := s.readBody(c, s.UploadBytes, setting)
	if err != nil {
		return files, err
	}
	files, err = source.Zip(data, s.UploadBytes)
	switch {
	case errors.Is(err, source.ErrTooLarge):
		return files, tooLarge("the zip, unpacked,", s.UploadBytes, setting)
	case err != nil:
		return files, errkind.Invalid.From(err)
	}
	files.Dialect = cmp.Or(c.query.Get("dialect"), s.Dialect)
	files = files.Once()
	if _, err := files.Compile(); errors.Is(err, source.ErrTooManyCopies) {
		return files, problemf(http.StatusRequestEntityTooLarge, "%v, or raise the server's %s", err, setting)
	}
	return files, nil // Deploy reports any other error.
}
