package metrics

// The counters of rule sets are kept in a table that mirrors the catalog. A
// check reads it without a lock. It is rebuilt at each scrape, and when a record
// names a revision that it lacks, so it stays small even if nobody scrapes.

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/moderatord/moderatord/internal/catalog"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// maxIdleRules is the size of rule set up to which a rule has a series before
// its first hit. Imported ones can have a rule for each of thousands of words.
const maxIdleRules = 100

var (
	revisionDesc   = describe("moderatord_rule_set_info", "The revision in force on this replica.", "rule_set", "revision")
	decisionsDesc  = describe("moderatord_decisions_total", "Recorded decisions.", "rule_set", "stage", "verdict")
	incompleteDesc = describe("moderatord_decision_errors_total", "Decisions in which a check, such as a judge, could not run.", "rule_set")
	hitsDesc       = describe("moderatord_rule_hits_total", "Decisions with a finding of the rule.", "rule_set", "rule")
	shadowHitsDesc = describe("moderatord_shadow_hits_total", "Decisions with a finding of the rule in shadow.", "rule_set", "rule")
)

type ruleSets struct {
	catalog    *catalog.Catalog
	table      atomic.Pointer[map[string]*revision]
	rebuilding sync.Mutex
}

// revision shares its counters with the earlier revisions of its rule set.
type revision struct {
	id     string
	bases  []decision.Base
	totals *totals
	rules  map[string]rule
}

type totals struct {
	decisions  [len(stages)][len(verdicts)]atomic.Uint64
	incomplete atomic.Uint64
}

type rule struct {
	*hits
	inShadow bool
}

type hits struct{ enforced, shadow atomic.Uint64 }

func (s *ruleSets) count(r *decision.Record) {
	live := (*s.table.Load())[r.RuleSet]
	if live == nil || live.id != r.Revision || !slices.Equal(live.bases, r.Bases) {
		live = s.rebuild()[r.RuleSet]
		if live == nil {
			return
		}
	}
	live.totals.decisions[slices.Index(stages[:], r.Stage)][slices.Index(verdicts[:], r.Verdict)].Add(1)
	if len(r.Errors) > 0 {
		live.totals.incomplete.Add(1)
	}
	counted := make([]*hits, 0, 8)
	for i := range r.Findings {
		f := &r.Findings[i]
		h := live.rules[f.RuleID].hits
		if h == nil || slices.Contains(counted, h) {
			continue
		}
		counted = append(counted, h)
		if f.Shadow {
			h.shadow.Add(1)
		} else {
			h.enforced.Add(1)
		}
	}
}

func (s *ruleSets) rebuild() map[string]*revision {
	s.rebuilding.Lock()
	defer s.rebuilding.Unlock()
	old, table := *s.table.Load(), map[string]*revision{}
	for name := range s.catalog.Revisions() {
		if rules, err := s.catalog.Engine(name); err == nil {
			table[name] = inherit(old[name], rules)
		}
	}
	s.table.Store(&table)
	return table
}

// inherit keeps the counters of the rules that remain. old may be nil.
func inherit(old *revision, rules *engine.Engine) *revision {
	if old == nil {
		old = &revision{totals: &totals{}}
	}
	if old.id == rules.Revision() && slices.Equal(old.bases, rules.Bases()) {
		return old
	}
	next, set := &revision{id: rules.Revision(), bases: rules.Bases(), totals: old.totals, rules: map[string]rule{}}, rules.RuleSet()
	for _, r := range set.Rules {
		kept := old.rules[r.ID].hits
		if kept == nil {
			kept = &hits{}
		}
		next.rules[r.ID] = rule{kept, r.Shadow || set.Mode == ruleset.ModeShadow}
	}
	return next
}

func (s *ruleSets) collect(to chan<- prometheus.Metric) {
	for name, live := range s.rebuild() {
		to <- gauge(revisionDesc, 1, name, live.id)
		to <- counter(incompleteDesc, live.totals.incomplete.Load(), name)
		for i, stage := range stages {
			for j, verdict := range verdicts {
				to <- counter(decisionsDesc, live.totals.decisions[i][j].Load(), name, string(stage), string(verdict))
			}
		}
		small := len(live.rules) <= maxIdleRules
		for id, r := range live.rules {
			if n := r.enforced.Load(); n > 0 || small && !r.inShadow {
				to <- counter(hitsDesc, n, name, id)
			}
			if n := r.shadow.Load(); n > 0 || small && r.inShadow {
				to <- counter(shadowHitsDesc, n, name, id)
			}
		}
	}
}
