package tracing

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/moderatord/moderatord/internal/decision"
)

// serverFaults are the codes that the semantic conventions hold against a server.
var serverFaults = []codes.Code{
	codes.Unknown, codes.DeadlineExceeded, codes.Unimplemented, codes.Internal, codes.Unavailable, codes.DataLoss,
}

// Call is the span of one of the API's calls. The zero value records nothing.
type Call struct{ span trace.Span }

// StartCall starts a span in the trace that the caller's metadata names.
// Health checks and reflection get none.
func (t *Tracer) StartCall(ctx context.Context, fullMethod string) (context.Context, Call) {
	if t == nil || !strings.HasPrefix(fullMethod, "/moderator.") {
		return ctx, Call{}
	}
	var w3c propagation.TraceContext
	headers := propagation.MapCarrier{}
	for _, field := range w3c.Fields() {
		headers[field] = strings.Join(metadata.ValueFromIncomingContext(ctx, field), ",")
	}
	name := fullMethod[1:]
	ctx, span := t.tracer.Start(w3c.Extract(ctx, headers), name, trace.WithSpanKind(trace.SpanKindServer))
	if span.IsRecording() {
		service, method, _ := strings.Cut(name, "/")
		span.SetAttributes(attribute.String("rpc.system", "grpc"),
			attribute.String("rpc.service", service), attribute.String("rpc.method", method))
	}
	return ctx, Call{span}
}

// End ends the span with the code that the caller got.
func (c Call) End(code codes.Code) {
	if c.span == nil {
		return
	}
	c.span.SetAttributes(attribute.Int("rpc.grpc.status_code", int(code)))
	if slices.Contains(serverFaults, code) {
		c.span.SetStatus(otelcodes.Error, code.String())
	}
	c.span.End()
}

// Requests gives each of next's requests a span with the given name, in the
// trace that its headers name.
func (t *Tracer) Requests(name string, next http.Handler) http.Handler {
	if t == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Decision adds spans for records that have just been written: one for each
// decision, and one for the wait for the store. They are built afterwards from
// the records' times, so that the engine knows nothing of traces.
func (t *Tracer) Decision(ctx context.Context, records []*decision.Record) {
	if t == nil || !trace.SpanFromContext(ctx).IsRecording() {
		return
	}
	_, recording := t.tracer.Start(ctx, "record", trace.WithTimestamp(records[0].Time))
	recording.End()
	for _, r := range records {
		_, span := t.tracer.Start(ctx, "decide "+string(r.Stage),
			trace.WithTimestamp(r.Time.Add(-r.Latency)), trace.WithAttributes(attributes(r)...))
		for _, call := range r.JudgeCalls {
			span.AddEvent("judge", trace.WithTimestamp(r.Time), trace.WithAttributes(
				attribute.String("moderatord.judge.model", call.Model),
				attribute.Bool("moderatord.judge.cached", call.Cached),
				attribute.Int("gen_ai.usage.input_tokens", call.PromptTokens),
				attribute.Int("gen_ai.usage.output_tokens", call.CompletionTokens),
			))
		}
		if len(r.Errors) > 0 {
			span.SetStatus(otelcodes.Error, "a check could not run; the audit record says why")
		}
		span.End(trace.WithTimestamp(r.Time))
	}
}

func attributes(r *decision.Record) []attribute.KeyValue {
	var rules []string
	for _, f := range r.Findings {
		if !slices.Contains(rules, f.RuleID) {
			rules = append(rules, f.RuleID)
		}
	}
	return []attribute.KeyValue{
		attribute.String("moderatord.decision.id", r.ID),
		attribute.String("moderatord.verdict", string(r.Verdict)),
		attribute.String("moderatord.rule_set", r.RuleSet),
		attribute.String("moderatord.revision", r.Revision),
		attribute.StringSlice("moderatord.rules", rules),
	}
}
