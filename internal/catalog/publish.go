package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// EtagNone is the etag of a name that is not in force, so that two who create
// the same rule set cannot overwrite each other.
const EtagNone = "none"

// Edit says which rule set to change, on what condition, and who does it.
type Edit struct {
	Name string
	// Etag, if set, must be the token of the rule set's latest change. Repeating
	// an edit that has an etag changes nothing, and gives the same result.
	Etag   string
	Author string
}

// matches reports whether the edit's etag names the change.
func (e Edit) matches(change store.Change) bool {
	if e.Etag == EtagNone {
		return e.Name != ruleset.DefaultName && (change.Token == "" || change.Deleted())
	}
	return e.Etag == etag(e.Name, change)
}

// Published is the result of an edit that put a revision in force.
type Published struct {
	store.Change
	// Notes are warnings for the publisher.
	Notes []string
}

// Validate does all that Publish does short of changing the store, which it
// reads only to check an etag. The result has no sequence, time or token.
func (c *Catalog) Validate(ctx context.Context, edit Edit, src ruleset.Source) (Published, error) {
	compiled, err := c.compileAndTest(ctx, edit.Name, src)
	if err != nil {
		return Published{}, err
	}
	if edit.Etag != "" {
		if head, err := c.head(ctx, edit.Name); err != nil || !edit.matches(head) {
			return Published{}, cmp.Or(err, staleEtag(edit.Name))
		}
	}
	return Published{store.Change{Name: edit.Name, Kind: store.KindPublish, Revision: compiled.Revision()}, compiled.Notes()}, nil
}

func (c *Catalog) compileAndTest(ctx context.Context, name string, src ruleset.Source) (*engine.Engine, error) {
	if err := ruleset.CheckName(name); err != nil {
		return nil, ruleset.Problems{{Message: err.Error()}}
	}
	compiled, err := engine.Compile(name, src, c.opts.Engine)
	if err != nil {
		return nil, err
	}
	return compiled, compiled.RunExamples(ctx)
}

// Publish stores a rule set that compiles and passes its examples, and takes
// ownership of src. It is in force on this replica by the time Publish returns.
func (c *Catalog) Publish(ctx context.Context, edit Edit, src ruleset.Source) (Published, error) {
	compiled, err := c.compileAndTest(ctx, edit.Name, src)
	if err != nil {
		return Published{}, err
	}
	change, err := c.commit(ctx, edit, store.KindPublish, src, compiled)
	return Published{change, compiled.Notes()}, err
}

// Rollback puts an earlier revision back in force, even after a delete. An
// empty revision means the one before the present one. The examples are not run
// again, so that a judge that is down cannot hold it up.
func (c *Catalog) Rollback(ctx context.Context, edit Edit, revision string) (Published, error) {
	if revision == "" {
		var err error
		revision, err = c.revisionBefore(ctx, edit)
		if err != nil {
			return Published{}, err
		}
	}
	src, err := c.source(ctx, edit.Name, revision)
	if err != nil {
		return Published{}, err
	}
	compiled, err := engine.Compile(edit.Name, src, c.opts.Engine)
	if err != nil {
		return Published{}, err
	}
	change, err := c.commit(ctx, edit, store.KindRollback, src, compiled)
	return Published{change, compiled.Notes()}, err
}

// revisionBefore counts from the etag's change, if there is one, so that a
// repeated rollback picks the same revision.
func (c *Catalog) revisionBefore(ctx context.Context, edit Edit) (string, error) {
	var from store.Change
	for change, err := range c.changes(ctx, edit.Name) {
		switch {
		case err != nil:
			return "", err
		case from.Token == "":
			if edit.Etag == "" || edit.Etag == change.Token {
				from = change
			}
		case !change.Deleted() && change.Revision != from.Revision:
			return change.Revision, nil
		}
	}
	if from.Token == "" && edit.Etag != "" {
		return "", staleEtag(edit.Name)
	}
	return "", fmt.Errorf("rule set %q has %w", edit.Name, ErrNoEarlierRevision)
}

// Delete leaves a tombstone, and keeps the history. Deleting the default brings
// back the built-in one, which itself cannot be deleted.
func (c *Catalog) Delete(ctx context.Context, edit Edit) (store.Change, error) {
	return c.commit(ctx, edit, store.KindDelete, ruleset.Source{}, nil)
}

func (c *Catalog) commit(
	ctx context.Context, edit Edit, kind store.ChangeKind, src ruleset.Source, compiled *engine.Engine,
) (store.Change, error) {
	if err := c.updateLock.Acquire(ctx, 1); err != nil {
		return store.Change{}, err
	}
	defer c.updateLock.Release(1)
	change := store.Change{Name: edit.Name, Kind: kind, Author: edit.Author, Token: rand.Text()}
	if compiled != nil {
		change.Revision = compiled.Revision()
	}
	for {
		head, err := c.headLocked(ctx, edit.Name)
		if err != nil {
			return store.Change{}, err
		}
		if edit.Etag != "" && !edit.matches(head) {
			if err := c.checkRepeat(ctx, edit, change, head); err != nil {
				return store.Change{}, err
			}
			change = head
			break
		}
		if change.Deleted() && (head.Token == "" || head.Deleted()) {
			return store.Change{}, fmt.Errorf("published %w", notFound(edit.Name))
		}
		change.Sequence, change.Time = head.Sequence+1, time.Now().UTC()
		// Restoring relies on a history's times rising, whatever the clocks say.
		if !change.Time.After(head.Time) {
			change.Time = head.Time.Add(time.Nanosecond)
		}
		err = c.store.Commit(ctx, change, src, head.Token)
		if err == nil {
			break
		}
		if !errors.Is(err, store.ErrConflict) {
			return store.Change{}, err
		}
	}
	next := maps.Clone(c.snapshot())
	next[edit.Name] = entry{head: change, source: src, engine: compiled}
	c.live.Store(&next)
	c.opts.Logger.Info("rule set changed", "rule_set", change.Name, "change",
		change.Kind, "revision", change.Revision, "author", change.Author)
	return change, nil
}

// headLocked returns the head, or the zero Change, once this replica has loaded
// the store and put back whatever it has lost.
func (c *Catalog) headLocked(ctx context.Context, name string) (store.Change, error) {
	head, err := c.head(ctx, name)
	if err != nil || (c.live.Load() != nil && !c.snapshot()[name].lostFrom(head)) {
		return head, err
	}
	for {
		if err := c.syncLocked(ctx); err != nil {
			return head, err
		}
		if c.live.Load() != nil {
			return c.head(ctx, name)
		}
		// A publish now would end the restore grace of every starting replica.
		select {
		case <-time.After(c.opts.PollInterval):
		case <-ctx.Done():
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
