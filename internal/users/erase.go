package users

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/decision"
)

// erasurePrefix cannot begin a rule set's name, which holds no colon or comma.
const erasurePrefix = "erased:"

func erasedRuleSets(subject string) (ruleSets []string, erasure bool) {
	list, erasure := strings.CutPrefix(subject, erasurePrefix)
	if !erasure || list == "" {
		return nil, erasure
	}
	return strings.Split(list, ","), true
}

// Erasure asks for a user to be erased.
type Erasure struct {
	UserID string
	// RuleSets limits it to any of these. None means all.
	RuleSets []string
	// KeyName and Version go in the record of the erasure.
	KeyName, Version string
}

// Erase removes a user's records and strikes, and records that without the id.
// The other replicas follow within a poll. A ban stays, under the id's hash
// alone, so that an erasure is no way out of it; Erase returns their rule sets.
func (r *Registry) Erase(ctx context.Context, e Erasure) (records int, banned []string, err error) {
	if err := r.refresh(ctx); err != nil {
		return 0, nil, err
	}
	user := audit.HashUser(e.UserID)
	if err := r.clearStrikes(ctx, user, e.RuleSets); err != nil {
		return 0, nil, err
	}
	r.mu.Lock()
	subjects := r.anonymize(user, e.RuleSets, time.Time{})
	r.mu.Unlock()
	for _, subject := range subjects {
		s := r.get(key{user, subject})
		if err := r.put(ctx, key{user, subject}, s); err != nil {
			return 0, nil, err
		}
		if s.inForce() {
			banned = append(banned, subject)
		}
	}
	records, err = r.audit.Erase(ctx, audit.Filter{User: user, RuleSets: e.RuleSets})
	if err != nil {
		return 0, nil, err
	}
	notice := key{user, erasurePrefix + strings.Join(slices.Sorted(slices.Values(e.RuleSets)), ",")}
	if err := r.replace(ctx, notice, ended()); err != nil {
		return 0, nil, err
	}
	record := &decision.Record{
		KeyName: e.KeyName, Stage: decision.StageErasure, Verdict: decision.VerdictAllow, ErasedRecords: records, Version: e.Version,
	}
	// A key that is limited to some rule sets can then read the record of its own erasure.
	if len(e.RuleSets) > 0 {
		record.RuleSet = e.RuleSets[0]
	}
	if err := r.audit.Append(ctx, record); err != nil {
		return 0, nil, err
	}
	r.persist(ctx)
	return records, banned, nil
}

// anonymize takes the id out of a user's bans that began before a time, or out
// of all if that is zero. It returns the subjects that it covered, and needs r.mu.
func (r *Registry) anonymize(user audit.UserHash, ruleSets []string, until time.Time) (subjects []string) {
	for subject, s := range r.states[user] {
		if !covers(ruleSets, subject) || !until.IsZero() && s.Start.After(until) {
			continue
		}
		subjects = append(subjects, subject)
		if s.UserID != "" {
			s.UserID, s.Reason, s.version = "", "", s.version+1
			r.states[user][subject], r.unsaved[key{user, subject}] = s, true
		}
	}
	slices.Sort(subjects)
	return subjects
}

// eraseLoop acts on notices. It erases from the store as well as from the
// buffers, since those may have been written out before the notice arrived, and
// a failover that lost the notice has brought the records back.
func (r *Registry) eraseLoop(ctx context.Context) {
	for wait.On(ctx, r.eraseDue) {
		r.mu.Lock()
		notices := r.unerased
		r.unerased = map[key]bool{}
		r.mu.Unlock()
		for k := range notices {
			ruleSets, _ := erasedRuleSets(k.subject)
			filter := audit.Filter{User: k.user, RuleSets: ruleSets, Until: r.get(k).End}
			for !filter.Until.IsZero() {
				_, err := r.audit.Erase(ctx, filter)
				if err == nil || ctx.Err() != nil {
					break
				}
				r.opts.Logger.Warn("cannot finish an erasure; retrying", "error", err)
				wait.For(ctx, storeTimeout)
			}
		}
	}
}
