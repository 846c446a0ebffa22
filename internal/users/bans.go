package users

import (
	"context"
	"encoding/hex"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/mask"
)

// loadTimeout covers the moment in which the rule sets are loaded and the bans are not.
const loadTimeout = 2 * time.Second

// Ban keeps one user's input from one rule set. Its JSON form is part of the stored format.
type Ban struct {
	RuleSet string `json:"-"`
	// UserID is empty once the user has been erased.
	UserID string    `json:"user,omitempty"`
	Start  time.Time `json:"start"`
	// End is zero for a ban for good.
	End    time.Time `json:"end,omitzero"`
	Reason string    `json:"reason,omitempty"`
	Author string    `json:"author,omitempty"`
	// Strikes is how many earned the ban, or zero if someone asked for it.
	Strikes int `json:"strikes,omitempty"`
}

// ended returns a ban of no length, which is in force on no replica's clock.
func ended() Ban {
	now := time.Now().UTC()
	return Ban{Start: now, End: now}
}

func (b Ban) inForce() bool {
	return !b.Start.IsZero() && (b.End.IsZero() || b.End.After(b.Start) && time.Now().Before(b.End))
}

// Banned returns the user's ban from a rule set, if one is in force. It asks
// only memory. Before that is first filled, it waits briefly or returns ErrNotLoaded.
func (r *Registry) Banned(ctx context.Context, ruleSet, userID string) (ban Ban, banned bool, err error) {
	if userID == "" {
		return Ban{}, false, nil
	}
	select {
	case <-r.loaded:
	default:
		ctx, cancel := context.WithTimeout(ctx, loadTimeout)
		defer cancel()
		if !wait.On(ctx, r.loaded) {
			return Ban{}, false, ErrNotLoaded
		}
	}
	ban = r.get(key{audit.HashUser(userID), ruleSet}).Ban
	return ban, ban.inForce(), nil
}

// Ban puts a ban in force from now on, in place of any other of that user and
// rule set. A duration of zero is for good. It sets the ban's times.
func (r *Registry) Ban(ctx context.Context, ban Ban, duration time.Duration) (Ban, error) {
	if err := r.refresh(ctx); err != nil {
		return Ban{}, err
	}
	ban.Start, ban.Reason = time.Now().UTC(), mask.Text(ban.Reason)
	if duration > 0 {
		ban.End = ban.Start.Add(duration)
	}
	if err := r.replace(ctx, key{audit.HashUser(ban.UserID), ban.RuleSet}, ban); err != nil {
		return Ban{}, err
	}
	r.persist(ctx)
	return ban, nil
}

// Unban lifts a ban, if there is one, and clears the user's strikes under the rule set.
func (r *Registry) Unban(ctx context.Context, ruleSet, userID string) (wasBanned bool, err error) {
	if err := r.refresh(ctx); err != nil {
		return false, err
	}
	k := key{audit.HashUser(userID), ruleSet}
	wasBanned = r.get(k).inForce()
	if err := r.clearStrikes(ctx, k.user, []string{ruleSet}); err != nil {
		return false, err
	}
	if err := r.replace(ctx, k, ended()); err != nil {
		return false, err
	}
	r.persist(ctx)
	return wasBanned, nil
}

func (r *Registry) clearStrikes(ctx context.Context, user audit.UserHash, ruleSets []string) error {
	r.mu.Lock()
	r.dropUnsent(user, ruleSets)
	r.mu.Unlock()
	return r.store.ClearStrikes(ctx, hex.EncodeToString(user[:]), ruleSets)
}
