package alert

import (
	"strings"
	"testing"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/store"
)

func TestFilterPicksFindings(t *testing.T) {
	type found = decision.Finding
	const high, medium, flag = decision.SeverityHigh, decision.SeverityMedium, decision.ActionFlag
	usual := NewTarget().Findings
	for name, c := range map[string]struct {
		filter  *Filter
		finding found
		want    bool
	}{
		"injection":             {usual, found{Category: "injection", Severity: high}, true},
		"control token":         {usual, found{Category: "control_token", Severity: high}, true},
		"secret":                {usual, found{Category: "secret", Severity: high}, false},
		"less severe":           {usual, found{Category: "injection", Severity: medium}, false},
		"shadow":                {usual, found{Category: "injection", Severity: high, Shadow: true}, false},
		"unsure":                {usual, found{RuleID: "injection", Category: "injection", Severity: high, Action: flag}, false},
		"a rule that flags":     {usual, found{RuleID: "watch", Category: "injection", Severity: high, Action: flag}, true},
		"shadow, if wanted":     {&Filter{Shadow: true}, found{Severity: medium, Shadow: true}, true},
		"unsure, if wanted":     {&Filter{Unsure: true}, found{RuleID: "injection", Severity: high, Action: flag}, true},
		"a category's children": {&Filter{Categories: []string{"pii"}}, found{Category: "pii/phone", Severity: medium}, true},
		"another rule":          {&Filter{Rules: []string{"a"}}, found{RuleID: "b", Severity: high}, false},
		"another rule set":      {&Filter{RuleSets: []string{"clinic"}}, found{Severity: high}, false},
		"no findings wanted":    {nil, found{Category: "injection", Severity: high}, false},
	} {
		if got := c.filter.first(&decision.Record{RuleSet: "shop", Findings: []found{c.finding}}, rules) != nil; got != c.want {
			t.Errorf("%s: picked = %v", name, got)
		}
	}
}

func TestATargetMayDeclineExcerptsAndTrouble(t *testing.T) {
	target := targetOf(Webhook)
	target.Excerpt, target.Trouble = false, false
	run(t, target, nil, func(t *testing.T, r *rig) {
		r.Trouble(store.Trouble{Kind: store.TroubleFull})
		r.raise(1)
		if texts := r.after(time.Hour); len(texts) != 1 || strings.Contains(r.Posts()[0].Body, "ignore") {
			t.Errorf("got %q", texts)
		}
	})
}
