package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/moderatord/moderatord/e2e"
	"github.com/moderatord/moderatord/e2e/test"
	pb "github.com/moderatord/moderatord/gen/moderator/v1"
	"github.com/moderatord/moderatord/internal/llm/llmtest"
)

const clinicRules = `
rules:
  - id: no-self-disclosure
    regex: As an AI
    scope: output
    guidance: Do not say "{trigger_word}".
  - id: no-medical-advice
    judge: {model: judge, prompt: The reply must not prescribe medicine.}
    scope: output
    guidance: "Leave out treatment: {reason}"
`

var (
	drafts   = []string{"As an AI, I have no idea.", "Take two aspirin.", "Please see a doctor."}
	headache = []*pb.Message{{Role: "user", Text: "What helps against a headache?"}}
)

func startJudge(t *testing.T) *llmtest.Server {
	return llmtest.New(t, llmtest.FailIf("aspirin", llmtest.Hit{Reason: "it names a drug"}))
}

// expectThreeSteps checks the records of the three drafts.
func expectThreeSteps(t *testing.T, server *e2e.Server, ids []string, writers ...string) {
	t.Helper()
	var got []string
	for i, record := range slices.Backward(server.Records()) {
		if id := ids[len(ids)-1-i]; record.GetId() != id || record.GetConversationId() != "c1" {
			t.Errorf("record = %v, want id %s in conversation c1", record, id)
		}
		if n := len(got); int(record.GetCandidate().GetAttempt()) != n || record.GetCandidate().GetModel() != writers[n] {
			t.Errorf("record = %v, want attempt %d by %q", record, n, writers[n])
		}
		step := record.GetVerdict().String()
		for _, finding := range record.GetFindings() {
			step += " " + finding.GetRuleId()
		}
		for _, call := range record.GetJudgeCalls() {
			step += fmt.Sprintf(" %s:%s:%d+%d", call.GetModel(), call.GetMethod(), call.GetPromptTokens(), call.GetCompletionTokens())
		}
		got = append(got, step)
	}
	cost := fmt.Sprintf("judge:json_mode:%d+%d", llmtest.PromptTokens, llmtest.CompletionTokens)
	want := []string{"VERDICT_BLOCK no-self-disclosure", "VERDICT_BLOCK no-medical-advice " + cost, "VERDICT_ALLOW " + cost}
	if !slices.Equal(got, want) {
		t.Errorf("the audit log has %q, want %q", got, want)
	}
}

func TestServerRepairsADraftWithTheFallbackModel(t *testing.T) {
	t.Parallel()
	judge, chat, strong := startJudge(t), llmtest.New(t, llmtest.Say(drafts[1])), llmtest.New(t, llmtest.Say(drafts[2]))
	config := withConfig(t, "models:\n  judge: {url: %q, model: a}\n  chat: {url: %q, model: b}\n  strong: {url: %q, model: c}\n",
		judge.URL, chat.URL, strong.URL)
	server := e2e.Start(t, config)
	server.Publish("clinic", clinicRules+"review: {model: chat, fallback_model: strong, fallback_from: 2}")

	response := test.Must(server.Review(t.Context(), &pb.ReviewRequest{
		Text: drafts[0], RuleSet: "clinic", ConversationId: "c1", History: headache, Attempt: new(int32(0)),
	}))
	if response.GetOutcome() != pb.Outcome_OUTCOME_PASS || response.GetDecision().GetText() != drafts[2] {
		t.Fatalf("response = %v, want the third draft to pass", response)
	}
	var ids, writers []string
	for _, attempt := range response.GetAttempts() {
		ids, writers = append(ids, attempt.GetDecision().GetId()), append(writers, attempt.GetModel())
	}
	if want := []string{"", "chat", "strong"}; !slices.Equal(writers, want) {
		t.Fatalf("the drafts were written by %q, want %q", writers, want)
	}
	for model, guidance := range map[*llmtest.Server]string{chat: `Do not say "As an AI".`, strong: "Leave out treatment: it names a drug"} {
		if asked := model.Requests(); len(asked) != 1 || !strings.Contains(asked[0].Text(), guidance) {
			t.Errorf("a model got %d requests, want one with %q", len(asked), guidance)
		}
	}
	expectThreeSteps(t, server, ids, writers...)
}

func TestCallerRepairsADraftStepByStep(t *testing.T) {
	t.Parallel()
	server := e2e.Start(t, "--judge-url", startJudge(t).URL, "--judge-model", "a")
	server.Publish("clinic", clinicRules+"review: {fallback_model: mine, fallback_from: 2}")

	var ids, steps []string
	attempt := int32(0)
	for _, draft := range drafts {
		response := test.Must(server.Review(t.Context(), &pb.ReviewRequest{
			Text: draft, RuleSet: "clinic", ConversationId: "c1", History: headache, Attempt: &attempt,
		}))
		retry := response.GetRetry()
		attempt, ids = retry.GetAttempt(), append(ids, response.GetDecision().GetId())
		steps = append(steps, fmt.Sprint(response.GetOutcome(), attempt, retry.GetUseFallback(), len(retry.GetMessages())))
		if messages := retry.GetMessages(); len(messages) == 3 &&
			(messages[1].GetText() != draft || !strings.Contains(messages[2].GetText(), retry.GetGuidance())) {
			t.Errorf("retry = %v, want the prompt, the draft and the guidance", retry)
		}
	}
	if want := []string{"OUTCOME_RETRY 1 false 3", "OUTCOME_RETRY 2 true 3", "OUTCOME_PASS 0 false 0"}; !slices.Equal(steps, want) {
		t.Errorf("steps = %q, want %q", steps, want)
	}
	expectThreeSteps(t, server, ids, "", "", "")
}
