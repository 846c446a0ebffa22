package users

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/audit"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	pollInterval  = 200 * time.Millisecond
	sweepInterval = time.Minute
	// keepEnded is how long a replica may be cut off and still hear of an unban or an erasure.
	keepEnded = 24 * time.Hour
	// storeTimeout allows for reading every state, or for Redis to save itself.
	storeTimeout = 10 * time.Second
	// persistInterval spaces the snapshots that bans for strikes ask of a Redis without an append-only file.
	persistInterval = time.Minute
)

type key struct {
	user    audit.UserHash
	subject string
}

func (k key) String() string { return hex.EncodeToString(k.user[:]) + " " + k.subject }

// Of two states with one key, the later version holds.
type state struct {
	Ban
	version int64
}

func (s state) stale() bool { return !s.End.IsZero() && time.Since(s.End) > keepEnded }

func decodeState(stored store.UserState) (key, state, error) {
	digits, subject, _ := strings.Cut(stored.Key, " ")
	user, err := hex.DecodeString(digits)
	s := state{Ban: Ban{RuleSet: subject}, version: stored.Version}
	if err != nil || len(user) != len(audit.UserHash{}) || json.Unmarshal(stored.Body, &s.Ban) != nil {
		return key{}, s, fmt.Errorf("the stored state %q is damaged", stored.Key)
	}
	return key{audit.UserHash(user), subject}, s, nil
}

func (r *Registry) get(k key) state {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.states[k.user][k.subject]
}

// adopt keeps a state unless a later one is known. It needs r.mu.
func (r *Registry) adopt(k key, s state) {
	if s.version < r.states[k.user][k.subject].version {
		return
	}
	if r.states[k.user] == nil {
		r.states[k.user] = map[string]state{}
	}
	r.states[k.user][k.subject] = s
}

// put writes a state to the store and then to memory.
func (r *Registry) put(ctx context.Context, k key, s state) error {
	body, err := json.Marshal(s.Ban)
	if err != nil {
		return err
	}
	if err := r.store.PutUserState(ctx, store.UserState{Key: k.String(), Version: s.version, Body: body}); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.adopt(k, s)
	return nil
}

// replace puts a ban in the place of whatever a key holds, even on a slow clock.
func (r *Registry) replace(ctx context.Context, k key, ban Ban) error {
	return r.put(ctx, k, state{ban, max(time.Now().UnixNano(), r.get(k).version+1)})
}

func (r *Registry) followLoop(ctx context.Context) {
	swept := time.Now()
	for {
		attempt, cancel := context.WithTimeout(ctx, storeTimeout)
		err := r.catchUp(attempt)
		r.down.Store(err != nil)
		if err == nil && time.Since(swept) > sweepInterval {
			swept, err = time.Now(), r.sweep(attempt)
		}
		cancel()
		if err != nil {
			r.opts.Logger.Debug("cannot share bans and strikes with the store yet", "error", err)
		}
		if !wait.For(ctx, pollInterval) {
			return
		}
	}
}

// catchUp reads first, so that what was lifted or erased meanwhile is not written.
func (r *Registry) catchUp(ctx context.Context) error {
	if err := r.refresh(ctx); err != nil {
		return err
	}
	r.mu.RLock()
	unsaved := slices.Collect(maps.Keys(r.unsaved))
	r.mu.RUnlock()
	for _, k := range unsaved {
		if err := r.save(ctx, k); err != nil {
			return err
		}
	}
	return r.sendStrikes(ctx)
}

// save writes a state that only this replica is known to have.
func (r *Registry) save(ctx context.Context, k key) error {
	s := r.get(k)
	if s.version == 0 {
		return nil
	}
	err := r.put(ctx, k, s)
	if err == nil && s.Strikes > 0 && s.inForce() {
		err = r.store.ClearStrikes(ctx, hex.EncodeToString(k.user[:]), []string{k.subject})
	}
	if err != nil {
		return err
	}
	wait.Signal(r.persistDue)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.states[k.user][k.subject].version == s.version {
		delete(r.unsaved, k)
	}
	return nil
}

// refresh reads what the other replicas have changed.
func (r *Registry) refresh(ctx context.Context) error {
	if err := r.refreshing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.refreshing.Release(1)
	first := r.cursor == ""
	if !first && !r.store.Shared() {
		return nil
	}
	changes, err := r.store.UserStates(ctx, r.cursor)
	if err != nil {
		return err
	}
	if changes.All || len(changes.States) > 0 {
		r.merge(changes, first)
	}
	if first {
		close(r.loaded)
	}
	r.cursor, r.refreshed = changes.Cursor, time.Now()
	return nil
}

func (r *Registry) merge(changes store.UserChanges, first bool) {
	stored := map[key]state{}
	for _, encoded := range changes.States {
		k, s, err := decodeState(encoded)
		if err != nil {
			r.opts.Logger.Error("a ban cannot be read, and does not hold", "error", err)
			continue
		}
		stored[k] = s
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if changes.All && time.Since(r.refreshed) > keepEnded {
		// What the store lacks may have been lifted and swept since, so none of it is put back.
		clear(r.states)
		clear(r.unsaved)
	}
	var changed []key
	for k, s := range stored {
		if !first && s.version > r.states[k.user][k.subject].version {
			changed = append(changed, k)
		}
		r.adopt(k, s)
	}
	for _, k := range changed {
		r.react(k)
	}
	if !changes.All {
		return
	}
	for user, subjects := range r.states {
		for subject, s := range subjects {
			if k := (key{user, subject}); stored[k].version < s.version && !s.stale() {
				r.unsaved[k] = true
				r.react(k)
			}
		}
	}
}

// react does what a new or a lost state asks of this replica. It needs r.mu.
func (r *Registry) react(k key) {
	ruleSets, erasure := erasedRuleSets(k.subject)
	if !erasure {
		delete(r.unsent, k)
		return
	}
	r.dropUnsent(k.user, ruleSets)
	// The replica that erased cannot have known a ban that this one had yet to share.
	r.anonymize(k.user, ruleSets, r.states[k.user][k.subject].End)
	r.unerased[k] = true
	wait.Signal(r.eraseDue)
}

// sweep deletes the states that ended long enough ago.
func (r *Registry) sweep(ctx context.Context) error {
	stale := map[key]int64{}
	r.mu.Lock()
	for user, subjects := range r.states {
		for subject, s := range subjects {
			if s.stale() {
				stale[key{user, subject}] = s.version
				delete(subjects, subject)
				delete(r.unsaved, key{user, subject})
			}
		}
		if len(subjects) == 0 {
			delete(r.states, user)
		}
	}
	r.mu.Unlock()
	for k, version := range stale {
		if err := r.store.DeleteUserState(ctx, k.String(), version); err != nil {
			return err
		}
	}
	return nil
}

func (r *Registry) persistLoop(ctx context.Context) {
	for wait.On(ctx, r.persistDue) {
		r.persist(ctx)
		wait.For(ctx, persistInterval)
	}
}

// persist only warns, since the change is in force, and running replicas would put it back.
func (r *Registry) persist(ctx context.Context) {
	attempt, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := r.store.Persist(attempt); err != nil && ctx.Err() == nil {
		r.opts.Logger.Warn("a ban, unban or erasure may not outlive a crash of Redis", "error", err)
	}
}
