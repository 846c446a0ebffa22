package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/moderatord/moderatord/internal/async/wait"
	"github.com/moderatord/moderatord/internal/decision/i18n"
	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

const (
	compactTimeout = 10 * time.Second
	persistTimeout = 15 * time.Second
)

var unsaved = i18n.Define("CHANGE_NOT_SAVED",
	"the change is in force, but Redis has not saved it ({cause}), so it is lost if Redis and every replica stop; set appendonly yes",
	"修改已生效，但 Redis 尚未将其写入磁盘（{cause}），若 Redis 和所有副本都停止，修改就会丢失；请设置 appendonly yes")

// apply commits a change, and then does the slow work that need not hold up other changes.
func (c *Catalog) apply(ctx context.Context, edit Edit, changed entry) (published Published, err error) {
	changed.head.Name, changed.head.Author, changed.head.Token = edit.Name, edit.Author, rand.Text()
	if compiled := changed.engine; compiled != nil {
		published.Notes = slices.Concat(c.olderReplicaNote(ctx, compiled.Own()), compiled.Notes())
	}
	published.Change, err = c.commit(ctx, edit, changed)
	if err != nil {
		return Published{}, err
	}
	c.compact(ctx, edit.Name)
	if err := c.persist(ctx); err != nil {
		note := unsaved.With(err)
		published.Unsaved, published.Notes = note.English, slices.Concat(ruleset.Problems{{Message: note}}, published.Notes)
		c.opts.Logger.Warn(note.English, "rule_set", edit.Name)
	}
	return published, nil
}

// compact only logs a failure, which costs nothing but space until the next change.
func (c *Catalog) compact(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, compactTimeout)
	defer cancel()
	if err := store.Compact(ctx, c.store, name); err != nil {
		c.opts.Logger.Warn("the history is not yet compacted", "rule_set", name, "error", err)
	}
}

func (c *Catalog) persist(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, persistTimeout)
	defer cancel()
	return c.store.Persist(ctx)
}

func (c *Catalog) commit(ctx context.Context, edit Edit, changed entry) (store.Change, error) {
	if err := c.updateLock.Acquire(ctx, 1); err != nil {
		return store.Change{}, err
	}
	defer c.updateLock.Release(1)
	change := &changed.head
	for {
		head, err := c.headLocked(ctx, edit.Name)
		if err != nil {
			return store.Change{}, err
		}
		if edit.Etag != "" && !edit.matches(head) {
			return head, c.checkRepeat(ctx, edit, *change, head)
		}
		if change.Deleted() && (head.Token == "" || head.Deleted()) {
			return store.Change{}, fmt.Errorf("published %w", notFound(edit.Name))
		}
		change.Sequence, change.Time = head.Sequence+1, time.Now().UTC()
		change.Diff = c.diffFrom(head, changed.engine)
		// Restoring relies on a history's times rising, whatever the clocks say.
		if !change.Time.After(head.Time) {
			change.Time = head.Time.Add(time.Nanosecond)
		}
		next, err := c.plan(ctx, edit, changed)
		if err != nil {
			return store.Change{}, err
		}
		conditional := *change
		conditional.IfGeneration = new(c.generation)
		err = c.store.Commit(ctx, conditional, changed.source, head.Token)
		if err == nil {
			c.live.Store(&next)
			c.opts.Logger.Info("rule set changed", "rule_set", change.Name, "change",
				change.Kind, "revision", change.Revision, "author", change.Author)
		}
		if !errors.Is(err, store.ErrConflict) {
			return *change, err
		}
	}
}

func newEntry(head store.Change, src ruleset.Source, compiled *engine.Engine) entry {
	head.Revision = compiled.Revision()
	return entry{head: head, source: src, layer: compiled.Layer, engine: compiled}
}

// diffFrom compares new rules with those that head put in force, if this replica has them.
func (c *Catalog) diffFrom(head store.Change, compiled *engine.Engine) *store.Diff {
	if compiled == nil {
		return nil
	}
	before, err := c.Engine(compiled.Name())
	switch {
	case errors.Is(err, ErrNotFound):
		empty := *compiled.Own()
		empty.Mode, empty.Rules = ruleset.ModeEnforce, nil
		return diff(&empty, compiled.Own())
	case err != nil || head.Revision != "" && head.Revision != before.Revision():
		return nil
	}
	return diff(before.Own(), compiled.Own())
}

// headLocked returns the head, or the zero Change, once this replica has loaded
// every rule set and restored whatever the store has lost.
func (c *Catalog) headLocked(ctx context.Context, name string) (head store.Change, _ error) {
	for {
		if err := c.syncLocked(ctx); err != nil {
			return head, err
		}
		if c.live.Load() != nil {
			return c.store.Head(ctx, name)
		}
		// A publish now would end the restore grace of every starting replica.
		if !wait.For(ctx, c.opts.PollInterval) {
			return head, ctx.Err()
		}
	}
}

// checkRepeat returns ErrStaleEtag unless head is the result of this same edit.
func (c *Catalog) checkRepeat(ctx context.Context, edit Edit, change, head store.Change) error {
	if head.Kind != change.Kind || head.Revision != change.Revision || head.Author != change.Author {
		return staleEtag(edit.Name)
	}
	earlier, err := c.store.History(ctx, edit.Name, head.Sequence, 1)
	if err != nil {
		return err
	}
	var replaced store.Change
	if len(earlier) > 0 {
		replaced = earlier[0]
	}
	if !edit.matches(replaced) {
		return staleEtag(edit.Name)
	}
	return nil
}

func staleEtag(name string) error {
	return fmt.Errorf("%w: rule set %.64q has changed since it was read; get it again", ErrStaleEtag, name)
}
