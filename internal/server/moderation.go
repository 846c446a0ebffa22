package server

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"google.golang.org/grpc"

	moderatorv1 "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/moderator"
	"github.com/moderatord/moderatord/internal/moderator/access"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/jsondoc"
)

type moderationService struct {
	moderatorv1.UnimplementedModerationServiceServer
	moderator    *moderator.Moderator
	maxTextBytes int
}

// checkContext is what every request for a check has beside its text.
type checkContext interface {
	GetRuleSet() string
	GetUserId() string
	GetConversationId() string
	GetSystemPrompt() string
	GetHistory() []*moderatorv1.Message
	GetImages() []string
	GetPseudonyms() map[string]string
	GetDraft() *moderatorv1.Draft
}

var roles = []string{"system", "developer", "user", "assistant", "tool"}

// begin completes a message from its request, checks both, and takes the rules that will decide.
func (s moderationService) begin(ctx context.Context, from checkContext, m *decision.Message) (none moderator.Exchange, _ error) {
	m.UserID, m.ConversationID = from.GetUserId(), from.GetConversationId()
	m.SystemPrompt, m.Images, m.Pseudonyms = from.GetSystemPrompt(), from.GetImages(), from.GetPseudonyms()
	m.History = convertAll(from.GetHistory(), turnFromProto)
	request := moderator.Request{Caller: access.From(ctx), RuleSet: from.GetRuleSet()}
	for i, turn := range m.History {
		if !slices.Contains(roles, turn.Role) {
			return none, invalidArgument("history[%d].role must be one of %s", i, strings.Join(roles, ", "))
		}
	}
	if draft := from.GetDraft(); draft != nil {
		if request.RuleSet != "" {
			return none, invalidArgument("the request has both rule_set and draft; send one")
		}
		request.Draft = &ruleset.Source{Text: draft.GetSource(), Files: draft.GetFiles()}
	}
	if err := checkLimits(m, request.RuleSet, s.maxTextBytes); err != nil {
		return none, err
	}
	if err := decision.ReservePrompt(ctx, m.SystemPrompt); err != nil {
		return none, err
	}
	return s.moderator.Begin(request)
}

func (s moderationService) check(ctx context.Context, from checkContext, m decision.Message) (decision.Decision, error) {
	exchange, err := s.begin(ctx, from, &m)
	if err != nil {
		return decision.Decision{}, err
	}
	return exchange.Check(ctx, m)
}

func (s moderationService) CheckInput(
	ctx context.Context, request *moderatorv1.CheckInputRequest,
) (*moderatorv1.CheckInputResponse, error) {
	d, err := s.check(ctx, request, decision.Message{Stage: decision.StageInput, Text: request.GetText()})
	if err != nil {
		return nil, err
	}
	return &moderatorv1.CheckInputResponse{Decision: DecisionToProto(d)}, nil
}

func (s moderationService) CheckOutput(
	ctx context.Context, request *moderatorv1.CheckOutputRequest,
) (*moderatorv1.CheckOutputResponse, error) {
	d, err := s.check(ctx, request, decision.Message{Stage: decision.StageOutput, Text: request.GetText()})
	if err != nil {
		return nil, err
	}
	return &moderatorv1.CheckOutputResponse{Decision: DecisionToProto(d), ToolCalls: ToolCallsToProto(d.ToolCalls)}, nil
}

func (s moderationService) CheckToolCall(
	ctx context.Context, request *moderatorv1.CheckToolCallRequest,
) (*moderatorv1.CheckToolCallResponse, error) {
	if request.GetName() == "" {
		return nil, invalidArgument("name is empty; rules on tools need the tool's name")
	}
	d, err := s.check(ctx, request, decision.Message{Stage: decision.StageToolCall, Text: request.GetArguments(), ToolName: request.GetName()})
	if errors.Is(err, jsondoc.ErrTooDeep) {
		err = nestedTooDeep(request.GetArguments())
	}
	if err != nil {
		return nil, err
	}
	return &moderatorv1.CheckToolCallResponse{Decision: DecisionToProto(d)}, nil
}

func (s moderationService) CheckToolResult(
	ctx context.Context, request *moderatorv1.CheckToolResultRequest,
) (*moderatorv1.CheckToolResultResponse, error) {
	d, err := s.check(ctx, request, decision.Message{Stage: decision.StageToolResult, Text: request.GetText(), ToolName: request.GetName()})
	if err != nil {
		return nil, err
	}
	return &moderatorv1.CheckToolResultResponse{Decision: DecisionToProto(d)}, nil
}

type outputStream = grpc.BidiStreamingServer[moderatorv1.CheckOutputStreamRequest, moderatorv1.CheckOutputStreamResponse]

func (s moderationService) CheckOutputStream(stream outputStream) error {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return invalidArgument("the stream ended with no request; send at least one, even with an empty text")
	}
	if err != nil {
		return err
	}
	m := decision.Message{Stage: decision.StageOutput, Text: first.GetText()}
	exchange, err := s.begin(stream.Context(), first, &m)
	if err != nil {
		return err
	}
	reply := exchange.Stream(m)
	// However the stream ends, what it has released needs its record.
	relayErr := s.relay(stream, reply, first)
	rest, d, err := reply.Close(stream.Context())
	if relayErr != nil {
		return relayErr
	}
	if err != nil {
		return err
	}
	return stream.Send(&moderatorv1.CheckOutputStreamResponse{
		Decision: DecisionToProto(d), ToolCalls: ToolCallsToProto(d.ToolCalls), Text: rest, Halted: d.Replaced,
	})
}

// relay answers each piece, from the first until the client closes its side.
func (s moderationService) relay(stream outputStream, reply *moderator.Stream, piece *moderatorv1.CheckOutputStreamRequest) error {
	for total := 0; ; {
		total += len(piece.GetText())
		if err := checkTextSize("the stream's text", total, s.maxTextBytes); err != nil {
			return err
		}
		release, halted, err := writePiece(stream.Context(), reply, piece.GetText())
		if err != nil {
			return err
		}
		if err := stream.Send(&moderatorv1.CheckOutputStreamResponse{Text: release, Halted: halted}); err != nil {
			return err
		}
		piece, err = stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func writePiece(ctx context.Context, reply *moderator.Stream, text string) (release string, halted bool, err error) {
	// Beside the text, which is counted already, a stream keeps views of it to its end.
	const views = 3
	if err := decision.Reserve(ctx, views*len(text)); err != nil {
		return "", false, err
	}
	_, endSearch, err := decision.BeginSearch(ctx, len(text))
	if err != nil {
		return "", false, err
	}
	defer endSearch()
	release, halted = reply.Write(text)
	return release, halted, nil
}
