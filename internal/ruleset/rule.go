package ruleset

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/text/yamlread"
)

var (
	invalidID       = i18n.Define("INVALID_ID", "id is {size} bytes; use 1 to {limit}", "名称有 {size} 字节，应为 1 到 {limit} 字节。")
	partialOverride = i18n.Define("PARTIAL_OVERRIDE",
		"the rule has no matcher; to change an inherited rule write it out whole, and to drop it add enabled: false; {hint}",
		"这条规则没有写匹配方式。要修改继承的规则，请完整写出它；要关闭它，请添加 enabled: false。{hint}")
	twoMatchers = i18n.Define("TWO_MATCHERS",
		"a rule has one matcher, and this has {one} and {other}; make it two rules", "一条规则只能有一种匹配方式，请把 {one} 和 {other} 拆成两条。")
	noMatcher       = i18n.Define("NO_MATCHER", "the rule has no matcher; {hint}", "这条规则没有写匹配方式。{hint}")
	homophonesAlone = i18n.Define("HOMOPHONES_NEED_NORMALIZE",
		"homophones needs normalize; remove one of the two settings", "homophones 需要开启 normalize，请删除其中一项设置。")
	invalidThreshold = i18n.Define("INVALID_THRESHOLD",
		"threshold {value} is outside 0 to 1; use more than 0 and at most 1 (the default is {default}, and higher catches less)",
		"threshold 不能是 {value}，应大于 0 且不超过 1。数值越高，命中越少。")
	fixedScope = i18n.Define("FIXED_SCOPE",
		"this rule works only with scope {scope}; remove the scope key", "这条规则只适用于 {scope}，请删除 scope。")
	noSpan = i18n.Define("NO_SPAN_TO_REDACT",
		"a {matcher} rule finds no span to redact; use block, rewrite or flag", "{matcher} 规则找不到可遮盖的片段，请改为拦截、替换或仅记录。")
	markupReplacement = i18n.Define("MARKUP_REPLACEMENT",
		"dsml removes markup and puts nothing in its place; remove the replacement key", "这项检查只去除标记，不能设置替换文本。")
)

// DefaultThreshold is the share of a known text that a copy must hold.
const DefaultThreshold = 0.65

const both decision.Stage = "both"

var (
	matchers       = []Matcher{MatcherKeywords, MatcherRegex, MatcherRequire, MatcherSimilar, MatcherJudge, MatcherTool, MatcherBuiltin}
	inputAndOutput = []decision.Stage{decision.StageInput, decision.StageOutput}
	toolCallOnly   = []decision.Stage{decision.StageToolCall}
)

func (p *parser) readRule(node *yaml.Node, number int) Rule {
	p.rule = fmt.Sprintf("rule-%d", number)
	first := len(p.problems)
	s := p.open(node, "a rule", "keywords: [one, two]")
	id := s.Text("id", s.Text("builtin", p.rule))
	if id == "" || len(id) > MaxIDBytes {
		s.Problem(s.LineOf("id"), invalidID.With(len(id), MaxIDBytes))
	} else {
		p.rule = id
	}
	for i := first; i < len(p.problems); i++ {
		p.problems[i].Rule = p.rule
	}

	r := Rule{
		ID: p.rule, Line: node.Line, Unnamed: !s.Has("id") && !s.Has("builtin"), Disabled: !s.Flag("enabled", true),
		Scope: inputAndOutput, Action: decision.ActionBlock, Severity: decision.SeverityMedium,
		Normalize: true, WholeWord: true,
	}
	found := slices.DeleteFunc(slices.Clone(matchers), func(m Matcher) bool {
		return s.Node(string(m)) == nil && (m != MatcherKeywords || s.Node("keywords_file") == nil)
	})
	for _, r.Matcher = range found {
		readMatcher(s, &r)
	}
	if len(found) > 1 {
		s.Problem(s.Line, twoMatchers.With(found[0], found[1]))
	}
	switch {
	case len(found) > 0, r.Disabled && !r.Unnamed:
	case !r.Unnamed && p.extends:
		s.Problem(s.Line, partialOverride.With(yamlread.Suggest("", matchers)))
	case len(s.Keys) > 0 || len(p.problems) == first:
		s.Problem(s.Line, noMatcher.With(yamlread.Suggest("", matchers)))
	}
	readOutcome(s, &r)
	readExamples(s, &r)
	s.Text("description", "")
	s.Close()
	return r
}

