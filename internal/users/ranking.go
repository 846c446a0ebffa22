package users

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
)

// rankingBudget is how many records one ranking may read: about a second's work.
const rankingBudget = 200_000

// Query selects the blocks and bans of a ranking.
type Query struct {
	// Since defaults to a day before Until, and Until to now.
	Since, Until time.Time
	// RuleSets selects any of these. None selects all.
	RuleSets   []string
	BannedOnly bool
}

// Standing is what one user has had blocked, and the bans in force.
type Standing struct {
	UserID    string
	Blocked   int64
	LastBlock time.Time
	// RuleSets made the blocks.
	RuleSets []string
	Bans     []Ban
}

// Rank returns the users with a block or a ban, worst first. It counts from the
// audit log, so there are no other counts to erase. If the period holds more
// than it may read, countedFrom is the time from which it counted.
func (r *Registry) Rank(ctx context.Context, query Query) (ranking []*Standing, countedFrom time.Time, err error) {
	if err := r.refresh(ctx); err != nil {
		return nil, time.Time{}, err
	}
	byID := map[string]*Standing{}
	of := func(id string) *Standing {
		if byID[id] == nil {
			byID[id] = &Standing{UserID: id}
			ranking = append(ranking, byID[id])
		}
		return byID[id]
	}
	for _, ban := range r.bans(query.RuleSets) {
		of(ban.UserID).Bans = append(of(ban.UserID).Bans, ban)
	}
	filter := audit.Filter{
		Since: cmp.Or(query.Since, cmp.Or(query.Until, time.Now()).Add(-24*time.Hour)), Until: query.Until,
		RuleSets: query.RuleSets, Verdict: decision.VerdictBlock,
	}
	countedFrom, err = r.audit.Each(ctx, filter, rankingBudget, func(record *decision.Record) {
		if !earned(record) || query.BannedOnly && byID[record.UserID] == nil {
			return
		}
		standing := of(record.UserID)
		standing.Blocked++
		standing.LastBlock = cmp.Or(standing.LastBlock, record.Time)
		if at, found := slices.BinarySearch(standing.RuleSets, record.RuleSet); !found {
			standing.RuleSets = slices.Insert(standing.RuleSets, at, record.RuleSet)
		}
	})
	slices.SortFunc(ranking, func(a, b *Standing) int {
		return cmp.Or(cmp.Compare(b.Blocked, a.Blocked), b.LastBlock.Compare(a.LastBlock), cmp.Compare(a.UserID, b.UserID))
	})
	return ranking, countedFrom, err
}

// bans returns those in force whose users have not been erased, in order of rule set.
func (r *Registry) bans(ruleSets []string) (bans []Ban) {
	r.mu.RLock()
	for _, subjects := range r.states {
		for subject, s := range subjects {
			if s.UserID != "" && s.inForce() && covers(ruleSets, subject) {
				bans = append(bans, s.Ban)
			}
		}
	}
	r.mu.RUnlock()
	slices.SortFunc(bans, func(a, b Ban) int { return cmp.Compare(a.RuleSet, b.RuleSet) })
	return bans
}
