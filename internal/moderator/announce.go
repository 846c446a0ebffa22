package moderator

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/mask"
)

// announce tells the debug log and OnRecorded of decisions. They get the
// records, which are masked, and never the message.
func (e Exchange) announce(ctx context.Context, records []*decision.Record) {
	if e.moderator.Logger.Enabled(ctx, slog.LevelDebug) {
		for _, r := range records {
			e.explain(ctx, *r)
		}
	}
	if e.moderator.OnRecorded != nil {
		e.moderator.OnRecorded(ctx, records, e.rules.RuleSet())
	}
}

// explain masks the ids too, since logs are read more widely than the audit log.
func (e Exchange) explain(ctx context.Context, r decision.Record) {
	r.UserID, r.ConversationID = mask.Text(r.UserID), mask.Text(r.ConversationID)
	attrs := []slog.Attr{slog.Any("decision", r)}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		attrs = append(attrs, slog.String("trace_id", span.TraceID().String()))
	}
	e.moderator.Logger.LogAttrs(ctx, slog.LevelDebug, "decided", attrs...)
}
