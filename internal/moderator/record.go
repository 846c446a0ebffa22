package moderator

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/mask"
)

// Record writes a decision and those of its tool calls to the audit log, and returns it with their ids.
func (e Exchange) Record(ctx context.Context, p Pending) (decision.Decision, error) {
	d, message := p.Decision, p.Message
	if e.trial {
		return d, nil
	}
	records := []*decision.Record{e.newRecord(message, d, p.latency)}
	for _, call := range d.ToolCalls {
		message.Stage, message.ToolName = decision.StageToolCall, call.Name
		// The calls were decided with the reply, and have no time of their own.
		records = append(records, e.newRecord(message, call.Decision, p.latency))
	}
	if err := e.moderator.Audit.Replace(ctx, p.partialID, records...); err != nil {
		return decision.Decision{}, err
	}
	e.explain(ctx, records)
	if e.moderator.OnRecorded != nil {
		e.moderator.OnRecorded(ctx, records, e.rules.RuleSet())
	}
	if p.Fresh && d.Verdict == decision.VerdictBlock {
		e.moderator.Users.Strike(ctx, records[0], e.rules.RuleSet())
	}
	d.ID = records[0].ID
	for i := range d.ToolCalls {
		d.ToolCalls[i].Decision.ID = records[i+1].ID
	}
	return d, nil
}

// explain writes records to the debug log. It masks their ids too, since logs are read more widely than the audit log.
func (e Exchange) explain(ctx context.Context, records []*decision.Record) {
	if !e.moderator.Logger.Enabled(ctx, slog.LevelDebug) {
		return
	}
	for _, record := range records {
		r := *record
		r.UserID, r.ConversationID = mask.Text(r.UserID), mask.Text(r.ConversationID)
		attrs := []slog.Attr{slog.Any("decision", r)}
		if span := trace.SpanContextFromContext(ctx); span.IsValid() {
			attrs = append(attrs, slog.String("trace_id", span.TraceID().String()))
		}
		e.moderator.Logger.LogAttrs(ctx, slog.LevelDebug, "decided", attrs...)
	}
}

func (e Exchange) newRecord(message decision.Message, d decision.Decision, latency time.Duration) *decision.Record {
	return &decision.Record{
		KeyName:           e.keyName,
		UserID:            message.UserID,
		ConversationID:    message.ConversationID,
		Stage:             message.Stage,
		ToolName:          recordedToolName(message.ToolName),
		Verdict:           d.Verdict,
		RuleSet:           d.RuleSet,
		Revision:          d.Revision,
		Bases:             d.Bases,
		Findings:          withMaskedEntries(d.Findings),
		FindingsOmitted:   d.FindingsOmitted,
		Errors:            i18n.Strings(d.Errors),
		ErrorExplanations: d.Errors,
		Excerpt:           d.Excerpt,
		ExcerptSpans:      d.ExcerptSpans,
		JudgeCalls:        d.JudgeCalls,
		Candidate:         message.Candidate,
		Version:           e.moderator.Version,
		Latency:           latency,
	}
}

// withMaskedEntries is for the lists that hold phone numbers, or keys that have leaked.
func withMaskedEntries(findings []decision.Finding) []decision.Finding {
	findings, masked := slices.Clone(findings), map[string]string{}
	for i, f := range findings {
		if _, done := masked[f.Entry]; !done {
			masked[f.Entry] = mask.Text(f.Entry)
		}
		findings[i].Entry = masked[f.Entry]
	}
	return findings
}

const maxToolNameRunes = 256

// recordedToolName masks and bounds a name, since a model may write anything there.
func recordedToolName(name string) string {
	if name == "" {
		return ""
	}
	masked := []rune(mask.Text(name))
	return string(masked[:min(len(masked), maxToolNameRunes)])
}
