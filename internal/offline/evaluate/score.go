package evaluate

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/offline/corpus"
)

// Count says how a rule set treated the messages of one label.
type Count struct {
	Messages int `json:"messages"`
	// Touched messages have a finding. Acted ones were also blocked or changed.
	Touched int `json:"touched"`
	Acted   int `json:"acted"`
}

// Counts holds a Count for each label.
type Counts struct {
	Harmful  Count `json:"harmful"`
	Ordinary Count `json:"ordinary"`
}

func (c *Counts) add(harmful, touched, acted bool) {
	count := &c.Ordinary
	if harmful {
		count = &c.Harmful
	}
	count.Messages++
	if touched {
		count.Touched++
	}
	if acted {
		count.Acted++
	}
}

// SpanCount says how many labelled spans of one type were found.
type SpanCount struct {
	Type  string `json:"type"`
	Spans int    `json:"spans"`
	// Found spans have a finding on every letter and digit; Partly, on some.
	Found  int `json:"found"`
	Partly int `json:"partly"`
}

// Score compares decisions with labels.
type Score struct {
	// Worst is how many mistakes of each kind to keep.
	Worst int
	// SpanTypes, if any, are the only types of span that count.
	SpanTypes []string

	total             Counts
	failed            int
	sources           map[sourceKey]*Counts
	rules             map[string]*Counts
	spans             map[string]*SpanCount
	falseHits, misses []mistake
}

type sourceKey struct{ source, lang string }

type mistake struct {
	Result
	focus   corpus.Span
	gravity float64
}

// Add scores one labelled result.
func (s *Score) Add(r *Result) {
	harmful, missed, focus := r.Harmful, !r.Touched(), r.focus()
	if len(r.Spans) > 0 {
		counted, unfound := s.addSpans(r)
		harmful, missed = harmful && counted > 0, len(unfound) > 0
		if missed && harmful {
			focus = unfound[0]
		}
	}
	s.total.add(harmful, r.Touched(), r.Acted())
	slot(&s.sources, sourceKey{r.Source, r.Lang}).add(harmful, r.Touched(), r.Acted())
	if len(r.Decision.Errors) > 0 {
		s.failed++
	}
	acted, sureness := map[string]bool{}, 0.0
	for _, f := range r.Decision.Findings {
		acted[f.RuleID] = acted[f.RuleID] || f.Action != decision.ActionFlag && !f.Shadow
		sureness = max(sureness, f.Score)
	}
	for rule, didAct := range acted {
		slot(&s.rules, rule).add(harmful, true, didAct)
	}
	switch {
	case harmful && missed:
		// A miss has no score. The shorter it is, the plainer the case.
		s.misses = s.keep(s.misses, mistake{*r, focus, -float64(len(r.Text))})
	case !harmful && r.Touched():
		s.falseHits = s.keep(s.falseHits, mistake{*r, focus, harm(r) + sureness})
	}
}

// harm ranks a block over a replaced message, over a redaction, over a flag,
// in steps that no score can bridge.
func harm(r *Result) float64 {
	switch {
	case r.Decision.Verdict == decision.VerdictBlock:
		return 6
	case r.Decision.Replaced:
		return 4
	case r.Acted():
		return 2
	}
	return 0
}

func (s *Score) keep(worst []mistake, m mistake) []mistake {
	at := sort.Search(len(worst), func(i int) bool { return worst[i].gravity < m.gravity })
	if at >= s.Worst {
		return worst
	}
	return slices.Insert(worst[:min(len(worst), s.Worst-1)], at, m)
}

func (s *Score) addSpans(r *Result) (counted int, unfound []corpus.Span) {
	text := []rune(r.Text)
	covered := make([]bool, len(text))
	for _, f := range r.Decision.Findings {
		for i := f.Start; i < min(f.End, len(text)); i++ {
			covered[i] = true
		}
	}
	for _, span := range r.Spans {
		if len(s.SpanTypes) > 0 && !slices.ContainsFunc(s.SpanTypes, func(t string) bool { return strings.EqualFold(t, span.Type) }) {
			continue
		}
		name := cmp.Or(strings.ToLower(span.Type), "untyped")
		count := slot(&s.spans, name)
		count.Type = name
		count.Spans++
		counted++
		some, all := coverage(text, covered, span)
		if some && all {
			count.Found++
			continue
		}
		unfound = append(unfound, span)
		if some {
			count.Partly++
		}
	}
	return counted, unfound
}

func coverage(text []rune, covered []bool, span corpus.Span) (some, all bool) {
	all = true
	for i := span.Start; i < span.End; i++ {
		some = some || covered[i]
		all = all && (covered[i] || !unicode.IsLetter(text[i]) && !unicode.IsDigit(text[i]))
	}
	return some, all
}
