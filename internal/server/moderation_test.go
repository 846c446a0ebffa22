package server

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const phone = "13812345678"

func TestEachStageIsDecidedAndRecorded(t *testing.T) {
	f, ctx := start(t), t.Context()
	for stage, c := range map[pb.Stage]struct {
		got     *pb.Decision
		verdict pb.Verdict
		text    string
	}{
		pb.Stage_STAGE_INPUT: {
			test.Must(f.CheckInput(ctx, &pb.CheckInputRequest{RuleSet: "shop", UserId: "u", Text: "😀电话" + phone})).GetDecision(),
			pb.Verdict_VERDICT_REWRITE, "😀电话[PHONE]",
		},
		pb.Stage_STAGE_OUTPUT: {
			test.Must(f.CheckOutput(ctx, &pb.CheckOutputRequest{RuleSet: "shop", UserId: "u"})).GetDecision(),
			pb.Verdict_VERDICT_ALLOW, "",
		},
		pb.Stage_STAGE_TOOL_CALL: {
			test.Must(f.CheckToolCall(ctx, &pb.CheckToolCallRequest{
				RuleSet: "shop", UserId: "u", Name: "sms " + phone, Arguments: `{"to": "` + phone + `"}`,
			})).GetDecision(),
			pb.Verdict_VERDICT_REWRITE, `{"to": "[PHONE]"}`,
		},
		pb.Stage_STAGE_TOOL_RESULT: {
			test.Must(f.CheckToolResult(ctx,
				&pb.CheckToolResultRequest{RuleSet: "shop", UserId: "u", Name: "search", Text: "刷单请打" + phone})).GetDecision(),
			pb.Verdict_VERDICT_BLOCK, "不行。",
		},
	} {
		if c.got.GetVerdict() != c.verdict || c.got.GetText() != c.text {
			t.Errorf("%v: decision = %v, want %v %q", stage, c.got, c.verdict, c.text)
		}
		record := test.Must(f.GetRecord(ctx, &pb.GetRecordRequest{Id: c.got.GetId()})).GetRecord()
		if record.GetStage() != stage || record.GetVerdict() != c.verdict ||
			record.GetUserId() != "u" || record.GetRevision() != c.got.GetRevision() {
			t.Errorf("%v: record = %v, for the decision %v", stage, record, c.got)
		}
		if masked := strings.Contains(record.GetExcerpt(), "[PHONE]"); masked != (c.verdict == pb.Verdict_VERDICT_BLOCK) ||
			strings.Contains(record.String(), phone) {
			t.Errorf("%v: record = %v, want a masked excerpt only for a finding that is not private", stage, record)
		}
	}
}

func TestEachCallInAReplyHasItsOwnRecord(t *testing.T) {
	f := start(t)
	invoke := func(name, value string) string {
		return `<｜DSML｜invoke name="` + name + `"><｜DSML｜parameter name="a" string="true">` + value + `</｜DSML｜parameter></｜DSML｜invoke>`
	}
	reply := "好的<｜DSML｜function_calls>" + invoke("sms", phone) + invoke("execute_shell", "ls") + "</｜DSML｜function_calls>"
	response := test.Must(f.CheckOutput(t.Context(), &pb.CheckOutputRequest{RuleSet: "shop", Text: reply}))
	if len(response.GetToolCalls()) != 2 || len(f.records()) != 3 {
		t.Fatalf("response = %v and records = %v, want two calls and three records", response, f.records())
	}
	for i, verdict := range []pb.Verdict{pb.Verdict_VERDICT_REWRITE, pb.Verdict_VERDICT_BLOCK} {
		call := response.GetToolCalls()[i]
		record := test.Must(f.GetRecord(t.Context(), &pb.GetRecordRequest{Id: call.GetDecision().GetId()})).GetRecord()
		if record.GetToolName() != call.GetName() || record.GetVerdict() != verdict || record.GetStage() != pb.Stage_STAGE_TOOL_CALL {
			t.Errorf("call %v has the record %v", call, record)
		}
	}
	for _, record := range f.records() {
		if strings.Contains(record.String(), phone) {
			t.Errorf("record %v holds the number", record)
		}
	}
}

