package users

import (
	"context"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	// maxUnsentUsers bounds the memory of an outage. Further users earn no strikes during it.
	maxUnsentUsers = 10_000
	// precedence is how much older than it is a ban for strikes counts. So it never
	// replaces a moderator's ban that this replica has not heard of yet.
	precedence = time.Minute
)

// The finding of an input that a ban refused has this rule id and category.
const (
	RuleID   = "banned-user"
	Category = "banned"
)

type strike struct {
	store.Strike
	userID string
	policy ruleset.Strikes
}

// earned reports whether a rule blocked the message: not a ban, and not a check that failed.
func earned(record *decision.Record) bool {
	return record.UserID != "" && record.Verdict == decision.VerdictBlock &&
		slices.ContainsFunc(record.Findings, func(f decision.Finding) bool {
			return f.Action == decision.ActionBlock && !f.Shadow && (f.RuleID != RuleID || f.Category != Category)
		})
}

// Strike counts a recorded decision against its user, if it is an input that a
// rule blocked, and bans the user at the rule set's limit. While the store is
// down it does not wait, and each replica counts for itself.
func (r *Registry) Strike(ctx context.Context, record *decision.Record, rules *ruleset.RuleSet) {
	if rules.Strikes.Limit == 0 || record.Stage != decision.StageInput ||
		!earned(record) || slices.Contains(rules.TrustedUsers, record.UserID) {
		return
	}
	k := key{audit.HashUser(record.UserID), record.RuleSet}
	s := strike{
		store.Strike{User: hex.EncodeToString(k.user[:]), RuleSet: k.subject, ID: record.ID, Expires: record.Time.Add(rules.Strikes.Within)},
		record.UserID, rules.Strikes,
	}
	if !r.down.Load() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.opts.Patience)
		defer cancel()
		if r.sendStrike(ctx, k, s) == nil {
			return
		}
		r.down.Store(true)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.unsent) < maxUnsentUsers || r.unsent[k] != nil {
		r.unsent[k] = append(slices.DeleteFunc(r.unsent[k], func(old strike) bool { return time.Now().After(old.Expires) }), s)
		r.banAtLimit(k, s, len(r.unsent[k]))
	}
}

func (r *Registry) sendStrike(ctx context.Context, k key, s strike) error {
	if r.get(k).inForce() {
		return nil
	}
	count, err := r.store.AddStrike(ctx, s.Strike)
	if err != nil {
		return err
	}
	r.mu.Lock()
	banned := r.banAtLimit(k, s, count)
	r.mu.Unlock()
	if banned {
		return r.save(ctx, k)
	}
	return nil
}

// banAtLimit bans in memory, and reports whether it did. It needs r.mu.
func (r *Registry) banAtLimit(k key, s strike, count int) bool {
	known := r.states[k.user][k.subject]
	if count < s.policy.Limit && !known.inForce() {
		return false
	}
	delete(r.unsent, k)
	if known.inForce() {
		return false
	}
	now := time.Now().UTC()
	ban := Ban{RuleSet: k.subject, UserID: s.userID, Start: now, Strikes: count}
	if s.policy.Ban > 0 {
		ban.End = now.Add(s.policy.Ban)
	}
	r.adopt(k, state{ban, max(now.Add(-precedence).UnixNano(), known.version+1)})
	r.unsaved[k] = true
	return true
}

// sendStrikes hands the store the strikes that it missed.
func (r *Registry) sendStrikes(ctx context.Context) error {
	r.mu.RLock()
	keys := slices.Collect(maps.Keys(r.unsent))
	r.mu.RUnlock()
	for _, k := range keys {
		r.mu.RLock()
		strikes := slices.Clone(r.unsent[k])
		r.mu.RUnlock()
		for _, s := range strikes {
			if err := r.sendStrike(ctx, k, s); err != nil {
				return err
			}
		}
		r.mu.Lock()
		r.unsent[k] = slices.DeleteFunc(r.unsent[k], func(s strike) bool { return slices.Contains(strikes, s) })
		if len(r.unsent[k]) == 0 {
			delete(r.unsent, k)
		}
		r.mu.Unlock()
	}
	return nil
}

// dropUnsent needs r.mu.
func (r *Registry) dropUnsent(user audit.UserHash, ruleSets []string) {
	maps.DeleteFunc(r.unsent, func(k key, _ []strike) bool { return k.user == user && covers(ruleSets, k.subject) })
}

// covers takes no rule sets for all.
func covers(ruleSets []string, name string) bool {
	return len(ruleSets) == 0 || slices.Contains(ruleSets, name)
}
