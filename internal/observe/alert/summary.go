package alert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// maxCounted bounds a summary's memory. Rules and users that come later
	// count only towards the total.
	maxCounted = 256
	maxListed  = 5
	// maxTroubles keeps the latest, since they describe the present state.
	maxTroubles = 10
)

type ruleKey struct {
	RuleSet string `json:"rule_set"`
	RuleID  string `json:"rule_id"`
}

func (k ruleKey) shown() string {
	return escapeMarkup(k.RuleID, longestName) + " of rule set " + escapeMarkup(k.RuleSet, longestName)
}

// summary stands for the alerts that were not sent singly.
type summary struct {
	findings int
	troubles []trouble
	since    time.Time
	until    time.Time
	latest   finding
	rules    map[ruleKey]int
	users    map[string]int
}

func (s *summary) addFinding(f finding) {
	s.findings++
	s.latest, s.until = f, f.Time
	if f.Time.Before(s.since) {
		s.since = f.Time
	}
	tally(s.rules, ruleKey{f.RuleSet, f.RuleID})
	if f.UserID != "" {
		tally(s.users, f.UserID)
	}
}

func tally[K comparable](counts map[K]int, key K) {
	if len(counts) < maxCounted || counts[key] > 0 {
		counts[key]++
	}
}

func (s *summary) addTrouble(t trouble) {
	if at := slices.IndexFunc(s.troubles, func(old trouble) bool { return old.Kind == t.Kind && old.RuleSet == t.RuleSet }); at >= 0 {
		t.Count += s.troubles[at].Count
		s.troubles = slices.Delete(s.troubles, at, at+1)
	} else if len(s.troubles) == maxTroubles {
		s.troubles = slices.Delete(s.troubles, 0, 1)
	}
	s.troubles, s.until = append(s.troubles, t), t.Time
}

type summaryData struct {
	Since          time.Time   `json:"since"`
	Findings       int         `json:"findings"`
	LastDecisionID string      `json:"last_decision_id"`
	Rules          []ruleCount `json:"rules"`
	Users          []userCount `json:"users"`
	Troubles       []trouble   `json:"troubles"`
}

type ruleCount struct {
	ruleKey
	Count int `json:"count"`
}

type userCount struct {
	UserID string `json:"user_id"`
	Count  int    `json:"count"`
}

func (s *summary) render(quoting bool) message {
	if s.findings == 1 && len(s.troubles) == 0 {
		return s.latest.render(quoting)
	}
	data := summaryData{
		Since: s.since.UTC(), Findings: s.findings, LastDecisionID: s.latest.DecisionID,
		Rules: []ruleCount{}, Users: []userCount{}, Troubles: []trouble{},
	}
	lines := []string{fmt.Sprintf("summary of %s to %s", clock(s.since), clock(s.until))}
	if s.findings > 0 {
		lines = append(lines, fmt.Sprintf("%d more findings; the last decision is %s", s.findings, s.latest.DecisionID))
	}
	for _, t := range slices.Backward(s.troubles) {
		t = t.shown()
		data.Troubles = append(data.Troubles, t)
		lines = append(lines, fmt.Sprintf("%d × %s, last at %s: %s", t.Count, t.Kind, clock(t.Time), t.Message))
	}
	for _, rule := range mostFrequent(s.rules) {
		data.Rules = append(data.Rules, ruleCount{rule, s.rules[rule]})
		lines = append(lines, fmt.Sprintf("%d × rule %s", s.rules[rule], rule.shown()))
	}
	if quoting {
		for _, id := range mostFrequent(s.users) {
			user := userCount{shownUser(id), s.users[id]}
			data.Users = append(data.Users, user)
			lines = append(lines, fmt.Sprintf("%d × user %s", user.Count, user.UserID))
		}
	}
	return message{Type: "summary", Time: s.until, Text: strings.Join(lines, "\n"), Data: data}
}

func mostFrequent[K comparable](counts map[K]int) []K {
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b K) int { return cmp.Compare(counts[b], counts[a]) })
	return keys[:min(len(keys), maxListed)]
}
