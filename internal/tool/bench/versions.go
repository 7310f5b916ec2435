package main

import (
	"context"
	"fmt"
	"strings"
	"testing/fstest"
	"time"

	"github.com/bpelrun/bpelrun/internal/engine"
	"github.com/bpelrun/bpelrun/internal/kernel/message"
	"github.com/bpelrun/bpelrun/internal/lang/payload"
	"github.com/bpelrun/bpelrun/internal/lang/source"
	"github.com/bpelrun/bpelrun/internal/test/enginetest"
	"github.com/bpelrun/bpelrun/internal/test/proctest"
	"github.com/bpelrun/bpelrun/internal/web/api"
)

// numberedVersion returns a process that waits for stop, with a WSDL of about 30 kB.
func numberedVersion(number int) fstest.MapFS {
	var types strings.Builder
	for i := range 200 {
		fmt.Fprintf(&types, `<xsd:complexType name="T%d_%d"><xsd:sequence><xsd:element name="field" type="xsd:string"/></xsd:sequence></xsd:complexType>`, number, i)
	}
	files := proctest.Named("Versions", "<sequence>"+proctest.Begin+proctest.Stop+"</sequence>")
	return proctest.EditWSDL(files, "</xsd:schema>", types.String()+"</xsd:schema>")
}

// versionsRun is one run of the workload versions.
type versionsRun struct {
	config engine.Config
	engine *enginetest.Engine
}

// versions times a start with one version and with n superseded ones, and what follows that. The engine is embedded.
func versions(ctx context.Context, c config) (figures, error) {
	s, err := openStore(ctx, c)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	r := &versionsRun{config: engine.Config{Store: s}}
	defer r.close()
	stages := []struct {
		figure string
		run    func() error
	}{
		{"start_empty_ms", func() error { return r.restart(ctx) }},
		{"deploy_first_ms", func() error { return r.deploy(ctx, 1, 1) }},
		{"start_with_one_ms", func() error { return r.restart(ctx) }},
		{"message_with_one_ms", func() error { return r.send(ctx, "begin", "old") }},
		{"fill_ms", func() error { return r.deploy(ctx, 2, c.n+1) }},
		{"start_ms", func() error { return r.restart(ctx) }},
		{"message_ms", func() error { return r.send(ctx, "begin", "new") }},
		{"correlated_message_ms", func() error { return r.send(ctx, "stop", "new") }},
		{"list_ms", func() error { return r.expectVersions(c.n + 1) }},
		{"deploy_ms", func() error { return r.deploy(ctx, c.n+2, c.n+2) }},
		{"message_to_oldest_ms", func() error { return r.send(ctx, "stop", "old") }},
	}
	result := figures{}
	for _, stage := range stages {
		began := time.Now()
		if err := stage.run(); err != nil {
			return nil, fmt.Errorf("%s: %w", stage.figure, err)
		}
		result[stage.figure] = ms(time.Since(began))
	}
	return result, nil
}

func (r *versionsRun) close() {
	if r.engine != nil {
		r.engine.Close()
	}
}

func (r *versionsRun) restart(ctx context.Context) (err error) {
	r.close()
	r.engine, err = enginetest.Open(ctx, r.config)
	return err
}

func (r *versionsRun) deploy(ctx context.Context, first, last int) error {
	for number := first; number <= last; number++ {
		if _, err := r.engine.Deploy(ctx, source.Source{FS: numberedVersion(number), Path: "."}); err != nil {
			return err
		}
	}
	return nil
}

func (r *versionsRun) expectVersions(want int) error {
	if got := len(r.engine.AllProcesses()); got != want {
		return fmt.Errorf("%d versions are listed, not %d", got, want)
	}
	return nil
}

// send fails unless an instance takes the message.
func (r *versionsRun) send(ctx context.Context, operation, id string) error {
	endpoint, err := r.engine.Endpoint("Versions", "", operation)
	if err != nil {
		return err
	}
	submission, err := r.engine.Read(endpoint, func(shape payload.Shape) (message.Body, error) {
		return shape.FromJSON(fmt.Appendf(nil, `{"id":%q}`, id))
	})
	if err != nil {
		return err
	}
	outcome, err := r.engine.Send(ctx, submission)
	if status := outcome.Receipt.Status; err == nil && status != api.Delivered {
		return fmt.Errorf("the message is %s", status)
	}
	return err
}
