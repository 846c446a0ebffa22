package audit

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/decision"
)

// Counts sums up decisions. Its JSON form is part of the stored format.
type Counts struct {
	Verdicts map[decision.Verdict]int64 `json:"verdicts,omitempty"`
	// Hits and ShadowHits count, by rule id, the decisions that list the rule.
	Hits       map[string]int64 `json:"hits,omitempty"`
	ShadowHits map[string]int64 `json:"shadow_hits,omitempty"`
	// Errors counts the decisions in which some check could not run.
	Errors int64 `json:"errors,omitempty"`
	// Latencies is a histogram: decisions by the upper bound of their bucket.
	Latencies  map[time.Duration]int64 `json:"latencies_ns,omitempty"`
	LatencySum time.Duration           `json:"latency_sum_ns,omitempty"`
	// JudgeCalls leaves out the judgements that CachedJudgeCalls counts.
	JudgeCalls       int64 `json:"judge_calls,omitempty"`
	CachedJudgeCalls int64 `json:"cached_judge_calls,omitempty"`
	PromptTokens     int64 `json:"prompt_tokens,omitempty"`
	CompletionTokens int64 `json:"completion_tokens,omitempty"`
}

// Decisions returns the number of decisions counted.
func (c *Counts) Decisions() (total int64) {
	for _, n := range c.Verdicts {
		total += n
	}
	return total
}

// Latency returns the bound within which a share (0.99, say) of the decisions
// were made, or zero if there were none.
func (c *Counts) Latency(share float64) time.Duration {
	remaining := int64(math.Ceil(share * float64(c.Decisions())))
	for _, bound := range slices.Sorted(maps.Keys(c.Latencies)) {
		remaining -= c.Latencies[bound]
		if remaining <= 0 {
			return bound
		}
	}
	return 0
}

// Add adds other to c.
func (c *Counts) Add(other *Counts) {
	addAll(&c.Verdicts, other.Verdicts)
	addAll(&c.Hits, other.Hits)
	addAll(&c.ShadowHits, other.ShadowHits)
	addAll(&c.Latencies, other.Latencies)
	c.Errors += other.Errors
	c.LatencySum += other.LatencySum
	c.JudgeCalls += other.JudgeCalls
	c.CachedJudgeCalls += other.CachedJudgeCalls
	c.PromptTokens += other.PromptTokens
	c.CompletionTokens += other.CompletionTokens
}

func (c *Counts) count(r *decision.Record) {
	add(&c.Verdicts, r.Verdict, 1)
	add(&c.Latencies, latencyBound(r.Latency), 1)
	c.LatencySum += r.Latency
	if len(r.Errors) > 0 {
		c.Errors++
	}
	for i := range r.Findings {
		finding := &r.Findings[i]
		switch {
		case slices.ContainsFunc(r.Findings[:i], func(f decision.Finding) bool { return f.RuleID == finding.RuleID }):
		case finding.Shadow:
			add(&c.ShadowHits, finding.RuleID, 1)
		default:
			add(&c.Hits, finding.RuleID, 1)
		}
	}
	for _, call := range r.JudgeCalls {
		if call.Cached {
			c.CachedJudgeCalls++
			continue
		}
		c.JudgeCalls++
		c.PromptTokens += int64(call.PromptTokens)
		c.CompletionTokens += int64(call.CompletionTokens)
	}
}

// latencyBound rounds up to the series 10 µs, 20 µs, 50 µs, 100 µs and so on.
func latencyBound(latency time.Duration) time.Duration {
	for decade := 10 * time.Microsecond; decade < time.Hour; decade *= 10 {
		for _, bound := range [...]time.Duration{decade, 2 * decade, 5 * decade} {
			if latency <= bound {
				return bound
			}
		}
	}
	return math.MaxInt64
}

func add[K comparable](counts *map[K]int64, key K, n int64) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key] += n
}

func addAll[K comparable](counts *map[K]int64, other map[K]int64) {
	for key, n := range other {
		add(counts, key, n)
	}
}
