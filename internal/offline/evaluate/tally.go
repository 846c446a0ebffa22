package evaluate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
)

// Tally counts what a rule set did to unlabelled messages. Its zero value is ready.
type Tally struct {
	Messages  int `json:"messages"`
	Blocked   int `json:"blocked"`
	Rewritten int `json:"rewritten"`
	// Flagged messages have a finding, and pass unchanged.
	Flagged int `json:"flagged"`
	// Failed counts the messages on which some check could not run.
	Failed  int `json:"failed"`
	entries map[entryKey]*EntryCount
}

type entryKey struct{ rule, entry string }

// EntryCount says how many messages one entry of one rule fired on.
type EntryCount struct {
	Rule     string `json:"rule"`
	Entry    string `json:"entry"`
	Messages int    `json:"messages"`
	// First is the file and line of the first of them.
	First string `json:"first"`
	// latest is the number of the last of them, so that each counts once.
	latest int
}

// Add counts one result.
func (t *Tally) Add(r *Result) {
	t.Messages++
	switch {
	case r.Decision.Verdict == decision.VerdictRewrite:
		t.Rewritten++
	case r.Acted():
		t.Blocked++
	case r.Touched():
		t.Flagged++
	}
	if len(r.Decision.Errors) > 0 {
		t.Failed++
	}
	for _, finding := range r.Decision.Findings {
		key := entryKey{finding.RuleID, cmp.Or(finding.Entry, finding.Category)}
		count := slot(&t.entries, key)
		if count.Messages == 0 {
			*count = EntryCount{Rule: key.rule, Entry: key.entry, First: fmt.Sprintf("%s:%d", r.File, r.Line)}
		}
		if count.latest != t.Messages {
			count.latest = t.Messages
			count.Messages++
		}
	}
}

// slot returns the value for a key, which it adds if need be.
func slot[K comparable, V any](m *map[K]*V, key K) *V {
	if *m == nil {
		*m = map[K]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = new(V)
	}
	return (*m)[key]
}

// Busiest returns the n entries that fired on the most messages.
func (t *Tally) Busiest(n int) []*EntryCount {
	entries := slices.AppendSeq([]*EntryCount{}, maps.Values(t.entries))
	slices.SortFunc(entries, func(a, b *EntryCount) int {
		return cmp.Or(b.Messages-a.Messages, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Entry, b.Entry))
	})
	return entries[:min(n, len(entries))]
}
