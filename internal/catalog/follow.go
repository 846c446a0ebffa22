package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	syncTimeout = 30 * time.Second
	// pollTimeout keeps a poll of a primary that has vanished from holding up its successor's changes.
	pollTimeout = 2 * time.Second
)

// follow keeps the catalog in step with the store. It calls started once the
// first load has succeeded or failed.
func (c *Catalog) follow(ctx context.Context, started func()) {
	changes := c.store.Changes(ctx)
	poll := time.NewTicker(c.opts.PollInterval)
	defer poll.Stop()
	var failing bool
	for {
		err := c.sync(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !failing {
			c.report(store.TroubleOutage, "", "cannot read the rule sets from the store: %v; any in force stay so", err)
		} else if err == nil && failing {
			c.report(store.TroubleRecovered, "", "the rule sets can be read from the store again")
		}
		failing = err != nil
		if !failing && c.restored.Swap(false) {
			if err := c.persist(ctx); err != nil {
				c.opts.Logger.Warn("the restored rule sets are not saved to disk", "error", err)
			}
		}
		if failing || c.live.Load() != nil {
			started()
		}
		select {
		case <-changes:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}

func (c *Catalog) sync(ctx context.Context) error {
	if err := c.updateLock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.updateLock.Release(1)
	return c.syncLocked(ctx)
}

func (c *Catalog) syncLocked(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	first := c.live.Load() == nil
	polling := ctx
	if !first {
		polling, cancel = context.WithTimeout(ctx, pollTimeout)
		defer cancel()
	}
	heads, err := c.store.Heads(polling)
	if err != nil {
		c.emptySince = time.Time{}
		return err
	}
	if first && len(heads) == 0 && c.inRestoreGrace() {
		return nil
	}
	next := snapshot{}
	maps.Copy(next, c.snapshot())
	stored := map[string]store.Change{}
	for _, head := range heads {
		stored[head.Name] = head
	}
	// The default goes back first: a replica that starts meanwhile would
	// otherwise serve the built-in one.
	for _, name := range slices.Insert(slices.Collect(maps.Keys(next)), 0, ruleset.DefaultName) {
		if e := next[name]; e.lostFrom(stored[name]) {
			if err := c.restore(ctx, e, stored[name]); err != nil {
				return err
			}
			stored[name] = e.head
		}
	}
	for name, head := range stored {
		next[name], err = c.load(ctx, next[name], head)
		if err != nil {
			break
		}
	}
	// A partial first load would serve the built-in default in place of a published one.
	if err == nil || !first {
		c.link(next, ruleset.DefaultName)
		c.reportUnlinked(c.snapshot(), next)
		c.generation = store.Generation(heads)
		c.live.Store(&next)
	}
	return err
}

// inRestoreGrace reports whether an empty store may be one that has just lost its data.
func (c *Catalog) inRestoreGrace() bool {
	if c.emptySince.IsZero() {
		c.emptySince = time.Now()
	}
	return c.store.Shared() && time.Since(c.emptySince) < c.opts.RestoreGrace
}

// lostFrom reports whether the store has lost the entry's change: it has no head, or
// an earlier one, from a failover, an old snapshot or a replica that had missed
// a change. Times are compared because restoring may raise a sequence.
func (e entry) lostFrom(stored store.Change) bool {
	earlier := stored.Time.Before(e.head.Time) && (stored.Restored || stored.Sequence < e.head.Sequence)
	return e.head.Token != "" && (stored.Token == "" || earlier)
}

// restore keeps the change's token, so etags stay good and no replica recompiles.
func (c *Catalog) restore(ctx context.Context, e entry, over store.Change) error {
	change := e.head
	change.Restored, change.Sequence = true, max(change.Sequence, over.Sequence+1)
	err := c.store.Commit(ctx, change, e.source, over.Token)
	if errors.Is(err, store.ErrConflict) {
		// Someone else was first, and the next reading will show with what.
		return nil
	}
	c.restored.Store(true)
	if err == nil && !change.Deleted() {
		c.report(store.TroubleRuleSetLost, change.Name,
			"the store had lost revision %s of rule set %q; it is back, but its history may have gaps", change.Revision, change.Name)
	}
	return err
}

// load compares tokens, since a change made after a failover may reuse a sequence.
func (c *Catalog) load(ctx context.Context, e entry, head store.Change) (entry, error) {
	if head.Token == e.head.Token {
		return e, nil
	}
	next := entry{head: head}
	if !head.Deleted() {
		var err error
		next.source, err = store.ReadSource(ctx, c.store, head.Name, head.Revision)
		if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
			// The head stays as it was, so that each poll looks again.
			return c.keepLastGood(e, head, err), nil
		}
		if err != nil {
			return e, err
		}
		next.source.Stored = true
		next.engine = e.engine // until the new layer is linked
		next.layer, err = engine.CompileLayer(head.Name, next.source, c.opts.Engine)
		if err != nil {
			next.layer = e.layer
			return c.keepLastGood(next, head, err), nil
		}
	}
	if head.Sequence < e.head.Sequence {
		c.report(store.TroubleRuleSetLost, head.Name, "the store has lost changes to rule set %q, which was then changed again, "+
			"from sequence %d to %d; check that it is as you want it", head.Name, e.head.Sequence, head.Sequence)
	}
	c.opts.Logger.Info("rule set loaded", "rule_set", head.Name, "change", head.Kind, "revision", head.Revision)
	return next, nil
}

func (c *Catalog) keepLastGood(e entry, head store.Change, cause error) entry {
	if e.failedToken != head.Token {
		c.report(store.TroubleWillNotCompile, head.Name, "revision %s of rule set %q will not compile on this replica, so %s: %v",
			head.Revision, head.Name, e.outcome(), cause)
	}
	e.failure, e.failedToken = cause, head.Token
	return e
}
