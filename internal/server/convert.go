package server

import (
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/moderator/review"
)

var (
	verdicts   = byWord[decision.Verdict, moderatorv1.Verdict]()
	actions    = byWord[decision.Action, moderatorv1.Action]()
	severities = byWord[decision.Severity, moderatorv1.Severity]()
	stages     = byWord[decision.Stage, moderatorv1.Stage]()
	outcomes   = byWord[review.Outcome, moderatorv1.Outcome]()
	keyRoles   = byWord[access.Role, moderatorv1.Role]()
)

// byWord lists an enum's values by our words for them: tool_call for STAGE_TOOL_CALL.
func byWord[Word ~string, Enum interface {
	~int32
	protoreflect.Enum
}]() map[Word]Enum {
	values, all := map[Word]Enum{}, Enum(0).Descriptor().Values()
	for i := range all.Len() {
		_, word, _ := strings.Cut(string(all.Get(i).Name()), "_")
		values[Word(strings.ToLower(word))] = Enum(all.Get(i).Number())
	}
	return values
}

func convertAll[From, To any](items []From, convert func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// DecisionToProto returns d as the API gives it.
func DecisionToProto(d decision.Decision) *moderatorv1.Decision {
	return &moderatorv1.Decision{
		Id:                d.ID,
		Verdict:           verdicts[d.Verdict],
		Text:              d.Text,
		Replaced:          d.Replaced,
		Pseudonyms:        d.Pseudonyms,
		Findings:          convertAll(d.Findings, findingToProto),
		FindingsOmitted:   int32(d.FindingsOmitted),
		RuleSet:           d.RuleSet,
		Revision:          d.Revision,
		Bases:             convertAll(d.Bases, baseToProto),
		Errors:            i18n.Strings(d.Errors),
		ErrorExplanations: convertAll(d.Errors, textToProto),
	}
}

// ToolCallsToProto returns the calls found in a reply as the API gives them.
func ToolCallsToProto(calls []decision.ToolCall) []*moderatorv1.ToolCall {
	return convertAll(calls, func(call decision.ToolCall) *moderatorv1.ToolCall {
		return &moderatorv1.ToolCall{Name: call.Name, Arguments: call.Arguments, Decision: DecisionToProto(call.Decision)}
	})
}

func findingToProto(f decision.Finding) *moderatorv1.Finding {
	return &moderatorv1.Finding{
		RuleId:     f.RuleID,
		Entry:      f.Entry,
		Category:   f.Category,
		Severity:   severities[f.Severity],
		Action:     actions[f.Action],
		Score:      f.Score,
		Reason:     f.Reason,
		ReasonCode: f.ReasonCode,
		ReasonArgs: f.ReasonArgs,
		Shadow:     f.Shadow,
		Path:       f.Path,
		Start:      int32(f.Start),
		End:        int32(f.End),
	}
}

func baseToProto(b decision.Base) *moderatorv1.Base {
	return &moderatorv1.Base{RuleSet: b.RuleSet, Revision: b.Revision}
}

func textToProto(t i18n.Text) *moderatorv1.Explanation {
	parts := map[string]*moderatorv1.Explanation{}
	for name, part := range t.Parts {
		parts[name] = textToProto(part)
	}
	return &moderatorv1.Explanation{Code: t.Code, Text: t.English, Args: t.Args, Parts: parts}
}

func recordToProto(r decision.Record) *moderatorv1.Record {
	return &moderatorv1.Record{
		Id:                r.ID,
		Time:              timestamppb.New(r.Time),
		KeyName:           r.KeyName,
		UserId:            r.UserID,
		ConversationId:    r.ConversationID,
		Stage:             stages[r.Stage],
		ToolName:          r.ToolName,
		Verdict:           verdicts[r.Verdict],
		RuleSet:           r.RuleSet,
		Revision:          r.Revision,
		Bases:             convertAll(r.Bases, baseToProto),
		Findings:          convertAll(r.Findings, findingToProto),
		FindingsOmitted:   int32(r.FindingsOmitted),
		Errors:            r.Errors,
		ErrorExplanations: convertAll(r.ErrorExplanations, textToProto),
		Excerpt:           r.Excerpt,
		ExcerptSpans:      convertAll(r.ExcerptSpans, excerptSpanToProto),
		JudgeCalls:        convertAll(r.JudgeCalls, judgeCallToProto),
		Candidate:         candidateToProto(r.Candidate),
		Partial:           r.Partial,
		ErasedRecords:     int64(r.ErasedRecords),
		Version:           r.Version,
		Latency:           durationpb.New(r.Latency),
	}
}

func excerptSpanToProto(s decision.ExcerptSpan) *moderatorv1.ExcerptSpan {
	return &moderatorv1.ExcerptSpan{FindingIndex: int32(s.Finding), Start: int32(s.Start), End: int32(s.End)}
}

func candidateToProto(c *decision.Candidate) *moderatorv1.Candidate {
	if c == nil {
		return nil
	}
	return &moderatorv1.Candidate{
		Attempt: int32(c.Attempt), Model: c.Model, PromptTokens: int32(c.PromptTokens), CompletionTokens: int32(c.CompletionTokens),
	}
}

func judgeCallToProto(call decision.JudgeCall) *moderatorv1.JudgeCall {
	return &moderatorv1.JudgeCall{
		Model:            call.Model,
		Method:           call.Method,
		Cached:           call.Cached,
		PromptTokens:     int32(call.PromptTokens),
		CompletionTokens: int32(call.CompletionTokens),
	}
}

func turnFromProto(m *moderatorv1.Message) decision.Turn {
	return decision.Turn{
		Role: m.GetRole(),
		Text: m.GetText(),
		ToolCalls: convertAll(m.GetToolCalls(), func(call *moderatorv1.MessageToolCall) decision.TurnToolCall {
			return decision.TurnToolCall{ID: call.GetId(), Name: call.GetName(), Arguments: call.GetArguments()}
		}),
		ToolCallID: m.GetToolCallId(),
		Images:     m.GetImages(),
	}
}

func turnToProto(turn decision.Turn) *moderatorv1.Message {
	return &moderatorv1.Message{
		Role: turn.Role,
		Text: turn.Text,
		ToolCalls: convertAll(turn.ToolCalls, func(call decision.TurnToolCall) *moderatorv1.MessageToolCall {
			return &moderatorv1.MessageToolCall{Id: call.ID, Name: call.Name, Arguments: call.Arguments}
		}),
		ToolCallId: turn.ToolCallID,
		Images:     turn.Images,
	}
}

// filterFromProto returns the empty word, which filters nothing, for UNSPECIFIED.
func filterFromProto[Word ~string, Enum ~int32](field string, value Enum, words map[Word]Enum) (Word, error) {
	if value == 0 {
		return "", nil
	}
	for word, candidate := range words {
		if candidate == value {
			return word, nil
		}
	}
	return "", invalidArgument("%s has the unknown value %d; give one of the enum's names", field, int32(value))
}

// timeFromProto returns the zero time for an unset field.
func timeFromProto(field string, t *timestamppb.Timestamp) (time.Time, error) {
	if t == nil {
		return time.Time{}, nil
	}
	if !t.IsValid() {
		return time.Time{}, invalidArgument("%s is not a time in the years 1 to 9999; its unit is seconds", field)
	}
	return t.AsTime(), nil
}

func optionalTime(t time.Time) *timestamppb.Timestamp {
	if t.IsZero() {
		return nil
	}
	return timestamppb.New(t)
}
