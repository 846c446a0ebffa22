package evaluate

import (
	"cmp"
	"maps"
	"slices"
)

// Report is a Score's outcome. Its JSON form is what eval prints.
type Report struct {
	Total Counts `json:"total"`
	// Failed counts the messages on which some check could not run.
	Failed    int            `json:"failed"`
	Sources   []SourceCounts `json:"sources"`
	Rules     []RuleCounts   `json:"rules"`
	Spans     []SpanCount    `json:"spans"`
	FalseHits []Line         `json:"false_hits"`
	Misses    []Line         `json:"misses"`
}

// SourceCounts is the score on one language of one source.
type SourceCounts struct {
	Source string `json:"source"`
	Lang   string `json:"lang"`
	Counts
}

// RuleCounts is one rule's score on all the messages.
type RuleCounts struct {
	Rule string `json:"rule"`
	Counts
}

// Report returns the score so far.
func (s *Score) Report() Report {
	r := Report{
		Total: s.total, Failed: s.failed,
		Sources: []SourceCounts{}, Rules: []RuleCounts{}, Spans: []SpanCount{},
		FalseHits: describe(s.falseHits), Misses: describe(s.misses),
	}
	for key, counts := range s.sources {
		r.Sources = append(r.Sources, SourceCounts{key.source, key.lang, *counts})
	}
	slices.SortFunc(r.Sources, func(a, b SourceCounts) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Lang, b.Lang))
	})
	for _, rule := range slices.Sorted(maps.Keys(s.rules)) {
		counts := *s.rules[rule]
		counts.Harmful.Messages, counts.Ordinary.Messages = s.total.Harmful.Messages, s.total.Ordinary.Messages
		r.Rules = append(r.Rules, RuleCounts{rule, counts})
	}
	for _, name := range slices.Sorted(maps.Keys(s.spans)) {
		r.Spans = append(r.Spans, *s.spans[name])
	}
	return r
}

func describe(mistakes []mistake) []Line {
	lines := make([]Line, len(mistakes))
	for i := range mistakes {
		lines[i] = newLineAt(&mistakes[i].Result, mistakes[i].focus)
	}
	return lines
}
