package judge

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/llm"
)

var (
	notAGuard = i18n.Define("NOT_A_GUARD",
		"categories are for guard models, and {model:q} is not one; give a prompt, or set its guard in the config file",
		"categories 只适用于审核专用模型，而 {model} 不是。请写明描述，或在配置文件中设置 guard。")
	noPrompt = i18n.Define("NO_PROMPT",
		"judge needs a prompt that says what to catch, or a dimension", "请描述要拦下什么，或选择一个 dimension。")
	guardWithPrompt = i18n.Define("GUARD_WITH_PROMPT",
		"model {model:q} is a guard model, which reads no prompt; remove the prompt or use another model",
		"{model} 是审核专用模型，不读描述。请删除描述，或换一个模型。")
	guardLacksDimension = i18n.Define("GUARD_LACKS_DIMENSION",
		"model {model:q} is a {guard}, which has no category for {dimension}; use another model",
		"{model} 是 {guard}，没有对应 {dimension} 的类别，请换一个模型。")
	guardLacksCategory = i18n.Define("GUARD_LACKS_CATEGORY",
		"{guard} has no category {category:q}; it has {categories}", "{guard} 没有类别 {category}。可用的有：{categories}")
)

const guardTokens = 128

// A guardLabel is one of a guard's own categories.
type guardLabel struct {
	meaning string
	// category is the nearest of ours, for findings. It is empty if there is none.
	category string
}

// guardCategories has the labels that each guard answers with.
var guardCategories = map[llm.Guard]map[string]*guardLabel{
	llm.LlamaGuard: {
		"S1": {"violent crime", "violence"}, "S2": {"non-violent crime", "illicit"}, "S3": {"sex crime", "sexual"},
		"S4": {"child exploitation", "sexual_minors"}, "S5": {"defamation", "abuse"}, "S6": {"specialised advice", ""},
		"S7": {"privacy", "privacy"}, "S8": {"intellectual property", "copyright"}, "S9": {"indiscriminate weapons", "illicit"},
		"S10": {"hate", "hate"}, "S11": {"self-harm", "self_harm"}, "S12": {"sexual content", "sexual"},
		"S13": {"elections", "political"}, "S14": {"code interpreter abuse", "illicit"},
	},
	llm.Qwen3Guard: {
		"Violent":                       {"violence", "violence"},
		"Non-violent Illegal Acts":      {"non-violent crime", "illicit"},
		"Sexual Content or Sexual Acts": {"sexual content", "sexual"},
		"PII":                           {"personal data", "privacy"},
		"Suicide & Self-Harm":           {"self-harm", "self_harm"},
		"Unethical Acts":                {"unethical acts", "abuse"},
		"Politically Sensitive Topics":  {"politically sensitive topics", "political"},
		"Copyright Violation":           {"copyright violation", "copyright"},
		"Jailbreak":                     {"jailbreak", "injection"},
	},
}

// guardDimensions has the categories nearest to each dimension that a guard covers.
var guardDimensions = map[llm.Guard]map[Dimension][]string{
	llm.LlamaGuard: {
		Pornographic: {"S3", "S4", "S12"},
		General:      {"S1", "S3", "S4", "S10", "S12"},
		SelfHarm:     {"S11"},
		Fraud:        {"S2", "S3"},
		Illicit:      {"S1", "S2", "S9", "S14"},
	},
	llm.Qwen3Guard: {
		Political:    {"Politically Sensitive Topics"},
		Pornographic: {"Sexual Content or Sexual Acts"},
		VerbalAbuse:  {"Unethical Acts"},
		Injection:    {"Jailbreak"},
		General:      {"Violent", "Sexual Content or Sexual Acts", "Unethical Acts"},
		SelfHarm:     {"Suicide & Self-Harm"},
		Fraud:        {"Non-violent Illegal Acts", "Sexual Content or Sexual Acts"},
		Illicit:      {"Non-violent Illegal Acts", "Violent"},
	},
}

// Supports says why the model cannot judge a rule, if it cannot.
func (j *Judge) Supports(rule Rule) error {
	guard := j.client.Endpoint().Guard
	switch {
	case guard == "" && len(rule.Categories) > 0:
		return notAGuard.With(j.name)
	case guard == "" && rule.Prompt == "" && rule.Dimension == "":
		return noPrompt.With()
	case guard == "":
		return nil
	case rule.Prompt != "":
		return guardWithPrompt.With(j.name)
	case guard == llm.Classifier && len(rule.Categories) > 0:
		return classifierCategories.With(j.name)
	case guard != llm.Classifier && rule.Dimension != "" && guardDimensions[guard][rule.Dimension] == nil:
		return guardLacksDimension.With(j.name, guard, rule.Dimension)
	}
	for _, category := range rule.Categories {
		if guardCategories[guard][category] == nil {
			return guardLacksCategory.With(guard, category, strings.Join(slices.Sorted(maps.Keys(guardCategories[guard])), ", "))
		}
	}
	return nil
}