func readMatcher(s *section, r *Rule) {
	switch r.Matcher {
	case MatcherKeywords:
		r.Keywords, r.ListNotes = readKeywords(s)
		r.Homophones = s.Flag("homophones", false)
	case MatcherRegex, MatcherRequire:
		r.Patterns = s.regexes(string(r.Matcher), s.NonEmptyEntries)
	case MatcherSimilar:
		readSimilar(s, r)
	case MatcherJudge:
		r.Judge = readJudge(s)
	case MatcherTool:
		r.Tool, r.Scope = readTool(s), toolCallOnly
	case MatcherBuiltin:
		readBuiltin(s, r)
	}
	r.Normalize = s.Flag("normalize", r.Normalize)
	r.CaseSensitive = s.Flag("case_sensitive", r.CaseSensitive)
	r.WholeWord = s.Flag("whole_word", r.WholeWord)
	if r.Homophones && !r.Normalize {
		s.Problem(s.LineOf("homophones"), homophonesAlone.With())
	}
	if r.findsSpans() && !r.Builtin.Markup {
		r.Except, r.ExceptRegex = s.words("except", s.Entries), s.regexes("except_regex", s.Entries)
	}
}

// findsSpans reports whether the rule's hits are parts of the text.
func (r *Rule) findsSpans() bool {
	return r.Matcher != MatcherRequire && r.Matcher != MatcherJudge && r.Matcher != MatcherTool
}

func readThreshold(s *section) float64 {
	threshold := s.Number("threshold", DefaultThreshold)
	if threshold <= 0 || threshold > 1 {
		s.Problem(s.LineOf("threshold"), invalidThreshold.With(threshold, DefaultThreshold))
		return DefaultThreshold
	}
	return threshold
}

// readOutcome reads the keys that say where a rule applies and what it does.
func readOutcome(s *section, r *Rule) {
	usual := r.Scope
	r.Scope = nil
	for _, stage := range yamlread.Choices(s.Mapping, "scope",
		usual, decision.StageInput, decision.StageOutput, both, decision.StageToolCall, decision.StageToolResult) {
		if stage == both {
			r.Scope = append(r.Scope, inputAndOutput...)
		} else {
			r.Scope = append(r.Scope, stage)
		}
	}
	fixed := r.Matcher == MatcherTool || r.Builtin.FixedScope
	if fixed && len(r.Scope) > 0 && !slices.Equal(r.Scope, usual) {
		s.Problem(s.LineOf("scope"), fixedScope.With(usual[0]))
	}

	r.Action = yamlread.Choice(s.Mapping, "action", r.Action,
		decision.ActionBlock, decision.ActionRewrite, decision.ActionRedact, decision.ActionPseudonymize, decision.ActionFlag)
	if r.Action.Masks() && !r.findsSpans() {
		s.Problem(s.LineOf("action"), noSpan.With(r.Matcher))
	}
	if s.Has("action") {
		r.ActionLine = s.LineOf("action")
	}
	r.Severity = yamlread.Choice(s.Mapping, "severity", r.Severity, decision.SeverityHigh, decision.SeverityMedium, decision.SeverityLow)
	r.Replacement = s.notice("replacement")
	if r.Replacement != nil && r.Action.Masks() && r.Builtin.Markup {
		s.Problem(s.LineOf("replacement"), markupReplacement.With())
	}
	r.Category = s.prose("category")
	r.Guidance = s.prose("guidance")
	r.Shadow = s.Flag("shadow", false)
}

func readExamples(s *section, r *Rule) {
	if s.Node("examples") == nil {
		return
	}
	examples := s.open(s.Node("examples"), "examples", "{match: [one], pass: [two]}")
	for _, key := range []string{"match", "pass"} {
		for _, item := range examples.Items(key) {
			example := Example{Line: item.Line, Match: key == "match"}
			switch {
			case item.Kind != yaml.ScalarNode:
				full := s.open(item, "an example that is not a text", "{text: hello}")
				example.Text = full.Text("text", full.Text("arguments", ""))
				example.ToolName, example.SystemPrompt = full.Text("name", ""), full.Text("system_prompt", "")
				full.Close()
			case r.Matcher == MatcherTool:
				example.ToolName = item.Value
			default:
				example.Text = item.Value
			}
			r.Examples = append(r.Examples, example)
		}
	}
	examples.Close()
}
