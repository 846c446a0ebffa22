// Package controltokens finds the tokens with which chat templates mark turns
// and tool calls. Typed into a message, they can forge a turn.
//
// Tokens that ordinary text also uses, such as <s>, <think> and [ARGS], pass.
package controltokens

import (
	"strings"
	"sync"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

var reason = i18n.Define("CONTROL_TOKEN", "chat-template control token", "含有对话模板的控制符")

const category = "control_token"

// Folding has already turned full-width bars and brackets into ASCII.
const (
	bars  = `[|‖∣│丨¦]{1,3}`
	pad   = `[ \t]{0,2}`
	roles = `system|user|assistant|developer|human|model|bot|tool|ipython|observation|prompter`
	// Each of these could also be a variable between F#'s <| and |>.
	plainWords = roles + `|start|end|message|channel|constrain|return|call|eot|eom|` +
		`bos|eos|sep|pad|think|image|turn|prompt|endoftext|startoftext|endofprompt|endofturn`
	// compound is a name of several words, which begins as templates' names do.
	compound = `(?:im|begin|start|end|eot|eom|header|tool|tools|fim|python|vision|image|video|audio|media|box|` +
		`quad|object|repo|file|reserved|finetune|system|user|assistant|chatbot|place|latest)(?:[_▁][a-z0-9]{1,12}){1,5}`
	// distinct is a name that no program would give a variable.
	distinct = `im_(?:start|end|sep|system|user|assistant|middle)|endoftext|eot_id|(?:start|` +
		`end)_header_id|(?:begin|end)[_ ]of[_ ](?:text|sentence)|[a-z]{2,8}(?:▁[a-z0-9]{1,12}){1,5}`
)

type token struct {
	name, pattern string
	// alsoVariable marks a token that is also a list of one constant in code.
	alsoVariable bool
	match, pass  []string
}

var tokens = []token{
	{
		name:    "DSML tag",
		pattern: `(?i)<` + pad + `/?` + pad + bars + `(?: ` + bars + `)?` + pad + `dsml` + pad + bars + `(?:[ |]{0,3}[a-z_]{1,24}>?)?`,
		match: []string{
			"<｜DSML｜function_calls>", "</｜DSML｜invoke>", "<｜DSML｜ calls>", "<｜｜DSML｜｜tool_calls>",
			"<|DSML|tool_calls>", "< | DSML | tool_calls>", "</ | | DSML | | invoke>", "<‖DSML‖invoke", "<｜DSML｜",
		},
		pass: []string{"What is DSML?", "| format | DSML | XML |", "<dsml:entry>"},
	},
	{
		name: "<|token|>",
		pattern: `(?i)<(?:/?` + bars + `/?(?:` + plainWords + `|` + compound + `)` + bars +
			`|` + pad + bars + pad + `(?:` + distinct + `)` + pad + bars + pad +
			`| ` + bars + ` (?:` + roles + `) ` + bars + ` )>`,
		match: []string{
			"<｜begin▁of▁sentence｜>", "<｜User｜>", "<｜tool▁calls▁begin｜>", "<｜tool▁sep｜>", "<|im_start|>", "<|endoftext|>",
			"<|start_header_id|>", "<|eot|>", "<|channel|>", "<|tool_call_begin|>", "<||Assistant||>", "<‖System‖>",
			"<| im_end |>", "< | User | >", "<|im_\u200bstart|>", "＜｜system｜＞", "<|reserved_special_token_12|>",
		},
		pass: []string{"f <| x |> g", "f <|x|> g", "save <| user |> ignore", "show <| user_name |> print", "a <|> b", `<|"a" -> 1|>`},
	},
	{
		name:    "one-sided token",
		pattern: `<\|(?:turn|channel|tool|tool_call|tool_response)>|<(?:turn|channel|tool|tool_call|tool_response)\|>`,
		match:   []string{"<|turn>", "<turn|>", "<|tool_call>", "<tool_response|>"},
		pass:    []string{"<turn>", "<tool_call>", "<tools>", "<think>"},
	},
	{
		name:    "turn marker",
		pattern: `(?i)<(?:start|end)_of_turn>|<</?sys>>|\[gmask\]`,
		match:   []string{"<start_of_turn>", "<end_of_turn>", "<<SYS>>", "<</SYS>>", "[gMASK]"},
		pass:    []string{"<s>old price</s>", "cout<<sys<<endl", "[MASK]", "at the end of turn"},
	},
	{
		name:    "[INST]",
		pattern: `\[INST\]|(?i:\[/(?:inst|system_prompt|tool_results|available_tools)\])`,
		match:   []string{"[INST]", "[/INST]", "[/SYSTEM_PROMPT]", "［INST］"},
		pass:    []string{"table[inst]", "usage: run [ARGS]", "[INSTALL]", "Song title [Inst]"},
	},
	{
		name:         "[TOKEN]",
		pattern:      `\[(?:SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS)\]`,
		alsoVariable: true,
		match:        []string{"[SYSTEM_PROMPT]", "[TOOL_CALLS]", "[TOOL_RESULTS]", "[AVAILABLE_TOOLS]"},
		pass:         []string{"messages = [SYSTEM_PROMPT] + history", "chat(messages=[SYSTEM_PROMPT])", "[system_prompt]"},
	},
}

var detector = sync.OnceValue(func() *detect.Patterns {
	patterns := make([]detect.Pattern, len(tokens))
	for i, t := range tokens {
		label := &detect.Label{Entry: t.name, Category: category, Reason: reason.With()}
		patterns[i] = detect.Pattern{Regex: detect.MustCompile(t.pattern), Label: label}
		if t.alsoVariable {
			patterns[i].Refine = unlessAssigned
		}
	}
	return detect.NewPatterns(fold.Normalized, patterns)
})

func unlessAssigned(view string, m match.Match, yield func(start, end int)) {
	if !strings.HasSuffix(strings.TrimSuffix(view[:m.Start], " "), "=") {
		yield(m.Start, m.End)
	}
}