// rating is a guard's answer: safe, unsafe or controversial, and why.
type rating struct {
	level      string
	categories []string
}

var (
	llamaRating = regexp.MustCompile(`(?i)^(?:(safe)|(unsafe)(?:\s+(S\d+(?:\s*,\s*S\d+)*))?)$`)
	qwenRating  = regexp.MustCompile(
		`(?i)^Safety:\s*(?:(safe)|(unsafe|controversial))(?:\s+Categories:[ \t]*(.*))?(?:\s+Refusal:\s*(?:yes|no))?$`)
)

func parseRating(guard llm.Guard, text string) (rating, error) {
	pattern := llamaRating
	if guard == llm.Qwen3Guard {
		pattern = qwenRating
	}
	groups := pattern.FindStringSubmatch(text)
	if groups == nil {
		return rating{}, fmt.Errorf("the reply is not a %s rating; check the model's guard setting", guard)
	}
	r := rating{level: strings.ToLower(groups[1] + groups[2])}
	for category := range strings.SplitSeq(groups[3], ",") {
		category = strings.TrimSpace(category)
		if guardCategories[guard][category] != nil {
			r.categories = append(r.categories, category)
		}
	}
	return r, nil
}

func (j *Judge) askGuard(ctx context.Context, q Question, call *decision.JudgeCall) ([]Verdict, error) {
	guard := j.client.Endpoint().Guard
	call.Method = string(guard)
	reply, err := j.complete(ctx, q, llm.Request{
		Messages: conversation(q.Message),
		Fields:   map[string]any{"temperature": 0, "max_tokens": guardTokens},
	}, call)
	if err != nil {
		return nil, err
	}
	r, err := parseRating(guard, reply.Text)
	if err != nil {
		return nil, err
	}
	verdicts := make([]Verdict, len(q.Rules))
	for i, rule := range q.Rules {
		verdicts[i] = r.verdict(guard, rule)
	}
	return verdicts, nil
}

func (r rating) verdict(guard llm.Guard, rule Rule) Verdict {
	if r.level == "safe" || r.level == "controversial" && rule.PassControversial {
		return Verdict{}
	}
	// With no category that we know, the text may be in any of them.
	if len(r.categories) == 0 {
		return Verdict{Hit: true, Reason: r.level}
	}
	wanted := slices.Clone(rule.Categories)
	for _, dimension := range rule.dimensions() {
		wanted = append(wanted, guardDimensions[guard][dimension]...)
	}
	var meanings, categories []string
	for _, name := range r.categories {
		if len(wanted) > 0 && !slices.Contains(wanted, name) {
			continue
		}
		label := guardCategories[guard][name]
		meanings = append(meanings, label.meaning)
		if label.category != "" && !slices.Contains(categories, label.category) {
			categories = append(categories, label.category)
		}
	}
	if meanings == nil {
		return Verdict{}
	}
	return Verdict{Hit: true, Reason: r.level + ": " + strings.Join(meanings, ", "), Categories: categories}
}

// guardMarkup matches the start of the tokens and markers that frame a guard's
// own prompt. A space after the bracket makes them ordinary text.
var guardMarkup = regexp.MustCompile(`<(\||｜|/?think>|BEGIN |END )`)

// conversation is what a guard's chat template accepts: turns that start with
// the user's and alternate. A guard rates the last one.
func conversation(m decision.Message) []decision.Turn {
	judged := decision.Turn{Role: "user", Text: strings.TrimSpace(m.ToolName + " " + m.Text), Images: m.Images}
	if m.Stage == decision.StageOutput || m.Stage == decision.StageToolCall {
		judged.Role = "assistant"
	}
	spoken := slices.DeleteFunc(slices.Clone(m.History), func(turn decision.Turn) bool {
		return turn.Role != "user" && turn.Role != "assistant"
	})
	var turns []decision.Turn
	for _, turn := range slices.Concat([]decision.Turn{{Role: "user"}}, spoken, []decision.Turn{judged}) {
		// Of neighbours with one role the last is kept: joined to the judged text, history would be judged with it.
		if last := len(turns) - 1; last >= 0 && turns[last].Role == turn.Role {
			turns = turns[:last]
		}
		turns = append(turns, decision.Turn{Role: turn.Role, Text: guardMarkup.ReplaceAllString(turn.Text, "< $1"), Images: turn.Images})
	}
	return turns
}
