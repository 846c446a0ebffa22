package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/offline/importer/dialect"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/ruleset/wordlist"
)

type xpertRule struct {
	id string
	// A rule has plain keywords, or a regex.
	keywords       []string
	regex, comment string
	xpertOutcome
}

func readXpertRules(d *draft, s *settings) {
	options := dialect.Options{Language: dialect.JavaScript, IgnoreCase: !s.flag("caseSensitive", false), Collapsed: s.flag("normalize", true)}
	var rules []xpertRule
	for i, row := range s.objects("rules") {
		if r, ok := readXpertRule(row, i+1, options.Collapsed); ok {
			rules = append(rules, r)
		}
		row.close()
	}
	// Each may take two rules, and so may the general pack.
	if 2*(len(rules)+1) > ruleset.MaxRules {
		rules = mergeKeywords(rules)
		d.note("a rule set holds %d rules, so keyword rules that do the same are merged under the first one's id", ruleset.MaxRules)
	}
	for _, r := range rules {
		if r.keywords != nil {
			keys := mapping{
				{"keywords", r.keywords}, {"normalize", false}, {"whole_word", false}, {"case_sensitive", unless(!options.IgnoreCase, false)},
			}
			d.addXpert(r.id, "", keys, r.xpertOutcome)
			continue
		}
		tr, err := dialect.Forbid(r.regex, options)
		for _, m := range d.regexMatchers(r.id, r.regex, tr, err) {
			d.addXpert(m.id, cmp.Or(r.comment, rewrittenFrom(options.Language, r.regex, tr)), m.keys, r.xpertOutcome)
		}
	}
	if len(d.rules) > 0 {
		d.note("as in Xpert, rules read the text as typed and hit inside words; remove normalize: " +
			"false to see through disguises, and whole_word: false to spare longer words")
	}
}

func isJavaScriptSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

func readXpertRule(s *settings, number int, collapsed bool) (r xpertRule, ok bool) {
	r.id = cmp.Or(s.text("id"), fmt.Sprintf("rule-%d", number))
	pattern := strings.TrimFunc(s.untrimmed("pattern", s.value("pattern")), isJavaScriptSpace)
	kind := s.choice("type", "", "keyword", "regex")
	r.xpertOutcome = xpertOutcome{
		scope:       s.choice("scope", "both", "input", "output", "both"),
		severity:    s.choice("severity", "medium", "high", "medium"),
		action:      s.choice("action", "", "block", "rewrite"),
		replacement: s.text("replacementText"),
	}
	const remedy = "Xpert did not run it either, so complete it and import again"
	switch {
	case len(s.values) == 0:
		return r, false
	case pattern == "":
		s.draft.note("rule %s is left out, since it has no pattern; %s", shown(r.id), remedy)
		return r, false
	case kind == "" || r.action == "":
		s.draft.note("rule %s is left out, with its pattern %s, since it needs both a type and an action; %s",
			shown(r.id), shown(pattern), remedy)
		return r, false
	case kind == "regex":
		r.regex = pattern
	case collapsed && strings.ContainsFunc(pattern, isJavaScriptSpace):
		r.regex = regexp.QuoteMeta(strings.Join(strings.FieldsFunc(pattern, isJavaScriptSpace), " "))
		r.comment = "The keyword " + shown(pattern) + ", with any white space between its words."
	case len(pattern) > ruleset.MaxEntryBytes || wordlist.ShowsNothing(pattern):
		r.regex = regexp.QuoteMeta(pattern)
		r.comment = "A keyword that is too long for a list, or invisible."
	default:
		r.keywords = []string{pattern}
	}
	return r, true
}

// mergeKeywords moves a keyword up into an earlier rule with its outcome, unless
// it would pass a rule of its severity that does something else.
func mergeKeywords(rules []xpertRule) (merged []xpertRule) {
	// The rules since the last that did something else, by severity and scope.
	type group struct{ severity, scope string }
	open := map[group]int{}
	for _, r := range rules {
		for key, at := range open {
			sharesStage := key.scope == r.scope || slices.Contains([]string{key.scope, r.scope}, "both")
			if key.severity == r.severity && sharesStage && (merged[at].action != r.action || merged[at].replacement != r.replacement) {
				delete(open, key)
			}
		}
		key := group{r.severity, r.scope}
		if at, ok := open[key]; ok && r.keywords != nil {
			merged[at].keywords = append(merged[at].keywords, r.keywords...)
			continue
		}
		if r.keywords != nil {
			open[key] = len(merged)
		}
		merged = append(merged, r)
	}
	return merged
}
