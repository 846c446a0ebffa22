// Package store defines what moderatord keeps, and the one interface through
// which it keeps it. The packages redis and bolt implement it.
//
// A store only orders and holds bytes. Publishing lives in package catalog, and
// ids, paging, retention and statistics in package audit, once for both stores.
package store

import (
	"context"
	"errors"
)

// Callers test for these with errors.Is. Any other error means that the store
// could not be used, and that a write may or may not have happened.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict says that someone else changed the rule set first.
	ErrConflict = errors.New("the rule set has changed")
	// ErrFull says that the store has run out of memory or disk.
	ErrFull = errors.New("the store is full")
	// ErrDamaged says that a revision is there, but is not what was committed.
	ErrDamaged = errors.New("the stored revision is damaged")
	// ErrFormat says that the data is in a format that this release cannot read.
	ErrFormat = errors.New("unknown store format")
)

// Store is safe for concurrent use. Every write may be repeated without harm.
type Store interface {
	RuleSets
	Records
	Users

	// Persist returns once the rule sets and bans stored so far would outlive a crash
	// of the store's process, or says why they would not. It may take seconds.
	Persist(ctx context.Context) error
	// Warnings describes the settings under which the store would lose data.
	Warnings(ctx context.Context) ([]string, error)
	// Shared reports whether other processes may be using the store.
	Shared() bool
	// String describes the store for a person, with no password.
	String() string
	Close() error
}