func TestDraftLeavesNoRecord(t *testing.T) {
	f := start(t)
	draft := &pb.Draft{Source: "rules: [{keywords_file: words.txt}]", Files: map[string][]byte{"words.txt": []byte("返现\n")}}
	d := test.Must(f.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "好评返现", Draft: draft})).GetDecision()
	if d.GetVerdict() != pb.Verdict_VERDICT_BLOCK || d.GetId() != "" || len(f.records()) != 0 {
		t.Errorf("decision = %v and records = %v, want a block with no id and no record", d, f.records())
	}
}

func TestBadChecksAreRefusedAndUnrecorded(t *testing.T) {
	f, ctx := start(t), t.Context()
	input := func(request *pb.CheckInputRequest) error { return errorOf(f.CheckInput(ctx, request)) }
	deep := strings.Repeat("[", 70) + strings.Repeat("]", 70)
	for _, c := range []struct {
		err             error
		reason, message string
	}{
		{input(&pb.CheckInputRequest{Text: strings.Repeat("a", 1<<20+1)}), reasonTextTooLarge, "text is 1,048,577 bytes, the limit is 1,048,576"},
		{input(&pb.CheckInputRequest{UserId: strings.Repeat("中", 100)}), reasonIDTooLong, "user_id is 300 bytes, the limit is 256"},
		{input(&pb.CheckInputRequest{History: []*pb.Message{{Role: "user"}, {Role: "bot"}}}), reasonInvalidArgument, "history[1].role"},
		{input(&pb.CheckInputRequest{RuleSet: "shop", Draft: &pb.Draft{}}), reasonInvalidArgument, "both rule_set and draft"},
		{input(&pb.CheckInputRequest{Draft: &pb.Draft{Source: "rules: [{regex: '('}]"}}), ReasonInvalidRuleSet, "line 1"},
		{errorOf(f.CheckToolCall(ctx, &pb.CheckToolCallRequest{Arguments: "{}"})), reasonInvalidArgument, "name is empty"},
		{errorOf(f.CheckToolCall(ctx, &pb.CheckToolCallRequest{Name: "a", Arguments: deep})),
			reasonNestingTooDeep, "70 levels deep, the limit is 64"},
		{errorOf(f.Review(ctx, &pb.ReviewRequest{Text: "a"})), reasonInvalidArgument, "attempt is required"},
		{errorOf(f.Review(ctx, &pb.ReviewRequest{Attempt: new(int32(-1))})), reasonInvalidArgument, "attempt is required"},
	} {
		expectError(t, c.err, codes.InvalidArgument, c.reason, c.message)
	}
	expectError(t, input(&pb.CheckInputRequest{RuleSet: "shpo"}), codes.NotFound, reasonRuleSetNotFound, `"shpo"`)
	expectError(t, input(&pb.CheckInputRequest{Text: strings.Repeat("a", 16<<20)}),
		codes.ResourceExhausted, reasonRequestTooLarge, "16,777,221 bytes, the limit is 16,777,216")
	if records := f.records(); len(records) != 0 {
		t.Errorf("records = %v", records)
	}
}

func TestNoDecisionWithoutARecord(t *testing.T) {
	f := start(t, func(opts *Options, _ *catalog.Options) { test.NoError(t, opts.Moderator.Audit.Close(t.Context())) })
	expectError(t, errorOf(f.CheckInput(t.Context(), &pb.CheckInputRequest{Text: "你好"})),
		codes.Unavailable, reasonUnrecorded, "could not be recorded")
}

