package ruleset

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moderatord/moderatord/internal/decision"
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
	if id := s.text("id", s.text("builtin", p.rule)); id == "" || len(id) > MaxIDBytes {
		p.problem(s.lineOf("id"), "id is %d bytes; use 1 to %d", len(id), MaxIDBytes)
	} else {
		p.rule = id
	}
	for i := first; i < len(p.problems); i++ {
		p.problems[i].Rule = p.rule
	}

	r := Rule{
		ID: p.rule, Line: node.Line,
		Scope: inputAndOutput, Action: decision.ActionBlock, Severity: decision.SeverityMedium,
		Normalize: true, WholeWord: true,
	}
	found := presentMatchers(s)
	for _, r.Matcher = range found {
		readMatcher(s, &r)
	}
	if len(found) > 1 {
		p.problem(s.line, "a rule has one matcher, and this has %s and %s; make it two rules", found[0], found[1])
	}
	if len(found) == 0 && len(s.keys) > 0 || len(s.keys) == 0 && len(p.problems) == first {
		p.problem(s.line, "the rule has no matcher; %s", suggest("", matchers))
	}
	readOutcome(s, &r)
	readExamples(s, &r)
	s.text("description", "")
	s.close()
	return r
}

func presentMatchers(s *section) []Matcher {
	var found []Matcher
	for _, m := range matchers {
		if s.node(string(m)) != nil || m == MatcherKeywords && s.node("keywords_file") != nil {
			found = append(found, m)
		}
	}
	return found
}

func readMatcher(s *section, r *Rule) {
	switch r.Matcher {
	case MatcherKeywords:
		r.Keywords = readKeywords(s)
		r.Homophones = s.flag("homophones", false)
	case MatcherRegex, MatcherRequire:
		r.Patterns = s.regexes(string(r.Matcher), s.requiredEntries)
	case MatcherSimilar:
		similar := s.open(s.node("similar"), "similar", `{to: ["a known text"]}`)
		r.KnownTexts, r.Threshold = similar.requiredEntries("to"), readThreshold(similar)
		similar.close()
	case MatcherJudge:
		r.Judge = readJudge(s)
	case MatcherTool:
		r.Tool, r.Scope = readTool(s), toolCallOnly
	case MatcherBuiltin:
		readBuiltin(s, r)
	}
	r.Normalize = s.flag("normalize", r.Normalize)
	r.CaseSensitive = s.flag("case_sensitive", r.CaseSensitive)
	r.WholeWord = s.flag("whole_word", r.WholeWord)
	if r.Homophones && !r.Normalize {
		s.problem(s.lineOf("homophones"), "homophones needs normalize; remove one of the two settings")
	}
	if r.findsSpans() && !r.Builtin.Markup {
		r.Except, r.ExceptRegex = s.words("except", s.entries), s.regexes("except_regex", s.entries)
	}
}

// findsSpans reports whether the rule's hits are parts of the text.
func (r *Rule) findsSpans() bool {
	return r.Matcher != MatcherRequire && r.Matcher != MatcherJudge && r.Matcher != MatcherTool
}

func readThreshold(s *section) float64 {
	threshold := s.number("threshold", DefaultThreshold)
	if threshold <= 0 || threshold > 1 {
		s.problem(s.lineOf("threshold"), "threshold %v is outside 0 to 1; "+
			"use more than 0 and at most 1 (the default is %v, and higher catches less)", threshold, DefaultThreshold)
		return DefaultThreshold
	}
	return threshold
}

// readOutcome reads the keys that say where a rule applies and what it does.
func readOutcome(s *section, r *Rule) {
	usual := r.Scope
	r.Scope = nil
	for _, stage := range choices(s, "scope",
		usual, decision.StageInput, decision.StageOutput, both, decision.StageToolCall, decision.StageToolResult) {
		if stage == both {
			r.Scope = append(r.Scope, inputAndOutput...)
		} else {
			r.Scope = append(r.Scope, stage)
		}
	}
	fixed := r.Matcher == MatcherTool || r.Builtin.FixedScope
	if fixed && len(r.Scope) > 0 && !slices.Equal(r.Scope, usual) {
		s.problem(s.lineOf("scope"), "this rule works only with scope %s; remove the scope key", usual[0])
	}

	r.Action = choice(s, "action", r.Action, decision.ActionBlock, decision.ActionRewrite, decision.ActionRedact, decision.ActionFlag)
	if r.Action == decision.ActionRedact && !r.findsSpans() {
		s.problem(s.lineOf("action"), "a %s rule finds no span to redact; use block, rewrite or flag", r.Matcher)
	}
	r.Severity = choice(s, "severity", r.Severity, decision.SeverityHigh, decision.SeverityMedium, decision.SeverityLow)
	r.Replacement = s.optionalText("replacement")
	if r.Replacement != nil && isBlank(s.node("replacement")) {
		s.problem(s.lineOf("replacement"), `replacement has no value; write "" for none, and put quotes around a text that starts with #`)
	}
	if r.Replacement != nil && r.Action == decision.ActionRedact && r.Builtin.Markup {
		s.problem(s.lineOf("replacement"), "dsml removes markup and puts nothing in its place; remove the replacement key")
	}
	r.Category = s.text("category", "")
	r.Guidance = strings.TrimSpace(s.text("guidance", ""))
	r.Shadow = s.flag("shadow", false)
}

func readExamples(s *section, r *Rule) {
	if s.node("examples") == nil {
		return
	}
	examples := s.open(s.node("examples"), "examples", "{match: [one], pass: [two]}")
	for _, key := range []string{"match", "pass"} {
		for _, item := range examples.items(key) {
			example := Example{Line: item.Line, Match: key == "match"}
			switch {
			case item.Kind != yaml.ScalarNode:
				full := s.open(item, "an example that is not a text", "{text: hello}")
				example.Text = full.text("text", full.text("arguments", ""))
				example.ToolName, example.SystemPrompt = full.text("name", ""), full.text("system_prompt", "")
				full.close()
			case r.Matcher == MatcherTool:
				example.ToolName = item.Value
			default:
				example.Text = item.Value
			}
			r.Examples = append(r.Examples, example)
		}
	}
	examples.close()
}
