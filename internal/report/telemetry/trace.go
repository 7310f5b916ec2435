package telemetry

import (
	"context"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const (
	parentField = "traceparent"
	stateField  = "tracestate"
	// maxState is how many bytes of a tracestate are handed on, which is what W3C Trace Context asks for.
	maxState = 512
)

// storedContext returns a traceparent, followed by a space and the tracestate if there is one. A long state loses its last entries.
func storedContext(fields propagation.MapCarrier) string {
	state := fields[stateField]
	if len(state) > maxState {
		state = state[:max(strings.LastIndexByte(state[:maxState+1], ','), 0)]
	}
	return strings.TrimSpace(fields[parentField] + " " + state)
}

// fieldsOf is the inverse of storedContext.
func fieldsOf(stored string) propagation.MapCarrier {
	parent, state, _ := strings.Cut(stored, " ")
	return propagation.MapCarrier{parentField: parent, stateField: state}
}

// Tracer makes spans. An instance outlives any context, so a span's parent is handed on as the text of a W3C
// traceparent and tracestate, which can be stored. A nil Tracer makes no spans and hands nothing on.
type Tracer struct {
	spans trace.Tracer
	w3c   propagation.TraceContext
}

// NewTracer returns nil if the provider is nil.
func NewTracer(provider trace.TracerProvider) *Tracer {
	if provider == nil {
		return nil
	}
	return &Tracer{spans: provider.Tracer("github.com/bpelrun/bpelrun")}
}

// Serve starts a server span under the caller's traceparent, and returns its own. If the request's context has a span
// already, as it has behind the middleware of an embedding program, that one is the parent.
func (t *Tracer) Serve(r *http.Request, name string) (stored string, end func(error)) {
	if t == nil {
		return "", func(error) {}
	}
	ctx := r.Context()
	if !trace.SpanContextFromContext(ctx).IsValid() {
		state := strings.Join(r.Header.Values(stateField), ",") // It may come in several lines.
		ctx = t.w3c.Extract(ctx, propagation.MapCarrier{parentField: r.Header.Get(parentField), stateField: state})
	}
	ctx, span := t.spans.Start(ctx, validUTF8(name), trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("http.request.method", validUTF8(r.Method))))
	fields := propagation.MapCarrier{}
	t.w3c.Inject(ctx, fields)
	return storedContext(fields), ending(span)
}

// Call starts a client span under parent, or a new trace if that is empty, and sets traceparent and tracestate in header.
func (t *Tracer) Call(parent, name, instance string, header http.Header) (end func(error)) {
	if t == nil {
		return func(error) {}
	}
	ctx := t.w3c.Extract(context.Background(), fieldsOf(parent))
	ctx, span := t.spans.Start(ctx, validUTF8(name), trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("bpelrun.instance", validUTF8(instance))))
	t.w3c.Inject(ctx, propagation.HeaderCarrier(header))
	return ending(span)
}

func ending(span trace.Span) func(error) {
	return func(err error) {
		if err != nil {
			span.SetStatus(codes.Error, validUTF8(err.Error()))
		}
		span.End()
	}
}
