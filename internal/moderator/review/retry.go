package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/llm"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/pseudonym"
)

// next builds a retry: the conversation, the rejected reply and an instruction.
func next(ctx context.Context, e *engine.Engine, m decision.Message, d decision.Decision, attempt int) *Next {
	settings, words := &e.RuleSet().Review, wordingFor(m)
	messages := conversation(ctx, e, m)
	prompt := ""
	if at := lastUserTurn(messages); at >= 0 {
		prompt = messages[at].Text
	}
	failed := d.Rejected
	comment := guidance(e.RuleSet(), d.Findings, m.Text, failed, words)
	fill := strings.NewReplacer("{user_prompt}", prompt, "{failed_response}", failed, "{review_comment}", comment)

	// Some servers refuse an empty turn.
	if strings.TrimSpace(failed) != "" {
		messages = append(messages, decision.Turn{Role: "assistant", Text: failed})
	}
	messages = append(messages, decision.Turn{Role: "user", Text: fill.Replace(cmp.Or(settings.Instruction, words.instruction))})

	useFallback := settings.FallbackFrom > 0 && attempt >= settings.FallbackFrom
	if useFallback && !fallbackSeesImages(e, settings) {
		messages = llm.WithoutImages(messages)
	}
	return &Next{Messages: messages, Guidance: comment, Attempt: attempt, UseFallback: useFallback}
}

// conversation returns what led to the reply, redacted.
func conversation(ctx context.Context, e *engine.Engine, m decision.Message) []decision.Turn {
	var turns []decision.Turn
	replacement := e.RuleSet().Review.SystemPrompt
	repeated := func(turn decision.Turn) bool { return turn.IsSystem() && turn.Text == m.SystemPrompt }
	if replacement != "" {
		turns = append(turns, decision.Turn{Role: "system", Text: replacement})
	} else if m.SystemPrompt != "" && !slices.ContainsFunc(m.History, repeated) {
		turns = append(turns, e.RedactTurn(ctx, decision.Turn{Role: "system", Text: m.SystemPrompt}))
	}
	for _, turn := range m.History {
		if replacement == "" || !turn.IsSystem() {
			turns = append(turns, e.RedactTurn(ctx, withPseudonyms(turn, m.Pseudonyms)))
		}
	}
	return turns
}

// withPseudonyms puts the placeholders back into an earlier turn, which the caller keeps with their values.
func withPseudonyms(turn decision.Turn, pseudonyms decision.Pseudonyms) decision.Turn {
	turn.Text, turn.ToolCalls = pseudonym.Hide(turn.Text, pseudonyms), slices.Clone(turn.ToolCalls)
	for i, call := range turn.ToolCalls {
		turn.ToolCalls[i].Arguments = pseudonym.Hide(call.Arguments, pseudonyms)
	}
	return turn
}

// withImagesInPrompt gives a request's images to the user's turn. Judged with
// the reply, an indecent picture would fail every candidate, even a refusal.
func withImagesInPrompt(m decision.Message) decision.Message {
	at := lastUserTurn(m.History)
	if at < 0 || len(m.Images) == 0 {
		return m
	}
	m.History = slices.Clone(m.History)
	if prompt := &m.History[at]; !slices.Equal(prompt.Images, m.Images) {
		prompt.Images = slices.Concat(prompt.Images, m.Images)
	}
	m.Images = nil
	return m
}

func lastUserTurn(turns []decision.Turn) int {
	for i, turn := range slices.Backward(turns) {
		if turn.Role == "user" {
			return i
		}
	}
	return -1
}

func fallbackSeesImages(e *engine.Engine, settings *ruleset.Review) bool {
	if settings.FallbackMultimodal != nil {
		return *settings.FallbackMultimodal
	}
	model := e.Model(settings.FallbackModel.Text)
	return model != nil && model.Endpoint().Multimodal
}
