// Package store defines what moderatord keeps, and the one interface through
// which it keeps it. The packages redis and bolt implement it.
//
// A store only orders and holds bytes. Publishing lives in package catalog, and
// ids, paging, retention and statistics in package audit, once for both stores.
package store

import (
	"context"
	"errors"
	"time"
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

	// Append stores entries of one writer, all or none. An entry that is not
	// past the end of its stream is taken for a repeat, and dropped.
	Append(ctx context.Context, entries []Entry) error
	// Streams returns every stream that may hold entries.
	Streams(ctx context.Context) ([]Stream, error)
	// Read returns the entries of each range, in one round trip.
	Read(ctx context.Context, ranges []Range) ([][]Entry, error)
	// Trim removes the entries below before, and the stream if none is left.
	Trim(ctx context.Context, stream Stream, before Position) error

	// PutTally replaces the tally of the same width, start and writer.
	PutTally(ctx context.Context, tally Tally, expires time.Time) error
	// Tallies returns every writer's tallies of a width that start in
	// [from, to), oldest first. from is a multiple of width.
	Tallies(ctx context.Context, width time.Duration, from, to time.Time) ([]Tally, error)

	// Persist returns once the rule sets committed so far would outlive a crash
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
