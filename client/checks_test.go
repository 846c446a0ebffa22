package client

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

func TestEveryCallCarriesTheChat(t *testing.T) {
	server, c := start(t)
	ctx, chat := t.Context(), Chat{UserID: "u", ConversationID: "c"}
	expect(t, test.Must(c.CheckInput(ctx, "call "+phone, chat)).Text, "call [PHONE]")
	expect(t, test.Must(c.CheckOutput(ctx, Message{Text: "代开发票"}, chat)).Replaced, true)
	expect(t, test.Must(c.CheckToolCall(ctx, "bash", `{"command":"rm -rf /"}`, chat)).Blocked(), true)
	expect(t, test.Must(c.CheckToolResult(ctx, "search", "sunny", chat)).Blocked(), false)
	_, _, err := drain(c.Stream(ctx, chunksOf("hello"), chat))
	expect(t, err, nil)
	test.Must(c.Review(ctx, new(script).writes(Message{Text: "hello"}), nil, chat))
	for _, r := range awaitRecords(t, server, "c", 6) {
		expect(t, r.GetRuleSet()+r.GetUserId()+r.GetConversationId(), "shopuc")
	}
	expectError(t, errorOf(c.CheckInput(ctx, "", Chat{RuleSet: "none"})), codes.NotFound, "RULE_SET_NOT_FOUND")
}

func TestInvalidUTF8IsRepairedInEveryField(t *testing.T) {
	_, c := start(t)
	const bad = "a\xed\xa0\xbdb"
	turn := Message{
		Role: "assistant", Text: bad, ToolCallID: bad, Images: []string{bad}, ToolCalls: []ToolCall{{ID: bad, Name: bad, Arguments: bad}},
	}
	chat := Chat{UserID: bad, ConversationID: bad, SystemPrompt: bad, Images: []string{bad}, History: []Message{turn}}
	expect(t, test.Must(c.CheckToolResult(t.Context(), bad, bad, chat)).Text, "a\uFFFDb")
}

func TestSizeLimitsAreTheServers(t *testing.T) {
	_, c := start(t, "--max-text-bytes=5000000")
	off := test.Must(pb.NewRuleSetServiceClient(c.Conn()).PutRuleSet(t.Context(),
		&pb.PutRuleSetRequest{Name: "off", Source: "mode: off\n" + rules}))
	chat := Chat{RuleSet: off.GetRuleSet().GetName(), Images: []string{strings.Repeat("a", 10<<20)}}
	text := strings.Repeat("a", 5000000)
	expect(t, len(test.Must(c.CheckInput(t.Context(), text, chat)).Text), len(text))
	expectError(t, errorOf(c.CheckInput(t.Context(), text+"a", chat)), codes.InvalidArgument, "TEXT_TOO_LARGE")
	expectError(t, errorOf(c.CheckInput(t.Context(), text+text, chat)), codes.ResourceExhausted, "")
}

func TestUnknownVerdictIsAnError(t *testing.T) {
	for _, from := range []*pb.Decision{nil, {Text: "x"}, {Text: "x", Verdict: 9}} {
		if d, err := decisionOf(&pb.CheckInputResponse{Decision: from}, nil); err == nil || !d.Blocked() || d.Text != "" {
			t.Errorf("%v gave %v, %v", from, d, err)
		}
	}
}

func TestMessagesKeepOpenAIsJSON(t *testing.T) {
	const messages = `[
		{"role":"user","content":[{"type":"text","text":"看"},{"type":"image_url","image_url":{"url":"data:,"}}]},
		{"role":"assistant","content":"","reasoning_content":"hm","tool_calls":[
			{"id":"1","type":"function","function":{"name":"f","arguments":"{}"},"extra_content":{"signature":"s"}}]},
		{"role":"tool","content":"ok","tool_call_id":"1"}]`
	var parsed []Message
	var got, want any
	expect(t, errors.Join(
		json.Unmarshal([]byte(messages), &parsed), json.Unmarshal([]byte(messages), &want), json.Unmarshal(test.Must(json.Marshal(parsed)), &got),
	), nil)
	expect(t, got, want)
	expect(t, parsed[0], Message{Role: "user", Text: "看", Images: []string{"data:,"}})
}

// script is a model that keeps its prompts.
type script struct{ prompts [][]Message }

func (s *script) writes(replies ...Message) Generate {
	return func(_ context.Context, messages []Message) (Message, error) {
		s.prompts = append(s.prompts, messages)
		return replies[min(len(s.prompts), len(replies))-1], nil
	}
}

func TestReviewRetriesThenFallsBack(t *testing.T) {
	_, c := start(t)
	signed := object{"signature": "s"}
	chat := Chat{History: []Message{
		{Role: "user", Text: "I am at " + phone},
		{Role: "assistant", Extra: signed, ToolCalls: []ToolCall{{ID: "1", Name: "f", Arguments: "{}", Extra: signed}}},
		{Role: "tool", ToolCallID: "1", Text: "ok"},
	}}
	bad := Message{Text: "代开发票", ToolCalls: []ToolCall{{Name: "f"}}}
	var first, fallback script
	reply := test.Must(c.Review(t.Context(), first.writes(bad), fallback.writes(Message{Text: "Call " + phone}), chat))
	expect(t, reply.Message, Message{Role: "assistant", Text: "Call [PHONE]"})
	expect(t, []int{len(first.prompts), len(fallback.prompts)}, []int{2, 1})
	retry := first.prompts[1]
	expect(t, retry[0].Text, "I am at [PHONE]")
	expect(t, retry[1], chat.History[1])
	expect(t, strings.Contains(retry[len(retry)-1].Text, "Leave invoices out."), true)

	var stubborn script
	reply = test.Must(c.Review(t.Context(), stubborn.writes(bad), nil, chat))
	expect(t, reply.Message, Message{Role: "assistant", Text: "Ask a person."})
	expect(t, reply.Replaced, true)
	expect(t, len(stubborn.prompts), 3)
}

func TestServersRewriteDropsTheDraftsCalls(t *testing.T) {
	model := llmtest.New(t, llmtest.Say("Better."))
	server, c := start(t, "--judge-url="+model.URL, "--judge-model=m")
	server.Publish("shop", "rules: [{keywords: 代开发票}]\nreview: {model: judge}")
	draft := Message{Text: "代开发票", ToolCalls: []ToolCall{{Name: "f"}}}
	expect(t, test.Must(c.Review(t.Context(), new(script).writes(draft), nil, Chat{})).Message, Message{Role: "assistant", Text: "Better."})
}