// stream sends the pieces in step with the responses, and returns the text shown.
func (f *fixture) stream(pieces ...string) (shown string, halted []bool, last *pb.CheckOutputStreamResponse) {
	stream := test.Must(f.CheckOutputStream(f.t.Context()))
	ruleSet := "shop"
	for _, piece := range pieces {
		test.NoError(f.t, stream.Send(&pb.CheckOutputStreamRequest{Text: piece, RuleSet: ruleSet}))
		response := test.Must(stream.Recv())
		ruleSet, shown, halted = "", shown+response.GetText(), append(halted, response.GetHalted())
	}
	test.NoError(f.t, stream.CloseSend())
	last = test.Must(stream.Recv())
	return shown + last.GetText(), halted, last
}

func TestStreamRedactsAcrossPiecesAndHalts(t *testing.T) {
	f := start(t)
	shown, _, last := f.stream("请打", phone[:5], phone[5:], "找我。")
	if want := "请打[PHONE]找我。"; shown != want || last.GetDecision().GetText() != want || last.GetHalted() {
		t.Errorf("shown %q, last response %v, want %q", shown, last, want)
	}
	shown, halted, last := f.stream("我们可以刷", "单，价格很便宜。", "欢迎咨询。")
	if strings.Contains(shown, "刷") || halted[0] || !halted[2] || !last.GetHalted() || last.GetDecision().GetText() != "不行。" {
		t.Errorf("shown %q, halted %v, last response %v", shown, halted, last)
	}
	if records := f.records(); len(records) != 2 || records[0].GetId() != last.GetDecision().GetId() {
		t.Errorf("records = %v, want one for each stream", records)
	}
}

func TestSystemPromptHasALimitOfItsOwn(t *testing.T) {
	f := start(t, func(opts *Options, _ *catalog.Options) { opts.MaxTextBytes = 10 })
	prompt := strings.Repeat(" ", 1<<20)
	test.Must(f.CheckOutput(t.Context(), &pb.CheckOutputRequest{Text: "hello", SystemPrompt: prompt}))
	_, err := f.CheckOutput(t.Context(), &pb.CheckOutputRequest{Text: "hello", SystemPrompt: prompt + "x"})
	expectError(t, err, codes.InvalidArgument, reasonTextTooLarge, "system_prompt is 1,048,577 bytes, the limit is 1,048,576")
}

func TestStreamLimitCountsAllPieces(t *testing.T) {
	f := start(t, func(opts *Options, _ *catalog.Options) { opts.MaxTextBytes = 10 })
	stream := test.Must(f.CheckOutputStream(t.Context()))
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "hello "}))
	test.Must(stream.Recv())
	test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "world"}))
	expectError(t, errorOf(stream.Recv()), codes.InvalidArgument, reasonTextTooLarge, "11 bytes, the limit is 10")
	if records := f.records(); len(records) != 1 {
		t.Errorf("records = %v, want one for the text that was accepted", records)
	}
}

func TestAbandonedStreamIsRecorded(t *testing.T) {
	model := llmtest.New(t, llmtest.Verdicts(nil))
	f := start(t, withJudge(model))
	test.Must(f.PutRuleSet(t.Context(), &pb.PutRuleSetRequest{Name: "judged", Source: judgedRules}))
	for i, ruleSet := range []string{"shop", "judged"} {
		ctx, leave := context.WithCancel(t.Context())
		stream := test.Must(f.CheckOutputStream(ctx))
		test.NoError(t, stream.Send(&pb.CheckOutputStreamRequest{Text: "你好，", RuleSet: ruleSet}))
		test.Must(stream.Recv())
		leave()
		test.Await(t, "the record", func() bool { return len(f.records()) == i+1 })
	}
}

const judgedRules = "rules: [{id: polite, judge: {model: judge, prompt: Be polite.}}]"

func withJudge(model *llmtest.Server) func(*Options, *catalog.Options) {
	return func(_ *Options, opts *catalog.Options) {
		opts.Engine.Models = llm.NewRegistry(map[string]llm.Endpoint{"judge": model.Endpoint()})
	}
}
