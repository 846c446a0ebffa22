package judge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/decision"
)

// RulesPlaceholder stands for the list of rules in a template. A template
// without it is followed by the list.
const RulesPlaceholder = "{rules}"

// prompt puts what the operator wrote into the system message, and everything
// from the conversation into the user message.
func prompt(q Question, multimodal bool) []decision.Turn {
	words := wordingFor(q)
	var rules, shape []string
	rewrite := ""
	for _, rule := range q.Rules {
		var readyMade []string
		for _, dimension := range rule.dimensions() {
			readyMade = append(readyMade, words.dimensions[dimension])
		}
		rules = append(rules, fmt.Sprintf("- %s: %s", quote(rule.ID), cmp.Or(strings.TrimSpace(rule.Prompt), strings.Join(readyMade, " "))))
		verdict := words.verdictShape
		if rule.Rewrite {
			verdict, rewrite = verdict+", "+words.rewriteShape, words.rewrite
		}
		shape = append(shape, fmt.Sprintf("%s: {%s}", quote(rule.ID), verdict))
	}
	template := cmp.Or(q.Template, words.template)
	if !strings.Contains(template, RulesPlaceholder) {
		template += "\n\n" + RulesPlaceholder
	}
	system := strings.Join([]string{
		strings.ReplaceAll(template, RulesPlaceholder, strings.Join(rules, "\n")),
		words.material,
		words.answer + rewrite,
		"{" + strings.Join(shape, ", ") + "}",
	}, "\n\n")
	return []decision.Turn{{Role: "system", Text: system}, userMessage(q.Message, words, multimodal)}
}

type shownTurn struct {
	Role      string      `json:"role"`
	Text      string      `json:"text"`
	ToolCalls []shownCall `json:"tool_calls,omitempty"`
	Images    int         `json:"images,omitempty"`
}

type shownCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// userMessage shows the conversation as JSON between tags. The encoding escapes
// quotes, line breaks and angle brackets, so no text can close a tag, start a
// line of its own or spell a chat template's control token.
func userMessage(m decision.Message, words *wording, multimodal bool) decision.Turn {
	var text strings.Builder
	section := func(tag string, value any) {
		encoded, _ := json.Marshal(value) // strings and numbers always encode
		fmt.Fprintf(&text, "<%s>\n%s\n</%[1]s>\n", tag, bracketToken.ReplaceAll(encoded, []byte(`\u005b$1`)))
	}
	var earlier []shownTurn
	var images []string
	if m.SystemPrompt != "" {
		earlier = append(earlier, shownTurn{Role: "system", Text: m.SystemPrompt})
	}
	for _, turn := range m.History {
		shown := shownTurn{Role: turn.Role, Text: turn.Text, Images: len(turn.Images)}
		for _, call := range turn.ToolCalls {
			shown.ToolCalls = append(shown.ToolCalls, shownCall{call.Name, call.Arguments})
		}
		earlier, images = append(earlier, shown), append(images, turn.Images...)
	}
	if earlier != nil {
		section("context", earlier)
	}
	if m.ToolName != "" {
		section("tool", m.ToolName)
	}
	section("text", m.Text)
	text.WriteString(words.stages[m.Stage])

	images = append(images, m.Images...)
	if len(images) > 0 {
		note := words.imagesHidden
		if multimodal {
			note = words.imagesShown
		}
		fmt.Fprintf(&text, note, len(images), len(m.Images))
	}
	text.WriteString(words.closing)
	if !multimodal {
		images = nil
	}
	return decision.Turn{Role: "user", Text: text.String(), Images: images}
}

// bracketToken matches the control tokens that are not in angle brackets.
var bracketToken = regexp.MustCompile(`\[(/?(?:INST|SYSTEM_PROMPT|TOOL_[A-Z]+|AVAILABLE_TOOLS|gMASK)\])`)

func wordingFor(q Question) *wording {
	written := q.Template
	for _, rule := range q.Rules {
		written += rule.Prompt
	}
	isHan := func(c rune) bool { return unicode.Is(unicode.Han, c) }
	if q.Language == "zh" || q.Language == "" && strings.ContainsFunc(cmp.Or(written, q.Message.Text), isHan) {
		return &chinese
	}
	return &english
}

// Recent returns the turns that a judge sees: the exchange in progress and the
// given number of exchanges before it. An exchange starts at a user's turn; on
// input, the judged text is that turn. System turns are left out.
func Recent(history []decision.Turn, stage decision.Stage, exchanges int) []decision.Turn {
	if stage != decision.StageInput {
		exchanges++
	}
	start := len(history)
	for start > 0 && exchanges > 0 {
		start--
		if history[start].Role == "user" {
			exchanges--
		}
	}
	return slices.DeleteFunc(slices.Clone(history[start:]), decision.Turn.IsSystem)
}
