package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/moderatord/moderatord/internal/engine"
	"github.com/moderatord/moderatord/internal/ruleset"
	"github.com/moderatord/moderatord/internal/store"
)

// builtinEtag is the default rule set's etag until its first change.
const builtinEtag = "builtin"

// Summary describes a revision by the latest change that put it in force.
type Summary struct {
	store.Change
	// Builtin marks the default that ships in the binary. It has only a name, a
	// revision and a token.
	Builtin bool
	// Extends names its base. List leaves it empty until this replica has compiled the revision.
	Extends string
}

// RuleSet is a revision with its source.
type RuleSet struct {
	Summary
	Source ruleset.Source
}

// Get reads a revision from the store. An empty revision means the present one.
func (c *Catalog) Get(ctx context.Context, name, revision string) (RuleSet, error) {
	summary, err := c.find(ctx, name, revision)
	if err != nil {
		return RuleSet{}, err
	}
	src, err := c.source(ctx, name, summary.Revision)
	summary.Extends = ruleset.BaseOf(src)
	return RuleSet{summary, src}, err
}

func (c *Catalog) find(ctx context.Context, name, revision string) (Summary, error) {
	head, err := c.store.Head(ctx, name)
	published := head.Token != "" && !head.Deleted()
	switch {
	case err != nil:
		return Summary{}, err
	case published && (revision == "" || revision == head.Revision):
		return Summary{Change: head}, nil
	case name == ruleset.DefaultName && (revision == "" || revision == c.builtin.Revision()):
		return c.builtinSummary(head), nil
	case revision == "":
		return Summary{}, notFound(name)
	}
	for change, err := range c.changes(ctx, name) {
		if err != nil || change.Revision == revision {
			return Summary{Change: change}, err
		}
	}
	return Summary{}, revisionNotFound(name, revision)
}

// List reads the rule sets from the store, in order of name.
func (c *Catalog) List(ctx context.Context) ([]Summary, error) {
	heads, err := c.store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	summaries := []Summary{c.builtinSummary(store.Change{})}
	for _, head := range heads {
		switch isDefault := head.Name == ruleset.DefaultName; {
		case isDefault && head.Deleted():
			summaries[0] = c.builtinSummary(head)
		case isDefault:
			summaries[0] = c.Summarize(head)
		case !head.Deleted():
			summaries = append(summaries, c.Summarize(head))
		}
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return cmp.Compare(a.Name, b.Name) })
	return summaries, nil
}

// Summarize describes the change that is in force.
func (c *Catalog) Summarize(head store.Change) Summary {
	if layer := c.snapshot()[head.Name].layer; layer != nil && layer.Revision() == head.Revision {
		return Summary{Change: head, Extends: layer.Extends()}
	}
	return Summary{Change: head}
}

// ListDeleted returns the tombstones of the rule sets that are deleted, in order of name.
func (c *Catalog) ListDeleted(ctx context.Context) (summaries []Summary, _ error) {
	heads, err := c.store.Heads(ctx)
	for _, head := range heads {
		if head.Deleted() {
			summaries = append(summaries, Summary{Change: head})
		}
	}
	return summaries, err
}

// History returns a page of a rule set's changes, newest first, deletes
// included. before is zero for the first page, and next is its value for the
// following one, or zero if there is none. The size must be at least 1.
func (c *Catalog) History(ctx context.Context, name string, before int64, size int) (changes []store.Change, next int64, err error) {
	changes, err = c.store.History(ctx, name, before, size+1)
	switch {
	case err != nil:
		return nil, 0, err
	case len(changes) > size:
		return changes[:size], changes[size-1].Sequence, nil
	case len(changes) == 0 && before == 0 && name != ruleset.DefaultName:
		return nil, 0, notFound(name)
	}
	return changes, 0, nil
}

// changes walks a whole history, newest first.
func (c *Catalog) changes(ctx context.Context, name string) iter.Seq2[store.Change, error] {
	const pageSize = 1000
	return func(yield func(store.Change, error) bool) {
		for before := int64(0); ; {
			page, next, err := c.History(ctx, name, before, pageSize)
			if err != nil {
				yield(store.Change{}, err)
				return
			}
			for _, change := range page {
				if !yield(change, nil) {
					return
				}
			}
			before = next
			if next == 0 {
				return
			}
		}
	}
}

func (c *Catalog) source(ctx context.Context, name, revision string) (ruleset.Source, error) {
	if name == ruleset.DefaultName && revision == c.builtin.Revision() {
		return engine.Default(), nil
	}
	src, err := store.ReadSource(ctx, c.store, name, revision)
	if errors.Is(err, store.ErrNotFound) {
		return src, revisionNotFound(name, revision)
	}
	return src, err
}

func revisionNotFound(name, revision string) error {
	return fmt.Errorf("revision %.64q of %w", revision, notFound(name))
}

func (c *Catalog) builtinSummary(head store.Change) Summary {
	name := ruleset.DefaultName
	return Summary{Change: store.Change{Name: name, Revision: c.builtin.Revision(), Token: etag(name, head)}, Builtin: true}
}

func etag(name string, head store.Change) string {
	if head.Token == "" && name == ruleset.DefaultName {
		return builtinEtag
	}
	return head.Token
}
