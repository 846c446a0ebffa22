package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/moderatord/moderatord/internal/decision/i18n"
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
	Sees   Sees
}

// matches reports whether the edit's etag names the change.
func (e Edit) matches(change store.Change) bool {
	if e.Etag == EtagNone {
		return e.Name != ruleset.DefaultName && (change.Token == "" || change.Deleted())
	}
	return e.Etag == etag(e.Name, change)
}

// Published is the result of an edit.
type Published struct {
	store.Change
	// Notes are warnings for the publisher. Unsaved is the first, if it is set.
	Notes ruleset.Problems
	// Unsaved is empty unless a crash of the store could undo the change.
	Unsaved string
}

// Validate does all that Publish does short of changing the store, which it
// needs only to check an etag. The result has no sequence, time or token.
func (c *Catalog) Validate(ctx context.Context, edit Edit, src ruleset.Source) (Published, error) {
	compiled, err := c.compileAndTest(ctx, edit, src)
	if err != nil {
		return Published{}, err
	}
	if edit.Etag != "" {
		if head, err := c.store.Head(ctx, edit.Name); err != nil || !edit.matches(head) {
			return Published{}, cmp.Or(err, staleEtag(edit.Name))
		}
	}
	changed := newEntry(store.Change{Name: edit.Name, Kind: store.KindPublish}, src, compiled)
	if _, err := c.plan(ctx, edit, changed); err != nil {
		return Published{}, err
	}
	return Published{Change: changed.head, Notes: compiled.Notes()}, nil
}

func (c *Catalog) compileAndTest(ctx context.Context, edit Edit, src ruleset.Source) (*engine.Engine, error) {
	if err := cmp.Or(ruleset.CheckName(edit.Name), c.checkRename(edit, src)); err != nil {
		return nil, ruleset.Problems{{Message: i18n.Of(err)}}
	}
	compiled, err := c.compile(ctx, edit, src)
	if err != nil {
		return nil, err
	}
	return compiled, compiled.RunExamples(ctx)
}

// compile first catches up with a base that another replica may have just changed.
func (c *Catalog) compile(ctx context.Context, edit Edit, src ruleset.Source) (*engine.Engine, error) {
	if strings.Contains(src.Text, "extends") {
		_ = c.sync(ctx) // a commit reports an outage, and a validation can do without the store
	}
	return c.CompileDraft(edit.Sees, edit.Name, src)
}

var errRename = i18n.Define("RULE_SET_RENAMED",
	"the name key says {given:.80q}, but this is the rule set {name:q}, which cannot be renamed; "+
		"put the name back, or publish a copy under the new name and then delete this one",
	"name 写的是 {given}，但这是规则集 {name}，不能改名；请改回原名，或以新名称发布一份副本，再删除这一份")

// checkRename refuses an edit that gives a rule set in force another name key.
// A new rule set may be a copy that still has its original's, and may keep it.
func (c *Catalog) checkRename(edit Edit, src ruleset.Source) error {
	current, given := c.snapshot()[edit.Name], ruleset.NameOf(src)
	inForce := current.engine != nil || edit.Name == ruleset.DefaultName && edit.Etag != ""
	if !inForce || edit.Etag == EtagNone || given == "" || given == edit.Name || given == ruleset.NameOf(current.source) {
		return nil
	}
	return errRename.With(given, edit.Name)
}

// Publish stores a rule set that compiles and passes its examples, and takes
// ownership of src. It is in force on this replica by the time Publish returns.
func (c *Catalog) Publish(ctx context.Context, edit Edit, src ruleset.Source) (Published, error) {
	compiled, err := c.compileAndTest(ctx, edit, src)
	if err != nil {
		return Published{}, err
	}
	return c.apply(ctx, edit, newEntry(store.Change{Kind: store.KindPublish}, src, compiled))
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
	src.Stored = true
	compiled, err := c.compile(ctx, edit, src)
	if err != nil {
		return Published{}, err
	}
	sequence, err := c.publishedAt(ctx, edit.Name, revision)
	if err != nil {
		return Published{}, err
	}
	return c.apply(ctx, edit, newEntry(store.Change{Kind: store.KindRollback, RollbackTo: sequence}, src, compiled))
}

// publishedAt returns the sequence of a revision's latest publish or, if that
// has been pruned, of the earliest rollback to it. Zero means neither.
func (c *Catalog) publishedAt(ctx context.Context, name, revision string) (sequence int64, _ error) {
	for change, err := range c.changes(ctx, name) {
		if err != nil || change.Revision == revision && change.Kind == store.KindPublish {
			return change.Sequence, err
		}
		if change.Revision == revision {
			sequence = change.Sequence
		}
	}
	return sequence, nil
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
func (c *Catalog) Delete(ctx context.Context, edit Edit) (Published, error) {
	return c.apply(ctx, edit, entry{head: store.Change{Kind: store.KindDelete}})
}

// Prune forgets all but the newest keep changes of a rule set, and returns how many it forgot.
func (c *Catalog) Prune(ctx context.Context, name string, keep int, author string) (int, error) {
	removed, err := store.Prune(ctx, c.store, name, keep)
	switch missing := errors.Is(err, store.ErrNotFound); {
	case missing && name == ruleset.DefaultName:
		return 0, nil
	case missing:
		return 0, notFound(name)
	case err == nil:
		c.opts.Logger.Info("rule set pruned", "rule_set", name, "removed", removed, "author", author)
		c.compact(ctx, name)
	}
	return removed, err
}
