// Package tracing exports OpenTelemetry traces over OTLP, if the standard
// OTEL_* variables ask for it.
//
// A span holds names from the rule set and the config file, codes and numbers.
// It never holds anything from a request's body, nor an error's message.
package tracing

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/moderatord/moderatord/internal/mask"
)

// Tracer is safe for concurrent use. A nil one is off, and its methods do nothing.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// FromEnv returns nil unless the environment asks for traces. It makes no call.
func FromEnv(ctx context.Context, version, replica string, logger *slog.Logger) (*Tracer, error) {
	if !wanted(logger) {
		return nil, nil
	}
	otel.SetLogger(logr.FromSlogHandler(messagesOnly{logger.Handler()}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("cannot export traces", "error", mask.Text(err.Error())) }))
	exporter, err := newExporter(ctx, logger)
	if err != nil {
		return nil, fmt.Errorf("the OTEL_EXPORTER_OTLP variables: %w", err)
	}
	service, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "moderatord"),
		attribute.String("service.version", version),
		attribute.String("service.instance.id", replica),
	), resource.WithFromEnv())
	if err != nil {
		logger.Warn("part of OTEL_RESOURCE_ATTRIBUTES is ignored", "error", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &Tracer{provider: provider, tracer: provider.Tracer("moderatord")}, nil
}

func setting(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }

// wanted reports whether to trace. It only warns of a value that it does not know, as the specification
// asks: such variables are often set for a whole cluster.
func wanted(logger *slog.Logger) bool {
	switch exporters := setting("OTEL_TRACES_EXPORTER"); {
	case setting("OTEL_SDK_DISABLED") == "true" || exporters == "none":
		return false
	case exporters == "":
		return setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != "" || setting("OTEL_EXPORTER_OTLP_ENDPOINT") != ""
	case strings.Contains(exporters, "otlp"):
		return true
	}
	logger.Warn("traces are off: OTEL_TRACES_EXPORTER must be otlp or none")
	return false
}

func newExporter(ctx context.Context, logger *slog.Logger) (sdk.SpanExporter, error) {
	switch cmp.Or(setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), setting("OTEL_EXPORTER_OTLP_PROTOCOL")) {
	case "grpc":
		return otlptracegrpc.New(ctx)
	case "", "http/protobuf":
	default:
		logger.Warn("traces are sent as http/protobuf: OTEL_EXPORTER_OTLP_PROTOCOL must be that or grpc")
	}
	return otlptracehttp.New(ctx)
}

// Close exports the spans that are left, for as long as ctx lasts.
func (t *Tracer) Close(ctx context.Context) error {
	if t == nil {
		return nil
	}
	return t.provider.Shutdown(ctx)
}

// messagesOnly passes on the library's errors without their details, which
// quote a malformed header, key and all.
type messagesOnly struct{ slog.Handler }

func (messagesOnly) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}

func (h messagesOnly) Handle(ctx context.Context, r slog.Record) error {
	return h.Handler.Handle(ctx, slog.NewRecord(r.Time, r.Level, "OpenTelemetry error: "+r.Message, 0))
}
