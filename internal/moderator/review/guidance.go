package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

const (
	// mostNamed and longestTrigger keep guidance short enough to be followed.
	mostNamed      = 10
	longestTrigger = 80
)

// guidance returns a line for each rule that rejected the reply, in the order
// of the findings.
func guidance(set *ruleset.RuleSet, findings []decision.Finding, reply, redacted string, words *wording) string {
	characters := []rune(reply)
	var lines, seen []string
	for _, first := range findings {
		if !rejects(first) || slices.Contains(seen, first.RuleID) {
			continue
		}
		seen = append(seen, first.RuleID)
		r := &set.Rules[slices.IndexFunc(set.Rules, func(r ruleset.Rule) bool { return r.ID == first.RuleID })]
		var triggers, reasons []string
		for _, f := range findings {
			if f.RuleID == r.ID && rejects(f) {
				triggers, reasons = addNew(triggers, trigger(r, f, characters, redacted)), addNew(reasons, f.Reason)
			}
		}
		fill := strings.NewReplacer("{trigger_word}", strings.Join(triggers, words.comma), "{reason}", strings.Join(reasons, words.semicolon))
		if line := fill.Replace(cmp.Or(r.Guidance, words.guidanceFor(r))); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func addNew(list []string, item string) []string {
	if item == "" || len(list) == mostNamed || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// trigger returns the words that a finding is about, as the reply has them. The
// finding's entry or reason stands in where there are none, or they are redacted.
func trigger(r *ruleset.Rule, f decision.Finding, reply []rune, redacted string) string {
	switch r.Matcher {
	case ruleset.MatcherRequire:
		return f.Entry
	case ruleset.MatcherJudge:
		return f.Reason
	}
	found := reply[f.Start:f.End]
	text, more := string(found[:min(len(found), longestTrigger)]), ""
	if !strings.Contains(redacted, text) {
		return f.Entry
	}
	if len(found) > longestTrigger {
		more = "…"
	}
	return strings.Join(strings.Fields(text), " ") + more
}
