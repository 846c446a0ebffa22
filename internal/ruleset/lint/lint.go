// Package lint finds what is valid in a rule set, but probably not what its
// author meant. It reads only the document, and compiles nothing.
package lint

import (
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
	"github.com/moderatord/moderatord/internal/text/fold"
)

var (
	commonKeywords = i18n.Define("COMMON_KEYWORDS",
		"some entries will fire on ordinary talk: {entries}; remove them, or add exceptions", "有些词会误伤日常对话：{entries}。请删除它们，或添加例外。")
	deadKeywords    = i18n.Define("DEAD_KEYWORDS", "some entries may never hit: {entries}", "有些词可能永远不会命中：{entries}。")
	alsoException   = i18n.Define("ALSO_AN_EXCEPTION", "{word:q} is also an exception", "{word} 同时也是例外")
	literalStar     = i18n.Define("LITERAL_STAR", "{word:q} has a star, which is no wildcard", "{word} 里的星号不是通配符")
	andMore         = i18n.Define("AND_MORE", "and {count} more", "另有 {count} 项")
	missingBuiltins = i18n.Define("MISSING_BUILTINS",
		`this rule set does not run these builtins: {names}; add one with "- builtin: {first}"`, "这个规则集没有启用这些内置检查：{names}。")
)

// Rule returns the warnings on one rule.
func Rule(r *ruleset.Rule) (warnings []i18n.Text) {
	warnings = slices.Clone(r.ListNotes)
	if found := describe(r.Keywords, TooCommon); found != nil {
		warnings = append(warnings, commonKeywords.With(i18n.Join(found...)))
	}
	if found := describe(r.Keywords, cannotHit(r)); found != nil {
		warnings = append(warnings, deadKeywords.With(i18n.Join(found...)))
	}
	return warnings
}

// MissingBuiltins warns of the builtins that no rule names.
func MissingBuiltins(set *ruleset.RuleSet, all []ruleset.Builtin) (warnings []i18n.Text) {
	var missing []string
	for _, b := range all {
		if !slices.ContainsFunc(set.Rules, func(r ruleset.Rule) bool { return r.Builtin.Name == b.Name }) {
			missing = append(missing, b.Name)
		}
	}
	if missing == nil {
		return nil
	}
	return []i18n.Text{missingBuiltins.With(strings.Join(missing, ", "), missing[0])}
}

// describe says what check finds in the first few keywords that it flags, and counts the rest.
func describe(keywords []string, check func(keyword string) (i18n.Template, bool)) (found []i18n.Text) {
	const maxShown = 10
	more := 0
	for _, keyword := range keywords {
		if why, flagged := check(keyword); flagged && len(found) < maxShown {
			found = append(found, why.With(keyword))
		} else if flagged {
			more++
		}
	}
	if more > 0 {
		found = append(found, andMore.With(more))
	}
	return found
}

func cannotHit(r *ruleset.Rule) func(keyword string) (i18n.Template, bool) {
	mode, exceptions := fold.ModeOf(r.Normalize, r.CaseSensitive), map[string]bool{}
	for _, exception := range r.Except {
		exceptions[mode.Fold(exception)] = true
	}
	return func(keyword string) (i18n.Template, bool) {
		if wordlist.WithoutWildcards(keyword) != keyword {
			return literalStar, true
		}
		return alsoException, len(exceptions) > 0 && exceptions[mode.Fold(keyword)]
	}
}
