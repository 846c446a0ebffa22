package guard

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
)

// ErrHistoryNeeded refuses a Partial request under rules that pseudonymize. Its numbers would start
// again, and a placeholder from an earlier turn would then fetch the wrong value.
var ErrHistoryNeeded = errors.New("the rule set pseudonymizes, and needs the whole conversation in each request")

// Pseudonymizes reports whether replies get back values that the model never saw.
func (e *Exchange) Pseudonymizes() bool {
	return e.enforces() && slices.ContainsFunc(e.checks.Rules().RuleSet().Rules, func(r ruleset.Rule) bool {
		return r.Action == decision.ActionPseudonymize && !r.Shadow
	})
}

// runInOrder rebuilds the pseudonyms from the conversation. The caller's copy of it has the values,
// and they are numbered as they first appear, so every request and every replica arrives at the same map.
func (e *Exchange) runInOrder(ctx context.Context, jobs []*job) error {
	e.pseudonyms = decision.Pseudonyms{}
	var known key
	for _, j := range jobs {
		j.key, j.message.Pseudonyms = j.key.with(string(known[:])), e.pseudonyms
		if err := e.run(ctx, []*job{j}); err != nil {
			return err
		}
		for _, placeholder := range slices.Sorted(maps.Keys(j.pseudonyms)) {
			e.pseudonyms[placeholder], known = j.pseudonyms[placeholder], known.with(placeholder, j.pseudonyms[placeholder])
		}
	}
	return nil
}

// addedPseudonyms returns those that a decision gave out.
func addedPseudonyms(m decision.Message, d decision.Decision) decision.Pseudonyms {
	added := decision.Pseudonyms{}
	for placeholder, value := range d.Pseudonyms {
		if _, known := m.Pseudonyms[placeholder]; !known {
			added[placeholder] = value
		}
	}
	return added
}
