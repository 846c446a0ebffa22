package engine

import (
	"errors"
	"unicode/utf8"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/detect"
	"github.com/moderatord/moderatord/internal/detect/regex"
	"github.com/moderatord/moderatord/internal/detect/similar"
	"github.com/moderatord/moderatord/internal/detect/tool"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/text/fold"
	"github.com/moderatord/moderatord/internal/text/match"
)

var (
	forbiddenPattern = i18n.Define("FORBIDDEN_PATTERN", "matches a forbidden pattern", "匹配了禁止的正则")
	requiredPattern  = i18n.Define("REQUIRED_PATTERN", "does not match a required pattern", "不符合必需的正则")
	invalidRegex     = i18n.Define("INVALID_REGEX", "regex `{regex:.80s}`: {cause}", "正则 {regex}：{cause}")
	regexesTooLarge  = i18n.Define("REGEXES_TOO_LARGE",
		"the regexes up to here compile to {steps} steps and the limit is {limit}; list plain words under keywords",
		"到这里为止的正则共有 {steps} 步，上限是 {limit}。普通的词请改用关键词。")
	matchesEmpty = i18n.Define("REGEX_MATCHES_EMPTY",
		"regex `{regex:.80s}` matches the empty text, so it would hit every message; look for a stray |, or write + for *",
		"正则 {regex} 能匹配空文本，会命中所有消息。请检查多余的 |，或把 * 改为 +。")
)

// maxRegexSteps bounds all of a rule set's regexes together, and so its memory.
const maxRegexSteps = 500_000

// A source is a detector that serves one rule or several.
type source struct {
	detector detect.Detector
	// rule is nil where several share the detector; each hit then names its owner.
	rule *rule
	// members are those rules, by owner. One that this engine lacks is nil.
	members []*rule
	// acts is the same for all of them.
	acts    bool
	reads   detect.Input
	isRegex bool
}

func (s *source) isRequire() bool { return s.rule != nil && s.rule.Matcher == ruleset.MatcherRequire }

// A compiler builds the detectors of one document.
type compiler struct {
	problems   ruleset.Problems
	groups     []*group
	regexSteps int
}

func (c *compiler) add(r *rule) {
	before := c.regexSteps
	switch r.Matcher {
	case ruleset.MatcherKeywords:
		c.join(r, fold.ModeOf(r.Normalize, r.CaseSensitive))
	case ruleset.MatcherRegex:
		c.join(r, fold.ModeOf(r.Normalize, true))
		r.group.patterns = append(r.group.patterns, c.forbidden(r, r.Patterns, r.member)...)
	case ruleset.MatcherRequire:
		r.detector = c.required(r, r.Patterns)
	case ruleset.MatcherSimilar:
		r.detector = c.similar(r)
	case ruleset.MatcherTool:
		r.detector = tool.New(r.Tool, []detect.Detector{regex.New(c.forbidden(r, r.Tool.Regex, 0), r.Normalize), c.required(r, r.Tool.Require)})
	case ruleset.MatcherBuiltin:
		r.detector = c.builtin(r)
	}
	r.exceptions = c.exceptions(r)
	r.regexSteps = c.regexSteps - before
}

func (c *compiler) builtin(r *rule) detect.Detector {
	if r.builtin.New == nil {
		return nil
	}
	detector, err := r.builtin.New(r.Rule)
	if problem, ok := errors.AsType[ruleset.Problem](err); ok {
		problem.Rule = r.ID
		c.problems = append(c.problems, problem)
	} else if err != nil {
		c.problems = append(c.problems, r.problem(r.Line, i18n.Of(err)))
	}
	return detector
}

// exceptions returns nil if r has none.
func (c *compiler) exceptions(r *rule) detect.Streamer {
	var all detect.All
	if len(r.Except) > 0 && !r.builtin.AppliesExcept {
		keywords := make([]match.Keyword, len(r.Except))
		for i, text := range r.Except {
			keywords[i] = match.Keyword{Text: text, WholeWord: r.WholeWord}
		}
		all = append(all, detect.NewKeywords(fold.ModeOf(r.Normalize, r.CaseSensitive), keywords, func(int) *detect.Label { return nil }))
	}
	if len(r.ExceptRegex) > 0 {
		all = append(all, regex.New(c.patterns(r, r.ExceptRegex, detect.Label{}), r.Normalize))
	}
	if all == nil {
		return nil
	}
	return all
}

func (c *compiler) patterns(r *rule, entries []ruleset.Entry, label detect.Label) []detect.Pattern {
	var patterns []detect.Pattern
	for _, entry := range entries {
		if c.regexSteps > maxRegexSteps {
			break
		}
		re, err := match.CompileRegex(entry.Text, r.CaseSensitive)
		if err != nil {
			c.problems = append(c.problems, r.problem(entry.Line, invalidRegex.With(entry.Text, err)))
			continue
		}
		c.regexSteps += re.Size()
		if c.regexSteps > maxRegexSteps {
			c.problems = append(c.problems, r.problem(entry.Line, regexesTooLarge.With(c.regexSteps, maxRegexSteps)))
		}
		own := label
		own.Entry = shorten(entry.Text)
		if re.SpansProse() {
			r.longMatch = own.Entry
		}
		patterns = append(patterns, detect.Pattern{Regex: re, Label: &own})
	}
	return patterns
}

// forbidden compiles patterns whose every match is a hit.
func (c *compiler) forbidden(r *rule, entries []ruleset.Entry, owner int) []detect.Pattern {
	patterns := c.patterns(r, entries, detect.Label{Category: string(r.Matcher), Reason: forbiddenPattern.With(), Owner: owner})
	for _, p := range patterns {
		if p.Regex.MatchesEverywhere() {
			c.problems = append(c.problems, r.problem(r.Line, matchesEmpty.With(p.Label.Entry)))
		}
	}
	return patterns
}

func (c *compiler) required(r *rule, entries []ruleset.Entry) detect.Detector {
	return regex.Require(c.patterns(r, entries, detect.Label{Category: string(r.Matcher), Reason: requiredPattern.With()}))
}

// similar refuses a text that is too short to use. A file of real messages nearly
// always has some, so there they are only left out, unless nothing else is left.
func (c *compiler) similar(r *rule) detect.Detector {
	texts := make([]string, len(r.KnownTexts))
	for i, known := range r.KnownTexts {
		switch err := similar.CheckText(known.Text); {
		case err == nil:
			texts[i] = known.Text
		case i < r.InlineTexts || len(r.shortTexts) == len(texts)-1:
			c.problems = append(c.problems, r.problem(known.Line, i18n.Of(err)))
		default:
			r.shortTexts = append(r.shortTexts, known.Text)
		}
	}
	return similar.New(texts, r.Threshold)
}

// shorten keeps an entry from filling every record that names it.
func shorten(entry string) string {
	const longest = 200
	if utf8.RuneCountInString(entry) > longest {
		return string([]rune(entry)[:longest]) + "…"
	}
	return entry
}
