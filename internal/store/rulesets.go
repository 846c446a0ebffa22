package store

import (
	"context"
	"time"

	"github.com/moderatord/moderatord/internal/ruleset"
)

// RuleSets is the part of a Store that holds rule sets. ReadSource, Compact and Prune are built on it.
type RuleSets interface {
	// Commit appends change to its rule set's history and makes it the head,
	// if the head's token is previous ("" for no head). Otherwise it returns
	// ErrConflict, unless this very change is already in the history. src is
	// the source of change.Revision, and is ignored for a tombstone.
	Commit(ctx context.Context, change Change, src ruleset.Source, previous string) error
	// Head returns a rule set's latest change, which may be a tombstone, or the zero Change if it has none.
	Head(ctx context.Context, name string) (Change, error)
	// Heads returns every head, tombstones included, in order of name.
	Heads(ctx context.Context) ([]Change, error)
	// History returns up to limit changes, newest first, whose sequence is
	// below before. Zero starts at the head.
	History(ctx context.Context, name string, before int64, limit int) ([]Change, error)
	// Changes signals a Shared store's commits until ctx ends. Signals may be lost, so poll too.
	Changes(ctx context.Context) <-chan struct{}

	// Blobs returns those of a rule set's blobs that exist, by key.
	Blobs(ctx context.Context, name string, keys []string) (map[string][]byte, error)
	// BlobKeys returns the key of each of a rule set's blobs.
	BlobKeys(ctx context.Context, name string) ([]string, error)
	// Rewrite does all of r, or returns ErrConflict and does nothing.
	Rewrite(ctx context.Context, r Rewrite) error
	// NeedsWholeFiles reports whether a replica that cannot read chunks is using the store.
	NeedsWholeFiles(ctx context.Context) (bool, error)
}

// Rewrite changes what is kept of a rule set's past.
type Rewrite struct {
	Name string
	// Token and Index are the head's token and the blob IndexKey (empty if
	// there is none), as they were when the rewrite was planned.
	Token string
	Index []byte

	Put    map[string][]byte
	Delete []string
	// Oldest is the lowest sequence that stays in the history.
	Oldest int64
}

// ChangeKind says how a change came about.
type ChangeKind string

// The kinds of change.
const (
	KindPublish  ChangeKind = "publish"
	KindRollback ChangeKind = "rollback"
	KindDelete   ChangeKind = "delete"
)

// Change is one entry in a rule set's history.
type Change struct {
	Name     string     `json:"name"`
	Sequence int64      `json:"sequence"`
	Kind     ChangeKind `json:"kind"`
	// Revision is empty in a tombstone.
	Revision string    `json:"revision,omitempty"`
	Author   string    `json:"author,omitempty"`
	Time     time.Time `json:"time"`
	// Token is random, and is the rule set's etag while this change is its head.
	Token string `json:"token"`
	// Restored says that a replica put the change back after the store lost it.
	Restored bool `json:"restored,omitempty"`
	// RollbackTo is the sequence of the change that published a rollback's revision.
	RollbackTo int64 `json:"rollback_to,omitempty"`
	// Diff is nil for a tombstone, and where the rules before the change were unknown.
	Diff *Diff `json:"diff,omitempty"`
	// IfGeneration, if set, makes a Shared store's Commit return ErrConflict unless
	// it is still the Generation of all heads. It is not stored.
	IfGeneration *int64 `json:"-"`
}

// Deleted reports whether the change is a tombstone.
func (c Change) Deleted() bool { return c.Kind == KindDelete }

// Generation rises with every change to any rule set. Rule sets extend each other,
// so a change is valid only among the others that it was checked against.
func Generation(heads []Change) (sum int64) {
	for _, head := range heads {
		sum += head.Sequence
	}
	return sum
}
